//! Decides which field each line of a test belongs to.

use super::dialect::Dialect;
use super::error::Fault;
use super::fields::{is_file_name, pieces};
use super::labels::{
    Field, Labelled, Likeness, NOTE_LABELS, TITLE_LABELS, is_datum, without_colon,
};
use super::lines::{self, Line, Marker};
use super::typography::{has_open_quote, is_sentence, is_unfinished, tidy, unwrapped};

const LONGEST_TITLE: usize = 120;
const WIDEST_TAB: usize = 8;

/// A label and the lines under it.
pub struct Section {
    pub field: Field,
    pub label: Line,
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub struct Outline {
    pub title: Option<String>,
    pub sections: Vec<Section>,
    /// The first line above the fields that is neither title nor instruction.
    pub description: Option<Line>,
}

/// The first line that makes the file a test, be it a faulty one.
pub fn first_label(lines: &[Line]) -> Option<&Line> {
    let mut likely = None;
    for (index, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.fenced.is_none())
    {
        let Some(label) = Labelled::of(line) else {
            continue;
        };
        let is_marked = label.has_colon || label.stands_out;
        match (label.field(), label.likeness()) {
            (Some(field), _)
                if field.is_main()
                    && (is_marked || line.after_gap || line.stands_for.is_some()) =>
            {
                return Some(line);
            }
            (Some(field), _) => {
                let is_flow_field = matches!(field, Field::Before | Field::After);
                let is_text = line.is_bullet()
                    || among_data(lines, index)
                    || (is_flow_field
                        && !pieces(label.value).iter().all(|name| is_file_name(name)));
                if !label.value.is_empty() && !is_text {
                    return Some(line);
                }
            }
            (_, Some(Likeness::Typo(field))) if field.is_main() && is_marked => return Some(line),
            (_, Some(Likeness::OtherWord(field))) if field.is_main() && is_marked => {
                match likely.get_or_insert((field, line)) {
                    (first_field, first) if *first_field != field => return Some(first),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    None
}

/// Whether the line is one of several that fill in a form, such as `Title: Hello` and `Tags: news`.
fn among_data(lines: &[Line], index: usize) -> bool {
    let is_plain_field = |line: &Line| {
        Labelled::of(line)
            .and_then(|label| label.field())
            .is_some_and(|field| !field.is_main())
    };
    let above = (1..=index)
        .rev()
        .take_while(|&at| !lines[at].after_gap)
        .map(|at| &lines[at - 1])
        .find(|line| !is_plain_field(line));
    let below = lines.get(index + 1).filter(|line| !line.after_gap);
    let leads_in = |line: &Line| {
        line.text.ends_with(':')
            && Labelled::of(line)
                .is_none_or(|label| label.field().is_none() || !label.value.is_empty())
    };
    above.is_some_and(|line| is_datum(line) || leads_in(line)) || below.is_some_and(is_datum)
}

pub fn outline(
    lines: &[Line],
    is_flow: &dyn Fn(&str) -> bool,
    dialect: Dialect,
) -> Result<Outline, Fault> {
    let mut splitter = Splitter {
        lines,
        is_flow,
        dialect,
        outline: Outline::default(),
        block: None,
        has_fields: false,
    };
    for index in 0..lines.len() {
        splitter.take(index)?;
    }
    if dialect.is_current() {
        splitter
            .outline
            .sections
            .iter_mut()
            .for_each(line_up_first_item);
    }
    Ok(splitter.outline)
}

/// A list that starts on its label's line goes on in a column below, which is not nested in that first item.
fn line_up_first_item(section: &mut Section) {
    let label = &section.label;
    let [first, below @ ..] = &mut section.lines[..] else {
        return;
    };
    let value = Labelled::of(label).map_or("", |label| label.value);
    let (Marker::Bullet(number), Some(start)) = (
        first.marker,
        label.text.rfind(value).filter(|_| !value.is_empty()),
    ) else {
        return;
    };
    let width = |c: char| if c == '\t' { WIDEST_TAB } else { 1 };
    let column = label.indent
        + label.text[..start].chars().map(width).sum::<usize>()
        + 2 * usize::from(label.is_bullet());
    let mut alike = below
        .iter()
        .filter(|line| matches!(line.marker, Marker::Bullet(other) if other.is_some() == number.is_some()))
        .peekable();
    let counts_on = number.is_some()
        && alike
            .peek()
            .is_some_and(|next| next.marker == Marker::Bullet(number.map(|number| number + 1)));
    let opens_list =
        |indent: usize| number.is_none() && first.text.ends_with(':') && indent + 1 < column;
    let indent = alike.map(|line| line.indent).min();
    if let Some(indent) =
        indent.filter(|indent| counts_on || (*indent <= column + 1 && !opens_list(*indent)))
    {
        first.indent = indent;
    }
}

struct Splitter<'a> {
    lines: &'a [Line],
    is_flow: &'a dyn Fn(&str) -> bool,
    dialect: Dialect<'a>,
    outline: Outline,
    /// The latest `Instructions` or `Validations` section, which gets every line that no field claims.
    block: Option<usize>,
    has_fields: bool,
}

impl Splitter<'_> {
    fn take(&mut self, index: usize) -> Result<(), Fault> {
        let line = &self.lines[index];
        if line.fenced.is_none() {
            let label = Labelled::of(line);
            match label
                .as_ref()
                .and_then(|label| Some((label, label.field()?)))
            {
                Some((label, field)) if self.is_field(index, label, field)? => {
                    self.open(line, label, field);
                    return Ok(());
                }
                Some(_) if self.is_written_out_rule(index) => {
                    self.add_to_block(&Line {
                        after_gap: true,
                        ..line.clone()
                    });
                    return Ok(());
                }
                Some(_) => {}
                None if self.awaits_value() && !line.is_heading() && !line.text.ends_with(':') => {}
                None if self.dialect.step_as_typed(&line.text).is_some() => {}
                None => self.refuse_near_miss(line, label.as_ref())?,
            }
        }
        if self.is_next_step(index) {
            self.block = Some(self.outline.sections.len());
            self.outline.sections.push(Section {
                field: Field::Instructions,
                label: line.clone(),
                lines: vec![line.clone()],
            });
        } else if self.continues_value(line) {
            let section = self
                .outline
                .sections
                .last_mut()
                .expect("a value has a label");
            section.lines.push(line.clone());
        } else if self.has_fields || !self.take_preamble(index) {
            self.add_to_block(line);
        }
        Ok(())
    }

    fn open(&mut self, line: &Line, label: &Labelled, field: Field) {
        let mut value = lines::read(line.number, label.value);
        value.indent = line.indent;
        value.after_gap = true;
        let is_block = field.is_block();
        // In `Rules: 3.` the number is the value.
        if value.is_heading() || !is_block {
            (value.marker, value.text) = (Marker::None, label.value.to_owned());
        }
        if is_block {
            self.block = Some(self.outline.sections.len());
        }
        self.has_fields = true;
        self.outline.sections.push(Section {
            field,
            label: line.clone(),
            lines: Vec::from_iter((!value.text.is_empty()).then_some(value)),
        });
    }

    fn open_block(&self) -> Option<&Section> {
        self.block.map(|index| &self.outline.sections[index])
    }

    /// Whether the steps go on after an `Expected: …` that stands between two of them.
    fn is_next_step(&self, index: usize) -> bool {
        let line = &self.lines[index];
        let [.., steps, expected] = &self.outline.sections[..] else {
            return false;
        };
        let is_inline = |label: &Line| {
            label.stands_for == Some(Field::Validations)
                && Labelled::of(label)
                    .is_some_and(|label| !label.value.is_empty() && !label.value.ends_with(':'))
        };
        if steps.field != Field::Instructions
            || !is_inline(&expected.label)
            || expected.lines.iter().any(Line::is_bullet)
        {
            return false;
        }
        let last_step = steps.lines.iter().rfind(|step| step.is_bullet());
        if let (Some(Marker::Bullet(Some(last))), Marker::Bullet(Some(number))) =
            (last_step.map(|step| step.marker), line.marker)
        {
            return number == last + 1;
        }
        let is_main = |later: &&Line| {
            Labelled::of(later)
                .and_then(|label| label.field())
                .is_some_and(Field::is_main)
        };
        line.is_bullet() == last_step.is_some()
            && line.indent <= expected.label.indent
            && !is_unfinished(&self.lines[index - 1].text)
            && self.lines[index..]
                .iter()
                .find(is_main)
                .is_some_and(is_inline)
    }

    /// Under `Validations:`, a `Rule:` that gives more than IDs says something that must be true.
    fn is_written_out_rule(&self, index: usize) -> bool {
        let line = &self.lines[index];
        let Some(label) = Labelled::of(line).filter(|label| label.field() == Some(Field::Rules))
        else {
            return false;
        };
        let Some(block) = self
            .open_block()
            .filter(|block| block.field == Field::Validations)
        else {
            return false;
        };
        let below = self.lines.get(index + 1).filter(|below| {
            Labelled::of(below)
                .and_then(|label| label.field())
                .is_none()
        });
        let value = match (label.value, below) {
            ("", Some(below)) => &below.text,
            (value, _) => value,
        };
        let is_id = |name: &String| match name.split_once(' ') {
            Some((_, number)) => !number.contains(' ') && number.contains(char::is_numeric),
            None => true,
        };
        let is_section = line.is_heading() && line.marker == block.label.marker;
        let is_wrapped = !line.after_gap
            && line.indent > block.label.indent
            && line.text.starts_with(char::is_lowercase);
        self.dialect.is_current()
            && !is_section
            && !is_wrapped
            && !pieces(&value.replace(" and ", ", ")).iter().all(is_id)
    }

    fn add_to_block(&mut self, line: &Line) {
        let sections = &mut self.outline.sections;
        let mut line = line.clone();
        match self.block {
            Some(index) => {
                let latest_label = sections[sections.len() - 1].label.number;
                let resumes = sections[index]
                    .lines
                    .last()
                    .is_some_and(|last| last.number < latest_label);
                line.after_gap |= resumes;
                sections[index].lines.push(line);
            }
            None => match sections.last_mut() {
                Some(last) if last.field == Field::Instructions => last.lines.push(line),
                _ => sections.push(Section {
                    field: Field::Instructions,
                    label: line.clone(),
                    lines: vec![line],
                }),
            },
        }
    }

    /// Takes the title or a line of description. A value for the test to use is neither.
    fn take_preamble(&mut self, index: usize) -> bool {
        let line = &self.lines[index];
        let label = Labelled::of(line).filter(|label| !label.value.is_empty());
        let stands_alone = self.lines.get(index + 1).is_none_or(|next| {
            next.after_gap || Labelled::of(next).is_some_and(|label| label.has_colon)
        });
        let title = match label {
            _ if line.is_heading() => Some(line.text.as_str()),
            Some(label) if label.is_one_of(TITLE_LABELS) => Some(label.value),
            Some(label) if label.is_one_of(NOTE_LABELS) => return true,
            Some(_) if index > 0 || !stands_alone => return false,
            _ if self.dialect.step_as_typed(&tidy(&line.text)).is_some() => return false,
            _ if index == 0 && stands_alone && line.text.len() <= LONGEST_TITLE => {
                Some(line.text.as_str())
            }
            _ => None,
        };
        match title {
            Some(title) => {
                self.outline
                    .title
                    .get_or_insert_with(|| tidy(unwrapped(title)));
            }
            None => {
                self.outline.description.get_or_insert_with(|| line.clone());
            }
        }
        true
    }

    fn open_value(&self) -> Option<&Section> {
        let last = self.outline.sections.last()?;
        (!last.field.is_block()).then_some(last)
    }

    fn awaits_value(&self) -> bool {
        self.open_value()
            .is_some_and(|section| section.lines.is_empty())
    }

    /// Whether the line is the value, or more of the value, of a one-line field.
    fn continues_value(&self, line: &Line) -> bool {
        let Some(section) = self.open_value().filter(|_| !line.is_heading()) else {
            return false;
        };
        let is_interrupted = self.open_block().and_then(|block| block.lines.last());
        if is_interrupted.is_some_and(|last| last.number > section.label.number) {
            return false;
        }
        let Some(last) = section.lines.last() else {
            // After a label left empty, a list that was under way goes on.
            let resumes_list =
                self.block.is_some() && matches!(line.marker, Marker::Bullet(Some(2..)));
            return !resumes_list
                && (!is_datum(line)
                    || section.field == Field::Rules
                    || section.field == Field::EntryUrl);
        };
        let first = &section.lines[0];
        let is_below_label = first.number > section.label.number;
        if line.is_bullet() {
            return is_below_label && first.is_bullet() && !line.after_gap;
        }
        let hangs = self.block.is_none() && line.indent > section.label.indent && !is_datum(line);
        !line.after_gap && (last.text.ends_with(',') || hangs)
    }

    /// Inside instructions and validations, a label's word may be the writer's own text.
    fn is_field(&self, index: usize, label: &Labelled, field: Field) -> Result<bool, Fault> {
        let line = &self.lines[index];
        let Some(block) = self.open_block() else {
            let is_label =
                |other: &Line| Labelled::of(other).and_then(|label| label.field()) == Some(field);
            // A test of a form may well be called `# Validation`.
            let is_title = line.marker == Marker::Heading(1)
                && index == 0
                && (!field.is_main() || self.lines[1..].iter().any(is_label));
            return Ok(!is_title);
        };
        let above = &self.lines[index - 1];
        let is_capital = |text: &str| {
            text.chars()
                .find(|c| c.is_alphabetic())
                .is_some_and(char::is_uppercase)
        };
        let is_touching = !line.after_gap && self.open_value().is_none() && !line.is_heading();
        let is_wrapped = is_touching
            && (has_open_quote(&above.text) && has_open_quote(&line.text)
                || !is_capital(&line.text)
                    && is_capital(&block.label.text)
                    && !label.value.is_empty());
        let is_sibling =
            line.is_bullet() && block.label.is_bullet() && line.indent <= block.label.indent;
        let is_item = line.is_bullet() && !is_sibling;
        if field == Field::Validations {
            let is_inside = is_item && !label.value.is_empty();
            if is_inside && block.field == Field::Instructions {
                return Err(misplaced_validation(line, label));
            }
            return Ok(!is_inside || block.field == Field::Instructions);
        }
        let is_nested = match (line.marker, block.label.marker) {
            (Marker::Heading(level), Marker::Heading(outer)) => level > outer,
            _ => is_touching && line.indent > block.label.indent,
        };
        if field.is_main() {
            let is_given = self
                .outline
                .sections
                .iter()
                .any(|section| section.field == field);
            return Ok(!is_given || !(is_item || is_wrapped || is_nested));
        }
        let is_bare = !label.has_colon && !label.stands_out;
        if is_item || is_wrapped || is_nested || (is_bare && !line.after_gap) {
            return Ok(false);
        }
        let names = pieces(label.value);
        let in_validations = block.field == Field::Validations;
        match field {
            Field::Before | Field::After => {
                let is_flow = |name: &String| is_file_name(name) || (self.is_flow)(name);
                Ok(names.iter().all(is_flow) || (in_validations && !is_touching))
            }
            _ if !in_validations => Ok(!among_data(self.lines, index)),
            _ if self.is_written_out_rule(index) => Ok(false),
            Field::Tags | Field::Rules
                if names.iter().any(|name| {
                    is_touching && name.split(' ').count() > 2
                        || field == Field::Tags && self.dialect.is_current() && is_sentence(name)
                }) =>
            {
                Err(Fault::new(
                    line.number,
                    label.name,
                    format!(
                        "this could be the field `{}` or a validation",
                        field.label()
                    ),
                    "move the field above `Instructions:`, or put a dash or number before the validation",
                ))
            }
            _ => Ok(true),
        }
    }

    fn refuse_near_miss(&self, line: &Line, label: Option<&Labelled>) -> Result<(), Fault> {
        let block = self.open_block().map(|block| block.field);
        let is_title =
            !self.has_fields && self.outline.title.is_none() && line.number == self.lines[0].number;
        if let Some(label) = label {
            let is_marked = label.has_colon || label.stands_out;
            let meant = match (label.likeness(), block) {
                _ if is_title && !label.has_colon => None,
                (Some(Likeness::Typo(field)), None) => Some(field),
                (Some(Likeness::OtherWord(field)), None) if is_marked || field.is_main() => {
                    Some(field)
                }
                (Some(Likeness::Typo(field)), Some(_)) if !line.is_bullet() => {
                    let is_long = field.is_main() || field.label().len() > 6;
                    (is_long && (is_marked || line.after_gap)).then_some(field)
                }
                (Some(Likeness::OtherWord(Field::Validations)), Some(Field::Instructions)) => {
                    match label.value.split_whitespace().count() {
                        0 if is_marked || line.after_gap => Some(Field::Validations),
                        3.. => return Err(misplaced_validation(line, label)),
                        _ => None,
                    }
                }
                (Some(Likeness::OtherWord(Field::Instructions)), Some(Field::Validations)) => {
                    (is_marked && label.value.is_empty()).then_some(Field::Instructions)
                }
                _ => None,
            };
            if let Some(field) = meant {
                let problem = format!("`{}` is not a label", label.name);
                return Err(Fault::new(line.number, label.name, problem, write(field)));
            }
        }
        match without_colon(line) {
            Some((field, name, has_mark))
                if !line.is_bullet() && (has_mark || (block.is_none() && self.has_fields)) =>
            {
                let problem = format!("`{name}` needs a colon right after it");
                Err(Fault::new(line.number, name, problem, write(field)))
            }
            _ => Ok(()),
        }
    }
}

fn write(field: Field) -> String {
    format!("write `{}:`", field.label())
}

fn misplaced_validation(line: &Line, label: &Labelled) -> Fault {
    Fault::new(
        line.number,
        label.name,
        "a validation among the instructions would get no verdict",
        "move it under `Validations:`; to have it checked at this point, write `verify` and its number here",
    )
}
