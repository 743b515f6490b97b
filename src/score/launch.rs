//! Starts one version of the app.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use super::manifest::{PORT, PROOFWALK, SMTP_PORT, Version};
use crate::config::BrowserSettings;
use crate::run::App;

pub struct Launch<'a> {
    pub version: &'a Version,
    pub smtp_port: u16,
    /// Takes what the command prints.
    pub log: PathBuf,
    pub browser: &'a BrowserSettings,
}

impl Launch<'_> {
    /// The error is why the version could not run.
    pub async fn start(self) -> Result<App, String> {
        let port = free_port().map_err(|error| format!("no port is free: {error}"))?;
        let mut app = App::at(self.version.url(port)?, self.browser)?;
        if self.version.command.is_empty() {
            return Ok(app);
        }
        if app.answers().await {
            return Err("something else already answers at its address; stop that first".into());
        }
        let own_path = std::env::current_exe().map_err(|error| error.to_string())?;
        let words = self.version.command.iter().map(|word| {
            word.replace(PORT, &port.to_string())
                .replace(SMTP_PORT, &self.smtp_port.to_string())
                .replace(PROOFWALK, &own_path.to_string_lossy())
        });
        app.launch(&Vec::from_iter(words), &[], &self.log)?;
        Ok(app)
    }
}

fn free_port() -> io::Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    Ok(listener.local_addr()?.port())
}
