//! Designs cases for the rules that are new or changed, a few rules to a call, and saves each batch.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::RulesError;
use super::briefing::{self, Contract};
use super::case_file::{FLOWS, case_text, flow_file, flow_text};
use super::proposal::{self, Flow, TOOL_NAME};
use super::vetting::Vetted;
use crate::model::{Message, Model};
use crate::store::design::{Case, Citation, Design, ORIGINALS, Question, Shelf};
use crate::store::rules::{Rule, RuleBook, comparable, plain, read_rules};
use crate::store::{self, write_atomically};

/// The first answer, and two corrections.
const MOST_REPLIES: usize = 3;
/// How many of the newest cases a call is told of, so that they do not compete for the same data.
const MOST_CASES_RECALLED: usize = 60;

pub enum Progress<'a> {
    Asking(&'a [Rule]),
    Wrote(&'a Case),
    /// The model's last word on something was refused.
    Dropped(&'a str),
    Retired(&'a Case),
}

pub struct Designer {
    pub design: Design,
    /// The rules of the named file, then those of the project's other rules files.
    pub book: RuleBook,
    /// The files that the model is given.
    pub given: Vec<String>,
    documents: String,
}

impl Designer {
    pub const RULES_PER_CALL: usize = 5;

    /// Reads the documents. Nothing is written, and the design is locked only `for_writing`.
    pub fn open(
        file: &Path,
        contract: Option<&Path>,
        for_writing: bool,
    ) -> Result<Self, RulesError> {
        let root = Path::new("");
        let mut book = read_rules(file)?;
        let contract = Contract::find(contract, file)?;
        let mut design = if for_writing {
            Design::lock(root)
        } else {
            Design::read(root)
        }?;
        let mut sources = vec![portable(file)];
        for earlier in &design.ledger.sources {
            if sources.contains(earlier) || !earlier.exists() {
                continue;
            }
            let other = read_rules(earlier)?;
            // With the same IDs, it is an earlier version of the named file.
            if other.rules.iter().all(|rule| book.get(&rule.id).is_none()) {
                book.extend(other);
                sources.push(earlier.clone());
            }
        }
        let product = store::product_description();
        let mut given: Vec<String> = sources
            .iter()
            .map(|file| file.display().to_string())
            .collect();
        given.extend(product.as_ref().map(|_| "product.md".to_owned()));
        given.extend(
            contract
                .as_ref()
                .map(|found| found.file.display().to_string()),
        );
        sources.sort();
        design.ledger.sources = sources;
        Ok(Self {
            documents: briefing::documents(&book, product.as_deref(), contract.as_ref()),
            design,
            book,
            given,
        })
    }

    /// The rules that are new or changed, and those whose every case went stale with another rule.
    pub fn pending(&self) -> Vec<Rule> {
        let ledger = &self.design.ledger;
        let is_pending = |rule: &&Rule| {
            let cases: Vec<&Case> = ledger
                .cases
                .iter()
                .filter(|case| case.cites(&rule.id))
                .collect();
            let is_stale = |case: &&Case| !case.stale_rules(&self.book).is_empty();
            let is_accounted_for = ledger.untestable.contains_key(&rule.id)
                || (self.design.open_questions()).any(|question| question.rule == rule.id);
            let is_left_bare = !is_accounted_for
                && cases.iter().all(is_stale)
                && cases.iter().any(|case| self.is_replaceable(case));
            is_left_bare || ledger.designed.get(&rule.id) != Some(&rule.fingerprint())
        };
        self.book.rules.iter().filter(is_pending).cloned().collect()
    }

    /// Designs for these rules. What earlier batches gave is saved whatever happens to later ones.
    pub async fn run(
        &mut self,
        rules: &[Rule],
        model: &Model,
        tell: &dyn Fn(Progress),
    ) -> Result<(), RulesError> {
        let book = self.book.clone();
        let (mut missed, mut why) = (Vec::new(), String::new());
        for asked in rules.chunks(Self::RULES_PER_CALL) {
            tell(Progress::Asking(asked));
            let mut vetted = Vetted::new(&book, &self.documents, self.flows());
            let refusals = self.consult(model, asked, &mut vetted).await;
            let (covered, left): (Vec<&Rule>, _) =
                asked.iter().partition(|rule| vetted.covers(rule));
            if !covered.is_empty() {
                self.keep(&vetted, &covered, model.name(), tell)?;
            }
            let refusals = refusals?;
            if left.is_empty() {
                refusals.iter().for_each(|why| tell(Progress::Dropped(why)));
            } else {
                missed.extend(left.iter().map(|rule| rule.id.as_str()));
                why = refusals.join("; ");
            }
        }
        if missed.is_empty() {
            return Ok(());
        }
        Err(RulesError::Unusable {
            subjects: missed.join(", "),
            why,
        })
    }

    /// Asks until all is accepted or the corrections are used up. Returns the last refusals.
    async fn consult(
        &self,
        model: &Model,
        asked: &[Rule],
        vetted: &mut Vetted<'_>,
    ) -> Result<Vec<String>, RulesError> {
        let user = |text| Message::User {
            text,
            pictures: Vec::new(),
        };
        let request = briefing::request(asked, &self.design, &vetted.flows, &self.recalled());
        let mut messages = vec![
            Message::System(briefing::system(&self.documents)),
            user(request),
        ];
        let mut refusals = Vec::new();
        for _ in 0..MOST_REPLIES {
            let reply = model.ask(&messages, &[proposal::tool()]).await?;
            refusals.clear();
            messages.push(Message::Assistant(reply.clone()));
            for call in &reply.calls {
                match &call.arguments {
                    Ok(arguments) if call.name == TOOL_NAME => {
                        refusals.extend(vetted.take(arguments))
                    }
                    Ok(_) => refusals.push(format!("there is no tool `{}`", plain(&call.name))),
                    Err(why) => refusals.push(plain(why)),
                }
                messages.push(Message::ToolResult {
                    call_id: call.id.clone(),
                    text: "Read.".to_owned(),
                });
            }
            if reply.calls.is_empty() {
                refusals.push(format!("the answer has no call of `{TOOL_NAME}`"));
            }
            let left = asked.iter().filter(|rule| !vetted.covers(rule));
            refusals
                .extend(left.map(|rule| format!("{} has no case, question or reason", rule.id)));
            if refusals.is_empty() {
                break;
            }
            messages.push(user(format!(
                "These were refused, and all else is kept. Call `{TOOL_NAME}` with only what is corrected or missing.\n- {}",
                refusals.join("\n- ")
            )));
        }
        Ok(refusals)
    }

    /// The model's own flows, without what a person has since put in them.
    fn flows(&self) -> Vec<Flow> {
        let files = fs::read_dir(self.design.path(ORIGINALS, FLOWS));
        let names: BTreeSet<String> = (files.into_iter().flatten().flatten())
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".md")?.to_owned()))
            .collect();
        let read = |name: String| {
            let instructions = plain(&self.design.text(ORIGINALS, &flow_file(&name))?);
            Some(Flow { name, instructions })
        };
        names.into_iter().filter_map(read).collect()
    }

    fn recalled(&self) -> Vec<String> {
        let current = self.design.ledger.cases.iter().rev().filter(|case| {
            case.stale_rules(&self.book).is_empty()
                && self.design.shelf(case).is_some_and(Shelf::is_in_use)
        });
        let summaries = current.filter_map(|case| {
            let text = self.design.text(ORIGINALS, &case.file_name())?;
            let instructions = text
                .lines()
                .find_map(|line| line.strip_prefix("Instructions:"))?;
            Some(format!("{}:{instructions}", case.title))
        });
        summaries.take(MOST_CASES_RECALLED).collect()
    }

    fn keep(
        &mut self,
        vetted: &Vetted,
        covered: &[&Rule],
        model: &str,
        tell: &dyn Fn(Progress),
    ) -> Result<(), RulesError> {
        for flow in &vetted.flows {
            self.write_new(&flow_file(&flow.name), &flow_text(flow))?;
        }
        for proposed in &vetted.cases {
            let case = self.entry_for(proposed, model);
            self.write_new(&case.file_name(), &case_text(&case.id, proposed))?;
            tell(Progress::Wrote(&case));
            self.design.ledger.cases.push(case);
        }
        let ledger = &mut self.design.ledger;
        for rule in covered {
            ledger.designed.insert(rule.id.clone(), rule.fingerprint());
            ledger.untestable.remove(&rule.id);
        }
        let reasons = vetted.untestable.iter();
        (ledger.untestable).extend(reasons.map(|entry| (entry.rule.clone(), entry.why.clone())));
        update_questions(&mut ledger.questions, vetted, covered);
        Ok(self.design.save()?)
    }

    fn entry_for(&self, proposed: &proposal::Case, model: &str) -> Case {
        let citations = proposed.cites.iter().filter_map(|cite| {
            Some(Citation {
                fingerprint: self.book.get(&cite.rule)?.fingerprint(),
                rule: cite.rule.clone(),
                words: plain(&cite.words),
            })
        });
        let mut case = Case {
            id: String::new(),
            title: proposed.title.clone(),
            model: model.to_owned(),
            citations: citations.collect(),
        };
        let cases = &self.design.ledger.cases;
        for number in cases.len() + 1.. {
            case.id = format!("TC-{number:03}");
            let is_taken = cases.iter().any(|other| other.id == case.id)
                || self.design.shelf(&case).is_some()
                || self.design.path(ORIGINALS, &case.file_name()).exists();
            if !is_taken {
                break;
            }
        }
        case
    }

    /// Saves a draft and its original. A file that is there may hold a person's edits, and stays.
    fn write_new(&self, name: &str, text: &str) -> std::io::Result<()> {
        let paths = [ORIGINALS, Shelf::Draft.folder()].map(|folder| self.design.path(folder, name));
        (paths.iter().filter(|path| !path.exists()))
            .try_for_each(|path| write_atomically(path, text))
    }

    /// A draft that no person has touched.
    fn is_replaceable(&self, case: &Case) -> bool {
        self.design.shelf(case) == Some(Shelf::Draft)
            && !self.design.is_edited(Shelf::Draft, &case.file_name())
    }

    /// Retires the untouched stale drafts whose rules are gone or designed anew, and closes the
    /// questions about rules that are gone.
    pub fn tidy_up(&mut self, tell: &dyn Fn(Progress)) -> Result<(), RulesError> {
        let pending = self.pending();
        for case in &self.design.ledger.cases {
            let is_overtaken = !case.stale_rules(&self.book).is_empty()
                && !pending.iter().any(|rule| case.cites(&rule.id));
            if is_overtaken && self.is_replaceable(case) {
                for folder in [Shelf::Draft.folder(), ORIGINALS] {
                    self.design.shift(case, folder, Shelf::Retired.folder())?;
                }
                tell(Progress::Retired(case));
            }
        }
        let ledger = &mut self.design.ledger;
        ledger.designed.retain(|id, _| self.book.get(id).is_some());
        ledger
            .untestable
            .retain(|id, _| self.book.get(id).is_some());
        for question in &mut ledger.questions {
            if self.book.get(&question.rule).is_none() {
                question.closed.get_or_insert_with(Timestamp::now);
            }
        }
        if ledger.designed.is_empty() && ledger.cases.is_empty() {
            return Ok(());
        }
        Ok(self.design.save()?)
    }
}

