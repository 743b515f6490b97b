//! The notation in which forms are written.
//!
//! - `(a|b c)` is a choice, whose first branch is the printed one.
//! - `[a|b]` may be left out, and is never printed.
//! - `the` may always be left out, and is printed.
//! - `"LABEL"`, `{name}` and words in capitals are slots: see [`Slot`].

use super::{
    Action, Call, Check, Direction, Expected, File, Kind, MailFilter, Method, Operand, Output,
    Position, Predicate, Reading, RequestOptions, Scope, Target, Term, Text,
};

pub enum Part {
    Word(&'static str),
    /// With its label, as the reference shows it.
    Slot(Slot, &'static str),
    Choice(Vec<Vec<Part>>),
    Optional(Vec<Vec<Part>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Text,
    /// Text, or a common key without quotes.
    Key,
    Name,
    Target,
    /// A target that cannot be taken for a key.
    Control,
    /// A target that is said to be a checkbox or radio.
    Toggle,
    /// A target with no kind.
    Unkinded,
    Scope,
    /// The page or the email.
    Document,
    /// Any subject and mailbox clauses. More of them may open or close the form.
    Mail,
    Count,
    /// A count from 1.
    Index,
    /// `first`, `12th` or `last`.
    Position,
    Point,
    Direction,
    Kind,
    Kinds,
    Sum,
    /// The word `new`, or nothing.
    New,
    Check,
    Action,
    Method,
    /// Any body, header, cookie, redirect and repeat clauses.
    RequestOptions,
    Program,
    Query,
    /// Something that a probe gave.
    Output,
    Reading,
    Predicate,
    /// Quoted text, a sum or a reading.
    Operand,
    /// A sum, or a small number in letters.
    Quantity,
    /// `{name}` outside quotes, as a value.
    Placeholder,
    /// `after "LABEL"` and any containers.
    Labelled,
    File,
    /// `of the email` and its clauses, or nothing.
    Attached,
    /// Quoted text or a date.
    Sought,
    /// One text or several.
    Texts,
    Duration,
}

impl Slot {
    fn labelled(label: &str) -> Option<Self> {
        Some(match label {
            "\"KEY\"" => Self::Key,
            "{name}" => Self::Name,
            "T" => Self::Target,
            "CONTROL" => Self::Control,
            "TOGGLE" => Self::Toggle,
            "UNKINDED" => Self::Unkinded,
            "PLACE" => Self::Scope,
            "DOCUMENT" => Self::Document,
            "MAIL" => Self::Mail,
            "N" => Self::Count,
            "NUMBER" => Self::Index,
            "NTH" => Self::Position,
            "POINT" => Self::Point,
            "DIRECTION" => Self::Direction,
            "KIND" => Self::Kind,
            "KINDS" => Self::Kinds,
            "SUM" | "STATUS" | "EXPECTED" => Self::Sum,
            "READING" => Self::Reading,
            "COMPARISON" => Self::Predicate,
            "VALUE" => Self::Operand,
            "QUANTITY" => Self::Quantity,
            "{value}" => Self::Placeholder,
            "LABELLED" => Self::Labelled,
            "FILE" => Self::File,
            "ATTACHED" => Self::Attached,
            "SOUGHT" => Self::Sought,
            "FILES" => Self::Texts,
            "DURATION" => Self::Duration,
            "NEW" => Self::New,
            "CHECK" => Self::Check,
            "ACTION" => Self::Action,
            "METHOD" => Self::Method,
            "OPTIONS" => Self::RequestOptions,
            "PROGRAM" => Self::Program,
            "QUERY" => Self::Query,
            "RESULT" => Self::Output,
            _ if label.starts_with('"') => Self::Text,
            _ => return None,
        })
    }
}

/// A Rust type that a slot can hold.
pub trait SlotValue: Sized {
    fn wrap(self) -> Value;
    fn unwrap_from(value: &Value) -> Option<Self>;
}

macro_rules! values {
    ($($variant:ident($held:ty)),* $(,)?) => {
        #[derive(Clone)]
        pub enum Value { $($variant($held)),* }

        $(impl SlotValue for $held {
            fn wrap(self) -> Value {
                Value::$variant(self)
            }

            fn unwrap_from(value: &Value) -> Option<Self> {
                match value {
                    Value::$variant(held) => Some(Clone::clone(held)),
                    _ => None,
                }
            }
        })*
    };
}

values! {
    Text(Text),
    Name(String),
    Target(Target),
    Scope(Scope),
    Mail(MailFilter),
    Count(usize),
    Offset(i32),
    Position(Position),
    Direction(Direction),
    Kind(Kind),
    Sum(Vec<Term>),
    New(bool),
    Check(Check),
    Action(Box<Action>),
    Method(Method),
    RequestOptions(RequestOptions),
    Call(Call),
    Output(Output),
    Reading(Reading),
    Predicate(Predicate),
    Operand(Operand),
    File(File),
    Sought(Expected),
    Texts(Vec<Text>),
}

/// Removes the first value of the wanted type, so synonyms may put slots of different types in any order.
pub fn take<V: SlotValue>(values: &mut Vec<Value>) -> Option<V> {
    let (index, value) = values
        .iter()
        .enumerate()
        .find_map(|(index, value)| Some((index, V::unwrap_from(value)?)))?;
    values.remove(index);
    Some(value)
}

/// One way to say an action, a check or a step.
pub struct Form<T> {
    pub parts: Vec<Part>,
    /// Empty for a form that only varies the grammar of a listed one.
    pub meaning: &'static str,
    pub build: fn(&mut Vec<Value>) -> Option<T>,
    /// The slots' values in printed order, if the item has this form.
    pub split: fn(&T) -> Option<Vec<Value>>,
    pub offer: Offer,
    /// A model is given its words alone.
    pub is_self_evident: bool,
}

/// When a model is told of a form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Offer {
    Always,
    /// Only in a project whose settings list queries, programs or addresses.
    IfListed,
    Never,
}

impl<T> Form<T> {
    pub fn not_for_models(self) -> Self {
        Self {
            offer: Offer::Never,
            ..self
        }
    }

    pub fn self_evident(self) -> Self {
        Self {
            is_self_evident: true,
            ..self
        }
    }

    pub fn only_if_listed(self) -> Self {
        Self {
            offer: Offer::IfListed,
            ..self
        }
    }

    /// The printed form with its slots' labels: `type "TEXT" into T`.
    pub fn wording(&self) -> String {
        self.spell(&mut |slot, label| match slot {
            Slot::Mail | Slot::Attached => String::new(),
            Slot::Position => "first".to_owned(),
            Slot::Quantity => "N".to_owned(),
            Slot::Placeholder => "{name}".to_owned(),
            Slot::Sought => r#""TEXT""#.to_owned(),
            Slot::Texts => r#""FILE" [and "FILE"]"#.to_owned(),
            Slot::Duration => "N seconds".to_owned(),
            Slot::Sum if label == "EXPECTED" => "VALUE".to_owned(),
            Slot::Point => "X, Y".to_owned(),
            Slot::New => "[new]".to_owned(),
            Slot::RequestOptions => "[OPTIONS]".to_owned(),
            Slot::Program => r#"the program "NAME" [for "VALUE"]"#.to_owned(),
            _ => label.to_owned(),
        })
    }

    /// The printed form, with `fill` giving each slot's words.
    pub fn spell(&self, fill: &mut dyn FnMut(Slot, &str) -> String) -> String {
        let mut line = String::new();
        spell(&self.parts, fill, &mut line);
        line
    }
}

fn spell(parts: &[Part], fill: &mut dyn FnMut(Slot, &str) -> String, line: &mut String) {
    for part in parts {
        let words = match part {
            Part::Word(word) => (*word).to_owned(),
            Part::Slot(slot, label) => fill(*slot, label),
            Part::Choice(branches) => {
                spell(&branches[0], fill, line);
                continue;
            }
            Part::Optional(_) => continue,
        };
        if !line.is_empty() && !matches!(words.as_str(), "" | "," | ":") {
            line.push(' ');
        }
        line.push_str(&words);
    }
}

/// `form!(PATTERN, MEANING, |slots in printed order| SHAPE)`.
/// The shape serves as the constructor when parsing and as the pattern when printing.
/// `== ITEM` is for a form with no slots, whose item cannot be a pattern.
macro_rules! form {
    ($pattern:expr, $meaning:expr, == $item:expr) => {
        $crate::steps::grammar::Form {
            parts: $crate::steps::grammar::compile($pattern),
            meaning: $meaning,
            build: |_| Some($item),
            split: |item| (*item == $item).then(Vec::new),
            offer: $crate::steps::grammar::Offer::Always,
            is_self_evident: false,
        }
    };
    ($pattern:expr, $meaning:expr, || $($shape:tt)+) => {
        form!($pattern, $meaning, | | $($shape)+)
    };
    ($pattern:expr, $meaning:expr, |$($slot:ident),*| $($shape:tt)+) => {
        $crate::steps::grammar::Form {
            parts: $crate::steps::grammar::compile($pattern),
            meaning: $meaning,
            build: |values| {
                $(let $slot = $crate::steps::grammar::take(values)?;)*
                values.is_empty().then_some($($shape)+)
            },
            split: |item| match item {
                $($shape)+ => Some(vec![$($crate::steps::grammar::SlotValue::wrap(Clone::clone($slot))),*]),
                _ => None,
            },
            offer: $crate::steps::grammar::Offer::Always,
            is_self_evident: false,
        }
    };
}
pub(super) use form;

pub fn compile(mut pattern: &'static str) -> Vec<Part> {
    vec![Part::Choice(branches(&mut pattern))]
}

/// Reads up to the bracket that closes the group, or to the end.
fn branches(rest: &mut &'static str) -> Vec<Vec<Part>> {
    let mut finished = Vec::new();
    let mut parts = Vec::new();
    loop {
        *rest = rest.trim_start();
        let length = rest
            .find([' ', '\n', '(', ')', '[', ']', '|'])
            .map_or(rest.len(), |end| end.max(1));
        let (item, after) = rest.split_at(length);
        *rest = after;
        match item {
            "" | ")" | "]" => break,
            "|" => finished.push(std::mem::take(&mut parts)),
            "(" => parts.push(Part::Choice(branches(rest))),
            "[" => parts.push(Part::Optional(branches(rest))),
            _ => parts
                .push(Slot::labelled(item).map_or(Part::Word(item), |slot| Part::Slot(slot, item))),
        }
    }
    finished.push(parts);
    finished
}
