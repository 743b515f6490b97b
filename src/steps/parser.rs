//! Matches a whole line against the forms, and explains the furthest failure.

use super::forms::{ACTIONS, CHECKS, VERIFICATIONS};
use super::grammar::{Form, Part, Value};
use super::lexer::{Lexeme, Token, lex};
use super::reading_phrases::unquote_sum;
use super::{Action, Check, File, MailFilter, Reading, Scope, Step, SyntaxError, Target, Text};

/// How many `if` steps may enclose an action.
const MAX_NESTED_ACTIONS: usize = 4;
const MAX_LISTED: usize = 8;
const MAX_ECHOED_CHARACTERS: usize = 40;

/// A step as people write it.
pub fn parse_step(line: &str) -> Result<Step, SyntaxError> {
    parse(line, References::Refused, Parser::steps)
}

/// A check as people write it.
pub fn parse_check(line: &str) -> Result<Check, SyntaxError> {
    parse(line, References::Refused, Parser::validations)
}

/// A step whose targets may be references, such as `e12`.
pub fn parse_model_step(line: &str) -> Result<Step, SyntaxError> {
    parse(line, References::Allowed, Parser::steps)
}

/// A check whose targets may be references.
pub fn parse_model_check(line: &str) -> Result<Check, SyntaxError> {
    parse(line, References::Allowed, Parser::validations)
}