/// A question that is asked again keeps its ID and its age.
fn update_questions(questions: &mut Vec<Question>, vetted: &Vetted, covered: &[&Rule]) {
    let now = Timestamp::now();
    let mut fresh: Vec<&proposal::Question> = vetted.questions.iter().collect();
    for open in questions.iter_mut().filter(|known| known.closed.is_none()) {
        let again = fresh.iter().position(|asked| {
            asked.repeats == open.id || comparable(&asked.question) == comparable(&open.text)
        });
        if let Some(asked) = again.map(|at| fresh.remove(at)) {
            open.rule.clone_from(&asked.rule);
            open.text.clone_from(&asked.question);
            open.blocks.clone_from(&asked.blocks);
        } else if vetted.answered.contains(&open.id)
            || covered.iter().any(|rule| rule.id == open.rule)
        {
            open.closed = Some(now);
        }
    }
    for asked in fresh {
        questions.push(Question {
            id: format!("Q-{}", questions.len() + 1),
            rule: asked.rule.clone(),
            text: asked.question.clone(),
            blocks: asked.blocks.clone(),
            asked: now,
            closed: None,
        });
    }
}

/// Relative to the working folder where it is below it, so that the ledger works in any checkout.
fn portable(file: &Path) -> PathBuf {
    let below = || {
        let (whole, here) = (
            std::path::absolute(file).ok()?,
            std::env::current_dir().ok()?,
        );
        let below = whole.strip_prefix(here).ok()?.to_str()?;
        Some(below.replace(std::path::MAIN_SEPARATOR, "/").into())
    };
    below().unwrap_or_else(|| file.to_owned())
}
