//! The lines that a round prints: a block per version, then the score.

use std::io::Write;

use console::{Style, style};

use super::evidence::{PAGE, Sealed};
use super::manifest::Kind;
use super::row::{Outcome, Row};
use crate::basics::shorten;
use crate::report::{counted, log_line};

/// The page and `score.json` have all of them, in full.
const MOST_CAUSES: usize = 3;
const MOST_LETTERS: usize = 300;

/// A closed pipe must not cost a round its evidence.
pub(super) fn say(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

fn detail(text: &str) {
    say(&log_line(&format!(
        "{:14}{}",
        "",
        shorten(text, MOST_LETTERS)
    )));
}

pub(super) fn opening(tests: usize, versions: usize) {
    let (tests, versions) = (counted(tests, "test"), counted(versions, "version"));
    say(&format!("Scoring {tests} on {versions}"));
}

pub(super) fn row(row: &Row) {
    let colour = match row.outcome {
        Outcome::Baseline => Style::new(),
        Outcome::Caught | Outcome::Clean => Style::new().green(),
        Outcome::Healed | Outcome::PassedWithModel => Style::new().cyan(),
        Outcome::Missed | Outcome::FalseAlarm => Style::new().red(),
        Outcome::CouldNotRun => Style::new().yellow(),
    };
    let word = format!("{:>13}", row.outcome.word().to_uppercase());
    let spent = format!(
        "({:.1}s, {})",
        row.duration_ms as f64 / 1000.0,
        counted(row.model_calls, "model call")
    );
    say(&format!(
        "{} {} {}",
        colour.bold().apply_to(word),
        log_line(&format!("{}: {}", row.entry.name, row.entry.description)),
        style(spent).dim()
    ));
    if let Some(trouble) = &row.entry.trouble {
        return detail(trouble);
    }
    let lead = match row.entry.kind {
        Kind::Healthy => "counts for neither side: ",
        Kind::Fault | Kind::Harmless => "",
    };
    for cause in row.causes.iter().take(MOST_CAUSES) {
        detail(&format!(
            "{lead}{}, {}: {}",
            cause.test, cause.place, cause.text
        ));
        detail(&format!("  {}", cause.why));
    }
    if row.causes.len() > MOST_CAUSES {
        detail(&format!("and {} more", row.causes.len() - MOST_CAUSES));
    }
    for test in row.tests.iter().filter(|test| test.healed) {
        detail(&format!(
            "repaired {}: {}",
            test.file,
            test.repairs.join(" ")
        ));
    }
}

/// The rows of a round that was not watched as it ran.
pub fn rows(sealed: &Sealed) {
    sealed.score.versions.iter().for_each(row);
}

pub fn closing(
    Sealed {
        score,
        folder,
        seal,
    }: &Sealed,
) {
    let (totals, bars) = (&score.totals, score.bars);
    let mut lines = vec![
        format!(
            "Faults: {} of {} caught (bar: {}), {} repaired into a pass",
            totals.caught, totals.faults, bars.caught, totals.healed_into_a_pass
        ),
        format!(
            "Harmless changes: {} in {} (bar: {}); {} passed with no model, {} repaired",
            counted(totals.false_alarms, "false alarm"),
            totals.harmless,
            bars.false_alarms,
            totals.clean,
            totals.healed
        ),
        format!(
            "Tests: {} of {} pass on the healthy version and count",
            totals.tests_counted, totals.tests
        ),
    ];
    for (count, fate) in [
        (
            totals.passed_with_model,
            "passed with a model and no repair",
        ),
        (totals.could_not_run, "could not run"),
        (score.skipped.len(), "left out by --only"),
    ] {
        lines.extend((count > 0).then(|| format!("{} {fate}", counted(count, "version"))));
    }
    let because = score.informed_because.as_ref();
    let because = because.map(|why| format!(", because {why}"));
    lines.extend([
        format!("Round: {}{}", score.round, because.unwrap_or_default()),
        format!("Model: {}", score.model.as_deref().unwrap_or("none")),
        format!("Suite: {}", score.suite_hash),
        format!("Evidence: {seal}"),
        format!("Report: {}", folder.join(PAGE).display()),
    ]);
    say("");
    lines.iter().for_each(|line| say(&log_line(line)));
    say(&style(score.verdict()).bold().to_string());
}
