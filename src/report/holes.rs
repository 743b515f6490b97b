//! Says what came of planted faults, for the terminal and for `summary.md`.

use std::path::Path;

use console::{Style, style};

use super::markdown::escape;
use super::terminal::status;
use super::words::{counted, log_line};
use crate::outcome::{FaultOutcome, Hole, HoleTotals, Holes, Trials};

/// "9 of 12 planted faults were noticed: 2 holes, 1 covered by another test"
pub fn totals(totals: &HoleTotals) -> String {
    let planted = counted(totals.planted, "planted fault");
    let mut text = format!(
        "{} of {planted} noticed: {}",
        totals.noticed,
        counted(totals.holes, "hole")
    );
    let unscored = totals.tests - totals.tests_scored;
    for (count, words) in [
        (
            totals.covered,
            format!("{} covered by another test", totals.covered),
        ),
        (totals.ignored, format!("{} ignored", totals.ignored)),
        (
            totals.not_judged,
            format!("{} not judged", totals.not_judged),
        ),
        (
            unscored,
            format!("{} not scored", counted(unscored, "test")),
        ),
    ] {
        if count > 0 {
            text += &format!(", {words}");
        }
    }
    text
}

/// Below a test's own line.
pub fn trial_lines(trials: &Trials) -> Vec<String> {
    let faults = trials.faults.iter().map(|fault| {
        let (word, why) = match fault.outcome {
            FaultOutcome::Noticed => (style("noticed   ").green(), ""),
            FaultOutcome::Unnoticed => (style("unnoticed ").red(), ""),
            FaultOutcome::Ignored => (style("ignored   ").dim(), fault.why.as_str()),
            FaultOutcome::NotJudged => (style("not judged").yellow(), fault.why.as_str()),
        };
        let line = format!("{} (step {}) {why}", fault.name, fault.step);
        format!("    {word} {}", log_line(line.trim_end()))
    });
    let others = trials
        .left_alone
        .iter()
        .map(|write| format!("    left alone {write}"));
    let others = others.chain(
        trials
            .not_scored
            .iter()
            .map(|why| format!("    not scored: {why}")),
    );
    faults.chain(others.map(|line| log_line(&line))).collect()
}

fn facts(hole: &Hole) -> [(&'static str, String); 3] {
    let fault = hole.fault;
    [
        ("Step", format!("{}. {}", fault.step, fault.step_text)),
        ("Fault", format!("{} The test still passes.", fault.what)),
        ("Fix", fault.remedy.clone()),
    ]
}

pub fn closing(holes: &Holes, folder: &Path) -> Vec<String> {
    let mut lines = vec![String::new()];
    for hole in holes.holes.iter().filter(|hole| !hole.is_open()) {
        let line = format!(
            "{}: {}, which {} notices",
            hole.test, hole.fault.name, hole.covered_by[0]
        );
        lines.push(format!(
            "{} {}",
            status("COVERED", Style::new().cyan()),
            log_line(&line)
        ));
    }
    for hole in holes.holes.iter().filter(|hole| hole.is_open()) {
        let line = log_line(&format!("{}: {}", hole.test, hole.fault.name));
        lines.push(format!("{} {line}", status("HOLE", Style::new().red())));
        let picture = hole
            .fault
            .picture
            .iter()
            .map(|path| ("Picture", folder.join(path).display().to_string()));
        for (label, fact) in facts(hole).into_iter().chain(picture) {
            lines.push(log_line(&format!("{:11}{label}: {fact}", "")));
        }
    }
    lines.extend([
        String::new(),
        style(totals(&holes.totals)).bold().to_string(),
    ]);
    if let Some(hole) = holes.holes.iter().find(|hole| hole.is_open()) {
        let mark = format!("Ignored fault: {}, because …", hole.fault.name);
        lines.push(log_line(&format!(
            "If one is not that test's business, give the test a line such as: {mark}"
        )));
    }
    lines
}

/// A piece for the totals, and one for each hole.
pub fn markdown(holes: &Holes) -> Vec<String> {
    let open = holes
        .holes
        .iter()
        .filter(|hole| hole.is_open())
        .map(|hole| {
            let facts = facts(hole).map(|(label, fact)| format!("- {label}: {}\n", escape(&fact)));
            format!(
                "### Hole in {}: {}\n\n{}\n",
                escape(hole.test),
                escape(&hole.fault.name),
                facts.concat()
            )
        });
    [format!("**{}.**\n\n", totals(&holes.totals))]
        .into_iter()
        .chain(open)
        .collect()
}
