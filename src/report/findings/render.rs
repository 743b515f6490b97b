//! `findings.md` and `findings.csv`, and the phrases that the terminal and the page share with them.

use std::io;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::basics::shorten;
use crate::report::markdown::escape;
use crate::report::words::{counted, one_line};
use crate::store::findings::{Finding, Findings, Hit, OpenQuestion, State};

const IN_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-');
/// Excel holds 32,767 UTF-16 units in a cell, and a letter may take two.
const MOST_LETTERS_IN_CELL: usize = 16_000;

/// Whether it failed only in tests that name other rules too, so that it may well hold itself.
pub fn is_suspect(findings: &Findings, finding: &Finding) -> bool {
    let is_shared = |hit: &Hit| {
        let mut others = findings
            .rules
            .iter()
            .filter(|other| other.rule != finding.rule);
        others.any(|other| other.hits.iter().any(|theirs| theirs.file == hit.file))
    };
    finding.state == State::Broken && finding.hits.iter().all(is_shared)
}

fn state_word(findings: &Findings, finding: &Finding) -> &'static str {
    match is_suspect(findings, finding) {
        true => "suspect",
        false => finding.state.word(),
    }
}

/// "20 rules: 2 broken, 1 no case, 17 held"
pub fn totals(findings: &Findings) -> String {
    let states = findings
        .rules
        .iter()
        .map(|one| (one.state, state_word(findings, one)));
    let mut states: Vec<(State, &str)> = states.collect();
    states.sort();
    let counts = states.chunk_by(|a, b| a == b).map(|group| match group[0] {
        (State::NoCase, _) => format!("{} with no case", group.len()),
        (_, word) => format!("{} {word}", group.len()),
    });
    let counts: Vec<String> = counts.collect();
    format!(
        "{}: {}",
        counted(findings.rules.len(), "rule"),
        counts.join(", ")
    )
}

/// Who said what about the cause; empty before triage.
pub fn triage(finding: &Finding) -> String {
    match (finding.decided, &finding.proposed) {
        (None, None) => String::new(),
        (Some(cause), None) => format!("{}, decided by a person", cause.word()),
        (None, Some(by)) => format!("{}, proposed by {}: {}", by.cause.word(), by.model, by.why),
        (Some(cause), Some(by)) if cause == by.cause => {
            format!("{}, confirmed by a person: {}", cause.word(), by.why)
        }
        (Some(cause), Some(by)) => format!(
            "{}, decided by a person; {} proposed {}",
            cause.word(),
            by.model,
            by.cause.word()
        ),
    }
}

pub fn question(question: &OpenQuestion) -> String {
    let age = match question.days_open {
        0 => "less than a day".to_owned(),
        days => counted(days, "day"),
    };
    let mut text = format!("{}, open for {age}: {}", question.id, question.text);
    if !question.blocks.is_empty() {
        text += &format!(" Blocked: {}", question.blocks.join("; "));
    }
    text
}

/// One cell for all of a rule's hits. Several are numbered, so that columns can be read across.
fn across(hits: &[Hit], between: &str, part: impl Fn(&Hit) -> String) -> String {
    let numbered = hits
        .iter()
        .zip(1..)
        .map(|(hit, number): (_, usize)| match hits.len() {
            1 => part(hit),
            _ => format!("({number}) {}", part(hit)),
        });
    numbered.collect::<Vec<_>>().join(between)
}

