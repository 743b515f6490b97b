//! A person's review of designed cases: listing, approving and rejecting them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::RulesError;
use crate::spec::{Document, read_test};
use crate::store::design::{Case, Design, ORIGINALS, Shelf};
use crate::store::rules::{RuleBook, plain};
use crate::store::write_atomically;

/// A case as a reviewer sees it.
#[derive(Debug, Serialize)]
pub struct CaseView {
    pub id: String,
    pub title: String,
    /// Each rule's ID and its present words, which are empty if it is gone.
    pub rules: BTreeMap<String, String>,
    pub status: Shelf,
    /// The rules that have changed since the case was designed or approved.
    pub stale_rules: Vec<String>,
    pub file: String,
    pub text: String,
    /// What the model wrote, if a person has changed it.
    pub original: Option<String>,
}

/// The cases of the project at `root`, oldest first, less those that were retired or deleted.
pub fn list_cases(root: &Path) -> Result<Vec<CaseView>, RulesError> {
    let design = Design::read(root)?;
    if design.ledger.cases.is_empty() {
        return Ok(Vec::new());
    }
    let book = design.rules()?;
    let cases = design.ledger.cases.iter();
    Ok(cases
        .filter_map(|case| view(&design, &book, case))
        .collect())
}

fn view(design: &Design, book: &RuleBook, case: &Case) -> Option<CaseView> {
    let status = design
        .shelf(case)
        .filter(|shelf| *shelf != Shelf::Retired)?;
    let name = case.file_name();
    let text = design.text(status.folder(), &name)?;
    let rules = case.citations.iter().map(|citation| {
        let words = book.get(&citation.rule).map(|rule| rule.text.clone());
        (citation.rule.clone(), words.unwrap_or_default())
    });
    let heading = text.lines().next().and_then(|line| line.strip_prefix("# "));
    Some(CaseView {
        id: case.id.clone(),
        title: plain(heading.unwrap_or(&case.title)),
        rules: rules.collect(),
        status,
        stale_rules: case.stale_rules(book),
        file: format!("{}/{name}", status.folder()),
        original: design
            .text(ORIGINALS, &name)
            .filter(|original| *original != text),
        text,
    })
}

/// Moves these cases, with their edits, among the project's tests, and vouches for them under the
/// rules as they are now. If one cannot be approved, none is.
pub fn approve(root: &Path, ids: &[String]) -> Result<(), RulesError> {
    let mut design = Design::lock(root)?;
    let chosen = choose(&design, ids)?;
    let book = design.rules()?;
    let mut flows = BTreeMap::new();
    for &(at, shelf) in &chosen {
        flows.extend(flows_to_copy(&design, &design.ledger.cases[at], shelf)?);
    }
    for (name, text) in flows {
        write_atomically(design.path(Shelf::Approved.folder(), &name), text)?;
    }
    for (at, shelf) in chosen {
        design.shift(
            &design.ledger.cases[at],
            shelf.folder(),
            Shelf::Approved.folder(),
        )?;
        design.ledger.cases[at].citations.retain_mut(|citation| {
            let rule = book.get(&citation.rule);
            rule.map(|rule| citation.fingerprint = rule.fingerprint())
                .is_some()
        });
    }
    Ok(design.save()?)
}

/// Puts these cases aside, where nothing runs them. Approving one brings it back.
pub fn reject(root: &Path, ids: &[String]) -> Result<(), RulesError> {
    let design = Design::lock(root)?;
    for (at, shelf) in choose(&design, ids)? {
        design.shift(
            &design.ledger.cases[at],
            shelf.folder(),
            Shelf::Rejected.folder(),
        )?;
    }
    Ok(())
}

/// Each case's place in the ledger, and its shelf.
fn choose(design: &Design, ids: &[String]) -> Result<Vec<(usize, Shelf)>, RulesError> {
    let find = |id: &String| {
        let cases = &design.ledger.cases;
        let at = cases
            .iter()
            .position(|case| case.id.eq_ignore_ascii_case(id));
        at.and_then(|at| Some((at, design.shelf(&cases[at])?)))
            .filter(|(_, shelf)| *shelf != Shelf::Retired)
            .ok_or_else(|| {
                let problem = format!("there is no case {}", plain(id));
                RulesError::refused(problem, "`proofwalk review` lists the cases")
            })
    };
    ids.iter().map(find).collect()
}

/// Reads the case as a run would once it is approved, and says which drafted flows it needs there.
fn flows_to_copy(
    design: &Design,
    case: &Case,
    shelf: Shelf,
) -> Result<BTreeMap<String, String>, RulesError> {
    let name = case.file_name();
    let document = Document {
        file: Path::new(shelf.folder()).join(&name),
        text: design.text(shelf.folder(), &name).unwrap_or_default(),
    };
    let copies = RefCell::new(BTreeMap::new());
    let flows = |named: &str| {
        let file = if Path::new(named).extension().is_some() {
            named.to_owned()
        } else {
            format!("{named}.md")
        };
        let [original, draft, approved, shared] = [
            ORIGINALS,
            Shelf::Draft.folder(),
            Shelf::Approved.folder(),
            crate::spec::TESTS_FOLDER,
        ]
        .map(|folder| design.text(folder, &file));
        let is_inside = !file.contains("..") && Path::new(&file).is_relative();
        let text = match (draft.filter(|_| is_inside), approved) {
            (Some(draft), approved) if approved.is_none() || approved == original => {
                copies.borrow_mut().insert(file.clone(), draft.clone());
                Some(draft)
            }
            (Some(draft), Some(approved))
                if draft != approved && Some(&draft) != original.as_ref() =>
            {
                return Err(format!(
                    "`{file}` has different edits in {} and {}; make them the same",
                    Shelf::Draft.folder(),
                    Shelf::Approved.folder()
                ));
            }
            (_, approved) => approved.or(shared),
        };
        let text = text.ok_or_else(|| format!("there is no shared flow `{named}`"))?;
        Ok(Document {
            file: file.into(),
            text,
        })
    };
    read_test(&document, &flows)?.ok_or_else(|| {
        RulesError::refused(
            format!("{} is no longer a test", document.file.display()),
            format!("mend it, or copy it back from {ORIGINALS}"),
        )
    })?;
    Ok(copies.into_inner())
}
