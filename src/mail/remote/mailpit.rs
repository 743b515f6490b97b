//! Fetches new mail through Mailpit's API, from Mailpit itself or from `proofwalk serve`.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use reqwest::{Client, StatusCode, redirect};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::is_loopback;
use crate::basics::{lock, percent_decoded, without_secrets};
use crate::mail::api::{CONNECTIONS_HEADER, TROUBLES_HEADER, UNDER_WAY_HEADER};
use crate::mail::folder;
use crate::mail::message::{Envelope, MAX_MAIL_BYTES};
use crate::mail::sorter::Sorter;
use crate::mail::under_way::Recipient;

const PAGE: usize = 100;
/// Mails that are stored side by side can be listed out of order for this long.
const SETTLING: Duration = Duration::from_secs(5);
/// The largest mail, and the headers that the server adds to it.
const MAX_ANSWER_BYTES: usize = MAX_MAIL_BYTES + (1 << 20);

#[derive(Deserialize)]
struct Listing {
    messages: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    #[serde(rename = "ID")]
    id: String,
    created: Timestamp,
    size: usize,
    from: Option<Named>,
    to: Option<Vec<Named>>,
    cc: Option<Vec<Named>>,
    bcc: Option<Vec<Named>>,
    envelope: Option<Envelope>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Named {
    address: String,
}

impl Listed {
    /// Mailpit keeps no envelope, but lists under Bcc each recipient that no header names.
    fn envelope(&self) -> Envelope {
        let recipients = [&self.to, &self.cc, &self.bcc]
            .into_iter()
            .flatten()
            .flatten();
        self.envelope.clone().unwrap_or_else(|| Envelope {
            from: self
                .from
                .as_ref()
                .map(|from| from.address.clone())
                .unwrap_or_default(),
            to: recipients.map(|to| to.address.clone()).collect(),
        })
    }
}

/// How far the server's mail has been sorted. Its clock is only ever compared with itself.
struct Progress {
    /// All mail from before this time is done.
    floor: Timestamp,
    /// The mails from the floor on that are done.
    done: HashMap<String, Timestamp>,
    /// The next floor, and when it was seen.
    rising_to: (Timestamp, Instant),
}

pub struct Reader {
    api: Api,
    progress: Option<Progress>,
    /// How many troubles the server had at the last fetch.
    troubles_known: Option<usize>,
}

impl Reader {
    pub fn new(url: &Url) -> Result<Self, String> {
        let client = Client::builder().redirect(redirect::Policy::none());
        let client = if is_loopback(url) {
            client.no_proxy()
        } else {
            client
        };
        let has_login = !url.username().is_empty() || url.password().is_some();
        let api = Api {
            connections: Mutex::default(),
            troubles: Mutex::default(),
            under_way: Mutex::default(),
            client: client.build().map_err(describe)?,
            base: without_secrets(url),
            login: has_login.then(|| {
                (
                    percent_decoded(url.username()),
                    url.password().map(percent_decoded),
                )
            }),
        };
        Ok(Self {
            api,
            progress: None,
            troubles_known: None,
        })
    }

    pub async fn fetch(&mut self, sorter: &Sorter) -> Result<(), String> {
        lock(&self.api.under_way).take();
        self.sort_new(sorter).await?;
        let under_way = lock(&self.api.under_way).take();
        sorter
            .under_way
            .note_elsewhere(under_way.unwrap_or_default());
        if let Some(connections) = *lock(&self.api.connections) {
            sorter.note_connections_elsewhere(connections);
        }
        if let Some((noted, latest)) = lock(&self.api.troubles).take() {
            let known = self.troubles_known.replace(noted).unwrap_or(noted);
            for trouble in latest.iter().take(noted.saturating_sub(known)).rev() {
                sorter.note_trouble(trouble);
            }
        }
        Ok(())
    }

