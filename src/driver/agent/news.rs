//! Tells a model of mails, downloads and refused requests.

use std::fmt::Write;
use std::path::PathBuf;

use super::Recorder;
use crate::mail::find_code;
use crate::steps::{File, Reading, Text};
use crate::text::excerpt;
use crate::walk::{Stop, Walk};

const MOST_LINKS: usize = 12;
const LONGEST_TEXT: usize = 1200;
/// Of mails and of downloads, how many of the newest a referee is shown.
const SHOWN_TO_A_REFEREE: usize = 2;

/// What the agent has been told of.
#[derive(Default)]
pub struct Told {
    mails: usize,
    downloads: Vec<PathBuf>,
}

/// What has come since the last call.
pub async fn news(walk: &mut Walk, told: &mut Told) -> Result<String, Stop> {
    walk.mailboxes.refresh().await?;
    let mut news = walk.prober().news();
    for request in walk.page.history.refused_requests.drain(..).take(5) {
        let request = excerpt(&request, 200);
        let _ = writeln!(
            news,
            "The app refused a request, which may be right: {request}"
        );
    }
    let mails = walk.mailboxes.received().len();
    for mail in std::mem::replace(&mut told.mails, mails)..mails {
        news += &describe_mail(walk, mail).await?;
    }
    for (file, name) in finished_downloads(walk) {
        if !told.downloads.contains(&file) {
            told.downloads.push(file);
            news += &describe_download(walk, &name).await;
        }
    }
    Ok(news)
}

/// The newest mails and downloads.
pub async fn newest(walk: &mut Walk) -> Result<String, Stop> {
    let mut text = String::new();
    for mail in (0..walk.mailboxes.received().len())
        .rev()
        .take(SHOWN_TO_A_REFEREE)
    {
        text += &describe_mail(walk, mail).await?;
    }
    for (_, name) in finished_downloads(walk)
        .iter()
        .rev()
        .take(SHOWN_TO_A_REFEREE)
    {
        text += &describe_download(walk, name).await;
    }
    Ok(text)
}

fn finished_downloads(walk: &Walk) -> Vec<(PathBuf, String)> {
    let downloads = walk.page.session().map(|session| session.downloads());
    let all = downloads.unwrap_or_default().into_iter();
    let finished = all.filter(|download| download.complete);
    finished.map(|each| (each.file, each.name)).collect()
}

async fn describe_download(walk: &mut Walk, name: &str) -> String {
    let file = File::Download(Text::literal(name));
    let rows = walk.read_now(&Reading::FileRows(file.clone())).await;
    let rows = rows.map_or_else(|_| String::new(), |rows| format!(", of {rows} rows"));
    match walk.read_now(&Reading::FileText(file)).await {
        Ok(text) => format!("Downloaded {name:?}{rows}: {}\n", on_one_line(&text)),
        Err(why) => format!("Downloaded {name:?}, which has no text: {why}\n"),
    }
}

async fn describe_mail(walk: &mut Walk, place: usize) -> Result<String, Stop> {
    let drawn = walk.mailboxes.read(place).await?;
    let received = &walk.mailboxes.received()[place];
    let (mailbox, mail) = (walk.mailboxes.inbox_of(received), received.mail.clone());
    let sender = mail.sender();
    let mut text = match walk.mailboxes.is_a_text_message(place) {
        true => format!(
            "A text message came from {:?}.\n",
            mail.header("From").unwrap_or_default()
        ),
        false => format!(
            "Email came to the mailbox {:?}. Subject: {:?}\n  From: {:?}, sender name {:?}\n",
            mailbox.name(),
            mail.subject,
            sender.address,
            sender.name
        ),
    };
    let mut list = |heading: &str, entries: Vec<String>| {
        if !entries.is_empty() {
            let _ = writeln!(text, "  {heading}: {}", entries.join(", "));
        }
    };
    let quoted = |text: String| format!("{text:?}");
    list(
        "Copied to",
        mail.copied_to().into_iter().map(quoted).collect(),
    );
    let files = mail.attachments().into_iter();
    list("Attachments", files.map(|file| quoted(file.name)).collect());

    let recorder = Recorder::of(walk);
    let (mut body, mut links) = (drawn.body.clone(), Vec::new());
    for link in drawn.links.iter().take(MOST_LINKS) {
        body = body.replace(&link.url, "[link]");
        let handle = recorder.link_handle(link, &drawn.links);
        let handle = handle.map_or_else(|| quoted(excerpt(&link.text, 60)), |it| it.to_string());
        let entry = format!("{handle} -> {:?}", excerpt(&link.url, 300));
        if !links.contains(&entry) {
            links.push(entry);
        }
    }
    list("Links", links);
    list("Text", vec![on_one_line(&body)]);
    let plain = mail.text.iter().filter(|_| mail.html.is_some());
    list(
        "Plain text part",
        plain.map(|text| on_one_line(text)).collect(),
    );
    if find_code(&drawn.body, &mail.subject).is_ok() {
        text.push_str("  It has a code that you can remember.\n");
    }
    Ok(text)
}

fn on_one_line(text: &str) -> String {
    let lines: Vec<&str> = text.lines().filter(|it| !it.trim().is_empty()).collect();
    format!("{:?}", excerpt(&lines.join(" · "), LONGEST_TEXT))
}
