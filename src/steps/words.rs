//! The words for kinds, positions, directions and keys. In each list the first is the printed one.

use super::{Direction, Kind, Position};

pub const KINDS: [Kind; 21] = [
    Kind::Button,
    Kind::Link,
    Kind::Field,
    Kind::Checkbox,
    Kind::Radio,
    Kind::Dropdown,
    Kind::Option,
    Kind::Tab,
    Kind::Heading,
    Kind::Image,
    Kind::Dialog,
    Kind::Form,
    Kind::Section,
    Kind::Table,
    Kind::Row,
    Kind::Cell,
    Kind::List,
    Kind::Item,
    Kind::Frame,
    Kind::Menu,
    Kind::Message,
];

pub const DIRECTIONS: [(Direction, &str); 4] = [
    (Direction::Up, "up"),
    (Direction::Down, "down"),
    (Direction::Left, "left"),
    (Direction::Right, "right"),
];

/// Keys that need no quotes.
pub const KEYS: [&str; 6] = ["Enter", "Tab", "Escape", "Space", "Backspace", "Delete"];

const ORDINALS: [&str; 10] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];

pub const CARDINALS: [&str; 11] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];

impl Kind {
    pub fn word(self) -> &'static str {
        self.spellings()[0]
    }

    pub fn from_word(word: &str) -> Option<Self> {
        KINDS.into_iter().find(|kind| kind.word() == word)
    }

    pub(super) fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Button => &["button"],
            Self::Link => &["link"],
            Self::Field => &[
                "field",
                "text box",
                "textbox",
                "text field",
                "text area",
                "textarea",
                "input",
                "input field",
            ],
            Self::Checkbox => &["checkbox", "check box", "tick box"],
            Self::Radio => &["radio", "radio button"],
            Self::Dropdown => &[
                "dropdown",
                "drop-down",
                "drop down",
                "dropdown list",
                "combobox",
                "combo box",
                "select",
            ],
            Self::Option => &["option"],
            Self::Tab => &["tab"],
            Self::Heading => &["heading"],
            Self::Image => &["image", "picture"],
            Self::Dialog => &["dialog", "dialog box", "dialogue", "modal"],
            Self::Form => &["form"],
            Self::Section => &["section", "region"],
            Self::Table => &["table"],
            Self::Row => &["row", "table row"],
            Self::Cell => &["cell", "table cell"],
            Self::List => &["list"],
            Self::Item => &["item", "list item"],
            Self::Frame => &["frame", "iframe"],
            Self::Menu => &["menu"],
            Self::Message => &["message", "alert", "status message"],
        }
    }
}

pub fn plural(noun: &str) -> String {
    format!("{noun}{}", if noun.ends_with('x') { "es" } else { "s" })
}

pub fn position_word(position: Position) -> String {
    match position {
        Position::Last => "last".to_owned(),
        Position::Nth(n @ 1..=10) => ORDINALS[n - 1].to_owned(),
        Position::Nth(n) => format!("{n}{}", ordinal_suffix(n)),
    }
}

pub fn position_of(word: &str) -> Option<Position> {
    if word == "last" {
        return Some(Position::Last);
    }
    if let Some(index) = ORDINALS.iter().position(|ordinal| *ordinal == word) {
        return Some(Position::Nth(index + 1));
    }
    let (digits, suffix) = word.split_at(word.find(|c: char| !c.is_ascii_digit())?);
    let n = digits.parse().ok()?;
    (n > 0 && suffix == ordinal_suffix(n)).then_some(Position::Nth(n))
}

fn ordinal_suffix(n: usize) -> &'static str {
    match (n % 100, n % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}
