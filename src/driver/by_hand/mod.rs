//! A person picks the steps, by using the app. Each is named as a model's would be, and done by that name.

mod gesture;
mod mail;
mod offers;
mod pointer;
mod typing;

pub use gesture::{Gesture, Line, Prompt};
pub use mail::MailView;

use super::agent::Recorder;
use super::exact::Exact;
use crate::browser::Element;
use crate::steps::{Action, Naming, Target, Text};
use crate::walk::{Matching, Origin, Stop, Waiting, Walk};
use typing::Typing;

pub struct ByHand {
    pub walk: Walk,
    /// What has been done so far.
    pub lines: Vec<Line>,
    /// What the last gesture left for the person to answer, and the element that it is about.
    asked: Option<(Prompt, Option<Target>)>,
    typing: Option<Typing>,
}

impl ByHand {
    /// Opens the entry URL, and follows the test's `Before` flow.
    pub async fn begin(mut walk: Walk) -> Result<Self, Stop> {
        walk.begin(None).await?;
        let before = walk.test().before.clone();
        let mut exact = Exact {
            walk: &mut walk,
            models: None,
            clean_up: false,
        };
        if !before.is_empty() {
            exact.follow_flow(&before).await?;
            exact.return_to_the_entry().await?;
        }
        Ok(Self {
            walk,
            lines: Vec::new(),
            asked: None,
            typing: None,
        })
    }

    pub fn prompt(&self) -> Option<Prompt> {
        let dialog = self.walk.page.tab().ok().and_then(|tab| tab.dialog());
        let dialog = dialog.map(|dialog| Prompt::Dialog {
            message: dialog.message,
            answer: dialog.default_answer,
        });
        dialog.or_else(|| Some(self.asked.as_ref()?.0.clone()))
    }

    pub async fn take(&mut self, gesture: Gesture) -> Result<(), Stop> {
        let tab = self.walk.page.tab()?;
        match gesture {
            // A page cannot be asked anything while it is being left or shows a dialog.
            Gesture::Move { .. } | Gesture::Scroll { .. }
                if tab.is_navigating() || tab.dialog().is_some() =>
            {
                Ok(())
            }
            Gesture::Move { at } => Ok(tab.roam(at).await?),
            Gesture::Scroll { at, by } => Ok(tab.turn_wheel(at, by).await?),
            Gesture::Text { text } => self.write(&text).await,
            Gesture::Key { key } => self.press(&key).await,
            Gesture::Value { name } => {
                let value = self.walk.values.expand(&Text(format!("{{{name}}}")))?;
                self.write(&value).await
            }
            Gesture::Click { at, press } => self.click(at, press).await,
            Gesture::Drag { from, to } => self.drag(from, to).await,
            Gesture::Point { at } => self.offer_checks(at).await,
            Gesture::Answer { text } => self.answer(text).await,
            Gesture::Open { address } => self.open(&address).await,
            Gesture::Written { line } => {
                self.end_typing().await?;
                self.play(Line::read(&line)?).await
            }
            Gesture::FollowLink { mail, link } => self.follow_link(mail, link).await,
            Gesture::CheckMail { mail } => self.check_mail(mail).await,
        }
    }

    /// Does a step or makes a check, and keeps it if that worked.
    pub async fn play(&mut self, line: Line) -> Result<(), Stop> {
        self.asked = None;
        match &line {
            Line::Do(action) => {
                self.walk
                    .perform(action, Matching::Best, Origin::default())
                    .await?;
                // A page that cannot answer has no hovers to forget.
                let _ = self.walk.page.tab()?.forget_hovers().await;
            }
            Line::Check(check) => {
                let checks = std::slice::from_ref(check);
                let gathered = self
                    .walk
                    .gather(1, checks, Matching::Best, Waiting::UntilTrue);
                if let Err(evidence) = gathered.await?.into_proof() {
                    return Err(Stop::Refused(evidence.shortfall()));
                }
            }
        }
        self.lines.push(line);
        Ok(())
    }

    async fn act(&mut self, action: Action) -> Result<(), Stop> {
        self.play(Line::Do(action)).await
    }

    fn reference_to(&mut self, element: &Element) -> Target {
        let number = self.walk.page.references.add(element.clone());
        Target::of(Naming::Reference(number))
    }

    async fn name(&mut self, element: &Element) -> Result<Target, Stop> {
        let click = Action::Click(self.reference_to(element));
        let mut click = Recorder::of(&mut self.walk).lasting_action(click).await?;
        Ok(click.targets_mut().remove(0).clone())
    }

    /// `None` is Cancel.
    async fn answer(&mut self, answer: Option<String>) -> Result<(), Stop> {
        let (prompt, about) = (
            self.prompt(),
            self.asked.take().and_then(|(_, about)| about),
        );
        let text = answer.map(|text| Recorder::of(&mut self.walk).in_general(&text));
        let action = match (prompt, text, about) {
            (Some(Prompt::Dialog { .. }), None, _) => Action::DismissDialog,
            (Some(Prompt::Dialog { answer: None, .. }), Some(_), _) => Action::AcceptDialog,
            (Some(Prompt::Dialog { .. }), Some(text), _) => Action::AnswerDialog(text),
            (Some(Prompt::Options { .. }), Some(option), Some(from)) => {
                Action::Choose { option, from }
            }
            (Some(Prompt::Picker { .. }), Some(text), Some(into)) => Action::Type { text, into },
            (Some(Prompt::File), Some(file), Some(to)) => Action::Upload {
                files: vec![file],
                to,
            },
            _ => return Ok(()),
        };
        self.act(action).await
    }

    /// An address on the app is kept as its path, and one from a mail as that mail's link.
    async fn open(&mut self, written: &str) -> Result<(), Stop> {
        self.end_typing().await?;
        let url = self
            .walk
            .setup
            .address_of(&self.walk.values, written.trim())?;
        if let Some((mail, link)) = self.link_to(url.as_str()) {
            return self.follow_link(mail, link).await;
        }
        let entry = self.walk.page.entry.as_ref();
        let address = match entry.is_some_and(|entry| entry.origin() == url.origin()) {
            true => &url[url::Position::BeforePath..],
            false => url.as_str(),
        };
        let address = Recorder::of(&mut self.walk).in_general(address);
        self.act(Action::Open(address)).await
    }
}
