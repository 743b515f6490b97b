//! A test's text as a form, and back. Only the lines of a part that was changed are rewritten.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::basics::pattern;

const BLANK: &str = "Entry URL:\n\nInstructions:\n\nValidations:\n";

/// The usual spellings of a label. A file in any other is edited as text.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let source = r"(?xi) ^ (?:\#{1,6}\s*)? [*_]*
        (entry\s?url | instructions? | validations? | mailbox(?:es)? | tags? | rules? | viewport | locale
            | time\s?zone | before | after | signed\s?in\s?by | known\s?failure | examples)
        [*_]* \s* (?: : (?:\*\*|__)? (.*) )? $";
    pattern(source)
});

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Form {
    pub title: String,
    pub entry_url: String,
    pub mailbox: String,
    pub instructions: String,
    pub validations: String,
}

/// In the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Title,
    EntryUrl,
    Mailbox,
    Instructions,
    Validations,
}

struct Span {
    part: Part,
    lines: Range<usize>,
    value: String,
}

/// Where the parts of the form lie in a text.
pub struct Layout<'a> {
    lines: Vec<&'a str>,
    spans: Vec<Span>,
}

impl Part {
    fn is_block(self) -> bool {
        matches!(self, Self::Instructions | Self::Validations)
    }

    fn labelled(label: &str) -> Option<Self> {
        let starts = [
            ("entry", Self::EntryUrl),
            ("mailbox", Self::Mailbox),
            ("instruction", Self::Instructions),
            ("validation", Self::Validations),
        ];
        let label = label.to_lowercase();
        starts
            .into_iter()
            .find_map(|(start, part)| label.starts_with(start).then_some(part))
    }

    fn written(self, value: &str) -> String {
        let one_line = value.split_whitespace().collect::<Vec<_>>().join(" ");
        let text = match self {
            Self::Title | Self::Mailbox if one_line.is_empty() => String::new(),
            Self::Title => format!("# {one_line}"),
            Self::EntryUrl => format!("Entry URL: {one_line}"),
            Self::Mailbox => format!("Mailbox: {one_line}"),
            Self::Instructions => format!("Instructions:\n{}", value.trim_matches('\n')),
            Self::Validations => format!("Validations:\n{}", value.trim_matches('\n')),
        };
        text.trim_end().to_owned()
    }
}

impl<'a> Layout<'a> {
    /// `None` if the text does not fit the form, as when instructions and validations alternate.
    pub fn of(text: &'a str) -> Option<Self> {
        let lines: Vec<_> = if text.trim().is_empty() { BLANK } else { text }
            .lines()
            .collect();
        let mut spans: Vec<Span> = Vec::new();
        let (mut in_comment, mut in_block, mut has_labels) = (false, false, false);
        for (index, line) in lines.iter().enumerate() {
            in_comment |= line.trim_start().starts_with("<!--");
            let is_title = !in_comment && !has_labels && spans.is_empty() && line.starts_with("# ");
            let label = LABEL.captures(line).filter(|_| !in_comment);
            in_comment &= !line.contains("-->");
            let span = |part, value: &str| Span {
                part,
                lines: index..index + 1,
                value: value.trim().to_owned(),
            };
            if is_title {
                spans.push(span(Part::Title, &line[2..]));
            } else if let Some(label) = label {
                let part = Part::labelled(&label[1]);
                let value = label.get(2).map_or("", |value| value.as_str());
                spans.extend(part.map(|part| span(part, value)));
                (has_labels, in_block) = (true, part.is_some_and(Part::is_block));
            } else if line.trim().is_empty() {
            } else if let Some(block) = spans.last_mut() {
                if in_block {
                    block.value += &format!("\n{}", lines[block.lines.end..=index].join("\n"));
                    block.lines.end = index + 1;
                } else if has_labels && (block.value.is_empty() || block.value.ends_with(',')) {
                    // The value of a one-line field goes on below its label.
                    return None;
                }
            }
        }
        let count = |part| spans.iter().filter(|span| span.part == part).count();
        let fits = count(Part::EntryUrl) == 1
            && count(Part::Validations) == 1
            && count(Part::Instructions) <= 1
            && count(Part::Mailbox) <= 1;
        fits.then_some(Self { lines, spans })
    }

    fn span(&self, part: Part) -> Option<&Span> {
        self.spans.iter().find(|span| span.part == part)
    }

    fn value(&self, part: Part) -> &str {
        self.span(part)
            .map_or("", |span| span.value.trim_start_matches('\n'))
    }

    pub fn form(&self) -> Form {
        Form {
            title: self.value(Part::Title).to_owned(),
            entry_url: self.value(Part::EntryUrl).to_owned(),
            mailbox: self.value(Part::Mailbox).to_owned(),
            instructions: self.value(Part::Instructions).to_owned(),
            validations: self.value(Part::Validations).to_owned(),
        }
    }

