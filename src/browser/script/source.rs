//! The scripts that run in every page, joined from the files in `page/`.

use std::sync::LazyLock;

/// The isolated world, out of the page's reach, in which our script runs.
pub const WORLD: &str = "proofwalk";
pub const APPEARED_BINDING: &str = "proofwalkAppeared";
pub const CLIPBOARD_BINDING: &str = "proofwalkClipboard";

pub static HOOKS: LazyLock<String> = LazyLock::new(|| {
    bundle(&[
        include_str!("../page/hooks.js"),
        include_str!("../page/clipboard-hooks.js"),
        include_str!("../page/passkey-hook.js"),
        include_str!("../page/pending.js"),
    ])
});

pub static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let modules = bundle(&[
        include_str!("../page/tree.js"),
        include_str!("../page/words.js"),
        include_str!("../page/colours.js"),
        include_str!("../page/effects.js"),
        include_str!("../page/sight.js"),
        include_str!("../page/cover.js"),
        include_str!("../page/sheets.js"),
        include_str!("../page/skim.js"),
        include_str!("../page/text.js"),
        include_str!("../page/kinds.js"),
        include_str!("../page/lookalikes.js"),
        include_str!("../page/redrawn.js"),
        include_str!("../page/spoken.js"),
        include_str!("../page/names.js"),
        include_str!("../page/find.js"),
        include_str!("../page/count.js"),
        include_str!("../page/unseen.js"),
        include_str!("../page/snapshot.js"),
        include_str!("../page/unread.js"),
        include_str!("../page/watch.js"),
        include_str!("../page/stillness.js"),
        include_str!("../page/motion.js"),
        include_str!("../page/press.js"),
        include_str!("../page/reach.js"),
        include_str!("../page/typing.js"),
        include_str!("../page/choices.js"),
        include_str!("../page/drops.js"),
        include_str!("../page/restraint.js"),
        include_str!("../page/evidence.js"),
        include_str!("../page/clipboard.js"),
        include_str!("../page/doubts.js"),
        include_str!("../page/columns.js"),
        include_str!("../page/passages.js"),
        include_str!("../page/labelled.js"),
        include_str!("../page/field-errors.js"),
        include_str!("../page/states.js"),
        include_str!("../page/describe.js"),
        include_str!("../page/traits.js"),
        include_str!("../page/pointing.js"),
        include_str!("../page/tampering.js"),
        include_str!("../page/main.js"),
    ]);
    format!("if (typeof globalThis.proofwalk !== 'function') {modules}")
});

/// Puts modules into one scope, so that Cargo alone builds them. Each import and each string must stand on one line.
/// Comments and indentation are left out, since every page has to read them.
fn bundle(modules: &[&str]) -> String {
    let lines = modules.iter().flat_map(|module| module.lines());
    let code: Vec<&str> = lines
        .map(str::trim_start)
        .filter(|line| !line.starts_with("import ") && !is_a_comment(line))
        .map(|line| line.strip_prefix("export ").unwrap_or(line))
        .collect();
    format!("(() => {{\n{}\n}})();", code.join("\n"))
}

fn is_a_comment(line: &str) -> bool {
    let is_block = line.starts_with("/**")
        && line
            .split_once("*/")
            .is_none_or(|(_, rest)| rest.is_empty());
    is_block
        || line == "*"
        || ["//", "* ", "*/"]
            .iter()
            .any(|start| line.starts_with(start))
}
