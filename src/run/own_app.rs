//! Starts the app for a run, if the settings say how and it is not there yet.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::net::SocketAddr;

use tempfile::NamedTempFile;
use tokio_util::sync::CancellationToken;

use super::app::{App, NotReady};
use crate::config::Settings;
use crate::mail::MailService;
use crate::spec::decode;

/// How much of the end of the app's output is kept.
const MOST_OUTPUT_BYTES: u64 = 64 * 1024;

const SHELL: [&str; 2] = if cfg!(windows) {
    ["cmd", "/C"]
} else {
    ["sh", "-c"]
};

/// Plain names, then those of Laravel, Django and Spring Boot.
const SMTP_PREFIXES: [&str; 4] = ["SMTP", "MAIL", "EMAIL", "SPRING_MAIL"];
const SMTP_URLS: [&str; 2] = ["SMTP_URL", "MAILER_DSN"];
const API_URLS: [&str; 4] = [
    "RESEND_BASE_URL",
    "RESEND_API_URL",
    "AWS_ENDPOINT_URL_SES",
    "AWS_ENDPOINT_URL_SESV2",
];

pub struct OwnApp {
    app: App,
    log: NamedTempFile,
}

impl OwnApp {
    /// The app if it had to be started, and why no test can run if it does not answer.
    pub async fn ready(
        settings: &Settings,
        post: &Result<Option<MailService>, String>,
        cancel: &CancellationToken,
    ) -> (Option<Self>, Result<(), String>) {
        match Self::start(settings, post).await {
            Ok(Some(mut app)) => {
                let ready = app.wait_until_ready(settings, cancel).await;
                (Some(app), ready)
            }
            unstarted => (None, unstarted.map(drop)),
        }
    }

    async fn start(
        settings: &Settings,
        post: &Result<Option<MailService>, String>,
    ) -> Result<Option<Self>, String> {
        let Some(command) = &settings.start_app else {
            return Ok(None);
        };
        let url = settings
            .base_url
            .clone()
            .ok_or("start-app needs a base-url, to tell when the app is ready")?;
        let mut app = App::at(url, &settings.browser)?;
        if app.answers().await {
            return Ok(None);
        }
        let log = NamedTempFile::new()
            .map_err(|error| format!("the app's output cannot be kept: {error}"))?;
        // Without the sink, the app would send to its real mail server.
        let post = post.as_ref().map_err(String::clone)?;
        let variables = post
            .as_ref()
            .map(|post| mail_variables(post.smtp_address(), post.api_port()));
        app.launch(
            &[SHELL[0], SHELL[1], command],
            &[
                variables.unwrap_or_default(),
                Vec::from_iter(path_with_this_program()),
            ]
            .concat(),
            log.path(),
        )?;
        Ok(Some(Self { app, log }))
    }

    async fn wait_until_ready(
        &mut self,
        settings: &Settings,
        cancel: &CancellationToken,
    ) -> Result<(), String> {
        let waiting = self.app.wait_until_ready(settings.start_timeout, true);
        let ready = cancel.run_until_cancelled(waiting).await.unwrap_or(Ok(()));
        ready.map_err(|why| {
            let output = output_in(&self.log);
            let last = output.lines().rfind(|line| !line.trim().is_empty());
            let printed =
                last.map(|line| format!(". It last printed: {}", crate::text::excerpt(line, 200)));
            let advice = match why {
                NotReady::Ended(_) => "",
                NotReady::Silent(_) => "; check the base URL, or raise --start-timeout",
            };
            format!(
                "the app did not start: {why}{advice}{}",
                printed.unwrap_or_default()
            )
        })
    }

    /// Ends it with all that it started, and gives what it printed.
    pub async fn end(self) -> String {
        self.app.end().await;
        output_in(&self.log)
    }
}

/// So that `proofwalk demo` and `proofwalk sendmail` are found however proofwalk was started.
fn path_with_this_program() -> Option<(String, String)> {
    let folder = std::env::current_exe().ok()?.parent()?.to_owned();
    let path = std::env::var_os("PATH")?;
    let path = std::env::join_paths(std::env::split_paths(&path).chain([folder])).ok()?;
    Some(("PATH".to_owned(), path.into_string().ok()?))
}

fn output_in(log: &NamedTempFile) -> String {
    let read = || {
        let mut file = File::open(log.path())?;
        let skipped = file.metadata()?.len().saturating_sub(MOST_OUTPUT_BYTES);
        file.seek(SeekFrom::Start(skipped))?;
        let mut bytes = Vec::new();
        file.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
        let text = console::strip_ansi_codes(&decode(&bytes)).into_owned();
        // A line that was cut may hold half of a secret, which would not be masked.
        std::io::Result::Ok(match skipped {
            0 => text,
            _ => format!(
                "(earlier output is left out)\n{}",
                text.split_once('\n').map_or("", |(_, rest)| rest)
            ),
        })
    };
    read().unwrap_or_else(|error| format!("(the output cannot be read: {error})"))
}

/// They replace any that are set, so that no test mail goes to a real server.
fn mail_variables(smtp: Option<SocketAddr>, api_port: Option<u16>) -> Vec<(String, String)> {
    let Some(mut smtp) = smtp else {
        return Vec::new();
    };
    if smtp.ip().is_unspecified() {
        smtp.set_ip([127, 0, 0, 1].into());
    }
    let mut variables = Vec::new();
    for prefix in SMTP_PREFIXES {
        variables.push((format!("{prefix}_HOST"), smtp.ip().to_string()));
        variables.push((format!("{prefix}_PORT"), smtp.port().to_string()));
    }
    variables.extend(SMTP_URLS.map(|name| (name.to_owned(), format!("smtp://{smtp}"))));
    if let Some(port) = api_port {
        let api = SocketAddr::new(smtp.ip(), port);
        variables.extend(API_URLS.map(|name| (name.to_owned(), format!("http://{api}"))));
    }
    variables
}
