//! Reads what stands in a form's slots: targets, places, mail clauses, numbers and sums.

use super::grammar::{Slot, SlotValue, Value};
use super::lexer::Token;
use super::parser::{Parser, Parses, References};
use super::reading_forms::{FILES, PREDICATES, READINGS};
use super::text::is_name;
use super::words::{CARDINALS, DIRECTIONS, KEYS, KINDS, plural, position_of};
use super::{Kind, MailFilter, Naming, Scope, Target, Term, Text};

const MAX_NESTED_TARGETS: usize = 16;
const CURRENCIES: &[&str] = &["$", "€", "£", "¥", "₹"];
const A_TARGET: &str = r#"a target such as the "Save" button"#;

fn values<V: SlotValue>(parses: impl IntoIterator<Item = (V, usize)>) -> Parses<Vec<Value>> {
    parses
        .into_iter()
        .map(|(value, end)| (vec![value.wrap()], end))
        .collect()
}

impl Parser {
    pub fn slot(&mut self, slot: Slot, at: usize) -> Parses<Vec<Value>> {
        let (parses, expected) = match slot {
            Slot::Text => (values(self.text(at)), "text in double quotes"),
            Slot::Key => (
                values(self.text(at).or_else(|| self.key(at))),
                "a key in double quotes",
            ),
            Slot::Name => (values(self.name(at)), "a name in braces such as {code}"),
            Slot::Count => (values(self.count(at)), "a whole number"),
            Slot::Index => (
                values(self.count(at).filter(|(n, _)| *n > 0)),
                "a number from 1",
            ),
            Slot::Position => {
                let position = self.word(at).and_then(position_of);
                return values(position.map(|position| (position, at + 1)));
            }
            Slot::Point => (
                self.point(at).into_iter().collect(),
                "two whole numbers such as 40, 25",
            ),
            Slot::Direction => {
                let found = DIRECTIONS
                    .iter()
                    .find(|(_, word)| self.word(at) == Some(word));
                (
                    values(found.map(|(direction, _)| (*direction, at + 1))),
                    "`up`, `down`, `left`, `right`",
                )
            }
            Slot::Kind => (values(self.kind(at, false)), "a kind such as `row`"),
            Slot::Kinds => (values(self.kind(at, true)), "a kind such as `row`"),
            Slot::Document => (values(self.document(at)), "`the page`, `the email`"),
            Slot::Scope => match self.document(at) {
                Some(document) => return values([document]),
                None => {
                    self.expect(at, "`the page`, `the email`");
                    return values(
                        self.targets(at)
                            .into_iter()
                            .map(|(target, end)| (Scope::Element(target), end)),
                    );
                }
            },
            Slot::Target => return values(self.targets(at)),
            Slot::Control | Slot::Toggle | Slot::Unkinded => {
                let suited = self
                    .targets(at)
                    .into_iter()
                    .filter(|(target, _)| suits(slot, target));
                (
                    values(suited),
                    if slot == Slot::Control {
                        A_TARGET
                    } else {
                        "a checkbox or radio"
                    },
                )
            }
            Slot::Mail => return values([self.mail_filter(at)]),
            Slot::Method => (values(self.method(at)), "a method such as `GET`"),
            Slot::RequestOptions => return values([self.request_options(at)]),
            Slot::Program => (
                values(self.call(at, &["program", "command"])),
                "`the program`",
            ),
            Slot::Query => (values(self.query(at)), "`the query`"),
            Slot::Output => (values(self.output(at)), "`the response`"),
            Slot::Reading => return values(self.inner_forms(&READINGS, at, "a reading")),
            Slot::Predicate => return values(self.inner_forms(&PREDICATES, at, "a comparison")),
            Slot::File => return values(self.inner_forms(&FILES, at, "`the download`")),
            Slot::Operand => return values(self.operands(at)),
            Slot::Quantity => return values(self.quantity(at)),
            Slot::Placeholder => (values(self.placeholder(at)), "a placeholder"),
            Slot::Labelled => return values(self.labelled(at)),
            Slot::Attached => return values([self.attached(at)]),
            Slot::Sought => (values(self.sought(at)), "text in double quotes"),
            Slot::Texts => (values(self.texts(at)), "text in double quotes"),
            Slot::Duration => (values(self.duration(at)), "a time such as `5 seconds`"),
            Slot::Sum => return values(self.sum(at)),
            Slot::New => return values([(self.word(at) == Some("new"), self.skip(at, "new"))]),
            Slot::Check => return values(self.checks(at)),
            Slot::Action => {
                return values(
                    self.actions(at)
                        .into_iter()
                        .map(|(action, end)| (Box::new(action), end)),
                );
            }
        };
        if parses.is_empty() {
            self.expect(at, expected);
        }
        parses
    }

