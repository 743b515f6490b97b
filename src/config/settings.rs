//! The settings of a run, after flags, environment and settings file are merged.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use super::Catalog;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The section of the settings file that was chosen.
    pub environment: Option<String>,
    /// What must be typed to get these settings again, the base URL and the environment aside.
    pub flags: Vec<String>,
    pub base_url: Option<Url>,
    /// A shell command.
    pub start_app: Option<String>,
    pub start_timeout: Duration,
    /// The name of a flow of `if` steps.
    pub whenever: Option<String>,
    /// Hosts beside the entry URL's site that a test may go to.
    pub allowed_sites: Vec<String>,
    pub step_timeout: Duration,
    /// Tests at once; `None` suits the machine.
    pub jobs: Option<usize>,
    pub pictures: Pictures,
    /// Replay a new recording once before saving it.
    pub confirm_recordings: bool,
    /// How long after an action a query is first read for a check.
    pub query_quiet_time: Duration,
    pub catalog: Catalog,
    pub browser: BrowserSettings,
    pub mail: MailSettings,
    pub model: ModelSettings,
    pub budget: Budget,
}

/// Which steps get a picture. Validations and stopped steps always do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pictures {
    /// Like `EveryStep`, but a run of fields on one screen shares one.
    Changes,
    EveryStep,
    OnFailure,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BrowserSettings {
    /// A program, or the address of a running browser.
    pub program: Option<PathBuf>,
    pub headed: bool,
    pub no_sandbox: bool,
    pub proxy: Option<String>,
    pub accept_self_signed: bool,
    /// User name and password, given only to the app's own site.
    pub basic_auth: Option<(String, String)>,
    /// Sent only to the app's own site.
    pub headers: Vec<(String, String)>,
    pub viewport: Viewport,
    pub locale: Option<String>,
    pub time_zone: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// A touch screen with a mobile browser.
    pub mobile: bool,
}

#[derive(Clone, Debug)]
pub struct MailSettings {
    pub smtp_port: u16,
    /// `None` is both loopback addresses.
    pub smtp_bind: Option<IpAddr>,
    /// Where providers' sending APIs are answered.
    pub api_port: u16,
    pub starttls: bool,
    /// A second port, for senders that begin with TLS.
    pub smtps_port: Option<u16>,
    /// PEM files; without them the certificate is self-signed.
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
    /// The domain of fresh addresses.
    pub domain: String,
    /// How long no mail must come before mails are counted.
    pub quiet_time: Duration,
    /// Read mail from this server, and start no sink.
    pub server: Option<Url>,
}

#[derive(Clone, Debug)]
pub struct ModelSettings {
    /// `--no-model`.
    pub disabled: bool,
    pub name: Option<String>,
    pub url: Option<Url>,
    pub referee_name: Option<String>,
    pub referee_url: Option<Url>,
    pub timeout: Duration,
    /// Per million tokens, where the user set them.
    pub input_price: Option<f64>,
    pub cached_price: Option<f64>,
    pub output_price: Option<f64>,
}

/// What the agent may spend.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub calls_per_test: usize,
    pub steps_per_test: usize,
    pub time_per_test: Duration,
    pub tokens_per_run: Option<u64>,
}

impl Viewport {
    pub const DESKTOP: Self = Self {
        width: 1280,
        height: 720,
        mobile: false,
    };
    pub const TABLET: Self = Self {
        width: 820,
        height: 1180,
        mobile: true,
    };
    pub const PHONE: Self = Self {
        width: 390,
        height: 844,
        mobile: true,
    };
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            environment: None,
            flags: Vec::new(),
            base_url: None,
            start_app: None,
            whenever: None,
            start_timeout: Duration::from_secs(60),
            allowed_sites: Vec::new(),
            step_timeout: Duration::from_secs(10),
            jobs: None,
            pictures: Pictures::Changes,
            confirm_recordings: true,
            query_quiet_time: Duration::from_millis(500),
            catalog: Catalog::default(),
            browser: BrowserSettings {
                program: None,
                headed: false,
                no_sandbox: false,
                proxy: None,
                accept_self_signed: false,
                basic_auth: None,
                headers: Vec::new(),
                viewport: Viewport::DESKTOP,
                locale: None,
                time_zone: None,
            },
            mail: MailSettings {
                smtp_port: 1025,
                smtp_bind: None,
                api_port: 8026,
                starttls: false,
                smtps_port: None,
                certificate: None,
                key: None,
                domain: "proofwalk.test".to_owned(),
                quiet_time: Duration::from_secs(1),
                server: None,
            },
            model: ModelSettings {
                disabled: false,
                name: None,
                url: None,
                referee_name: None,
                referee_url: None,
                timeout: Duration::from_secs(120),
                input_price: None,
                cached_price: None,
                output_price: None,
            },
            budget: Budget {
                calls_per_test: 40,
                steps_per_test: 200,
                time_per_test: Duration::from_secs(30 * 60),
                tokens_per_run: None,
            },
        }
    }
}
