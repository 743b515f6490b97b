//! Loading projects from real folders.

use tempfile::TempDir;

use super::*;
use crate::steps::{Recording, parse_step};
use crate::store::recordings::Usable;
use crate::store::{Stored, read_recording, save_proposal, save_recording};

const TEST: &str = "Entry URL: /\nValidations: it works\n";

fn project(files: &[(&str, &str)]) -> (TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in files {
        crate::store::write_atomically(folder.path().join(file), text).unwrap();
    }
    let project = Project::at(folder.path()).unwrap();
    (folder, project)
}

fn names(project: &Project, paths: &[&str]) -> Result<Vec<String>, String> {
    let paths: Vec<PathBuf> = paths.iter().map(PathBuf::from).collect();
    let tests = project.load(&paths).map_err(|error| error.to_string())?;
    Ok(tests.iter().map(Test::name).collect())
}

#[test]
fn tests_are_found_at_any_depth_once_each() {
    let (folder, project) = project(&[
        ("tests-specs/b.TXT", TEST),
        ("tests-specs/b.docx", ""),
        (
            "tests-specs/a/deep/c.markdown",
            &format!("{TEST}Instructions: upload \"cv.docx\" to \"CV\""),
        ),
        ("tests-specs/cv.docx", ""),
        ("tests-specs/~$b.txt", TEST),
        ("tests-specs/.drafts/d.md", TEST),
        ("tests-specs/notes.md", "Just notes."),
        ("tests-specs/README.md", "## Instructions\nRun them."),
    ]);
    let expected = ["tests-specs/a/deep/c.markdown", "tests-specs/b.TXT"];
    assert_eq!(names(&project, &[]).unwrap(), expected);
    let whole = folder.path().join("tests-specs/b.TXT");
    assert_eq!(
        names(
            &project,
            &[whole.to_str().unwrap(), "./tests-specs/a/../", "."]
        )
        .unwrap(),
        expected
    );
    assert!(
        names(&project, &["tests-specs/notes.md"])
            .unwrap_err()
            .contains("not a test")
    );
    assert!(
        names(&project, &["tests-specs/cv.docx"])
            .unwrap_err()
            .contains("Plain Text")
    );
}

