//! Every setting, defined once for the flag, the variable, the settings file and the manual.

use super::settings::Settings;
use super::values::{self as read, Parsed};

/// What a setting takes. The text is the value's name in `--help`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Switch,
    One(&'static str),
    Many(&'static str),
}

#[derive(Debug)]
pub struct Setting {
    /// The flag without its dashes, and the key in the settings file.
    pub name: &'static str,
    pub shape: Shape,
    pub group: &'static str,
    pub help: &'static str,
    /// The built-in value, as it would be typed.
    pub default: Option<&'static str>,
    pub(super) is_secret: bool,
    pub(super) apply: Apply,
}

type Apply = fn(&mut Settings, &str) -> Parsed<()>;

impl Setting {
    pub fn variable(&self) -> String {
        format!("PROOFWALK_{}", self.name.to_uppercase().replace('-', "_"))
    }

    const fn new(
        group: &'static str,
        name: &'static str,
        shape: Shape,
        help: &'static str,
        apply: Apply,
    ) -> Self {
        Self {
            name,
            shape,
            group,
            help,
            default: None,
            is_secret: false,
            apply,
        }
    }

    const fn or(self, default: &'static str) -> Self {
        Self {
            default: Some(default),
            ..self
        }
    }

    const fn secret(self) -> Self {
        Self {
            is_secret: true,
            ..self
        }
    }
}

use Shape::{Many, One, Switch};

const APP: &str = "App";
const RUN: &str = "Run";
const BROWSER: &str = "Browser";
const MAIL: &str = "Mail";
const MODEL: &str = "Model";

fn set<T>(field: &mut T, value: impl Into<T>) -> Parsed<()> {
    *field = value.into();
    Ok(())
}

fn add<T>(list: &mut Vec<T>, values: impl IntoIterator<Item = T>) -> Parsed<()> {
    list.extend(values);
    Ok(())
}

#[rustfmt::skip]
pub static SETTINGS: &[Setting] = &[
    Setting::new(APP, "base-url", One("URL"), "Where the app runs; an entry URL that is a path starts here",
        |to, text| set(&mut to.base_url, read::web_address(text)?)),
    Setting::new(APP, "env", One("NAME"), "Use the settings of this environment in the settings file, such as staging",
        |to, text| set(&mut to.environment, text.to_owned())),
    Setting::new(APP, "start-app", One("COMMAND"), "A shell command that starts the app, unless the base URL already answers",
        |to, text| set(&mut to.start_app, text.to_owned())).secret(),
    Setting::new(APP, "start-timeout", One("SECONDS"), "How long that app may take to answer",
        |to, text| set(&mut to.start_timeout, read::timeout(text)?)).or("60"),
    Setting::new(APP, "whenever", One("FLOW"), "A flow of if steps for things that may turn up on any page, such as a promotion",
        |to, text| set(&mut to.whenever, text.to_owned())),
    Setting::new(APP, "allow-site", Many("HOST"), "Another site that tests may go to, such as a sign-in provider",
        |to, text| add(&mut to.allowed_sites, read::hosts(text)?)),
    Setting::new(APP, "basic-auth", One("USER:PASS"), "HTTP basic authentication, given only to the app's own site",
        |to, text| set(&mut to.browser.basic_auth, read::basic_auth(text)?)).secret(),
    Setting::new(APP, "header", Many("HEADER"), "An extra header, as \"Name: value\", sent only to the app's own site",
        |to, text| add(&mut to.browser.headers, [read::header(text)?])).secret(),
    Setting::new(APP, "accept-self-signed", Switch, "Accept certificates that the browser does not trust",
        |to, text| set(&mut to.browser.accept_self_signed, read::switch(text)?)),

    Setting::new(RUN, "jobs", One("N"), "How many tests run at once; by default, as many as keep the cores busy",
        |to, text| set(&mut to.jobs, read::count::<usize>(text)?)),
    Setting::new(RUN, "step-timeout", One("SECONDS"), "How long a step or a check may wait",
        |to, text| set(&mut to.step_timeout, read::timeout(text)?)).or("10"),
    Setting::new(RUN, "test-timeout", One("SECONDS"), "How long a test may take, not counting its After flow",
        |to, text| set(&mut to.budget.time_per_test, read::timeout(text)?)).or("30min"),
    Setting::new(RUN, "query-quiet-time", One("SECONDS"), "How long after an action a check waits before it reads a query",
        |to, text| set(&mut to.query_quiet_time, read::pause(text)?)).or("0.5"),
    Setting::new(RUN, "pictures", One("WHEN"), "Which steps get a picture: changes, every-step or on-failure",
        |to, text| set(&mut to.pictures, read::pictures(text)?)).or("changes"),
    Setting::new(RUN, "no-confirm", Switch, "Save a new recording without replaying it, for flows that cannot run twice",
        |to, text| set(&mut to.confirm_recordings, !read::switch(text)?)),

    Setting::new(BROWSER, "browser", One("PATH"), "The Chromium, Chrome or Edge program, or the address of a running one",
        |to, text| set(&mut to.browser.program, Some(text.into()))),
    Setting::new(BROWSER, "headed", Switch, "Show the browser's window",
        |to, text| set(&mut to.browser.headed, read::switch(text)?)),
    Setting::new(BROWSER, "no-sandbox", Switch, "Run the browser without its sandbox, on a system that allows it none",
        |to, text| set(&mut to.browser.no_sandbox, read::switch(text)?)),
    Setting::new(BROWSER, "proxy", One("URL"), "An HTTP or SOCKS proxy for the browser",
        |to, text| set(&mut to.browser.proxy, read::proxy(text)?)).secret(),
    Setting::new(BROWSER, "viewport", One("SIZE"), "phone, tablet, desktop or a size, unless the test gives one",
        |to, text| set(&mut to.browser.viewport, read::viewport(text)?)).or("1280x720"),
    Setting::new(BROWSER, "locale", One("TAG"), "The browser's language, such as en-GB, unless the test gives one",
        |to, text| set(&mut to.browser.locale, read::locale(text)?)),
    Setting::new(BROWSER, "time-zone", One("ZONE"), "The browser's time zone, such as Europe/Berlin, unless the test gives one",
        |to, text| set(&mut to.browser.time_zone, read::time_zone(text)?)),

    Setting::new(MAIL, "smtp-port", One("N"), "The port on which the app's mail is received",
        |to, text| set(&mut to.mail.smtp_port, read::port(text)?)).or("1025"),
    Setting::new(MAIL, "mail-api-port", One("N"), "The port on which mail and text messages sent through a provider's API are received",
        |to, text| set(&mut to.mail.api_port, read::port(text)?)).or("8026"),
    Setting::new(MAIL, "smtp-bind", One("ADDRESS"), "The IP address on which mail is received",
        |to, text| set(&mut to.mail.smtp_bind, read::bind_address(text)?)).or("localhost"),
    Setting::new(MAIL, "starttls", Switch, "Offer STARTTLS to the app, with a self-signed certificate",
        |to, text| set(&mut to.mail.starttls, read::switch(text)?)),
    Setting::new(MAIL, "smtps-port", One("N"), "Another port, for an app that sends with implicit TLS",
        |to, text| set(&mut to.mail.smtps_port, read::port(text)?)),
    Setting::new(MAIL, "smtp-cert", One("FILE"), "Your own certificate for STARTTLS and implicit TLS, in PEM form; it turns STARTTLS on",
        |to, text| set(&mut to.mail.certificate, Some(text.into()))),
    Setting::new(MAIL, "smtp-key", One("FILE"), "That certificate's private key, unless it is in the same file",
        |to, text| set(&mut to.mail.key, Some(text.into()))),
    Setting::new(MAIL, "mail-domain", One("NAME"), "The domain of fresh addresses",
        |to, text| set(&mut to.mail.domain, read::domain(text)?)).or("proofwalk.test"),
    Setting::new(MAIL, "mail-quiet-time", One("SECONDS"), "How long no mail must come before mails are counted",
        |to, text| set(&mut to.mail.quiet_time, read::pause(text)?)).or("1"),
    Setting::new(MAIL, "mail-server", One("URL"), "Read mail from this server instead of receiving it",
        |to, text| set(&mut to.mail.server, read::mail_server(text)?)).secret(),

    Setting::new(MODEL, "model", One("NAME"), "The model that follows prose; PROVIDER/NAME picks a known address and key variable",
        |to, text| set(&mut to.model.name, text.to_owned())),
    Setting::new(MODEL, "model-url", One("URL"), "The model's OpenAI-compatible address",
        |to, text| set(&mut to.model.url, read::web_address(text)?)).secret(),
    Setting::new(MODEL, "referee", One("NAME"), "The model that must agree to each verdict; by default, the same one",
        |to, text| set(&mut to.model.referee_name, text.to_owned())),
    Setting::new(MODEL, "referee-url", One("URL"), "The referee's OpenAI-compatible address",
        |to, text| set(&mut to.model.referee_url, read::web_address(text)?)).secret(),
    Setting::new(MODEL, "no-model", Switch, "Never call a model: run only exact steps and recordings",
        |to, text| set(&mut to.model.disabled, read::switch(text)?)),
    Setting::new(MODEL, "model-timeout", One("SECONDS"), "How long one model call may take",
        |to, text| set(&mut to.model.timeout, read::timeout(text)?)).or("120"),
    Setting::new(MODEL, "max-calls", One("N"), "The most model calls in a test",
        |to, text| set(&mut to.budget.calls_per_test, read::count::<usize>(text)?)).or("40"),
    Setting::new(MODEL, "max-steps", One("N"), "The most steps that the model may take in a test",
        |to, text| set(&mut to.budget.steps_per_test, read::count::<usize>(text)?)).or("200"),
    Setting::new(MODEL, "max-tokens", One("N"), "The most tokens in a whole run; by default, no limit",
        |to, text| set(&mut to.budget.tokens_per_run, read::count::<u64>(text)?)),
    Setting::new(MODEL, "input-price", One("PRICE"), "What a million input tokens cost, to report a run's cost",
        |to, text| set(&mut to.model.input_price, read::price(text)?)),
    Setting::new(MODEL, "cached-price", One("PRICE"), "What a million input tokens cost when read from a cache, if not a tenth of that",
        |to, text| set(&mut to.model.cached_price, read::price(text)?)),
    Setting::new(MODEL, "output-price", One("PRICE"), "What a million output tokens cost",
        |to, text| set(&mut to.model.output_price, read::price(text)?)),
];
