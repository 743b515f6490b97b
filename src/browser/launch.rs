//! Starts Chromium with a fresh profile, and connects to it.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};

use super::connection::Connection;
use super::{BrowserError, Result};

const FLAGS: &[&str] = &[
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-search-engine-choice-screen",
    "--disable-smooth-scrolling",
    "--disable-ipc-flooding-protection",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--disable-field-trial-config",
    "--allow-pre-commit-input",
    "--password-store=basic",
    "--use-mock-keychain",
    "--force-color-profile=srgb",
    "--mute-audio",
    // Frames from other sites then share their page's process, where we can reach them.
    "--disable-site-isolation-trials",
    "--disable-features=IsolateOrigins,site-per-process,IsolateSandboxedIframes,Translate,MediaRouter,\
     OptimizationHints,HttpsUpgrades,PaintHolding,AutofillServerCommunication,RenderDocument,Prerender2,\
     PasswordLeakDetection,NetworkTimeServiceQuerying,SpareRendererForSitePerProcess",
    // The first saves a process and its messages; the second, two frames of waiting for each picture.
    "--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface",
];

const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--hide-scrollbars",
    "--disable-gpu",
    // With no GPU to guard against, drawing needs neither a process nor the one that would start it.
    "--in-process-gpu",
    "--no-unsandboxed-zygote",
    // Without this, pages are told that the device cannot hover.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

const LOG: &str = "browser.log";

pub async fn launch(program: &Path, profile: &Path, headed: bool) -> Result<(Child, Connection)> {
    let cannot_start = |error: std::io::Error| {
        BrowserError::CannotStart(format!(
            "{} could not be started: {error}",
            program.display()
        ))
    };
    let mut command = Command::new(program);
    command
        .args(FLAGS)
        .args(if headed { &[] } else { HEADLESS_FLAGS })
        .args((!has_room_in_shared_memory()).then_some("--disable-dev-shm-usage"))
        .arg(format!("--user-data-dir={}", profile.display()))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(std::fs::File::create(profile.join(LOG)).map_err(cannot_start)?)
        .kill_on_drop(true);
    connect(command, profile).await.map_err(cannot_start)
}

/// Pictures pass faster through `/dev/shm` than through files, but a container's 64 MB of it crashes pages.
#[cfg(target_os = "linux")]
fn has_room_in_shared_memory() -> bool {
    const ENOUGH: u128 = 2 << 30;
    // SAFETY: the structure is plain numbers, and the path ends in a zero.
    let room = unsafe {
        let mut room: libc::statvfs = std::mem::zeroed();
        let path = c"/dev/shm".as_ptr();
        (libc::access(path, libc::W_OK) == 0 && libc::statvfs(path, &raw mut room) == 0)
            .then_some(room)
    };
    room.is_some_and(|room| u128::from(room.f_bavail) * u128::from(room.f_frsize) >= ENOUGH)
}

#[cfg(not(target_os = "linux"))]
fn has_room_in_shared_memory() -> bool {
    false
}

pub fn lacks_a_screen() -> bool {
    let is_unset = |name| std::env::var_os(name).is_none_or(|value| value.is_empty());
    cfg!(target_os = "linux") && is_unset("DISPLAY") && is_unset("WAYLAND_DISPLAY")
}

/// The end of what Chromium printed, which says why it would not start.
pub fn last_words(profile: &Path) -> String {
    let log = std::fs::read_to_string(profile.join(LOG)).unwrap_or_default();
    let lines: Vec<&str> = log
        .lines() // It complains of a missing system bus whether or not it starts.
        .filter(|line| !line.trim().is_empty() && !line.contains("dbus/"))
        .collect();
    lines[lines.len().saturating_sub(3)..].join(" / ")
}

/// Over a pipe, Chromium ends when we do, however we end.
#[cfg(unix)]
async fn connect(mut command: Command, _profile: &Path) -> std::io::Result<(Child, Connection)> {
    use command_fds::{CommandFdExt, FdMapping};
    use tokio::net::unix::pipe;

    // SAFETY: `geteuid` takes nothing and cannot fail.
    if unsafe { libc::geteuid() } == 0 {
        command.arg("--no-sandbox");
    }
    let (their_input, our_output) = std::io::pipe()?;
    let (our_input, their_output) = std::io::pipe()?;
    command
        .arg("--remote-debugging-pipe")
        // Its own group, so that Ctrl-C reaches us alone and the report can be finished.
        .process_group(0)
        .fd_mappings(vec![
            FdMapping {
                parent_fd: their_input.into(),
                child_fd: 3,
            },
            FdMapping {
                parent_fd: their_output.into(),
                child_fd: 4,
            },
        ])
        .map_err(std::io::Error::other)?;
    let child = command.spawn()?;
    let input = pipe::Receiver::from_owned_fd(our_input.into())?;
    let output = pipe::Sender::from_owned_fd(our_output.into())?;
    Ok((child, Connection::over_pipe(input, output)))
}

#[cfg(not(unix))]
async fn connect(mut command: Command, profile: &Path) -> std::io::Result<(Child, Connection)> {
    let child = command.arg("--remote-debugging-port=0").spawn()?;
    for _ in 0..1500 {
        let written =
            std::fs::read_to_string(profile.join("DevToolsActivePort")).unwrap_or_default();
        if let Some((port, path)) = written.trim().split_once('\n') {
            let address = format!("ws://127.0.0.1:{}{path}", port.trim());
            return Ok((
                child,
                Connection::over_socket(&address)
                    .await
                    .map_err(std::io::Error::other)?,
            ));
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Err(std::io::Error::other("it opened no debugging port"))
}

/// Ends the browser and its helpers at once; the profile is thrown away, so nothing needs saving.
pub async fn end(mut child: Child) {
    #[cfg(unix)]
    if let Some(group) = child.id().and_then(|id| i32::try_from(id).ok()) {
        // SAFETY: the child is not yet reaped, so the group is still the one we made.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
    let _ = tokio::time::timeout(Duration::from_secs(2), child.kill()).await;
}
