//! Checks what the model proposes against the rules, and keeps only what holds up.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::case_file::{case_text, flow_file, flow_text};
use super::proposal::{Case, Flow, Question, Untestable, entries};
use crate::basics::pattern;
use crate::spec::{Document, Test, read_test};
use crate::steps::Text;
use crate::store::design::slug;
use crate::store::rules::{Rule, RuleBook, comparable, plain};
use crate::text::relative_dates::RelativeDate;

/// Fewer words than this can be found in any rule.
const FEWEST_CITED_WORDS: usize = 3;

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""([^"]+)"|“([^”]+)”|(?:^|[\s(])['‘](\S.*?)['’](?:$|[\s.,;:)])"#));

/// What has been accepted for one batch of rules.
pub struct Vetted<'a> {
    book: &'a RuleBook,
    documents: String,
    /// Those that existed, then the new ones.
    pub flows: Vec<Flow>,
    pub cases: Vec<Case>,
    pub questions: Vec<Question>,
    pub answered: Vec<String>,
    pub untestable: Vec<Untestable>,
}

impl<'a> Vetted<'a> {
    pub fn new(book: &'a RuleBook, documents: &str, flows: Vec<Flow>) -> Self {
        Self {
            book,
            documents: comparable(documents),
            flows,
            cases: Vec::new(),
            questions: Vec::new(),
            answered: Vec::new(),
            untestable: Vec::new(),
        }
    }

    /// Takes in one call's arguments, and says what was refused.
    pub fn take(&mut self, arguments: &Value) -> Vec<String> {
        let mut outcomes = Vec::new();
        for flow in entries(arguments, "flows") {
            outcomes.push(flow.and_then(|flow| self.take_flow(flow)));
        }
        for case in entries::<Case>(arguments, "cases") {
            outcomes.push(case.and_then(|case| {
                let title = plain(&case.title);
                (self.take_case(case)).map_err(|why| format!("the case \"{title}\": {why}"))
            }));
        }
        for question in entries(arguments, "questions") {
            outcomes.push(question.and_then(|question| self.take_question(question)));
        }
        for id in entries(arguments, "answered") {
            outcomes.push(id.map(|id| self.answered.push(id)));
        }
        for entry in entries::<Untestable>(arguments, "untestable") {
            outcomes.push(entry.and_then(|Untestable { rule, why }| {
                let rule = self.rule(&rule)?.id.clone();
                let why = required("the reason why it is untestable", &why)?;
                self.untestable.push(Untestable { rule, why });
                Ok(())
            }));
        }
        let refusals = outcomes.into_iter().filter_map(Result::err);
        refusals.map(|why| plain(&why)).collect()
    }

    pub fn covers(&self, rule: &Rule) -> bool {
        let cited = self.cases.iter().flat_map(|case| &case.cites);
        (cited.map(|cite| &cite.rule))
            .chain(self.questions.iter().map(|question| &question.rule))
            .chain(self.untestable.iter().map(|entry| &entry.rule))
            .any(|id| *id == rule.id)
    }

    fn rule(&self, id: &str) -> Result<&'a Rule, String> {
        (self.book.get(id)).ok_or_else(|| format!("there is no rule {id}"))
    }

    fn take_flow(&mut self, flow: Flow) -> Result<(), String> {
        let name = required("a flow's name, in ASCII letters,", &slug(&flow.name))?;
        let instructions = required("a flow's instructions", &flow.instructions)?;
        match self.flows.iter().find(|known| known.name == name) {
            None => self.flows.push(Flow { name, instructions }),
            Some(known) if known.instructions == instructions => {}
            Some(_) => {
                return Err(format!(
                    "the flow {name} exists with other instructions; use it as it is, or give yours another name"
                ));
            }
        }
        Ok(())
    }

    fn take_question(&mut self, mut question: Question) -> Result<(), String> {
        question.rule = self.rule(&question.rule)?.id.clone();
        question.question = required("a question", &question.question)?;
        question.blocks = question.blocks.iter().map(|title| plain(title)).collect();
        (self.questions).retain(|earlier| earlier.question != question.question);
        self.questions.push(question);
        Ok(())
    }

    fn take_case(&mut self, mut case: Case) -> Result<(), String> {
        case.title = required("its title", &case.title)?;
        required("its instructions", &case.instructions)?;
        if case.cites.is_empty() {
            return Err("it cites no rule".to_owned());
        }
        for cite in &mut case.cites {
            let rule = self.rule(&cite.rule)?;
            check_citation(rule, &cite.words)?;
            cite.rule = rule.id.clone();
        }
        if !case.entry_url.starts_with('/')
            && !self.documents.contains(&comparable(&case.entry_url))
        {
            return Err("its entry URL must be a path that starts with /".to_owned());
        }
        let test = self.read_back(&case)?;
        check_placeholders(&test)?;
        self.check_quotes(&case, &test)?;
        // A correction may repeat what was accepted.
        let is_same =
            |other: &Case| other.title == case.title && other.cites[0].rule == case.cites[0].rule;
        match self.cases.iter().position(is_same) {
            Some(at) => self.cases[at] = case,
            None => self.cases.push(case),
        }
        Ok(())
    }

    /// The case as a run will read it.
    fn read_back(&self, case: &Case) -> Result<Test, String> {
        let document = Document {
            file: "case.md".into(),
            text: case_text("TC-000", case),
        };
        let flows = |file: &str| {
            let flow = self.flows.iter().find(|flow| flow_file(&flow.name) == file);
            let flow = flow.ok_or_else(|| format!("there is no flow `{file}`"))?;
            Ok(Document {
                file: file.into(),
                text: flow_text(flow),
            })
        };
        let test = read_test(&document, &flows).map_err(|error| error.to_string())?;
        test.filter(|test| {
            test.validations.len() == case.validations.len()
                && document.text.matches("<!--").count() == 1
                && test.before.is_empty() == case.before.is_empty()
                && case
                    .cites
                    .iter()
                    .all(|cite| test.rules.contains(&cite.rule))
        })
        .ok_or_else(|| {
            "it does not read back as written; use plain sentences, with no markup".to_owned()
        })
    }

    /// Quoted text has to be on the page, so a guess at the app's wording would be a false alarm.
    fn check_quotes(&self, case: &Case, test: &Test) -> Result<(), String> {
        let mut steps = test.clone();
        steps.validations.clear();
        let typed = comparable(&steps.wording());
        for validation in &case.validations {
            for groups in QUOTED.captures_iter(validation) {
                let quoted = groups.iter().skip(1).flatten().next();
                let quoted = quoted.map_or("", |found| found.as_str());
                let wanted = comparable(quoted.trim_end_matches(['.', ',']));
                if !fits_wording(&wanted, &self.documents) && !typed.contains(&wanted) {
                    return Err(format!(
                        "it quotes \"{quoted}\", which is neither in the documents nor typed by the case; describe it without quotation marks"
                    ));
                }
            }
        }
        Ok(())
    }
}

