//! `report.html`: one file with its styles, script and data inside, and its pictures beside it or inside too.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use sha2::{Digest, Sha256};

use super::shelf::{Shelf, WholeTests};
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
    run: RunResult<WholeTests<'a>>,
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

pub fn write(file: &mut dyn Write, tests: WholeTests, found: Option<&Findings>) -> io::Result<()> {
    write_page(file, tests, found, BTreeMap::new())
}

/// The report of the run in `folder`, with its pictures, mails and other files inside.
pub fn single_file(folder: &Path, run: &RunResult) -> io::Result<Vec<u8>> {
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
    let (mut page, shelf) = (Vec::new(), &Shelf::default());
    write_page(&mut page, WholeTests { run, shelf }, found.as_ref(), files)?;
    Ok(page)
}

/// Writes JSON with no `<` in it, so that nothing in it can end its element.
struct InScript;

impl Formatter for InScript {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        to.write_all(text.replace('<', r"\u003c").as_bytes())
    }
}

fn write_page(
    file: &mut dyn Write,
    tests: WholeTests,
    found: Option<&Findings>,
    files: BTreeMap<&str, String>,
) -> io::Result<()> {
    let run = tests.run;
    let data = PageData {
        run: tests.in_their_run(),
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
    let script = joined_modules();
    let page = TEMPLATE
        .replace("{{totals}}", &words::totals(run))
        .replace("{{script_hash}}", &STANDARD.encode(Sha256::digest(&script)))
        .replace("{{style}}", &STYLES.concat())
        .replace("{{script}}", &script);
    let (before, after) = page.split_once("{{data}}").unwrap_or((&page, ""));
    file.write_all(before.as_bytes())?;
    data.serialize(&mut Serializer::with_formatter(&mut *file, InScript))?;
    file.write_all(after.as_bytes())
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