/// A target that may be, or lie in, a reference.
pub fn parse_model_target(line: &str) -> Result<Target, SyntaxError> {
    parse(line, References::Allowed, |parser| parser.targets(0))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum References {
    Allowed,
    Refused,
}

/// Each way to parse something, best first, with the index of the token after it.
pub type Parses<T> = Vec<(T, usize)>;

pub struct Parser {
    pub lexemes: Vec<Lexeme>,
    pub references: References,
    nested_actions: usize,
    failure: Failure,
}

/// The furthest token that any parse reached, and what would have let it go on.
#[derive(Default)]
struct Failure {
    at: usize,
    expected: Vec<String>,
    /// Wordings of the forms that got this far.
    forms: Vec<String>,
    /// A reason that says more than what was expected.
    refusal: Option<&'static str>,
    /// Counts misses at the furthest token, so that a form can tell whether it caused one.
    misses: usize,
}

/// A failure's token, misses and number of forms at one moment.
type Mark = (usize, usize, usize);

impl Failure {
    fn mark(&self) -> Mark {
        (self.at, self.misses, self.forms.len())
    }

    /// How many misses and forms the furthest token has gained.
    fn since(&self, (at, misses, forms): Mark) -> (usize, usize) {
        if at == self.at {
            (
                self.misses.saturating_sub(misses),
                self.forms.len().saturating_sub(forms),
            )
        } else {
            (self.misses, self.forms.len())
        }
    }
}

fn parse<T>(
    line: &str,
    references: References,
    read: fn(&mut Parser) -> Parses<T>,
) -> Result<T, SyntaxError> {
    let mut lexemes = lex(line)?;
    lexemes.pop_if(|last| matches!(&last.token, Token::Word(word) if word == "."));
    let mut parser = Parser {
        lexemes,
        references,
        nested_actions: 0,
        failure: Failure::default(),
    };
    for (item, end) in read(&mut parser) {
        if end == parser.lexemes.len() {
            return Ok(item);
        }
        parser.expect(end, "the end of the line");
    }
    Err(parser.explain(line))
}

impl Parser {
    fn steps(&mut self) -> Parses<Step> {
        let start = self.after_lead_in(0);
        if self.word(start) == Some("verify") {
            return self.forms(&VERIFICATIONS, start, "a validation's number");
        }
        self.actions(0)
            .into_iter()
            .map(|(action, end)| (Step::Do(action), end))
            .collect()
    }

    fn validations(&mut self) -> Parses<Check> {
        let start = self.after_lead_in(0);
        let asked = self.any_of(
            start,
            &["check", "verify", "confirm", "ensure", "make sure"],
        );
        let start = asked.map_or(start, |at| self.skip(at, "that"));
        self.checks(start)
    }

    fn after_lead_in(&self, mut at: usize) -> usize {
        for words in [
            &["and"][..],
            &["then", "next", "now", "finally"],
            &["i", "please"],
        ] {
            at = self
                .any_of(at, words)
                .map_or(at, |next| self.skip(next, ","));
        }
        at
    }

    pub fn actions(&mut self, at: usize) -> Parses<Action> {
        if self.nested_actions > MAX_NESTED_ACTIONS {
            self.refuse(at, "too many `if` conditions in one step");
            return Vec::new();
        }
        self.nested_actions += 1;
        let actions = self.forms(&ACTIONS, self.after_lead_in(at), "an action");
        self.nested_actions -= 1;
        actions
    }

    pub fn checks(&mut self, at: usize) -> Parses<Check> {
        let mut checks = self.forms(&CHECKS, at, "a check");
        checks.iter_mut().for_each(|(check, _)| unquote_sum(check));
        let timed = checks.iter().map(|(check, end)| self.timed(check, *end));
        checks.extend(timed.flatten().collect::<Vec<_>>());
        checks
    }

    fn forms<T>(&mut self, forms: &[Form<T>], at: usize, what: &str) -> Parses<T> {
        let (opening, start) = self.mail_filter(at);
        let start = if start > at {
            self.skip(start, ",")
        } else {
            at
        };
        let mut parses: Parses<T> = Vec::new();
        for form in forms {
            let before = self.failure.mark();
            for (mut values, mut end) in self.sequence(&form.parts, vec![(Vec::new(), start)]) {
                let mut clauses = vec![opening.clone()];
                if values.iter_mut().any(|value| mail_of(value).is_some()) {
                    let closing;
                    (closing, end) = self.mail_filter(end);
                    clauses.push(closing);
                }
                // One parse for each end keeps nested forms from multiplying.
                if parses.iter().any(|(_, known)| *known == end) {
                    continue;
                }
                if gather_mail(&mut values, clauses).is_some() {
                    parses.extend((form.build)(&mut values).map(|item| (item, end)));
                } else {
                    self.refuse(
                        end,
                        "a subject or mailbox can be named only once, and only for an email",
                    );
                }
            }
            let (misses, named) = self.failure.since(before);
            let got_furthest = misses > 0 && self.failure.at > start;
            if got_furthest && named == 0 && !form.meaning.is_empty() {
                self.failure.forms.push(form.wording());
            }
        }
        if self.failure.at <= self.skip(start, "the") && parses.is_empty() {
            self.expect(start, what);
            self.failure.expected = vec![what.to_owned()];
            self.failure.forms = self.forms_like(forms, self.failure.at);
        }
        parses
    }

    /// The forms whose first word is nearly the word at `at`.
    fn forms_like<T>(&self, forms: &[Form<T>], at: usize) -> Vec<String> {
        let Some(typed) = self.word(at).filter(|word| (3..20).contains(&word.len())) else {
            return Vec::new();
        };
        let is_near = |wording: &String| {
            let first = wording
                .split(' ')
                .find(|word| *word != "the")
                .unwrap_or_default();
            strsim::damerau_levenshtein(first, typed) <= 1 + typed.len() / 7
        };
        forms
            .iter()
            .filter(|form| !form.meaning.is_empty())
            .map(Form::wording)
            .filter(is_near)
            .collect()
    }

    pub fn sequence(
        &mut self,
        parts: &[Part],
        mut parses: Parses<Vec<Value>>,
    ) -> Parses<Vec<Value>> {
        for part in parts {
            parses = parses
                .into_iter()
                .flat_map(|(values, at)| self.part(part, values, at))
                .collect();
        }
        parses
    }

    fn part(&mut self, part: &Part, values: Vec<Value>, at: usize) -> Parses<Vec<Value>> {
        match part {
            Part::Word("the") => vec![(values, self.skip(at, "the"))],
            Part::Word(word)
                if self
                    .word(at)
                    .is_some_and(|typed| typed.eq_ignore_ascii_case(word)) =>
            {
                vec![(values, at + 1)]
            }
            Part::Word(word) => {
                self.expect(at, &format!("`{word}`"));
                Vec::new()
            }
            Part::Slot(slot, _) => self
                .slot(*slot, at)
                .into_iter()
                .map(|(more, end)| (values.iter().cloned().chain(more).collect(), end))
                .collect(),
            Part::Choice(branches) | Part::Optional(branches) => {
                let optional = matches!(part, Part::Optional(_));
                let mut parses = Vec::new();
                for (index, branch) in branches.iter().enumerate() {
                    let (listed, misses) = if self.failure.at == at {
                        (self.failure.expected.len(), self.failure.misses)
                    } else {
                        (0, 0)
                    };
                    parses.extend(self.sequence(branch, vec![(values.clone(), at)]));
                    // Errors offer the printed words only.
                    if (optional || index > 0) && self.failure.at == at {
                        self.failure.expected.truncate(listed);
                        self.failure.misses = misses;
                    }
                }
                if optional {
                    parses.push((values, at));
                }
                parses
            }
        }
    }

    pub fn token(&self, at: usize) -> Option<&Token> {
        self.lexemes.get(at).map(|lexeme| &lexeme.token)
    }

    pub fn word(&self, at: usize) -> Option<&str> {
        match self.token(at)? {
            Token::Word(word) | Token::Number(word) => Some(word),
            _ => None,
        }
    }

    /// The end of the first of `phrases` that stands at `at`.
    pub fn any_of(&self, at: usize, phrases: &[&str]) -> Option<usize> {
        phrases.iter().find_map(|phrase| {
            phrase.split(' ').try_fold(at, |at, word| {
                (self.word(at) == Some(word)).then_some(at + 1)
            })
        })
    }

    pub fn skip(&self, at: usize, phrase: &str) -> usize {
        self.any_of(at, &[phrase]).unwrap_or(at)
    }

    pub fn expect(&mut self, at: usize, what: &str) {
        if self.reach(at) && !self.failure.expected.iter().any(|known| known == what) {
            self.failure.expected.push(what.to_owned());
        }
    }

    /// How many things are expected at `at`, or after an article there.
    pub fn expected_at(&self, at: usize) -> (usize, usize) {
        let is_here = (at..=self.skip(at, "the")).contains(&self.failure.at);
        let listed = if is_here {
            self.failure.expected.len()
        } else {
            0
        };
        (self.failure.at, listed)
    }

    /// Puts one name in place of the many first words that have been expected since `expected_at`.
    pub fn expect_instead(&mut self, at: usize, (was_at, listed): (usize, usize), what: &str) {
        if (at..=self.skip(at, "the")).contains(&self.failure.at) {
            let kept = if was_at == self.failure.at { listed } else { 0 };
            self.failure.expected.truncate(kept);
            self.expect(self.failure.at, what);
        }
    }

    pub fn refuse(&mut self, at: usize, reason: &'static str) {
        if self.reach(at) {
            self.failure.refusal = Some(reason);
        }
    }

    /// Notes a miss, and tells whether it is the furthest so far.
    fn reach(&mut self, at: usize) -> bool {
        if at < self.failure.at {
            return false;
        }
        if at > self.failure.at {
            self.failure = Failure {
                at,
                ..Failure::default()
            };
        }
        self.failure.misses += 1;
        true
    }

    fn explain(&self, line: &str) -> SyntaxError {
        let Failure {
            at,
            expected,
            forms,
            refusal,
            ..
        } = &self.failure;
        let span = self.lexemes.get(*at).map(|lexeme| lexeme.span.clone());
        let offset = span
            .as_ref()
            .map_or(line.trim_end().len(), |span| span.start);
        if let Some(reason) = refusal {
            return SyntaxError::at(line, offset, *reason);
        }
        let found = span.map_or("the end of the line".to_owned(), |span| {
            let echo: String = line[span].chars().take(MAX_ECHOED_CHARACTERS).collect();
            format!("`{}`", Text(echo).on_one_line().0)
        });
        let mut message = match expected.as_slice() {
            [] => format!("did not expect {found}"),
            _ => format!("expected {}, but found {found}", one_of(expected)),
        };
        if (1..=3).contains(&forms.len()) {
            let forms: Vec<_> = forms.iter().map(|form| format!("`{form}`")).collect();
            message = format!("{message}; try {}", one_of(&forms));
        }
        SyntaxError::at(line, offset, message)
    }
}

fn one_of(choices: &[String]) -> String {
    match &choices[..choices.len().min(MAX_LISTED)] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        one => one.concat(),
    }
}

