//! Mends the marks of comments that autocorrect has changed, so that none runs on into the next.

use std::sync::LazyLock;

use regex::Regex;

use super::error::Fault;
use super::typography::has_open_quote;
use crate::basics::pattern;

static OPENER: LazyLock<Regex> = LazyLock::new(|| pattern(r"<!(?:--|[—–]-?)"));
static TYPED_CLOSER: LazyLock<Regex> = LazyLock::new(|| pattern("-->"));
static CLOSER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:--|-?[—–]-?)[ !]?>|[⟶\u{f0e0}]"));
/// Inside a comment of several lines these may be arrows.
static LAST_RESORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:-?→|->)\s*$"));

/// Gives the fault of the first comment that has no end.
pub fn mend(lines: &mut [String], is_fenced: &[bool]) -> Option<Fault> {
    let mut unclosed = None;
    let mut next = 0;
    while let Some(line) = lines.get(next) {
        let start = next;
        next += 1;
        let opener = OPENER
            .find(line)
            .filter(|opener| !has_open_quote(&line[..opener.start()]));
        let Some(opener) = opener
            .filter(|_| !is_fenced[start])
            .map(|opener| opener.range())
        else {
            continue;
        };
        let opens_line = line[..opener.start].trim().is_empty();
        let opens_another = |at: &usize| {
            OPENER
                .find(lines[*at].trim_start())
                .is_some_and(|other| other.start() == 0)
        };
        let reach = match opens_line {
            true => (next..lines.len())
                .find(opens_another)
                .unwrap_or(lines.len()),
            false => next,
        };
        let closed_by = |closer: &Regex| {
            let found = (start..reach).find_map(|at| {
                let from = if at == start { opener.end } else { 0 };
                Some((at, closer.find_at(&lines[at], from)?.range()))
            });
            // The end of a later line's own comment is not this one's.
            found.filter(|(at, closer)| {
                *at == start || !OPENER.is_match(&lines[*at][..closer.start])
            })
        };
        let on_its_line = closed_by(&CLOSER).filter(|(at, _)| *at == start);
        // Where a comment of several lines has its proper end, lookalikes before that are its text.
        let proper = || {
            closed_by(&TYPED_CLOSER)
                .filter(|(at, closer)| lines[*at][closer.end..].trim().is_empty())
        };
        let changed = || closed_by(&CLOSER).or_else(|| closed_by(&LAST_RESORT));
        match on_its_line.or_else(proper).or_else(changed) {
            Some((end, closer)) => {
                lines[end].replace_range(closer, "-->");
                lines[start].replace_range(opener, "<!--");
                next = end + 1;
            }
            None if opens_line => {
                let mark = lines[start][opener.clone()].to_owned();
                let fix = "end it with `-->`; one comment cannot stand inside another";
                unclosed.get_or_insert(Fault::new(
                    start + 1,
                    &mark,
                    "this comment has no end",
                    fix,
                ));
                lines[start].replace_range(opener, "");
            }
            None => {}
        }
    }
    unclosed
}
