//! Reads the slots of readings and predicates, and the time that a check is given.

use super::grammar::Form;
use super::lexer::Token;
use super::parser::{Parser, Parses};
use super::reading_forms::READINGS;
use super::{
    Check, Expected, MailFilter, Naming, Operand, Predicate, Reading, Scope, Target, Term, Text,
};

const LONGEST_WAIT_SECONDS: usize = 3600;

impl Parser {
    /// Forms that fill a slot of another.
    pub fn inner_forms<T>(&mut self, forms: &[Form<T>], at: usize, what: &str) -> Parses<T> {
        let mut parses: Parses<T> = Vec::new();
        let listed = self.expected_at(at);
        for form in forms {
            for (mut values, end) in self.sequence(&form.parts, vec![(Vec::new(), at)]) {
                if parses.iter().all(|(_, known)| *known != end) {
                    parses.extend((form.build)(&mut values).map(|item| (item, end)));
                }
            }
        }
        self.expect_instead(at, listed, what);
        parses
    }

    pub fn operands(&mut self, at: usize) -> Parses<Operand> {
        let mut parses = Vec::new();
        if let Some(Token::Quoted(text)) = self.token(at) {
            parses.push((Operand::Text(text.clone()), at + 1));
        }
        let sum = self.quantity(at);
        parses.extend(sum.map(|(sum, end)| (Operand::Sum(sum), end)));
        let readings = self.inner_forms(&READINGS, at, "a reading");
        let as_operand = |(reading, end)| (Operand::Reading(reading), end);
        parses.extend(readings.into_iter().map(as_operand));
        parses
    }

    /// A sum, or a small number in letters.
    pub fn quantity(&mut self, at: usize) -> Option<(Vec<Term>, usize)> {
        self.sum(at).or_else(|| {
            let (count, end) = self.count(at)?;
            let term = Term {
                subtracted: false,
                value: Text(count.to_string()),
            };
            Some((vec![term], end))
        })
    }

    pub fn placeholder(&self, at: usize) -> Option<(Text, usize)> {
        matches!(self.token(at)?, Token::Placeholder(_)).then(|| self.text(at))?
    }

    /// `after "LABEL" in T`, as the place that `the value after "LABEL" in T` is.
    pub fn labelled(&mut self, at: usize) -> Parses<Scope> {
        let Some((label, end)) = self.any_of(at, &["after"]).and_then(|at| self.text(at)) else {
            return Vec::new();
        };
        let value = Target::of(Naming::ValueAfter(label));
        let targets = self.targets_around(value, end).into_iter();
        targets
            .map(|(target, end)| (Scope::Element(target), self.after_the_page(end)))
            .collect()
    }

    fn after_the_page(&self, at: usize) -> usize {
        self.any_of(at, &["on the page", "in the page"])
            .unwrap_or(at)
    }

    /// The mail that an attachment belongs to.
    pub fn attached(&mut self, at: usize) -> (MailFilter, usize) {
        let email = self
            .any_of(at, &["of", "in", "from"])
            .and_then(|at| self.any_of(self.skip(at, "the"), &["email"]));
        email.map_or((MailFilter::default(), at), |at| self.mail_filter(at))
    }

    /// `"TEXT"`, `today's date` or `the date "DATE"`.
    pub fn sought(&mut self, at: usize) -> Option<(Expected, usize)> {
        if let Some(end) = self.any_of(at, &["today's date"]) {
            return Some((Expected::TodaysDate, end));
        }
        let at = self.skip(at, "the");
        if let Some(at) = self.any_of(at, &["date"]) {
            return self.text(at).map(|(date, end)| (Expected::Date(date), end));
        }
        let (text, end) = self.text(self.skip(at, "text"))?;
        Some((Expected::Text(text), end))
    }

    /// `5 seconds` or `2 minutes`, in seconds.
    pub fn duration(&mut self, at: usize) -> Option<(usize, usize)> {
        let (count, unit) = self
            .count(at)
            .or_else(|| Some((1, self.any_of(at, &["a"])?)))?;
        let (seconds, end) = match self.any_of(unit, &["seconds", "second", "secs", "sec", "s"]) {
            Some(end) => (count, end),
            None => (
                count.saturating_mul(60),
                self.any_of(unit, &["minutes", "minute", "min"])?,
            ),
        };
        if !(1..=LONGEST_WAIT_SECONDS).contains(&seconds) {
            self.refuse(end, "a wait lasts from 1 second to 60 minutes");
            return None;
        }
        Some((seconds, end))
    }

    /// The check with the `within 5 seconds` that stands at `at`, if one does.
    pub fn timed(&mut self, check: &Check, at: usize) -> Option<(Check, usize)> {
        let (seconds, end) = self.duration(self.any_of(at, &["within"])?)?;
        let check = Box::new(check.clone());
        Some((Check::Within { check, seconds }, end))
    }

    /// `"a", "b" and "c"`.
    pub fn texts(&self, at: usize) -> Option<(Vec<Text>, usize)> {
        let (first, mut end) = self.text(at)?;
        let mut texts = vec![first];
        while let Some((text, after)) = self
            .any_of(end, &[", and", ",", "and"])
            .and_then(|at| self.text(at))
        {
            texts.push(text);
            end = after;
        }
        Some((texts, end))
    }
}

/// Beside a number, `"5"` is the sum 5.
pub fn unquote_sum(check: &mut Check) {
    if let Check::Compare {
        reading: Reading::NumberIn(_) | Reading::NthNumber { .. },
        predicate: Predicate::Is(_, operand) | Predicate::IsNot(operand),
    } = check
        && let Operand::Text(value) = operand
    {
        *operand = Operand::Sum(vec![Term {
            subtracted: false,
            value: value.clone(),
        }]);
    }
}
