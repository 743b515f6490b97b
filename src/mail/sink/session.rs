//! One SMTP dialogue. It takes any sender, recipient and login, and answers 250 only for stored mail.

use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncWrite};

use super::Limits;
use super::wire::{Hangup, Wire};
use crate::mail::folder;
use crate::mail::message::Envelope;
use crate::mail::sorter::Sorter;
use crate::mail::under_way::Delivery;

const OK: &str = "250 2.0.0 OK";
/// "Username:" and "Password:" in Base64, which some senders check.
const LOGIN_PROMPTS: [&str; 2] = ["334 VXNlcm5hbWU6", "334 UGFzc3dvcmQ6"];

const WANTED_TLS: &str = "a sender left after EHLO, and probably wanted TLS (Go refuses to log in without it, \
    off localhost); take the login or the demand for TLS out of the app's mail settings, or offer TLS with \
    --starttls, or with --smtp-cert and --smtp-key";

enum Ending {
    Quit,
    StartTls,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Security {
    None,
    /// By STARTTLS.
    Offered,
    InUse,
}

pub struct Session<S> {
    wire: Wire<S>,
    limits: Limits,
    sorter: Arc<Sorter>,
    security: Security,
    /// The sender has heard what is on offer, and has neither logged in nor begun a mail since.
    has_only_asked: bool,
    envelope: Option<Envelope>,
    /// One for each recipient of the mail that has begun.
    deliveries: Vec<Delivery>,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Session<S> {
    pub fn new(stream: S, security: Security, limits: Limits, sorter: Arc<Sorter>) -> Self {
        Self {
            wire: Wire::new(stream, limits),
            limits,
            sorter,
            security,
            has_only_asked: false,
            envelope: None,
            deliveries: Vec::new(),
        }
    }

    /// Opens a new connection. The session that follows STARTTLS has no greeting.
    pub fn greet(mut self) -> Self {
        self.wire.reply("220 localhost ESMTP proofwalk");
        self
    }

    /// Gives the stream back if the sender is about to start TLS on it.
    pub async fn run(mut self) -> Option<S> {
        let ending = self.converse().await.map_err(|hangup| self.hang_up(hangup));
        if self.has_only_asked && self.security == Security::None {
            self.sorter.note_trouble(WANTED_TLS);
        }
        self.wire.flush().await.ok()?;
        matches!(ending, Ok(Ending::StartTls)).then(|| self.wire.into_stream())
    }

    async fn converse(&mut self) -> Result<Ending, Hangup> {
        loop {
            if self
                .envelope
                .as_ref()
                .is_none_or(|begun| begun.to.is_empty())
            {
                self.deliveries.clear();
            }
            let line = self.wire.read_command().await?;
            let (verb, argument) = line.split_once(' ').unwrap_or((&line, ""));
            let verb = verb.to_ascii_uppercase();
            match verb.as_str() {
                "EHLO" => self.has_only_asked = true,
                "AUTH" | "MAIL" | "STARTTLS" => self.has_only_asked = false,
                _ => {}
            }
            match verb.as_str() {
                "EHLO" => self.list_extensions(),
                "HELO" | "RSET" => {
                    self.envelope = None;
                    self.wire.reply(OK);
                }
                "AUTH" => self.accept_login(argument).await?,
                "MAIL" => self.begin_mail(argument),
                "RCPT" => self.add_recipient(argument),
                "DATA" => self.receive().await?,
                "NOOP" => self.wire.reply(OK),
                "VRFY" => self.wire.reply("252 2.1.5 Every address is accepted"),
                "STARTTLS" if self.security == Security::Offered => {
                    self.wire.reply("220 2.0.0 Ready for TLS");
                    return Ok(Ending::StartTls);
                }
                "STARTTLS" => self.refuse("502 5.5.1", "a sender asked for STARTTLS, which is not on offer; turn it off in the app, or on in the mail settings"),
                "QUIT" => {
                    self.wire.reply("221 2.0.0 Bye");
                    return Ok(Ending::Quit);
                }
                _ => self.wire.reply("500 5.5.2 Unknown command"),
            }
        }
    }

    fn list_extensions(&mut self) {
        self.envelope = None;
        self.wire
            .reply("250-localhost\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250-PIPELINING");
        self.wire
            .reply(&format!("250-SIZE {}", self.limits.mail_bytes));
        if self.security == Security::Offered {
            self.wire.reply("250-STARTTLS");
        }
        self.wire
            .reply("250-ENHANCEDSTATUSCODES\r\n250 AUTH PLAIN LOGIN");
    }

    async fn accept_login(&mut self, argument: &str) -> Result<(), Hangup> {
        let mut words = argument.split_whitespace();
        let prompts: &[&str] = match words.next().map(str::to_ascii_uppercase).as_deref() {
            Some("PLAIN") => &["334 "],
            Some("LOGIN") => &LOGIN_PROMPTS,
            _ => {
                self.refuse(
                    "504 5.5.4",
                    "a sender tried a login other than PLAIN or LOGIN",
                );
                return Ok(());
            }
        };
        let answered = usize::from(words.next().is_some());
        for prompt in &prompts[answered..] {
            self.wire.reply(prompt);
            if self.wire.read_command().await? == "*" {
                self.wire.reply("501 5.7.0 Login cancelled");
                return Ok(());
            }
        }
        self.wire.reply("235 2.7.0 Logged in");
        Ok(())
    }

    fn begin_mail(&mut self, argument: &str) {
        self.envelope = None;
        let Some((from, parameters)) = path_after("FROM", argument) else {
            return self.refuse(
                "501 5.5.4",
                "a sender's address was not written as MAIL FROM:<address>",
            );
        };
        let declared_size = parameters.split_whitespace().find_map(|parameter| {
            let (name, value) = parameter.split_once('=')?;
            value
                .parse::<u128>()
                .ok()
                .filter(|_| name.eq_ignore_ascii_case("SIZE"))
        });
        if declared_size.is_some_and(|size| size > self.limits.mail_bytes as u128) {
            return self.refuse_size();
        }
        self.envelope = Some(Envelope {
            from: from.to_owned(),
            to: Vec::new(),
        });
        self.wire.reply(OK);
    }

    fn add_recipient(&mut self, argument: &str) {
        let Some(envelope) = &mut self.envelope else {
            return self.wire.reply("503 5.5.1 Send MAIL first");
        };
        let Some((to, _)) = path_after("TO", argument).filter(|(to, _)| !to.is_empty()) else {
            return self.refuse(
                "501 5.5.4",
                "a recipient was not written as RCPT TO:<address>",
            );
        };
        if envelope.to.len() >= self.limits.recipients {
            let trouble = format!("a mail had more than {} recipients", self.limits.recipients);
            self.sorter.note_missed(&[to.to_owned()], &trouble);
            return self.refuse("452 4.5.3", &trouble);
        }
        envelope.to.push(to.to_owned());
        self.deliveries.push(self.sorter.begin_delivery(to));
        self.wire.reply(OK);
    }

    async fn receive(&mut self) -> Result<(), Hangup> {
        if self
            .envelope
            .as_ref()
            .is_none_or(|envelope| envelope.to.is_empty())
        {
            self.wire.reply("503 5.5.1 Send MAIL and RCPT first");
            return Ok(());
        }
        self.wire.reply("354 End with a dot on a line of its own");
        let data = self.wire.read_data().await;
        if let (Err(Hangup::Closed | Hangup::Idle), Some(envelope)) = (&data, &self.envelope) {
            self.sorter.note_cut_off(&envelope.to);
        }
        let Some(raw) = data? else {
            self.refuse_size();
            return Ok(());
        };
        let envelope = self.envelope.take().unwrap_or_default();
        let sorter = self.sorter.clone();
        let id = folder::new_id();
        let stored = format!("250 2.0.0 OK: queued as {id}");
        match tokio::task::spawn_blocking(move || sorter.deliver(id, &envelope, raw)).await {
            Ok(Ok(())) => self.wire.reply(&stored),
            _ => self
                .wire
                .reply("451 4.3.0 The mail could not be written to the mailboxes folder"),
        }
        Ok(())
    }

    fn hang_up(&mut self, hangup: Hangup) {
        match hangup {
            Hangup::Closed => {}
            Hangup::Idle => self.wire.reply(&format!(
                "421 4.4.2 Idle for {} seconds",
                self.limits.idle.as_secs()
            )),
            Hangup::LongLine => self.refuse(
                "500 5.5.2",
                &format!(
                    "a command was longer than {} bytes",
                    self.limits.command_bytes
                ),
            ),
            Hangup::EndlessMail => self.refuse_size(),
            Hangup::SpokeTls => self.refuse(
                "500 5.5.2",
                "a sender began with TLS; turn off SSL in the app, or give it a port of its own with --smtps-port",
            ),
        }
    }

    fn refuse_size(&mut self) {
        let trouble = format!("a mail was larger than {} bytes", self.limits.mail_bytes);
        self.sorter
            .note_missed(&self.envelope.take().unwrap_or_default().to, &trouble);
        self.refuse("552 5.3.4", &trouble);
    }

    /// Tells the user too, since apps tend to swallow mail errors.
    fn refuse(&mut self, status: &str, trouble: &str) {
        self.sorter.note_trouble(trouble);
        self.wire.reply(&format!("{status} Refused: {trouble}"));
    }
}

/// Splits `KEYWORD:<address> parameters`. The brackets may be missing, and spaces may surround the colon.
fn path_after<'a>(keyword: &str, argument: &'a str) -> Option<(&'a str, &'a str)> {
    let (found, rest) = argument.split_once(':')?;
    if !found.trim().eq_ignore_ascii_case(keyword) {
        return None;
    }
    let rest = rest.trim_start();
    let (address, parameters) = match rest.strip_prefix('<') {
        Some(bracketed) => {
            let mut quoted = false;
            bracketed.split_once(|c| {
                quoted ^= c == '"';
                c == '>' && !quoted
            })?
        }
        None => rest.split_once(' ').unwrap_or((rest, "")),
    };
    (!address.contains(char::is_control)).then_some((address.trim(), parameters))
}
