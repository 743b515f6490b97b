//! `report.html`: one file with its styles, script and data inside, and its pictures beside it.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{findings, words};
use crate::outcome::{RunResult, Standing};
use crate::store::findings::{Finding, Findings};

const TEMPLATE: &str = include_str!("page/report.html");
const STYLES: [&str; 5] = [
    include_str!("page/tokens.css"),
    include_str!("page/base.css"),
    include_str!("page/layout.css"),
    include_str!("page/test.css"),
    include_str!("page/findings.css"),
];
/// Each imports only from those before it.
const MODULES: [&str; 9] = [
    include_str!("page/dom.js"),
    include_str!("page/words.js"),
    include_str!("page/place.js"),
    include_str!("page/pictures.js"),
    include_str!("page/assistant.js"),
    include_str!("page/steps.js"),
    include_str!("page/test.js"),
    include_str!("page/findings.js"),
    include_str!("page/main.js"),
];

/// What the page's script reads; `page/types.js` describes it.
#[derive(Serialize)]
struct PageData<'a> {
    run: &'a RunResult,
    /// One for each test, as are `reruns`.
    standings: Vec<Standing>,
    reruns: Vec<String>,
    findings: Option<FindingsData<'a>>,
}

#[derive(Serialize)]
struct FindingsData<'a> {
    totals: String,
    notes: &'a [String],
    rules: Vec<FindingData<'a>>,
}

#[derive(Serialize)]
struct FindingData<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    triage: String,
    asked: Vec<String>,
}

fn findings_data(found: &Findings) -> FindingsData<'_> {
    let rules = found.rules.iter().map(|finding| FindingData {
        finding,
        triage: findings::triage(finding),
        asked: finding.questions.iter().map(findings::question).collect(),
    });
    FindingsData {
        totals: findings::totals(found),
        notes: &found.notes,
        rules: rules.collect(),
    }
}

pub fn render(run: &RunResult, found: Option<&Findings>) -> io::Result<String> {
    let data = PageData {
        run,
        standings: run.tests.iter().map(|test| test.standing()).collect(),
        reruns: run
            .tests
            .iter()
            .map(|test| words::rerun_command(run, &[test]))
            .collect(),
        findings: found.map(findings_data),
    };
    // With no `<` in it, nothing in the data can end its element.
    let json = serde_json::to_string(&data)?.replace('<', r"\u003c");
    let script = joined_modules();
    // The data goes in last, so that nothing in it is taken for a slot.
    Ok(TEMPLATE
        .replace("{{totals}}", &words::totals(run))
        .replace("{{script_hash}}", &STANDARD.encode(Sha256::digest(&script)))
        .replace("{{style}}", &STYLES.concat())
        .replace("{{script}}", &script)
        .replace("{{data}}", &json))
}

/// The modules as one, since a page on disk may not import files. Lines end in LF whatever the
/// checkout did, because that is the text that browsers hash.
fn joined_modules() -> String {
    let mut script = String::new();
    let mut in_import = false;
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        if in_import || line.starts_with("import ") {
            in_import = !line.ends_with(';');
        } else {
            script.extend([line, "\n"]);
        }
    }
    script
}
