//! Lists the faults that a healthy walk could meet, each with its name and the check that would notice it.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::mails::{MailFault, SeenMail};
use super::texts::{Change, SeenValue, Spot};
use super::{Survey, naming};
use crate::basics::pattern;
use crate::browser::ValuePlaces;
use crate::outcome::{FaultKind, FaultOutcome, FaultResult};
use crate::steps::{Action, Check, MailCount, MailFilter, Text};

/// Words that only say that the app is at work.
static PROGRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?:\.\.\.|…)$|^(?:loading|please wait)\b"));

#[derive(Default)]
pub struct Plan {
    /// In the order of the walk.
    pub faults: Vec<Fault>,
    pub left_alone: Vec<String>,
}

pub struct Fault {
    /// Not judged yet, and without its step's text.
    pub result: FaultResult,
    pub(super) tampering: Tampering,
}

/// An `index` is a place among the healthy walk's writes or mails.
#[derive(Clone)]
pub(super) enum Tampering {
    Write {
        index: usize,
        is_lost: bool,
    },
    Mail {
        index: usize,
        fault: MailFault,
    },
    Value {
        step: usize,
        value: String,
        places: ValuePlaces,
    },
    Message {
        step: usize,
        lines: Vec<String>,
    },
}

/// How a fault is told of. Its name is its subject and its fate.
struct Words {
    subject: String,
    fate: String,
    what: String,
    remedy: String,
}

impl Plan {
    /// `lead` is how many steps after the opening are known to be those of `Before` flows.
    pub fn of(survey: &Survey, lead: Option<usize>) -> Self {
        // What such a flow does is the business of a test of that flow.
        let last_of_a_flow = survey.steps.iter().rposition(|step| step.is_of_a_flow);
        let first_own = last_of_a_flow.max(lead).map_or(1, |index| index + 2);
        let mut plan = Self::default();
        plan.add_writes(survey, first_own);
        for (index, mail) in survey.mails.iter().enumerate() {
            plan.add_mail(index, mail, survey);
        }
        plan.add_values(survey);
        plan.add_messages(survey);
        plan.faults.retain(|fault| {
            fault.result.step >= first_own || fault.result.kind == FaultKind::ValueChanged
        });
        plan.faults.sort_by_key(|fault| fault.result.step);
        for Fault { result, .. } in &mut plan.faults {
            let step = survey.steps.get(result.step.saturating_sub(1));
            result.step = step.map_or(1, |step| step.number);
        }
        plan
    }

    fn add(&mut self, kind: FaultKind, step: usize, tampering: Tampering, words: Words) {
        let name = format!("{} {}", words.subject, words.fate);
        let is_the_same = |other: &Fault| {
            other.result.name == name
                && other.result.step == step
                && !matches!(tampering, Tampering::Mail { .. })
        };
        if self.faults.iter().any(is_the_same) {
            return;
        }
        let result = FaultResult {
            kind,
            name,
            subject: words.subject,
            what: words.what,
            step,
            step_text: String::new(),
            outcome: FaultOutcome::NotJudged,
            why: String::new(),
            remedy: words.remedy,
            picture: None,
            duration_ms: 0,
        };
        self.faults.push(Fault { result, tampering });
    }

    fn add_writes(&mut self, survey: &Survey, first_own: usize) {
        for (index, write) in survey.writes.iter().enumerate() {
            if !write.is_in_main_part || write.step < first_own {
                continue;
            }
            if let Some(reason) = write.reason_to_leave(survey) {
                let note = format!("{}: {reason}", write.name);
                self.left_alone
                    .extend((!self.left_alone.contains(&note)).then_some(note));
                continue;
            }
            let words = |fate: &str, what: &str, remedy: &str| Words {
                subject: write.name.clone(),
                fate: fate.to_owned(),
                what: what.to_owned(),
                remedy: remedy.to_owned(),
            };
            let mut later = survey.steps.iter().skip(write.step);
            let looks_again =
                later.any(|step| matches!(step.action, Action::Reload | Action::Open(_)));
            let remedy = match looks_again && !write.has_a_fresh_value(survey) {
                true => {
                    "Save a value that is new in each run, such as {unique}, and check it after the reload. What an earlier run saved may be all that the test sees."
                }
                false => "Add the step `reload`, and then check that the change is still there.",
            };
            if write.can_be_lost() {
                let what = "The page is told that it worked, but nothing is saved.";
                let tampering = Tampering::Write {
                    index,
                    is_lost: true,
                };
                self.add(
                    FaultKind::WriteLost,
                    write.step,
                    tampering,
                    words("is lost", what, remedy),
                );
            }
            let what = "The app answers with a server error, and nothing is saved.";
            let remedy = "Check what this step changes, or add the validation `no request failed`.";
            let tampering = Tampering::Write {
                index,
                is_lost: false,
            };
            self.add(
                FaultKind::WriteFails,
                write.step,
                tampering,
                words("fails", what, remedy),
            );
        }
    }

