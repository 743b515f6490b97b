//! Ctrl-C and SIGTERM: the first stops cleanly, the second at once. A closed terminal only stops cleanly.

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
    #[cfg(unix)]
    cancel_on_hangup(cancel.clone())?;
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

/// The terminal and the shell may each send one, so a second means nothing.
#[cfg(unix)]
fn cancel_on_hangup(cancel: CancellationToken) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    // SAFETY: the structure is plain numbers, and with no new action the call only reads.
    let is_under_nohup = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    };
    if !is_under_nohup {
        let mut hangups = signal(SignalKind::hangup())?;
        tokio::spawn(async move {
            hangups.recv().await;
            cancel.cancel();
        });
    }
    Ok(())
}