fn row(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

fn rule_cell(finding: &Finding) -> String {
    format!("**{}** {}", escape(&finding.rule), escape(&finding.text))
}

/// For rules that have the same failures and the same triage.
fn broken_row(rules: &[&Finding]) -> String {
    let finding = rules[0];
    let cell = |part: &dyn Fn(&Hit) -> String| across(&finding.hits, "<br>", part);
    let link = |path: &String| format!("[picture](./{})", utf8_percent_encode(path, IN_LINK));
    row(&[
        Vec::from_iter(rules.iter().map(|one| rule_cell(one))).join("<br>or "),
        cell(&|hit| escape(&hit.case)),
        cell(&|hit| escape(&hit.expected)),
        cell(&|hit| escape(&hit.actual)),
        cell(&|hit| hit.evidence.as_ref().map(link).unwrap_or_default()),
        escape(&triage(finding)),
    ])
}

fn coverage_row(findings: &Findings, finding: &Finding) -> String {
    let doubts = finding
        .hits
        .iter()
        .filter(|_| finding.state != State::Broken);
    let remarks: Vec<String> = (doubts.map(|hit| format!("{}: {}", hit.case, hit.actual)))
        .chain(finding.remarks.iter().cloned())
        .map(|remark| escape(&remark))
        .collect();
    let blocked = finding.questions.iter().map(|open| open.blocks.len());
    row(&[
        rule_cell(finding),
        state_word(findings, finding).to_owned(),
        finding.passed.to_string(),
        blocked.sum::<usize>().to_string(),
        remarks.join("<br>"),
    ])
}

pub fn markdown(findings: &Findings) -> String {
    let mut page = format!("# Findings\n\n{}.\n", totals(findings));
    for note in &findings.notes {
        page += &format!("\n{}\n", escape(note));
    }
    let rules = || findings.rules.iter();
    let mut alike: Vec<Vec<&Finding>> = Vec::new();
    for one in rules().filter(|one| one.state == State::Broken) {
        match alike
            .iter()
            .position(|group| group[0].hits == one.hits && triage(group[0]) == triage(one))
        {
            Some(group) => alike[group].push(one),
            None => alike.push(vec![one]),
        }
    }
    let broken: String = alike.iter().map(|group| broken_row(group)).collect();
    if !broken.is_empty() {
        page += "\n## Broken rules\n\n| Rule | Case | Expected | Actual | Evidence | Triage |\n|---|---|---|---|---|---|\n";
        page += &broken;
    }
    let questions: String = (rules()
        .flat_map(|one| one.questions.iter().map(move |open| (one, open))))
    .map(|(one, open)| format!("- **{}** {}\n", escape(&one.rule), escape(&question(open))))
    .collect();
    if !questions.is_empty() {
        page += &format!("\n## Open questions\n\n{questions}");
    }
    page += "\n## Coverage\n\n| Rule | State | Cases passed | Cases blocked | Remarks |\n|---|---|--:|--:|---|\n";
    page + &rules()
        .map(|one| coverage_row(findings, one))
        .collect::<String>()
}

/// A row for every rule. The byte-order mark makes Excel read it as UTF-8.
pub fn csv(findings: &Findings) -> io::Result<String> {
    let mut sheet = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(Vec::new());
    #[rustfmt::skip]
    sheet.write_record([
        "Rule", "State", "Text", "Case", "Expected", "Actual", "Evidence", "Triage", "Cases passed",
        "Open questions", "Remarks",
    ])?;
    for finding in &findings.rules {
        let cell = |part: &dyn Fn(&Hit) -> String| across(&finding.hits, " ", part);
        let questions: Vec<String> = finding.questions.iter().map(question).collect();
        let cells = [
            finding.rule.clone(),
            state_word(findings, finding).to_owned(),
            finding.text.clone(),
            cell(&|hit| hit.case.clone()),
            cell(&|hit| hit.expected.clone()),
            cell(&|hit| hit.actual.clone()),
            cell(&|hit| hit.evidence.clone().unwrap_or_default()),
            triage(finding),
            finding.passed.to_string(),
            questions.join(" "),
            finding.remarks.join("; "),
        ];
        sheet.write_record(cells.iter().map(|text| inert(text)))?;
    }
    let bytes = sheet
        .into_inner()
        .map_err(csv::IntoInnerError::into_error)?;
    Ok(format!("\u{feff}{}", String::from_utf8_lossy(&bytes)))
}

/// Text that no spreadsheet takes for a formula, also where it splits cells at semicolons.
fn inert(text: &str) -> String {
    let line = shorten(&one_line(text), MOST_LETTERS_IN_CELL);
    let parts = line.split(';').map(|part| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        match start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            true => format!("'{part}"),
            false => part.to_owned(),
        }
    });
    parts.collect::<Vec<_>>().join(";")
}
