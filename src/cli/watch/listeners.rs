//! Tells the terminal, a webhook and a mail address when a verdict changes.

use std::time::Duration;

use anyhow::{Context, anyhow};
use lettre::message::header::ContentType;
use lettre::message::{Mailbox, Message};
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use serde::Serialize;
use sha2::{Digest, Sha256};
use url::Url;

use crate::config;
use crate::outcome::Verdict;
use crate::report::one_line;
use crate::store::{self, Round, Verdicts};

const TIME_TO_TELL: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
#[group(id = "listeners")]
#[command(next_help_heading = "Notices")]
pub struct Args {
    /// POST each change of verdict to this address, as JSON
    #[arg(
        long,
        value_name = "URL",
        env = "PROOFWALK_WEBHOOK",
        hide_env_values = true
    )]
    webhook: Option<String>,
    /// Mail each change of verdict to this address
    #[arg(long, value_name = "ADDRESS", env = "PROOFWALK_MAIL_TO")]
    mail_to: Option<String>,
    /// The sender of those mails [default: their recipient]
    #[arg(long, value_name = "ADDRESS", env = "PROOFWALK_MAIL_FROM")]
    mail_from: Option<String>,
    /// The server that sends them: smtps://USER:PASS@HOST, smtp://USER:PASS@HOST:587?tls=required or smtp://HOST:PORT
    #[arg(
        long,
        value_name = "URL",
        env = "PROOFWALK_MAIL_VIA",
        hide_env_values = true
    )]
    mail_via: Option<String>,
}

/// A test's verdict in one round.
pub struct Sighting {
    pub file: String,
    pub verdict: Verdict,
    pub why: String,
}

#[derive(Serialize)]
struct Change<'a> {
    file: &'a str,
    from: Verdict,
    to: Verdict,
    why: &'a str,
}

enum Channel {
    Terminal,
    Webhook(reqwest::Client, Url),
    Mail(Box<Mailer>),
}

struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    to: Mailbox,
}

struct Listener {
    channel: Channel,
    /// Its name in the store, which must not give away a webhook's secret address.
    key: String,
    told: Verdicts,
}

pub struct Listeners(Vec<Listener>);

fn given(value: &Option<String>) -> Option<&str> {
    value
        .as_deref()
        .map(str::trim)
        .filter(|value| !value.is_empty())
}

impl Listeners {
    /// No error repeats an address that may hold a secret.
    pub fn new(args: &Args) -> anyhow::Result<Self> {
        let mut channels = vec![(Channel::Terminal, "terminal")];
        if let Some(address) = given(&args.webhook) {
            let url = config::web_address(address)
                .map_err(|expected| anyhow!("--webhook cannot be used\n  fix: write {expected}"))?;
            // A redirect would turn the POST into a GET, and lose the notice unseen.
            let client = reqwest::Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .build()?;
            channels.push((Channel::Webhook(client, url), address));
        }
        if let Some(to) = given(&args.mail_to) {
            channels.push((Channel::Mail(Box::new(Mailer::new(args, to)?)), to));
        }
        let mut told = store::read_told();
        let listener = |(channel, address): (Channel, &str)| {
            let key = hex::encode(&Sha256::digest(address)[..8]);
            let told = told.remove(&key).unwrap_or_default();
            Listener { channel, key, told }
        };
        Ok(Self(channels.into_iter().map(listener).collect()))
    }

    /// Gives the lines for the terminal. A listener that cannot be reached hears of the change in a later round.
    pub async fn tell(&mut self, round: &Round, sightings: &[Sighting]) -> Vec<String> {
        let mut printed = Vec::new();
        for Listener { channel, key, told } in &mut self.0 {
            let changes = changes(told, sightings);
            if changes.is_empty() {
                continue;
            }
            let lines: Vec<String> = changes.iter().map(Change::line).collect();
            let (name, sent) = match channel {
                Channel::Terminal => {
                    printed.extend(lines);
                    ("terminal", Ok(()))
                }
                Channel::Webhook(client, url) => {
                    ("webhook", post(client, url, round, &changes, &lines).await)
                }
                Channel::Mail(mailer) => {
                    ("mail server", mailer.send(round, &changes, &lines).await)
                }
            };
            if let Err(error) = sent {
                printed.push(format!(
                    "the {name} did not take the notice, which is tried again next round: {error:#}"
                ));
                continue;
            }
            let news: Verdicts = changes
                .iter()
                .map(|change| (change.file.to_owned(), change.to))
                .collect();
            printed.extend(
                store::save_told(key, &news)
                    .err()
                    .map(|error| error.to_string()),
            );
            told.extend(news);
        }
        printed
    }
}

