//! `proofwalk mail`: the project's stored mail, from a shell.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use anyhow::Context;
use jiff::tz::TimeZone;
use mail_parser::decoders::html::html_to_text;
use serde::Serialize;

use super::settings::SettingsArgs;
use crate::mail::{Archive, Contact, MAILBOXES_FOLDER, Mailbox, Page, Selection, StoredMail};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List mail, newest first (the default)
    List(Listing),
    /// List the mail that matches, such as: to:sam subject:"Your code"
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[command(flatten)]
        listing: Listing,
    },
    /// Print one mail
    Read {
        #[arg(default_value = "latest")]
        id: String,
        /// Print it as it was sent
        #[arg(long, conflicts_with_all = ["html", "json"])]
        raw: bool,
        /// Print its HTML
        #[arg(long, conflicts_with = "json")]
        html: bool,
    },
    /// Delete mail
    #[command(group = clap::ArgGroup::new("which").required(true).multiple(true))]
    Delete {
        #[arg(group = "which", conflicts_with_all = ["search", "mailbox", "all"])]
        ids: Vec<String>,
        /// All that matches these words
        #[arg(long, group = "which", value_name = "WORDS", value_parser = some_words)]
        search: Option<String>,
        /// Only in this mailbox
        #[arg(long, group = "which", value_name = "NAME")]
        mailbox: Option<String>,
        /// All of it
        #[arg(long, group = "which", conflicts_with_all = ["search", "mailbox"])]
        all: bool,
    },
    /// List the mailboxes
    Mailboxes,
    /// Make a mailbox, and print its address
    Create { name: String },
}

const DEFAULT_LIMIT: usize = 50;

#[derive(clap::Args)]
struct Listing {
    /// Only this mailbox
    #[arg(long, value_name = "NAME")]
    mailbox: Option<String>,
    /// At most so many
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT)]
    limit: usize,
}

/// An unset shell variable must not come to mean "all".
fn some_words(text: &str) -> Result<String, &'static str> {
    if text.contains(char::is_alphanumeric) {
        Ok(text.to_owned())
    } else {
        Err("give words to search for, or use --all")
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = Path::new(MAILBOXES_FOLDER);
    let archive = match SettingsArgs::default().resolve() {
        Ok(settings) => Archive::of_project(folder, &settings.mail),
        Err(error) if matches!(args.command, Some(Command::Create { .. })) => Err(error)?,
        // The settings give only the addresses, so mail can be read without them.
        Err(_) => Archive::open(folder),
    };
    let list = |Listing { mailbox, limit }, search: &str| {
        let mailbox = mailbox.as_deref();
        let page = archive.list(Selection { mailbox, search }, 0, limit)?;
        show(&page, args.json, listed)
    };
    match args.command {
        None => list(
            Listing {
                mailbox: None,
                limit: DEFAULT_LIMIT,
            },
            "",
        ),
        Some(Command::List(listing)) => list(listing, ""),
        Some(Command::Search { words, listing }) => list(listing, &words.join(" ")),
        Some(Command::Read { id, raw, html }) => {
            let mail = archive.read(&archive.resolve(&id)?)?;
            if raw {
                print_source(&mail.raw)
            } else if html {
                print_source(
                    mail.html
                        .context("this mail has no HTML; leave out --html")?
                        .as_bytes(),
                )
            } else {
                show(&mail, args.json, whole)
            }
        }
        Some(Command::Delete {
            ids,
            search,
            mailbox,
            ..
        }) => {
            let deleted = if ids.is_empty() {
                archive.delete_all(Selection {
                    mailbox: mailbox.as_deref(),
                    search: search.as_deref().unwrap_or_default(),
                })?
            } else {
                ids.iter()
                    .try_for_each(|id| archive.delete(&archive.resolve(id)?))?;
                ids.len()
            };
            let answer = serde_json::json!({ "deleted": deleted });
            show(&answer, args.json, |_| format!("Deleted {deleted}.\n"))
        }
        Some(Command::Mailboxes) => show(&archive.mailboxes()?, args.json, |mailboxes| {
            mailboxes.iter().map(mailbox_line).collect()
        }),
        Some(Command::Create { name }) => {
            show(&archive.create_mailbox(&name)?, args.json, |made| {
                line(made.address.clone().unwrap_or_else(|| made.name.clone()))
            })
        }
    }
}

/// Scripts take the rest of the line for the name, so only a terminal gets the address.
fn mailbox_line(mailbox: &Mailbox) -> String {
    let address = (mailbox.address.as_ref()).filter(|_| io::stdout().is_terminal());
    let address = address.map(|address| format!("  <{address}>"));
    line(format!(
        "{:>6}  {}{}",
        mailbox.mails,
        mailbox.name,
        address.unwrap_or_default()
    ))
}

fn listed(page: &Page) -> String {
    match (page.total, page.matching) {
        (0, _) => return "No mail has arrived.\n".to_owned(),
        (_, 0) => return "No mail matches.\n".to_owned(),
        _ => {}
    }
    let mut text = String::new();
    for mail in &page.mails {
        let time = TimeZone::system().to_datetime(mail.received);
        let to = mail.envelope.to.join(", ");
        text += &line(format!(
            "{}  {}  {to}  {}",
            mail.id,
            time.strftime("%b %d %H:%M"),
            mail.subject
        ));
    }
    if page.matching > page.mails.len() {
        text += &format!(
            "{} of {}; --limit shows more.\n",
            page.mails.len(),
            page.matching
        );
    }
    text
}

fn whole(mail: &StoredMail) -> String {
    let summary = &mail.summary;
    let mut text = line(format!("From: {}", summary.from));
    for (label, contacts) in [
        ("To", &summary.to),
        ("Cc", &summary.cc),
        ("Bcc", &summary.bcc),
    ] {
        if !contacts.is_empty() {
            let names: Vec<_> = contacts.iter().map(Contact::to_string).collect();
            text += &line(format!("{label}: {}", names.join(", ")));
        }
    }
    text += &line(format!("Subject: {}", summary.subject));
    text += &line(format!("Received: {:.0}", summary.received));
    for file in mail.attachments.iter().filter(|file| !file.inline) {
        text += &line(format!(
            "Attachment: {} ({} bytes)",
            file.file_name,
            file.content.len()
        ));
    }
    let body = mail
        .text
        .clone()
        .or_else(|| mail.html.as_deref().map(html_to_text));
    format!("{text}\n{}\n", body.unwrap_or_default().trim_end())
}

fn line(text: String) -> String {
    text.replace(['\n', '\r'], " ") + "\n"
}

fn show<T: Serialize>(
    value: &T,
    json: bool,
    words: impl FnOnce(&T) -> String,
) -> anyhow::Result<()> {
    if json {
        print_source((serde_json::to_string_pretty(value)? + "\n").as_bytes())
    } else {
        print(printable(&words(value)).as_bytes())
    }
}

/// Byte for byte, except to a terminal.
fn print_source(bytes: &[u8]) -> anyhow::Result<()> {
    if io::stdout().is_terminal() {
        print(printable(&String::from_utf8_lossy(bytes)).as_bytes())
    } else {
        print(bytes)
    }
}

/// Keeps a mail from steering the terminal.
fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    text.replace("\r\n", "\n").replace(steers, "\u{fffd}")
}

fn print(bytes: &[u8]) -> anyhow::Result<()> {
    match io::stdout().write_all(bytes) {
        // As after `| head`.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}