fn mail_of(value: &mut Value) -> Option<&mut MailFilter> {
    match value {
        Value::Mail(mail) => Some(mail),
        Value::Scope(scope)
        | Value::Reading(
            Reading::NumberIn(scope)
            | Reading::NthNumber { scope, .. }
            | Reading::WordAfter { scope, .. },
        ) => match scope {
            Scope::Email(mail) | Scope::PlainText(mail) => Some(mail),
            Scope::Page | Scope::Element(_) => None,
        },
        Value::Reading(Reading::Email { mail, .. }) => Some(mail),
        Value::File(file) | Value::Reading(Reading::FileText(file) | Reading::FileRows(file)) => {
            match file {
                File::Attachment { mail, .. } => Some(mail),
                File::Download(_) => None,
            }
        }
        _ => None,
    }
}

/// Joins all of a form's mail clauses into one filter. Fails if one is given twice, or the form is not about mail.
fn gather_mail(values: &mut Vec<Value>, mut clauses: Vec<MailFilter>) -> Option<()> {
    let Some(first) = values.iter_mut().position(|value| mail_of(value).is_some()) else {
        return clauses
            .iter()
            .all(|clause| *clause == MailFilter::default())
            .then_some(());
    };
    let later = values.extract_if(first + 1.., |value| matches!(value, Value::Mail(_)));
    clauses.extend(later.filter_map(|mut value| mail_of(&mut value).cloned()));
    let mail = mail_of(&mut values[first])?;
    for clause in clauses {
        for (known, added) in [
            (&mut mail.subject, clause.subject),
            (&mut mail.mailbox, clause.mailbox),
        ] {
            if added.is_some_and(|added| known.replace(added).is_some()) {
                return None;
            }
        }
    }
    (!mail.is_text_message || *mail == MailFilter::TEXT_MESSAGE).then_some(())
}