    /// The field that shows this line of the text, and which of its lines that is. Both count from 1.
    pub fn field_at(&self, line: usize) -> Option<(&'static str, usize)> {
        let span = self
            .spans
            .iter()
            .find(|span| span.lines.contains(&(line - 1)))?;
        let field = match span.part {
            Part::Title => "title",
            Part::EntryUrl => "entry_url",
            Part::Mailbox => "mailbox",
            Part::Instructions => "instructions",
            Part::Validations => "validations",
        };
        let above = span
            .lines
            .end
            .saturating_sub(self.value(span.part).lines().count());
        Some((field, line.saturating_sub(above).max(1)))
    }

    /// The lines that the form does not show, and keeps.
    pub fn rest(&self) -> String {
        let is_shown = |index: &usize| self.spans.iter().any(|span| span.lines.contains(index));
        let others = (0..self.lines.len()).filter(|index| !is_shown(index));
        let others = others
            .map(|index| self.lines[index])
            .filter(|line| !line.trim().is_empty());
        others.collect::<Vec<_>>().join("\n")
    }

    /// The text with the form's values in it.
    pub fn filled(&self, form: &Form) -> String {
        let mut lines: Vec<String> = self.lines.iter().map(|line| format!("{line}\n")).collect();
        let start_of = |part| self.span(part).map_or(0, |span| span.lines.start);
        // From the last to the first, so that parts put before one line end up in order.
        for (part, value) in [
            (Part::Validations, &form.validations),
            (Part::Instructions, &form.instructions),
            (Part::EntryUrl, &form.entry_url),
            (Part::Mailbox, &form.mailbox),
            (Part::Title, &form.title),
        ] {
            if value == self.value(part) {
                continue;
            }
            let text = part.written(value);
            if let Some(span) = self.span(part) {
                lines[span.lines.clone()].fill(String::new());
                lines[span.lines.start] = if text.is_empty() { text } else { text + "\n" };
            } else if part == Part::Mailbox && !text.is_empty() {
                lines[start_of(Part::EntryUrl)] += &format!("{text}\n");
            } else if !text.is_empty() {
                let above = if part == Part::Title {
                    0
                } else {
                    start_of(Part::Validations)
                };
                lines[above].insert_str(0, &format!("{text}\n\n"));
            }
        }
        lines.concat().trim_start_matches('\n').to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FULL: &str = "# Pay\n\nA note.\n<!--\nValidations: old\n-->\n**Entry URL:** /cart\nTags: money\nBefore: log in\n\n\
        ## Instructions\n\nPay with the card.\nCard: 4242\n\nValidations: it is paid\n\nAfter: log out\n";

    #[test]
    fn an_untouched_form_changes_nothing() {
        let layout = Layout::of(FULL).unwrap();
        let form = layout.form();
        assert_eq!(form.instructions, "Pay with the card.\nCard: 4242");
        assert_eq!(
            (&*form.entry_url, &*form.validations),
            ("/cart", "it is paid")
        );
        assert_eq!(layout.filled(&form), FULL);
    }

    #[test]
    fn changing_every_part_keeps_every_other_line() {
        let layout = Layout::of(FULL).unwrap();
        let form = Form {
            title: "Refund".into(),
            entry_url: "/orders".into(),
            mailbox: "buyer".into(),
            instructions: "Ask for a refund.\n\nWait.".into(),
            validations: "1. it is refunded\n2. an email arrives".into(),
        };
        let text = layout.filled(&form);
        let again = Layout::of(&text).unwrap();
        assert_eq!(again.form(), form);
        let rest =
            "A note.\n<!--\nValidations: old\n-->\nTags: money\nBefore: log in\nAfter: log out";
        assert_eq!((&*layout.rest(), &*again.rest()), (rest, rest));
    }

    #[test]
    fn a_new_test_is_written_in_the_usual_order() {
        let form = Form {
            title: "Home\nTags: x".into(),
            entry_url: "/".into(),
            mailbox: "guest".into(),
            instructions: String::new(),
            validations: "it opens".into(),
        };
        assert_eq!(
            Layout::of("").unwrap().filled(&form),
            "# Home Tags: x\n\nEntry URL: /\nMailbox: guest\n\nInstructions:\n\nValidations:\nit opens\n"
        );
    }

    #[test]
    fn what_the_form_cannot_hold_gets_none() {
        for text in [
            "Entry URL: /\nInstructions: a\nValidations: b\nInstructions: c\nValidations: d",
            "## Entry URL\n/login\n## Validations\nb",
            "Entry URL: /\nMailbox: a,\n  b\nValidations: c",
            "click the \"Log out\" link",
        ] {
            assert!(Layout::of(text).is_none(), "{text}");
        }
    }
}
