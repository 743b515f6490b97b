//! `report.html`: one file with its styles, script and data inside, and its pictures beside it.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::words;
use crate::outcome::{RunResult, Standing};

const TEMPLATE: &str = include_str!("page/report.html");
const STYLE: &str = concat!(include_str!("page/tokens.css"));
const SCRIPT: &str = "";

/// What the page's script reads; `page/types.js` describes it.
#[derive(Serialize)]
struct PageData<'a> {
    run: &'a RunResult,
    /// One for each test, as are `reruns`.
    standings: Vec<Standing>,
    reruns: Vec<String>,
}

pub fn render(run: &RunResult) -> io::Result<String> {
    let data = PageData {
        run,
        standings: run.tests.iter().map(|test| test.standing()).collect(),
        reruns: run
            .tests
            .iter()
            .map(|test| words::rerun_command(run, &[test]))
            .collect(),
    };
    // With no `<` in it, nothing in the data can end its element.
    let json = serde_json::to_string(&data)?.replace('<', r"\u003c");
    // Browsers hash the script after turning CRLF, as in a Windows checkout, into LF.
    let script = SCRIPT.replace("\r\n", "\n");
    // The data goes in last, so that nothing in it is taken for a slot.
    Ok(TEMPLATE
        .replace("{{totals}}", &words::totals(run))
        .replace("{{script_hash}}", &STANDARD.encode(Sha256::digest(&script)))
        .replace("{{style}}", STYLE)
        .replace("{{script}}", &script)
        .replace("{{data}}", &json))
}
