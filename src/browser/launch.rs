//! Starts Chromium with a fresh profile, and connects to it.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};

use super::connection::Connection;
use super::{BrowserError, Result};
use crate::config::BrowserSettings;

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

/// Without these, Chrome and Edge may start themselves anew, and the process that we would end is gone.
const WINDOWS_FLAGS: &[&str] = &["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"];

const LOG: &str = "browser.log";

pub async fn launch(
    program: &Path,
    profile: &Path,
    settings: &BrowserSettings,
) -> Result<(Child, Connection)> {
    let cannot_start = |error: std::io::Error| {
        BrowserError::CannotStart(format!(
            "{} could not be started: {error}",
            program.display()
        ))
    };
    let mut command = Command::new(program);
    command
        .args(FLAGS)
        .args(if settings.headed { &[] } else { HEADLESS_FLAGS })
        .args(if cfg!(windows) { WINDOWS_FLAGS } else { &[] })
        .args((settings.no_sandbox || is_root()).then_some("--no-sandbox"))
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

/// Chromium has no sandbox for root.
#[cfg(unix)]
fn is_root() -> bool {
    // SAFETY: `geteuid` takes nothing and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}

fn lacks_a_screen() -> bool {
    let is_unset = |name| std::env::var_os(name).is_none_or(|value| value.is_empty());
    cfg!(target_os = "linux") && is_unset("DISPLAY") && is_unset("WAYLAND_DISPLAY")
}

/// Why it would not start, from what it printed.
pub fn cause_of_failure(profile: &Path, headed: bool) -> String {
    const NO_SANDBOX: [&str; 4] = [
        "No usable sandbox",
        "SUID sandbox helper",
        "Failed to move to new namespace",
        "sandbox/linux/",
    ];
    let log = std::fs::read_to_string(profile.join(LOG)).unwrap_or_default();
    if NO_SANDBOX.iter().any(|sign| log.contains(sign)) {
        return "This system does not let it use its sandbox, as happens on Ubuntu 23.10 and later and in containers. \
                Install Google Chrome, or pass --no-sandbox if you trust the sites that you test".to_owned();
    }
    if headed && lacks_a_screen() {
        return "--headed needs a screen, and DISPLAY is not set. Leave the flag out, or run under xvfb-run".to_owned();
    }
    let lines: Vec<&str> = log
        .lines() // It complains of a missing system bus whether or not it starts.
        .filter(|line| !line.trim().is_empty() && !line.contains("dbus/"))
        .collect();
    format!(
        "It said: {}",
        lines[lines.len().saturating_sub(3)..].join(" / ")
    )
}

/// Over a pipe, Chromium ends when we do, however we end.
#[cfg(unix)]
async fn connect(mut command: Command, _profile: &Path) -> std::io::Result<(Child, Connection)> {
    use command_fds::{CommandFdExt, FdMapping};
    use tokio::net::unix::pipe;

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
            let address = url::Url::parse(&format!("http://127.0.0.1:{}{path}", port.trim()))
                .map_err(std::io::Error::other)?;
            let socket = super::remote::open(&address)
                .await
                .map_err(std::io::Error::other)?;
            return Ok((child, Connection::over_socket(socket)));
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