/// A rule may give wording with a gap for a number, as in "Only N left".
fn fits_wording(quoted: &str, documents: &str) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:[.,:][0-9]+)*"));
    let parts: Vec<String> = NUMBER.split(quoted).map(regex::escape).collect();
    Regex::new(&parts.join(r"\S+")).is_ok_and(|wording| wording.is_match(documents))
}

fn required(what: &str, text: &str) -> Result<String, String> {
    Some(plain(text))
        .filter(|text| !text.is_empty())
        .ok_or_else(|| format!("{what} is missing"))
}

fn check_citation(rule: &Rule, words: &str) -> Result<(), String> {
    let (text, cited) = (comparable(&rule.text), comparable(words));
    let cited = cited.trim_matches(['"', '.', ',', ';', ' ']);
    // "at least 1" is not in "at least 12".
    let is_whole = |(at, _): (usize, &str)| {
        let joins = |a: Option<char>, b: Option<char>| {
            a.zip(b)
                .is_some_and(|(a, b)| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
        };
        !joins(text[..at].chars().next_back(), cited.chars().next())
            && !joins(
                cited.chars().next_back(),
                text[at + cited.len()..].chars().next(),
            )
    };
    if cited.is_empty() || !text.match_indices(cited).any(is_whole) {
        return Err(format!(
            "the words \"{words}\" are not in {}; copy one unbroken passage",
            rule.id
        ));
    }
    if cited.split(' ').count() < FEWEST_CITED_WORDS.min(text.split(' ').count()) {
        return Err(format!(
            "\"{words}\" is too little of {} to rest on",
            rule.id
        ));
    }
    Ok(())
}

/// The reader lets prose use any name. A designed case must not read the environment, or share an inbox.
fn check_placeholders(test: &Test) -> Result<(), String> {
    if test
        .mailboxes
        .iter()
        .any(|mailbox| mailbox.fixed_address.is_some())
    {
        return Err("a mailbox is a one-word name, not an address".to_owned());
    }
    for name in Text(test.wording()).placeholders() {
        let is_known = match name.split_once(['.', '+', '-']) {
            _ if RelativeDate::parse(&name).is_some() => true,
            None => ["unique", "mailbox"].contains(&name.as_str()),
            Some(("mailbox", owner)) => test.mailboxes.iter().any(|mailbox| mailbox.name == owner),
            Some(_) => false,
        };
        if !is_known {
            return Err(format!(
                "{{{name}}} is not a placeholder or a listed mailbox"
            ));
        }
    }
    Ok(())
}