    pub fn text(&self, at: usize) -> Option<(Text, usize)> {
        match self.token(at)? {
            Token::Quoted(text) => Some((text.clone(), at + 1)),
            Token::Placeholder(name) => Some((Text(format!("{{{name}}}")), at + 1)),
            _ => None,
        }
    }

    fn key(&self, at: usize) -> Option<(Text, usize)> {
        let word = self.word(at)?;
        let key = KEYS.iter().find(|key| key.eq_ignore_ascii_case(word))?;
        Some((Text::literal(key), at + 1))
    }

    fn name(&self, at: usize) -> Option<(String, usize)> {
        let (Text(text), end) = self.text(at)?;
        let name = text
            .strip_prefix('{')
            .and_then(|inner| inner.strip_suffix('}'))
            .unwrap_or(&text);
        is_name(name).then(|| (name.to_owned(), end))
    }

    pub fn count(&self, at: usize) -> Option<(usize, usize)> {
        let count = match self.token(at)? {
            Token::Number(digits) => digits.replace(',', "").parse().ok()?,
            Token::Word(word) if word == "no" => 0,
            Token::Word(word) => CARDINALS.iter().position(|cardinal| cardinal == word)?,
            _ => return None,
        };
        Some((count, at + 1))
    }

    fn signed(&self, at: usize) -> Option<(String, usize)> {
        let digits_at = self.skip(at, "-");
        let sign = if digits_at > at { "-" } else { "" };
        match self.token(digits_at)? {
            Token::Number(digits) => Some((format!("{sign}{digits}"), digits_at + 1)),
            _ => None,
        }
    }

    fn point(&self, at: usize) -> Option<(Vec<Value>, usize)> {
        let (first, end) = self.signed(at)?;
        // `40,250` was read as one number.
        let (x, (y, end)) = match first.split_once(',') {
            Some((x, y)) => (x, (y.to_owned(), end)),
            None => (first.as_str(), self.signed(self.any_of(end, &[","])?)?),
        };
        Some((
            vec![
                Value::Offset(x.parse().ok()?),
                Value::Offset(y.parse().ok()?),
            ],
            end,
        ))
    }

    /// The longest spelling wins, so that `radio button` is one kind.
    fn kind(&self, at: usize, may_be_plural: bool) -> Option<(Kind, usize)> {
        let end_of = |spelling: &str| {
            let many = may_be_plural
                .then(|| self.any_of(at, &[&plural(spelling)]))
                .flatten();
            many.or_else(|| self.any_of(at, &[spelling]))
        };
        KINDS
            .iter()
            .flat_map(|kind| {
                kind.spellings()
                    .iter()
                    .filter_map(|spelling| Some((*kind, end_of(spelling)?)))
            })
            .max_by_key(|(_, end)| *end)
    }

    fn document(&mut self, at: usize) -> Option<(Scope, usize)> {
        let at = self.skip(at, "the");
        if let Some(part) = self.any_of(at, &["plain text", "plain-text", "text part"]) {
            let of = self.any_of(self.skip(part, "part"), &["of", "in"])?;
            let (mail, end) = self.mail_filter(self.any_of(self.skip(of, "the"), &["email"])?);
            return Some((Scope::PlainText(mail), end));
        }
        if let Some(end) = self.any_of(at, &["text message", "sms"]) {
            return Some((Scope::Email(MailFilter::TEXT_MESSAGE), end));
        }
        match self.word(at)? {
            "page" => Some((Scope::Page, at + 1)),
            "email" => {
                let (mail, end) = self.mail_filter(at + 1);
                Some((Scope::Email(mail), end))
            }
            _ => None,
        }
    }