    async fn sort_new(&mut self, sorter: &Sorter) -> Result<(), String> {
        let started = Instant::now();
        let Some(progress) = &mut self.progress else {
            let floor = self
                .api
                .page(0)
                .await?
                .first()
                .map_or(Timestamp::MIN, |newest| newest.created);
            let done = self
                .api
                .since(floor)
                .await?
                .into_iter()
                .map(|mail| (mail.id, mail.created))
                .collect();
            self.progress = Some(Progress {
                floor,
                done,
                rising_to: (floor, started),
            });
            return Ok(());
        };
        for mail in self.api.since(progress.floor).await?.into_iter().rev() {
            if let Entry::Vacant(unsorted) = progress.done.entry(mail.id.clone()) {
                self.api.sort(&mail, sorter).await?;
                unsorted.insert(mail.created);
            }
        }
        let (floor, seen) = progress.rising_to;
        if started.saturating_duration_since(seen) >= SETTLING {
            progress.floor = floor;
            progress.done.retain(|_, created| *created >= floor);
            progress.rising_to = (
                progress.done.values().copied().max().unwrap_or(floor),
                Instant::now(),
            );
        }
        Ok(())
    }
}

struct Api {
    /// As last told, which only `proofwalk serve` does.
    connections: Mutex<Option<u64>>,
    troubles: Mutex<Option<(usize, Vec<String>)>>,
    /// As the first answer of a fetch told them, which is the one with the newest mail.
    under_way: Mutex<Option<Vec<Recipient>>>,
    client: Client,
    base: Url,
    login: Option<(String, Option<String>)>,
}

impl Api {
    async fn sort(&self, mail: &Listed, sorter: &Sorter) -> Result<(), String> {
        let envelope = mail.envelope();
        if !sorter.awaits(&envelope.to) {
            sorter.note_mail(&envelope.to);
        } else if mail.size > MAX_ANSWER_BYTES {
            sorter.note_missed(
                &envelope.to,
                &format!("a mail was larger than {MAX_MAIL_BYTES} bytes"),
            );
        } else if let Some(raw) = self.get(&["message", &mail.id, "raw"], &[]).await? {
            // A server of the same project has stored it too; under one id, the two copies are one mail.
            let id = if folder::is_id(&mail.id) {
                mail.id.clone()
            } else {
                folder::new_id()
            };
            // The sorter itself tells the inboxes of a failure.
            let _ = sorter.deliver(id, &envelope, raw);
        } else {
            sorter.note_missed(
                &envelope.to,
                "a mail was deleted from the server before it was read",
            );
        }
        Ok(())
    }

    /// Newest first.
    async fn since(&self, floor: Timestamp) -> Result<Vec<Listed>, String> {
        let mut mails = Vec::new();
        loop {
            let page = self.page(mails.len()).await?;
            let is_last = page.last().is_none_or(|oldest| oldest.created < floor);
            mails.extend(page.into_iter().filter(|mail| mail.created >= floor));
            if is_last {
                return Ok(mails);
            }
        }
    }

    async fn page(&self, start: usize) -> Result<Vec<Listed>, String> {
        let body = self
            .get(&["messages"], &[("start", start), ("limit", PAGE)])
            .await?;
        let listing = body.and_then(|body| serde_json::from_slice::<Listing>(&body).ok());
        listing.map(|listing| listing.messages).ok_or_else(|| {
            "it does not answer as Mailpit does. Give the address of the web page of Mailpit or of proofwalk serve".to_owned()
        })
    }

    /// `None` for a 404.
    async fn get(&self, path: &[&str], query: &[(&str, usize)]) -> Result<Option<Vec<u8>>, String> {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(["api", "v1"]).extend(path);
        }
        let mut request = self.client.get(url).query(query);
        if let Some((user, password)) = &self.login {
            request = request.basic_auth(user, password.as_ref());
        }
        let mut response = request.send().await.map_err(describe)?;
        let told = response.headers().get(CONNECTIONS_HEADER);
        *lock(&self.connections) = told.and_then(|count| count.to_str().ok()?.parse().ok());
        *lock(&self.troubles) = json_header(&response, TROUBLES_HEADER);
        lock(&self.under_way)
            .get_or_insert_with(|| json_header(&response, UNDER_WAY_HEADER).unwrap_or_default());
        match response.status() {
            StatusCode::OK => {}
            StatusCode::NOT_FOUND => return Ok(None),
            StatusCode::UNAUTHORIZED => {
                return Err(
                    "it wants a valid login. Write it as http://USER:PASSWORD@HOST".to_owned(),
                );
            }
            status => return Err(format!("it answered {status}. Check --mail-server")),
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(describe)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_ANSWER_BYTES {
                return Err(format!(
                    "its answer is larger than {MAX_ANSWER_BYTES} bytes"
                ));
            }
        }
        Ok(Some(body))
    }
}

fn json_header<T: DeserializeOwned>(response: &reqwest::Response, name: &str) -> Option<T> {
    let escaped = response.headers().get(name)?.to_str().ok()?;
    serde_json::from_str(&percent_decoded(escaped)).ok()
}

fn describe(error: reqwest::Error) -> String {
    format!(
        "{}. Check that it is running, and --mail-server",
        anyhow::Error::from(error).root_cause()
    )
}
