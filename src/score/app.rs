//! Starts one version of the app, waits until it answers, and ends it with all that it started.

use std::fs::File;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use reqwest::{Client, Proxy, redirect::Policy};
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::manifest::{PORT, PROOFWALK, SMTP_PORT, Version};
use crate::config::BrowserSettings;

const BETWEEN_KNOCKS: Duration = Duration::from_millis(50);
const LONGEST_KNOCK: Duration = Duration::from_secs(10);
const TIME_TO_TIDY_UP: Duration = Duration::from_secs(10);

pub struct Launch<'a> {
    pub version: &'a Version,
    pub smtp_port: u16,
    /// Takes what the command prints.
    pub log: PathBuf,
    pub browser: &'a BrowserSettings,
}

/// A version under test. Each error here is why it could not run.
pub struct App {
    pub url: Url,
    client: Client,
    process: Option<Process>,
}

impl App {
    pub async fn start(launch: Launch<'_>) -> Result<Self, String> {
        let port = free_port().map_err(|error| format!("no port is free: {error}"))?;
        let mut app = Self {
            url: launch.version.url(port)?,
            client: client(launch.browser).map_err(|error| error.to_string())?,
            process: None,
        };
        if let Some(program) = launch.version.command.first() {
            if app.answers().await {
                return Err(
                    "something else already answers at its address; stop that first".into(),
                );
            }
            let process = Process::spawn(&launch, port)
                .map_err(|error| format!("{program:?} could not be started: {error}"))?;
            app.process = Some(process);
        }
        Ok(app)
    }

    pub async fn wait_until_it_answers(&mut self, patience: Duration) -> Result<(), String> {
        let deadline = Instant::now() + patience;
        loop {
            let answered = self.answers().await;
            let exit = self.process.as_mut().map(|it| it.child.try_wait());
            if let Some(Ok(Some(status))) = exit {
                return Err(format!("its command ended ({status}); see its app.log"));
            }
            if answered {
                return Ok(());
            }
            if Instant::now() >= deadline {
                return Err(format!(
                    "it did not answer within {} s; check its address, or raise start_timeout",
                    patience.as_secs()
                ));
            }
            sleep(BETWEEN_KNOCKS).await;
        }
    }

    /// A gateway's errors say that the app behind it is not there.
    async fn answers(&self) -> bool {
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

fn free_port() -> io::Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    Ok(listener.local_addr()?.port())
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
    fn spawn(launch: &Launch, port: u16) -> io::Result<Self> {
        let own_path = std::env::current_exe()?;
        let mut words = launch.version.command.iter().map(|word| {
            word.replace(PORT, &port.to_string())
                .replace(SMTP_PORT, &launch.smtp_port.to_string())
                .replace(PROOFWALK, &own_path.to_string_lossy())
        });
        let program = words.next().unwrap_or_default();
        let log = File::create(&launch.log)?;
        // The search also finds `npm.cmd` for `npm` on Windows.
        let mut command = Command::new(which::which(&program).unwrap_or_else(|_| program.into()));
        command
            .args(words)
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