    /// The subject and mailbox clauses at `at`, in either order. There may be none.
    pub fn mail_filter(&mut self, mut at: usize) -> (MailFilter, usize) {
        let mut mail = MailFilter::default();
        loop {
            let start = if mail == MailFilter::default() {
                at
            } else {
                self.skip(at, "and")
            };
            if mail.subject.is_none()
                && let Some((subject, end)) = self.clause(start, &["with"], "subject")
            {
                (mail.subject, at) = (Some(subject), end);
            } else if mail.mailbox.is_none()
                && let Some((mailbox, end)) = self.clause(start, &["in", "to", "at"], "mailbox")
            {
                (mail.mailbox, at) = (Some(mailbox), end);
            } else {
                return (mail, at);
            }
        }
    }

    /// `in the mailbox "NAME"`, or `in the "NAME" mailbox`.
    fn clause(&mut self, at: usize, prepositions: &[&str], noun: &str) -> Option<(Text, usize)> {
        let at = self.any_of(at, prepositions)?;
        let at = self.any_of(at, &["the", "a"]).unwrap_or(at);
        if let Some((text, end)) = self.text(at) {
            return Some((text, self.any_of(end, &[noun])?));
        }
        let at = self.any_of(at, &[noun])?;
        self.text(at).or_else(|| {
            self.expect(at, "text in double quotes");
            None
        })
    }

    pub fn targets(&mut self, at: usize) -> Parses<Target> {
        match self.single_target(at) {
            Some((first, end)) => self.targets_around(first, end),
            None => Vec::new(),
        }
    }

    /// `first` with the containers that are named from `end` on.
    pub fn targets_around(&mut self, first: Target, mut end: usize) -> Parses<Target> {
        let mut chain = vec![first];
        while !chain
            .last()
            .is_some_and(|last| matches!(last.naming, Naming::Reference(_)))
            && let Some(next) = self.any_of(end, joining_words(&chain))
            && let Some((outer, outer_end)) = self.single_target(next)
        {
            if chain.len() == MAX_NESTED_TARGETS {
                self.refuse(outer_end, "too many targets inside one another");
                return Vec::new();
            }
            chain.push(outer);
            end = outer_end;
        }
        if chain
            .last()
            .is_some_and(|last| last.naming == Naming::Error)
        {
            self.expect(end, "`of` and a field");
            return Vec::new();
        }
        let mut parses = vec![(chain.clone(), end)];
        // In `fill in the second field with "x"` the text is not part of the target.
        if let Some(
            last @ Target {
                kind: Some(Kind::Field),
                naming: Naming::Holding(_),
                ..
            },
        ) = chain.last_mut()
        {
            last.naming = Naming::Any;
            parses.push((chain, end - 2));
        }
        let nest = |outer, inner| Target {
            within: Some(Box::new(outer)),
            ..inner
        };
        parses
            .into_iter()
            .filter_map(|(chain, end)| Some((chain.into_iter().rev().reduce(nest)?, end)))
            .collect()
    }