    fn add_mail(&mut self, index: usize, seen: &SeenMail, survey: &Survey) {
        let subject = survey.name_of_mail(seen);
        let lasting = naming::lasting_words(&seen.mail.subject, &survey.placeholders);
        let filter = match seen.is_a_text_message {
            true => MailFilter::TEXT_MESSAGE,
            false => MailFilter {
                subject: (!lasting.is_empty()).then(|| Text::literal(&lasting)),
                ..MailFilter::default()
            },
        };
        let alike = survey
            .mails
            .iter()
            .filter(|other| survey.name_of_mail(other) == subject);
        let count = Check::EmailArrives {
            count: MailCount::Exactly(alike.count()),
            only_new: false,
            mail: filter,
        };
        let count = format!("Add the validation `{count}`.");
        let follow = "Follow its link, and check the page that opens.".to_owned();
        let mut faults = vec![
            (
                FaultKind::MailLost,
                MailFault::Lost,
                "is lost",
                "It is never sent.",
                &count,
            ),
            (
                FaultKind::MailDoubled,
                MailFault::Doubled,
                "is doubled",
                "It is sent twice.",
                &count,
            ),
        ];
        if seen.links_to_the_app && !survey.reads_link_addresses {
            let what = "Its links lead to a page that does not exist.";
            faults.push((
                FaultKind::LinkBroken,
                MailFault::LinksBroken,
                "has a broken link",
                what,
                &follow,
            ));
        }
        for (kind, fault, fate, what, remedy) in faults {
            let words = Words {
                subject: subject.clone(),
                fate: fate.to_owned(),
                what: what.to_owned(),
                remedy: remedy.clone(),
            };
            self.add(kind, seen.step, Tampering::Mail { index, fault }, words);
        }
    }

    fn add_values(&mut self, survey: &Survey) {
        for (place, seen) in survey.values.iter().enumerate() {
            // A validation about several moments may check it at any of them.
            let is_outranked = |(other_place, other): (usize, &SeenValue)| {
                (other.validation, &other.written) == (seen.validation, &seen.written)
                    && (other.is_checked || (other_place > place && other.spot.is_some()))
            };
            if !seen.is_checked && survey.values.iter().enumerate().any(is_outranked) {
                continue;
            }
            self.add_value(seen, survey);
        }
    }

    fn add_value(&mut self, seen: &SeenValue, survey: &Survey) -> Option<()> {
        let SeenValue {
            validation,
            written,
            value,
            ..
        } = seen;
        let (step, place, tampering) = match seen.spot.as_ref()? {
            Spot::Page { places, path } => {
                let tampering = Tampering::Value {
                    step: seen.step,
                    value: value.clone(),
                    places: *places,
                };
                (seen.step, format!("on {path}"), tampering)
            }
            Spot::Mail(mail) => {
                let index =
                    (survey.mails.iter()).position(|other| Arc::ptr_eq(&other.mail, mail))?;
                let (mail, fault) = (&survey.mails[index], MailFault::Changed(value.clone()));
                (
                    mail.step,
                    format!("in {}", survey.name_of_mail(mail)),
                    Tampering::Mail { index, fault },
                )
            }
        };
        let remedy = match seen.is_checked {
            true => format!(
                "It stands there more than once, and validation {validation} takes any. Say where it must be, as in `the value after \"LABEL\" shows \"{written}\"`."
            ),
            false => format!(
                "No check of validation {validation} has it. Put it in quotes there, and record the test again."
            ),
        };
        let words = Words {
            subject: format!("\"{written}\" {place}"),
            fate: "is changed".to_owned(),
            what: format!(
                "It says \"{}\" in place of \"{value}\".",
                Change::of(value)?.result
            ),
            remedy,
        };
        self.add(FaultKind::ValueChanged, step, tampering, words);
        Some(())
    }

    fn add_messages(&mut self, survey: &Survey) {
        let is_news = |(step, line): &&(usize, String)| {
            let action = step.checked_sub(1).map(|index| &survey.steps[index].action);
            let only_looks = action.is_none_or(|action| {
                matches!(
                    action,
                    Action::Open(_) | Action::Reload | Action::GoBack | Action::SwitchUser(_)
                ) || !action.nature().changes_things
            });
            !only_looks && line.contains(char::is_alphabetic) && !PROGRESS.is_match(line)
        };
        let messages: Vec<&(usize, String)> = survey.messages.iter().filter(is_news).collect();
        for together in messages.chunk_by(|one, next| one.0 == next.0) {
            let (step, lines) = (
                together[0].0,
                Vec::from_iter(together.iter().map(|(_, line)| line.clone())),
            );
            let Some(line) = lines.iter().max_by_key(|line| line.len()) else {
                continue;
            };
            let check = Check::Announced(Text::literal(&naming::lasting_words(
                line,
                &survey.placeholders,
            )));
            let words = Words {
                subject: format!(
                    "the message \"{}\"",
                    naming::shape_of_text(line, &survey.placeholders)
                ),
                fate: "is hidden".to_owned(),
                what: "The page does not show it.".to_owned(),
                remedy: format!("Right after this step, verify that `{check}`."),
            };
            self.add(
                FaultKind::MessageHidden,
                step,
                Tampering::Message { step, lines },
                words,
            );
        }
    }
}

impl Survey {
    fn name_of_mail(&self, seen: &SeenMail) -> String {
        match seen.is_a_text_message {
            true => {
                let text = seen.mail.text.as_deref().unwrap_or_default();
                format!(
                    "the text message \"{}\"",
                    naming::lasting_words(text, &self.placeholders)
                )
            }
            false => format!(
                "the email \"{}\"",
                naming::shape_of_text(&seen.mail.subject, &self.placeholders)
            ),
        }
    }
}
