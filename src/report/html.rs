//! `report.html`: one file with its styles, script and data inside, and its pictures beside it or inside too.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{findings, holes, words};
use crate::outcome::{Hole, Holes, RunResult, Standing};
use crate::store::findings::{CSV, Finding, Findings, MARKDOWN};
use crate::store::{attachment_path, cannot};

/// The page's data is one string, and browsers hold none of over 512 MiB.
const MOST_EMBEDDED_BYTES: u64 = 300 << 20;

const TEMPLATE: &str = include_str!("page/report.html");
const STYLES: [&str; 5] = [
    include_str!("page/tokens.css"),
    include_str!("page/base.css"),
    include_str!("page/layout.css"),
    include_str!("page/test.css"),
    include_str!("page/findings.css"),
];
/// Each imports only from those before it.
const MODULES: [&str; 11] = [
    include_str!("page/dom.js"),
    include_str!("page/words.js"),
    include_str!("page/place.js"),
    include_str!("page/pictures.js"),
    include_str!("page/bug.js"),
    include_str!("page/assistant.js"),
    include_str!("page/steps.js"),
    include_str!("page/holes.js"),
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
    /// In Base64, by their paths.
    files: BTreeMap<&'a str, String>,
    holes: Option<HolesData<'a>>,
}

#[derive(Serialize)]
struct HolesData<'a> {
    totals: String,
    holes: Vec<Hole<'a>>,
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
    is_suspect: bool,
    triage: String,
    asked: Vec<String>,
}

fn findings_data(found: &Findings) -> FindingsData<'_> {
    let rules = found.rules.iter().map(|finding| FindingData {
        finding,
        is_suspect: findings::is_suspect(found, finding),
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
    page(run, found, BTreeMap::new())
}

/// The report of the run in `folder`, with its pictures, mails and other files inside.
pub fn single_file(folder: &Path, run: &RunResult) -> io::Result<String> {
    let found = Findings::read(folder, run.info.started).map_err(io::Error::other)?;
    let mut names = run.attachments();
    names.extend(found.iter().flat_map(|_| [MARKDOWN, CSV]));
    let paths = Vec::from_iter(
        names
            .into_iter()
            .filter_map(|name| Some((name, attachment_path(folder, name)?))),
    );
    let bytes: u64 = paths
        .iter()
        .map(|(_, path)| fs::metadata(path).map_or(0, |file| file.len()))
        .sum();
    if bytes > MOST_EMBEDDED_BYTES {
        let message = format!(
            "this run has {} MiB of pictures and mails, and one file holds at most {}; share its folder, or run with --pictures on-failure",
            bytes >> 20,
            MOST_EMBEDDED_BYTES >> 20
        );
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let mut files = BTreeMap::new();
    for (name, path) in paths {
        files.insert(
            name,
            STANDARD.encode(fs::read(&path).map_err(cannot("read", &path))?),
        );
    }
    page(run, found.as_ref(), files)
}

fn page(
    run: &RunResult,
    found: Option<&Findings>,
    files: BTreeMap<&str, String>,
) -> io::Result<String> {
    let data = PageData {
        run,
        standings: run.tests.iter().map(|test| test.standing()).collect(),
        reruns: run
            .tests
            .iter()
            .map(|test| words::rerun_command(run, &[test]))
            .collect(),
        findings: found.map(findings_data),
        files,
        holes: Holes::of(run).map(|found| HolesData {
            totals: holes::totals(&found.totals),
            holes: found.holes,
        }),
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