    fn single_target(&mut self, start: usize) -> Option<(Target, usize)> {
        if let Some(number) = self
            .word(start)
            .and_then(|word| word.strip_prefix('e')?.parse().ok())
        {
            if self.references == References::Refused {
                self.refuse(start, r#"a reference such as e12 holds for one look at the page only; name the element, as in the "Save" button"#);
                return None;
            }
            return Some((Target::of(Naming::Reference(number)), start + 1));
        }
        let at = self.skip(start, "the");
        let position = self.word(at).and_then(position_of);
        let at = at + usize::from(position.is_some());

        let (kind, naming, end) = if let Some((naming, end)) = self.related(at) {
            (None, naming, end)
        } else if let Some((name, end)) = self.text(self.skip(at, "text")) {
            match self.kind(end, false) {
                Some((kind, end)) => (Some(kind), Naming::Named(name), end),
                None => {
                    self.expect(end, "a kind such as `button`");
                    (None, Naming::Named(name), end)
                }
            }
        } else if let Some((kind, end)) = self.kind(at, false) {
            let named = self
                .any_of(end, &["named", "called", "labelled", "labeled"])
                .unwrap_or(end);
            if let Some((name, end)) = self.text(named) {
                (Some(kind), Naming::Named(name), end)
            } else if let Some(held) = self.any_of(end, &["with", "containing"]) {
                let Some((text, end)) = self.text(held) else {
                    self.expect(held, "text in double quotes");
                    return None;
                };
                (Some(kind), Naming::Holding(text), end)
            } else {
                (Some(kind), Naming::Any, end)
            }
        } else {
            self.expect(at, A_TARGET);
            return None;
        };
        Some((
            Target {
                position,
                kind,
                naming,
                within: None,
            },
            end,
        ))
    }

    /// What is named by a label, a header or its field.
    fn related(&self, at: usize) -> Option<(Naming, usize)> {
        if let Some(at) = self.any_of(at, &["value after", "value beside", "value next to"]) {
            let (label, end) = self.text(at)?;
            return Some((Naming::ValueAfter(label), end));
        }
        if let Some(end) = self.any_of(at, &["error message", "error"]) {
            return Some((Naming::Error, end));
        }
        let (header, end) = match self.any_of(at, &["column"]) {
            Some(at) => self.text(at)?,
            None => {
                let (header, end) = self.text(at)?;
                (header, self.any_of(end, &["column"])?)
            }
        };
        Some((Naming::Column(header), end))
    }

    pub fn sum(&mut self, mut at: usize) -> Option<(Vec<Term>, usize)> {
        let mut sum = Vec::new();
        loop {
            // A first `-5` is a negative number; any other minus subtracts.
            let is_sign = sum.is_empty() && self.touches_next(at) && self.amount(at).is_some();
            let minus = self.any_of(at, &["-", "minus"]).filter(|_| !is_sign);
            let start = match minus.or_else(|| self.any_of(at, &["+", "plus"])) {
                Some(start) => start,
                None if sum.is_empty() => at,
                None => return Some((sum, at)),
            };
            let Some((value, end)) = self.amount(start).or_else(|| self.text(start)) else {
                self.expect(start, "a number or a placeholder");
                return None;
            };
            sum.push(Term {
                subtracted: minus.is_some(),
                value,
            });
            at = end;
        }
    }

    fn touches_next(&self, at: usize) -> bool {
        matches!(self.lexemes.get(at..at + 2), Some([this, next]) if this.span.end == next.span.start)
    }

    /// A number such as `-$1,250.50`, as a plain decimal.
    fn amount(&self, at: usize) -> Option<(Text, usize)> {
        let unsigned = self.skip(at, "-");
        let (number, end) = match self.any_of(unsigned, CURRENCIES) {
            Some(digits) if unsigned > at && self.word(digits) != Some("-") => {
                let (number, end) = self.signed(digits)?;
                (format!("-{number}"), end)
            }
            Some(digits) if unsigned == at => self.signed(digits)?,
            _ => self.signed(at)?,
        };
        let end = self
            .any_of(end, CURRENCIES)
            .unwrap_or_else(|| self.skip(end, "%"));
        Some((Text(number.replace(',', "")), end))
    }
}

/// What may stand between the last of these targets and the next.
fn joining_words(chain: &[Target]) -> &'static [&'static str] {
    match chain.last().map(|last| &last.naming) {
        Some(Naming::Error) => &["of", "for"],
        _ => &["in", "inside of", "inside", "within", "of"],
    }
}

/// Loose verbs take only the targets that leave no doubt: "check the table" is prose.
fn suits(slot: Slot, target: &Target) -> bool {
    match slot {
        Slot::Control => match target.naming {
            Naming::Named(_) | Naming::Holding(_) => target.kind.is_some(),
            Naming::Any => target.kind != Some(Kind::Tab),
            Naming::Reference(_) => true,
            Naming::ValueAfter(_) | Naming::Column(_) | Naming::Error => false,
        },
        Slot::Toggle => matches!(target.kind, Some(Kind::Checkbox | Kind::Radio)),
        Slot::Unkinded => {
            target.kind.is_none()
                && matches!(target.naming, Naming::Named(_) | Naming::Reference(_))
        }
        _ => true,
    }
}
