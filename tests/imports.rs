//! Imports run one way: a module names only those that `docs/architecture.md` lists after it.

use std::path::Path;

use regex::Regex;

#[test]
fn a_module_imports_only_those_after_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| Module |"));
    let rows = rows.take_while(|line| line.starts_with('|'));
    let order: Vec<&str> = rows
        .flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2))
        .collect();
    let place = |module: &str| {
        let place = order.iter().position(|each| *each == module);
        place.unwrap_or_else(|| panic!("docs/architecture.md does not list `{module}`"))
    };
    let import = Regex::new(r"\bcrate::(\w+|\{[^;]*\})").unwrap();
    let first_word = Regex::new(r"(?:^|[{,]\s*)([a-z_]+)").unwrap();
    let mut wrong = Vec::new();
    for file in walkdir::WalkDir::new(root.join("src"))
        .into_iter()
        .map(Result::unwrap)
    {
        let path = file.path().strip_prefix(root.join("src")).unwrap();
        let Some(module) = path
            .iter()
            .next()
            .and_then(|name| Path::new(name).file_stem()?.to_str())
        else {
            continue;
        };
        if path.extension().is_none_or(|ending| ending != "rs") || ["lib", "main"].contains(&module)
        {
            continue;
        }
        let source = std::fs::read_to_string(file.path()).unwrap();
        for named in import.captures_iter(&source) {
            for imported in first_word.captures_iter(&named[1]) {
                if order.contains(&&imported[1]) && place(&imported[1]) < place(module) {
                    wrong.push(format!("{} imports {}", path.display(), &imported[1]));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