#[test]
fn all_bad_files_are_reported_at_once() {
    let (_folder, project) = project(&[
        ("tests-specs/a.md", "Entry URL: /"),
        ("tests-specs/b.md", TEST),
        ("tests-specs/b.txt", TEST),
        ("tests-specs/c.docx", ""),
        ("tests-specs/d.txt", "{\\rtf1 Entry URL: /}"),
    ]);
    let message = names(&project, &["tests-specs", "gone.md"]).unwrap_err();
    for part in [
        "a.md:1:1",
        "share the recording",
        "c.docx: this is a word",
        "d.txt: this is a word",
        "gone.md: there is no",
        "5 files",
    ] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn no_tests_is_an_error_that_says_how_to_start() {
    assert!(
        names(&project(&[]).1, &[])
            .unwrap_err()
            .contains("proofwalk init")
    );
}

#[test]
fn flows_are_found_beside_the_test_then_in_the_tests_folder() {
    let (_folder, project) = project(&[
        (
            "tests-specs/shop/buy.md",
            &format!(
                "Before: log in, flows\\Seed, ../log in.md\nAfter: buy, tests-specs/buy.md\n{TEST}"
            ),
        ),
        ("tests-specs/shop/log in.txt", "reload"),
        ("tests-specs/log in.md", "reload"),
        ("tests-specs/buy.md", "reload"),
        ("tests-specs/flows/seed.md", "reload"),
    ]);
    let test = project.load(&[]).unwrap().remove(0);
    let files: Vec<&Path> = test
        .before
        .iter()
        .chain(&test.after)
        .map(|passage| passage.file.strip_prefix(TESTS_FOLDER).unwrap())
        .collect();
    assert_eq!(
        files,
        [
            "shop/log in.txt",
            "flows/seed.md",
            "log in.md",
            "buy.md",
            "buy.md"
        ]
        .map(Path::new)
    );
}

#[test]
fn the_nearest_product_description_wins() {
    let (_folder, project) = project(&[
        ("fixtures/product.md", "far"),
        ("tests-specs/product.md", "near"),
    ]);
    assert_eq!(project.product_description().as_deref(), Some("near"));
}

#[test]
fn a_recording_is_usable_until_the_test_means_something_else() {
    let (folder, project) = project(&[("tests-specs/v1.2.md", TEST)]);
    let mut test = project.load(&[]).unwrap().remove(0);
    test.file = folder.path().join(&test.file);
    assert_eq!(read_recording(&test).unwrap(), Stored::Missing);

    let steps = vec![parse_step("verify 1: no script failed").unwrap()];
    let recording = Recording {
        model: "m".into(),
        referee: "r".into(),
        test_hash: test.meaning_hash(),
        steps,
        ..Recording::default()
    };
    let proposal = save_proposal(&test, &recording).unwrap();
    assert!(proposal.ends_with("v1.2.steps.proposed") && proposal.exists());
    let saved = save_recording(&test, &recording).unwrap();
    assert!(saved.ends_with("v1.2.steps") && !proposal.exists());
    assert_eq!(
        read_recording(&test).unwrap(),
        Stored::Usable(Box::new(Usable {
            recording: recording.clone(),
            prose: vec![1],
            warnings: Vec::new()
        }))
    );

    for (old, new) in [("verify 1", "verify 2"), ("verify 1", "<<<<<<< HEAD")] {
        fs::write(&saved, recording.to_string().replace(old, new)).unwrap();
        assert!(
            read_recording(&test)
                .unwrap_err()
                .to_string()
                .contains("--fresh")
        );
    }
    save_recording(&test, &recording).unwrap();
    test.entry_url.0.push('x');
    assert_eq!(read_recording(&test).unwrap(), Stored::Stale);
}

fn warned_of(project: &Project, paths: &[&str]) -> Vec<String> {
    let paths: Vec<PathBuf> = paths.iter().map(PathBuf::from).collect();
    let warnings = project.warnings(&paths, &project.load(&paths).unwrap());
    let file = |warning: &String| {
        warning
            .split(' ')
            .next()
            .unwrap()
            .replace("tests-specs/", "")
    };
    warnings.iter().map(file).collect()
}

#[test]
fn every_file_without_a_use_is_named() {
    let test = format!(
        "Before: shop/log in\nInstructions: Attach spec.txt and files/data.csv. Then login.\n{TEST}"
    );
    let strays = [
        ".drafts/d.md",
        ".e.md",
        "a.csv",
        "b.md.bak",
        "gone.steps",
        "login",
        "notes.md",
        "old/spec.txt",
        "pay.feature",
        "shop/unused-flow.md",
        "t.docx",
    ];
    let used = [
        "shop/log in.md",
        "spec.txt",
        "files/data.csv",
        "t.steps.proposed",
        "README.md",
        "shop/readme",
        "product.md",
        ".DS_Store",
        ".gitkeep",
        "~$t.docx",
        "Thumbs.db",
        "cv.pdf",
    ];
    let (folder, project) = project(&[
        ("tests-specs/t.md", &test),
        ("tests-specs/t.steps", "upload \"cv.pdf\" to \"CV\""),
        ("tests-specs/shop/u.md", TEST),
        ("elsewhere/v.md", TEST),
        ("elsewhere/notes.md", ""),
    ]);
    for file in strays.iter().chain(&used) {
        crate::store::write_atomically(folder.path().join(TESTS_FOLDER).join(file), "reload")
            .unwrap();
    }
    assert_eq!(warned_of(&project, &[]), strays);
    assert_eq!(warned_of(&project, &["."]), strays);
    assert_eq!(
        warned_of(&project, &["tests-specs/shop"]),
        ["shop/unused-flow.md"]
    );
    assert!(warned_of(&project, &["tests-specs/t.md", "elsewhere"]).is_empty());
}

#[test]
fn with_no_tests_the_files_that_are_there_are_named() {
    let (_folder, project) = project(&[("tests-specs/pay.feature", "")]);
    assert!(
        names(&project, &[])
            .unwrap_err()
            .contains("tests-specs/pay.feature was not run")
    );
}

#[test]
fn a_guessed_encoding_is_told() {
    let (folder, project) = project(&[("tests-specs/a.md", TEST)]);
    let text = "Entry URL: /\nValidations: the page shows \"Спасибо\"";
    fs::write(
        folder.path().join("tests-specs/b.txt"),
        encoding_rs::WINDOWS_1251.encode(text).0,
    )
    .unwrap();
    let tests = project.load(&[]).unwrap();
    assert_eq!(tests[1].validations[0].text, "the page shows \"Спасибо\"");
    let warnings = project.warnings(&[], &tests);
    assert!(
        matches!(&warnings[..], [only] if only.contains("b.txt") && only.contains("windows-1251")),
        "{warnings:?}"
    );
}

#[test]
fn a_folder_is_listed_once_for_all_its_tests() {
    let (folder, project) = project(&[("tests-specs/log in.md", "reload")]);
    assert!(
        project
            .flow(Path::new("tests-specs/a.md"), "log in")
            .is_ok()
    );
    fs::write(folder.path().join("tests-specs/later.md"), "reload").unwrap();
    assert!(
        project
            .flow(Path::new("tests-specs/b.md"), "later")
            .is_err()
    );
}
