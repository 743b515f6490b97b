//! `proofwalk sendmail`: takes a mail as sendmail does, and hands it to a sink that is running.

use std::io;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use lettre::address::Envelope;
use lettre::message::header::{self, Headers};
use lettre::message::{Mailbox, Mailboxes};
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::settings::SettingsArgs;
use crate::mail::{self, MAILBOXES_FOLDER, MAX_MAIL_BYTES, Submitted};

/// The sender of a mail that names none, and the domain of a user who has none.
const LOCAL_DOMAIN: &str = "localhost";
const NOBODY: &str = "nobody";

#[derive(clap::Args)]
#[command(args_override_self = true, mut_args = hidden_if_unused)]
pub struct Args {
    /// Who gets the mail
    recipients: Vec<String>,
    /// Send to everybody in the To, Cc and Bcc headers too
    #[arg(short = 't')]
    to_headers: bool,
    /// A line with only a dot does not end the mail; so too with -oi
    #[arg(short = 'i')]
    keeps_dots: bool,
    /// The envelope's sender
    #[arg(short = 'f', short_alias = 'r', value_name = "ADDRESS")]
    sender: Option<String>,
    /// The sender's name, for a mail with no From header
    #[arg(short = 'F', value_name = "NAME")]
    sender_name: Option<String>,
    /// -bm reads a mail, and -bs speaks SMTP on standard input and output
    #[arg(short = 'b', value_name = "MODE", value_parser = ["m", "s"], default_value = "m")]
    mode: String,
    /// The machine on which proofwalk receives mail
    #[arg(long, value_name = "HOST", env = "PROOFWALK_SMTP_HOST")]
    smtp_host: Option<String>,
    #[arg(short = 'o', hide = true)]
    options: Vec<String>,
    /// What only matters to a program that passes mail on.
    #[arg(short = 'B', short_aliases = ['A', 'C', 'L', 'N', 'O', 'R', 'V', 'X'], hide = true)]
    unused: Vec<String>,
    #[arg(short = 'v', short_aliases = ['G', 'U', 'm', 'n'], hide = true)]
    unused_switch: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

/// The other settings are taken, so that one set of flags suits every command, but mean nothing here.
fn hidden_if_unused(flag: clap::Arg) -> clap::Arg {
    let is_other_setting = flag.get_help_heading().is_some() && flag.get_id() != "smtp-port";
    let is_hidden = flag.is_hide_set() || is_other_setting;
    flag.hide(is_hidden)
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let settings = args.settings.resolve()?.mail;
    let port = mail::shared_smtp_port(Path::new(MAILBOXES_FOLDER), &settings);
    let port = port.unwrap_or(settings.smtp_port);
    let bound = settings.smtp_bind.filter(|ip| !ip.is_unspecified());
    let host = args.smtp_host.clone().or(bound.map(|ip| ip.to_string()));
    let host = host.unwrap_or_else(|| "127.0.0.1".to_owned());
    let undelivered = |cause: &dyn std::fmt::Display| {
        io::Error::other(format!(
            "the mail was not delivered to {host}:{port}: {cause}\n  \
             fix: have `proofwalk run` or `proofwalk serve` running, and give both the same --smtp-port"
        ))
    };
    if args.mode == "s" {
        return Ok(relay(&host, port).await.map_err(|it| undelivered(&it))?);
    }
    let (envelope, raw) = args.read_mail().await?;
    let sink = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(&host).port(port);
    // The transport ends the last line itself.
    let raw = raw.strip_suffix(b"\r\n").unwrap_or(&raw);
    let sent = sink
        .build::<Tokio1Executor>()
        .send_raw(&envelope, raw)
        .await;
    sent.map_err(|cause| undelivered(&cause))?;
    Ok(())
}

impl Args {
    async fn read_mail(&self) -> anyhow::Result<(Envelope, Vec<u8>)> {
        let no_recipient =
            "the mail has no recipient; name one, or pass -t to take them from its headers";
        ensure!(self.to_headers || !self.recipients.is_empty(), no_recipient);
        let mut input = Vec::new();
        let mut stdin = tokio::io::stdin().take(MAX_MAIL_BYTES as u64 + 1);
        stdin.read_to_end(&mut input).await?;
        ensure!(
            input.len() <= MAX_MAIL_BYTES,
            "the mail is larger than {MAX_MAIL_BYTES} bytes"
        );
        let keeps_dots = self.keeps_dots || self.options.iter().any(|option| option == "i");
        let mail = Submitted::read(&with_crlf(&input, keeps_dots));

        let named = self.recipients.iter().flat_map(|list| list.split(','));
        let in_headers = mail.recipients.iter().filter(|_| self.to_headers);
        let recipients = (named.chain(in_headers.map(String::as_str)))
            .filter(|recipient| !recipient.trim().is_empty())
            .map(address);
        let recipients = recipients.collect::<Result<_, _>>()?;
        // A bad sender does not stop a mail, as with sendmail.
        let senders = [self.sender.as_deref(), mail.from.as_deref(), Some(NOBODY)];
        let sender = (senders.into_iter().flatten()).find_map(|sender| address(sender).ok());
        let mut added = Headers::new();
        if let (None, Some(sender)) = (&mail.from, &sender) {
            let name = (self.sender_name.as_ref()).map(|name| name.replace(char::is_control, " "));
            let from = Mailboxes::from(Mailbox::new(name, sender.clone()));
            added.set(header::From::from(from));
        }
        let envelope = Envelope::new(sender, recipients).map_err(|_| anyhow!(no_recipient))?;
        Ok((
            envelope,
            [added.to_string().into_bytes(), mail.without_bcc].concat(),
        ))
    }
}

fn address(written: &str) -> anyhow::Result<Address> {
    let bare = written.rsplit('<').next().unwrap_or_default();
    let bare = bare.trim().trim_end_matches('>');
    let parsed = match bare.rsplit_once('@') {
        Some((user, domain)) => Address::new(user, domain),
        None => Address::new(bare, LOCAL_DOMAIN),
    };
    parsed
        .ok()
        .with_context(|| format!("{written:?} is not an email address"))
}

/// PHP ends the lines of one mail in both ways.
fn with_crlf(input: &[u8], keeps_dots: bool) -> Vec<u8> {
    let lines = input.split_inclusive(|byte| *byte == b'\n').map(|line| {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        line.strip_suffix(b"\r").unwrap_or(line)
    });
    let mut output = Vec::with_capacity(input.len());
    for line in lines.take_while(|line| keeps_dots || *line != b".") {
        output.extend_from_slice(line);
        output.extend_from_slice(b"\r\n");
    }
    output
}

/// Until the sink hangs up.
async fn relay(host: &str, port: u16) -> io::Result<()> {
    let (mut from_sink, mut to_sink) = TcpStream::connect((host, port)).await?.into_split();
    tokio::spawn(async move {
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut to_sink).await;
        let _ = to_sink.shutdown().await;
    });
    tokio::io::copy(&mut from_sink, &mut tokio::io::stdout())
        .await
        .map(drop)
}