/// A test that was never spoken of is taken to pass, so a first failure is news and a first pass is not.
fn changes<'a>(told: &Verdicts, sightings: &'a [Sighting]) -> Vec<Change<'a>> {
    let change = |sighting: &'a Sighting| Change {
        file: &sighting.file,
        from: told.get(&sighting.file).copied().unwrap_or(Verdict::Pass),
        to: sighting.verdict,
        why: &sighting.why,
    };
    sightings
        .iter()
        .map(change)
        .filter(|change| change.from != change.to)
        .collect()
}

impl Change<'_> {
    fn headline(&self) -> String {
        let state = match self.to {
            Verdict::Pass => "passes again",
            Verdict::Fail => "fails",
            Verdict::Unresolved => "is unresolved",
        };
        one_line(&format!("{} {state}", self.file))
    }

    fn line(&self) -> String {
        match self.why {
            "" => self.headline(),
            why => format!("{}: {}", self.headline(), one_line(why)),
        }
    }
}

async fn post(
    client: &reqwest::Client,
    url: &Url,
    round: &Round,
    changes: &[Change<'_>],
    lines: &[String],
) -> anyhow::Result<()> {
    // Chat services show `text`, and would take `<…>` or `@…` from a page for a link or a mention.
    let text = lines
        .join("\n")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('@', "@\u{200b}");
    let notice = serde_json::json!({ "text": text, "started": round.started, "run": round.run, "changes": changes });
    let sending = client
        .post(url.clone())
        .json(&notice)
        .timeout(TIME_TO_TELL)
        .send();
    let status = sending.await.map_err(reqwest::Error::without_url)?.status();
    anyhow::ensure!(status.is_success(), "it answered {status}");
    Ok(())
}

impl Mailer {
    fn new(args: &Args, to: &str) -> anyhow::Result<Self> {
        const FIX: &str = "fix: give --mail-via as smtps://USER:PASS@HOST, smtp://USER:PASS@HOST:587?tls=required or smtp://HOST:PORT";
        let via = given(&args.mail_via)
            .with_context(|| format!("--mail-to needs a server to send through\n  {FIX}"))?;
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(via)
            .map_err(|_| anyhow!("--mail-via cannot be used\n  {FIX}"))?;
        let mailbox = |text: &str| {
            text.parse::<Mailbox>().map_err(|_| {
                anyhow!(
                    "{text:?} is not a mail address\n  fix: write one such as team@example.test"
                )
            })
        };
        Ok(Self {
            transport: transport.build(),
            from: mailbox(given(&args.mail_from).unwrap_or(to))?,
            to: mailbox(to)?,
        })
    }

    async fn send(
        &self,
        round: &Round,
        changes: &[Change<'_>],
        lines: &[String],
    ) -> anyhow::Result<()> {
        let subject = match changes {
            [only] => only.headline(),
            _ => format!("{} verdicts changed", changes.len()),
        };
        let report: String = round
            .run
            .iter()
            .map(|run| format!("\nReport: {run}/report.html\n"))
            .collect();
        let message = Message::builder()
            .from(self.from.clone())
            .to(self.to.clone())
            .subject(format!("proofwalk: {subject}"))
            .message_id(None)
            .header(ContentType::TEXT_PLAIN)
            .body(format!("{}\n{report}", lines.join("\n")))?;
        tokio::time::timeout(TIME_TO_TELL, self.transport.send(message))
            .await
            .context("it gave no answer")??;
        Ok(())
    }
}
