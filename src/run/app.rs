//! Starts the app, waits until it answers, and ends it with all that it started.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use reqwest::{Client, Proxy, redirect::Policy};
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use crate::config::BrowserSettings;

const BETWEEN_KNOCKS: Duration = Duration::from_millis(50);
const LONGEST_KNOCK: Duration = Duration::from_secs(10);
const TIME_TO_TIDY_UP: Duration = Duration::from_secs(10);

pub struct App {
    pub url: Url,
    client: Client,
    process: Option<Process>,
}

#[derive(Debug, thiserror::Error)]
pub enum NotReady {
    #[error("its command ended ({0})")]
    Ended(ExitStatus),
    #[error("it did not answer within {} s", .0.as_secs_f64())]
    Silent(Duration),
}

impl App {
    pub fn at(url: Url, browser: &BrowserSettings) -> Result<Self, String> {
        Ok(Self {
            url,
            client: client(browser).map_err(|error| error.to_string())?,
            process: None,
        })
    }

    /// `log` takes what the command prints.
    pub fn launch(
        &mut self,
        words: &[impl AsRef<str>],
        variables: &[(String, String)],
        log: &Path,
    ) -> Result<(), String> {
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        let (program, arguments) = words.split_first().ok_or("its command is empty")?;
        let process = Process::spawn(program, arguments, variables, log);
        self.process =
            Some(process.map_err(|error| format!("{program:?} could not be started: {error}"))?);
        Ok(())
    }

    /// `may_detach`: a command that succeeds may have left the app running, as `docker compose up -d` does.
    pub async fn wait_until_ready(
        &mut self,
        patience: Duration,
        may_detach: bool,
    ) -> Result<(), NotReady> {
        let deadline = Instant::now() + patience;
        loop {
            let answered = self.answers().await;
            let exit = self.process.as_mut().map(|it| it.child.try_wait());
            if let Some(Ok(Some(status))) = exit
                && !(may_detach && status.success())
            {
                return Err(NotReady::Ended(status));
            }
            if answered {
                return Ok(());
            }
            if Instant::now() >= deadline {
                return Err(NotReady::Silent(patience));
            }
            sleep(BETWEEN_KNOCKS).await;
        }
    }

    /// A gateway's errors say that the app behind it is not there.
    pub async fn answers(&self) -> bool {
        let reply = self.client.get(self.url.clone()).send().await;
        reply.is_ok_and(|reply| !matches!(reply.status().as_u16(), 502..=504))
    }

    pub async fn end(self) {
        if let Some(mut process) = self.process {
            process.signal(Signal::Ask);
            let _ = timeout(TIME_TO_TIDY_UP, process.child.wait()).await;
        }
    }
}

/// It takes the way that the browser will take.
fn client(browser: &BrowserSettings) -> reqwest::Result<Client> {
    let mut client = Client::builder()
        .no_proxy()
        .redirect(Policy::none())
        .timeout(LONGEST_KNOCK)
        .pool_max_idle_per_host(0)
        .tls_danger_accept_invalid_certs(browser.accept_self_signed);
    if let Some(proxy) = &browser.proxy {
        let direct = reqwest::NoProxy::from_string("localhost,127.0.0.0/8,::1");
        client = client.proxy(Proxy::all(proxy)?.no_proxy(direct));
    }
    client.build()
}

/// A command and its descendants, which are killed when this is dropped.
struct Process {
    child: Child,
    id: u32,
}

enum Signal {
    Ask,
    Kill,
}

impl Process {
    fn spawn(
        program: &str,
        arguments: &[&str],
        variables: &[(String, String)],
        log: &Path,
    ) -> io::Result<Self> {
        let log = File::create(log)?;
        // The search also finds `npm.cmd` for `npm` on Windows.
        let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
        // cmd does not understand the quoting that other programs expect.
        #[cfg(windows)]
        let arguments = match (program, arguments) {
            ("cmd", ["/C", line]) => {
                command.args(["/S", "/C"]).raw_arg(format!("\"{line}\""));
                &arguments[..0]
            }
            _ => arguments,
        };
        command
            .args(arguments)
            .envs(variables.iter().cloned())
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .kill_on_drop(true);
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(target_os = "linux")]
        // SAFETY: prctl only makes a system call. It ends the command even if proofwalk is killed.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
                Ok(())
            });
        }
        let child = command.spawn()?;
        let id = child.id().ok_or(io::ErrorKind::NotFound)?;
        Ok(Self { child, id })
    }

    #[cfg(unix)]
    fn signal(&self, signal: Signal) {
        let number = match signal {
            Signal::Ask => libc::SIGTERM,
            Signal::Kill => libc::SIGKILL,
        };
        // SAFETY: no memory is involved, and the group is the one made for this command.
        unsafe { libc::killpg(self.id as libc::pid_t, number) };
    }

    /// Console programs cannot be asked, and a tree can be found only while its root lives.
    #[cfg(windows)]
    fn signal(&self, _: Signal) {
        if self.child.id().is_some() {
            let _ = std::process::Command::new("taskkill")
                .args(["/T", "/F", "/PID", &self.id.to_string()])
                .output();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal(Signal::Kill);
    }
}
