//! The one printed form of each step, which parses back to the same step.

use std::fmt::{self, Display, Formatter, Write};

use super::forms::{ACTIONS, CHECKS, VERIFICATIONS};
use super::grammar::{Form, Slot, Value};
use super::reading_forms::{FILES, PREDICATES, READINGS};
use super::text::leading_name;
use super::words::{DIRECTIONS, plural, position_word};
use super::{
    Action, Check, Expected, File, Kind, MailFilter, Naming, Operand, Predicate, Reading, Scope,
    Step, Target, Term, Text,
};

impl Display for Text {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_char('"')?;
        let mut backslashes = 0;
        for c in self.on_one_line().0.chars() {
            if c == '"' {
                f.write_str(&"\\".repeat(backslashes + 1))?;
            }
            backslashes = if c == '\\' { backslashes + 1 } else { 0 };
            f.write_char(c)?;
        }
        write!(f, "{}\"", "\\".repeat(backslashes))
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(self.word())
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let the = self.position.map_or("the".to_owned(), |position| {
            format!("the {}", position_word(position))
        });
        let kind = self.kind.map_or("element", Kind::word);
        match &self.naming {
            Naming::Reference(number) => write!(f, "e{number}"),
            Naming::Named(name) if self.kind.is_some() => write!(f, "{the} {name} {kind}"),
            Naming::Named(name) if self.position.is_some() => write!(f, "{the} {name}"),
            Naming::Named(name) => write!(f, "{name}"),
            Naming::Holding(text) => write!(f, "{the} {kind} with {text}"),
            Naming::Any => write!(f, "{the} {kind}"),
            Naming::ValueAfter(label) => write!(f, "{the} value after {label}"),
            Naming::Column(header) => write!(f, "{the} {header} column"),
            Naming::Error => write!(f, "{the} error"),
        }?;
        let joint = if self.naming == Naming::Error {
            "of"
        } else {
            "in"
        };
        self.within
            .iter()
            .try_for_each(|outer| write!(f, " {joint} {outer}"))
    }
}

impl Display for Scope {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Page => f.write_str("the page"),
            Self::Element(target) => target.fmt(f),
            Self::Email(MailFilter::TEXT_MESSAGE) => f.write_str("the text message"),
            Self::Email(mail) => {
                f.write_str(format!("the email {}", mail_clauses(mail)).trim_end())
            }
            Self::PlainText(mail) => write!(f, "the plain text of {}", Self::Email(mail.clone())),
        }
    }
}

impl Display for Check {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Within { check, seconds } => write!(f, "{check} within {}", duration(*seconds)),
            _ => print(&CHECKS, self, f),
        }
    }
}

impl Display for Reading {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::NumberIn(Scope::Element(
                value @ Target {
                    position: None,
                    naming: Naming::ValueAfter(_),
                    ..
                },
            )) => f.write_str(&value.to_string().replacen("value", "number", 1)),
            _ => print(&READINGS, self, f),
        }
    }
}

impl Display for Predicate {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        print(&PREDICATES, self, f)
    }
}

impl Display for File {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        print(&FILES, self, f)
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        print(&ACTIONS, self, f)
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Do(action) => action.fmt(f),
            Self::Verify { .. } => print(&VERIFICATIONS, self, f),
        }
    }
}

fn print<T>(forms: &[Form<T>], item: &T, f: &mut Formatter) -> fmt::Result {
    let (form, values) = forms
        .iter()
        .find_map(|form| Some((form, (form.split)(item)?)))
        .ok_or(fmt::Error)?;
    let mut words = values.iter().map(spell);
    let mut next = || words.next().unwrap_or_default();
    f.write_str(&form.spell(&mut |slot, _| match slot {
        Slot::Duration => duration(next().parse().unwrap_or_default()),
        Slot::Placeholder => {
            let quoted = next();
            let bare = &quoted[1..quoted.len() - 1];
            if is_one_placeholder(bare) {
                bare.to_owned()
            } else {
                quoted
            }
        }
        Slot::Attached => match next().as_str() {
            "" => String::new(),
            clauses => format!("of the email {clauses}"),
        },
        Slot::Point => format!("{}, {}", next(), next()),
        Slot::Kinds => plural(&next()),
        Slot::Program => format!("the program {}", next()),
        Slot::Query => format!("the query {}", next()),
        _ => next(),
    }))
}

fn spell(value: &Value) -> String {
    match value {
        Value::Text(text)
        | Value::Operand(Operand::Text(text))
        | Value::Sought(Expected::Text(text)) => text.to_string(),
        Value::Name(name) => format!("{{{name}}}"),
        Value::Target(target) => target.to_string(),
        Value::Scope(scope) => scope.to_string(),
        Value::Mail(mail) => mail_clauses(mail),
        Value::Count(count) => count.to_string(),
        Value::Position(position) => position_word(*position).to_string(),
        Value::Offset(offset) => offset.to_string(),
        Value::Direction(direction) => DIRECTIONS
            .iter()
            .filter(|(known, _)| known == direction)
            .map(|(_, word)| *word)
            .collect(),
        Value::Kind(kind) => kind.to_string(),
        Value::Sum(terms) | Value::Operand(Operand::Sum(terms)) => sum(terms),
        Value::New(only_new) => if *only_new { "new" } else { "" }.to_owned(),
        Value::Check(check) => check.to_string(),
        Value::Action(action) => action.to_string(),
        Value::Method(method) => method.0.to_owned(),
        Value::RequestOptions(options) => options.to_string(),
        Value::Call(call) => call.to_string(),
        Value::Output(output) => output.to_string(),
        Value::Reading(reading) | Value::Operand(Operand::Reading(reading)) => reading.to_string(),
        Value::Predicate(predicate) => predicate.to_string(),
        Value::File(file) => file.to_string(),
        Value::Sought(Expected::TodaysDate) => "today's date".to_owned(),
        Value::Sought(Expected::Date(date)) => format!("the date {date}"),
        Value::Texts(texts) => {
            let texts: Vec<String> = texts.iter().map(Text::to_string).collect();
            texts.join(" and ")
        }
    }
}

fn duration(seconds: usize) -> String {
    format!("{seconds} second{}", if seconds == 1 { "" } else { "s" })
}

fn mail_clauses(mail: &MailFilter) -> String {
    let subject = mail
        .subject
        .iter()
        .map(|subject| format!("with the subject {subject}"));
    let mailbox = mail
        .mailbox
        .iter()
        .map(|mailbox| format!("in the mailbox {mailbox}"));
    subject.chain(mailbox).collect::<Vec<_>>().join(" ")
}

fn sum(terms: &[Term]) -> String {
    if terms.is_empty() {
        return "0".to_owned();
    }
    let mut words = Vec::new();
    for Term { subtracted, value } in terms {
        if *subtracted || !words.is_empty() {
            words.push(if *subtracted { "-" } else { "+" }.to_owned());
        }
        words.push(if needs_no_quotes(&value.0) {
            value.0.clone()
        } else {
            value.to_string()
        });
    }
    words.join(" ")
}

/// A plain decimal, or one placeholder.
fn needs_no_quotes(term: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    term.strip_prefix('-')
        .unwrap_or(term)
        .splitn(2, '.')
        .all(is_digits)
        || is_one_placeholder(term)
}

fn is_one_placeholder(text: &str) -> bool {
    leading_name(text).is_some_and(|name| name.len() + 2 == text.len())
}
