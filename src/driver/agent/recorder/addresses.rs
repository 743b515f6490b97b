//! Addresses and mail links as a recording can hold them: with no host, token or record number.

use url::Url;

use super::Recorder;
use super::texts::Staying;
use crate::mail::{Link, pick_link};
use crate::steps::{Check, Operand, Predicate, Text};
use crate::text::words;
use crate::walk::Stop;

/// Words with which a test describes an address that it does not spell out.
const DESCRIBES_AN_ADDRESS: [&str; 7] = [
    "url",
    "urls",
    "web address",
    "address bar",
    "address of",
    "page's address",
    "directly",
];

impl Recorder<'_> {
    pub(super) fn lasting_address(&self, written: &Text) -> Result<Text, Stop> {
        let url = self
            .page
            .setup
            .address_of(self.values, &self.values.expand(written)?)?;
        let place = &url[url::Position::BeforePath..];
        let on_the_app = self
            .page
            .entry
            .as_ref()
            .is_some_and(|entry| entry.origin() == url.origin());
        let lasting = if on_the_app && written.placeholders().is_empty() {
            self.texts().generalize(&Text::literal(place))
        } else {
            written.clone()
        };
        let says = |text: &str| {
            text.contains(lasting.0.trim_end_matches('/')) || text.contains(&written.0)
        };
        if says(&self.values.wording) || self.page.setup.run.product.as_deref().is_some_and(says) {
            return Ok(lasting);
        }
        if self
            .mailboxes
            .received()
            .iter()
            .any(|mail| mail.links().iter().any(|link| link.url == url.as_str()))
            && written.placeholders().is_empty()
        {
            return Err(Stop::Refused("an address from an email differs in each run; use: follow the link \"…\" in the email".into()));
        }
        let was_shown = self
            .page
            .history
            .addresses
            .iter()
            .any(|seen| seen == url.as_str())
            || written
                .placeholders()
                .iter()
                .any(|name| self.values.is_remembered(name));
        if was_shown
            || DESCRIBES_AN_ADDRESS
                .iter()
                .any(|words| words::holds(&self.values.wording, words))
        {
            return Ok(lasting);
        }
        Err(Stop::Refused(format!(
            "neither the test nor a link gave the address {place}; get there as a person would, by clicking"
        )))
    }

    /// An address on the app is expected by its path, since the host differs from run to run.
    pub(super) fn leave_out_the_host(&self, check: &mut Check) {
        let Check::Compare { reading, predicate } = check else {
            return;
        };
        let is_the_start = !matches!(predicate, Predicate::Contains { .. });
        let (Predicate::Contains { text, .. }
        | Predicate::StartsWith(text)
        | Predicate::Is(_, Operand::Text(text))
        | Predicate::IsNot(Operand::Text(text))) = predicate
        else {
            return;
        };
        let origin = self
            .page
            .entry
            .as_ref()
            .map(|it| it.origin().ascii_serialization());
        let path = origin.and_then(|origin| Some(text.0.strip_prefix(&origin)?.to_owned()));
        match path.as_deref().filter(|_| reading.is_an_address()) {
            Some("" | "/") if is_the_start => *text = Text::literal("/"),
            Some(path) if path.len() > 1 && path.starts_with('/') => *text = Text(path.to_owned()),
            _ => {}
        }
    }

    /// The model's words for a link if they will last, else others for the same link.
    pub(super) fn lasting_link(&self, written: &Text, links: &[Link]) -> Result<Text, Stop> {
        let link = pick_link(links, &self.values.expand(written)?).map_err(Stop::Lost)?;
        if !written.0.contains("://") && self.texts().staying(written) == Staying::Likely {
            return Ok(written.clone());
        }
        self.link_handle(link, links).ok_or_else(|| {
            Stop::Lost(format!(
                "{written} differs in each run; remember the number in it, and write its placeholder"
            ))
        })
    }

    /// What picks this link in any run: its words, some of them, or the start of its path.
    pub fn link_handle(&self, link: &Link, among: &[Link]) -> Option<Text> {
        let texts = self.texts();
        let path = Url::parse(&link.url).map(|url| url.path().to_owned());
        let is_a_word = |part: &&str| part.len() <= 25 && !part.contains(char::is_numeric);
        let path = path.unwrap_or_default();
        let start: String = path.split_inclusive('/').take_while(is_a_word).collect();
        let mut handles = Vec::new();
        if !link.text.contains("://") {
            let words = texts.generalize(&Text::literal(&link.text));
            let parts = texts.without_numbers(&words);
            handles.extend([words].into_iter().chain(parts));
        }
        handles.extend([&start, &path].map(|it| texts.generalize(&Text::literal(it))));
        let picks_it = |handle: &Text| {
            let picked = pick_link(among, &self.values.filled(&handle.0));
            picked.is_ok_and(|picked| picked.url == link.url)
        };
        let lasts = |it: &Text| it.0.len() > 1 && texts.staying(it) == Staying::Likely;
        handles.into_iter().find(|it| lasts(it) && picks_it(it))
    }
}
