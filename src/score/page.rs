//! `score.html`: the score and the whole matrix, with no script.

use std::io;

use minijinja::{Environment, value::Serde};
use serde_json::json;

use super::tally::Score;

const STYLES: [&str; 3] = [
    include_str!("../report/page/tokens.css"),
    include_str!("../report/page/base.css"),
    include_str!("page/score.css"),
];

pub fn render(score: &Score) -> io::Result<String> {
    let words: Vec<_> = score
        .versions
        .iter()
        .map(|row| row.outcome.word())
        .collect();
    let context = json!({
        "score": score,
        "words": words,
        "verdict": score.verdict(),
        "status": score.exit_status(),
        "started": score.started.strftime("%Y-%m-%d %H:%M UTC").to_string(),
        "style": STYLES.concat(),
    });
    // The name's ending turns escaping on.
    Environment::new()
        .render_named_str(
            "score.html",
            include_str!("page/score.html"),
            Serde(&context),
        )
        .map_err(io::Error::other)
}
