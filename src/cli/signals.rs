//! Ctrl-C and SIGTERM: the first stops cleanly, the second at once.

use tokio_util::sync::CancellationToken;

const INTERRUPTED: i32 = 130;

pub fn cancel_on_signal() -> std::io::Result<CancellationToken> {
    let cancel = CancellationToken::new();
    let signalled = cancel.clone();
    #[cfg(unix)]
    let mut signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        )
    };
    #[cfg(windows)]
    let mut signals = (
        tokio::signal::windows::ctrl_c()?,
        tokio::signal::windows::ctrl_break()?,
    );
    tokio::spawn(async move {
        loop {
            tokio::select! {
                _ = signals.0.recv() => {}
                _ = signals.1.recv() => {}
            }
            if signalled.is_cancelled() {
                std::process::exit(INTERRUPTED);
            }
            signalled.cancel();
        }
    });
    Ok(cancel)
}
