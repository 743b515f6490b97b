//! Real mail servers on loopback, each stopped when it is dropped.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use base64::Engine;
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Url;

use super::PATIENCE;
use crate::mail::api::mailpit_routes;
use crate::mail::{Archive, folder};

/// Our own Mailpit routes, served while the returned set lives.
pub async fn serve_routes(archive: Archive) -> (Url, JoinSet<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap())
        .parse()
        .unwrap();
    let mut server = JoinSet::new();
    server.spawn(async {
        axum::serve(listener, mailpit_routes(archive))
            .await
            .unwrap()
    });
    (url, server)
}

/// Leads a process group of its own, so that its workers end with it.
struct Process(Child);

impl Process {
    async fn start(command: &mut Command, ports: [u16; 2]) -> Self {
        let mut process = Self(command.process_group(0).spawn().unwrap());
        let listening = async {
            for port in ports {
                while TcpStream::connect(("127.0.0.1", port)).await.is_err() {
                    assert_eq!(process.0.try_wait().unwrap(), None, "{command:?} ended");
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
            }
        };
        tokio::time::timeout(PATIENCE, listening).await.unwrap();
        process
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SAFETY: `killpg` touches no memory, and the group is the one that `start` made.
        unsafe { libc::killpg(self.0.id().cast_signed(), libc::SIGKILL) };
        let _ = self.0.wait();
    }
}

fn program(name: &str) -> Command {
    let cache = std::env::home_dir()
        .unwrap_or_default()
        .join(".cache/proofwalk")
        .join(name)
        .join("bin");
    let elsewhere =
        std::env::join_paths([cache, "/usr/sbin".into(), "/usr/local/sbin".into()]).unwrap();
    let found = which::which(name).or_else(|_| which::which_in(name, Some(elsewhere), "."));
    Command::new(
        found.unwrap_or_else(|_| panic!("{name} is missing: run scripts/install-mail-servers")),
    )
}

fn free_ports() -> [u16; 2] {
    let listeners = [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

pub struct Mailpit {
    pub url: Url,
    pub smtp_port: u16,
    _process: Process,
    _home: TempDir,
}

impl Mailpit {
    /// `login` is `USER:PASSWORD` for its API.
    pub async fn start(login: Option<&str>) -> Self {
        let home = TempDir::new().unwrap();
        let ports @ [http_port, smtp_port] = free_ports();
        let mut command = program("mailpit");
        command
            .args([
                "--quiet",
                "--disable-version-check",
                "--smtp-disable-rdns",
                "--max=0",
            ])
            .args([
                format!("--listen=127.0.0.1:{http_port}"),
                format!("--smtp=127.0.0.1:{smtp_port}"),
            ])
            .env("MP_DATABASE", home.path().join("mail.db"))
            .envs(login.map(|login| ("MP_UI_AUTH", login)));
        let url = format!("http://127.0.0.1:{http_port}").parse().unwrap();
        Self {
            url,
            smtp_port,
            _process: Process::start(&mut command, ports).await,
            _home: home,
        }
    }
}

pub struct Dovecot {
    pub port: u16,
    pub tls_port: u16,
    _process: Process,
    home: TempDir,
}

impl Dovecot {
    pub const PASSWORD: &str = "sample-password";

    pub async fn start() -> Self {
        let home = TempDir::new().unwrap();
        for folder in ["", "maildir", "maildir/new", "maildir/cur", "maildir/tmp"] {
            fs::create_dir_all(home.path().join(folder)).unwrap();
            fs::set_permissions(home.path().join(folder), fs::Permissions::from_mode(0o777))
                .unwrap();
        }
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(
            home.path().join("cert.pem"),
            pem("CERTIFICATE", made.cert.der()),
        )
        .unwrap();
        fs::write(
            home.path().join("key.pem"),
            pem("PRIVATE KEY", &made.signing_key.serialize_der()),
        )
        .unwrap();

        // Dovecot will not serve mail as root.
        let user = if id(&["-u"]) == "0" {
            "nobody".to_owned()
        } else {
            id(&["-un"])
        };
        let ports @ [port, tls_port] = free_ports();
        let settings = include_str!("dovecot.conf")
            .replace("{home}", home.path().to_str().unwrap())
            .replace("{group}", &id(&["-gn", &user]))
            .replace("{user}", &user)
            .replace("{password}", Self::PASSWORD)
            .replace("{port}", &port.to_string())
            .replace("{tls_port}", &tls_port.to_string());
        let file = home.path().join("dovecot.conf");
        fs::write(&file, settings).unwrap();
        let process = Process::start(program("dovecot").args(["-F", "-c"]).arg(file), ports).await;
        Self {
            port,
            tls_port,
            _process: process,
            home,
        }
    }

    /// Puts a mail in the inbox, as a provider's delivery agent does.
    pub fn deliver(&self, raw: &str) {
        let name = folder::new_id();
        let [draft, delivered] =
            ["maildir/tmp", "maildir/new"].map(|folder| self.home.path().join(folder).join(&name));
        fs::write(&draft, raw).unwrap();
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o644)).unwrap();
        fs::rename(draft, delivered).unwrap();
    }
}

fn id(arguments: &[&str]) -> String {
    let output = Command::new("id").args(arguments).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn pem(label: &str, der: &[u8]) -> String {
    let encoded = der
        .chunks(48)
        .map(|line| base64::engine::general_purpose::STANDARD.encode(line));
    format!(
        "-----BEGIN {label}-----\n{}\n-----END {label}-----\n",
        encoded.collect::<Vec<_>>().join("\n")
    )
}
