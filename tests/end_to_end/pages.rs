//! Small pages whose right verdicts are known. Each page in `tests/pages` lists its cases in its first comment,
//! a line each: `VERDICT: STEP | STEP => CHECK | CHECK`, and after `!!` words that the outcome must hold.

use std::path::Path;

use crate::support::{Project, Server};

fn run_cases(names: &[&str]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pages");
    let read = |name: &&str| {
        (
            format!("/{name}"),
            std::fs::read_to_string(folder.join(format!("{name}.html"))).unwrap(),
        )
    };
    let pages: Vec<(String, String)> = names.iter().map(read).collect();
    let project = Project::new();
    project.write("tests-specs/notes.txt", "first line\nsecond line\n");
    let mut cases = Vec::new();
    for (path, html) in &pages {
        let listed = html
            .split_once("<!--\n")
            .unwrap()
            .1
            .split_once("-->")
            .unwrap()
            .0;
        for (number, line) in listed.lines().enumerate() {
            let (case, words) = line.split_once(" !! ").unwrap_or((line, ""));
            let (verdict, case) = case.split_once(':').unwrap();
            let (steps, checks) = case.split_once(" => ").unwrap();
            let list = |items: &str| {
                items
                    .split(" | ")
                    .map(|item| format!("- {}\n", item.trim()))
                    .collect::<String>()
            };
            let steps = if steps.trim().is_empty() {
                "verify 1"
            } else {
                steps
            };
            let file = format!("tests-specs{path}-{number}.md");
            project.write(
                &file,
                format!(
                    "Entry URL: {path}\n\nInstructions:\n{}\nValidations:\n{}",
                    list(steps),
                    list(checks)
                ),
            );
            cases.push((file, verdict, words, line));
        }
    }
    let server = Server::pages(&pages);
    let outcome = project.run(&[
        "--base-url",
        &server.url,
        "--step-timeout",
        "3",
        "--jobs",
        "3",
        "--pictures",
        "on-failure",
    ]);
    let mut wrong = Vec::new();
    for (file, verdict, words, line) in cases {
        let test = outcome.test(&file);
        let whys: Vec<&str> = test["validations"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| each["why"].as_str().unwrap())
            .collect();
        let could_not_run = test["obstacle"]["could_not_run"] == true;
        if test["verdict"] != verdict || could_not_run || !whys.join(" ").contains(words) {
            wrong.push(format!(
                "{line}\n    got {}: {}",
                test["verdict"],
                whys.join(" ")
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn what_is_readable() {
    run_cases(&["readable", "numbers", "right-to-left"]);
}

#[test]
fn what_styles_make_unreadable() {
    run_cases(&["effects", "covers"]);
}

#[test]
fn absence_is_earned() {
    run_cases(&["unfinished", "partly-drawn", "elsewhere"]);
}

#[test]
fn workers_and_other_work_out_of_sight() {
    run_cases(&["background"]);
}

#[test]
fn targets_and_what_is_in_the_way() {
    run_cases(&["targets", "obstacles", "nameless"]);
}

#[test]
fn names_from_inside_and_from_hidden_labels() {
    run_cases(&["names"]);
}

#[test]
fn cards_are_found_and_counted() {
    run_cases(&["cards"]);
}

#[test]
fn a_page_nested_2000_deep() {
    run_cases(&["deep"]);
}

#[test]
fn each_browser_has_a_clipboard_of_its_own() {
    run_cases(&["clipboard"]);
}

#[test]
fn controls_out_of_use_without_being_marked_disabled() {
    run_cases(&["out-of-use"]);
}

#[test]
fn form_controls() {
    run_cases(&["fields", "typing", "dropdowns", "stubborn"]);
}

#[test]
fn labelled_values_and_columns() {
    run_cases(&["labelled", "columns"]);
}

#[test]
fn errors_states_and_times() {
    run_cases(&["field-errors", "states"]);
}

#[test]
fn clicks_and_keys_land() {
    run_cases(&["landing", "masks"]);
}

#[test]
fn choices_uploads_and_leave_warnings() {
    run_cases(&["choices"]);
}

#[test]
fn pointer_and_scrolling() {
    run_cases(&["pointer", "long-lists"]);
}

#[test]
fn a_big_page_reads_like_a_small_one() {
    run_cases(&["big-text"]);
}

#[test]
fn positions_and_notices_on_a_big_page() {
    run_cases(&["big-steps"]);
}

#[test]
fn frames_roots_tabs_and_dialogs() {
    run_cases(&["frames", "windows"]);
}

#[test]
fn settling_and_notices() {
    run_cases(&["restless", "notices"]);
}

/// The table that also tests the matching of text outside the page.
#[test]
fn whole_words_in_the_page() {
    let table: Vec<(String, String, bool)> =
        serde_json::from_str(include_str!("../data/whole-words.json")).unwrap();
    let mut html = String::new();
    let mut checks = String::new();
    for (number, (text, phrase, expected)) in table.iter().enumerate() {
        html += &format!("<section aria-label='case {number}'>{text}</section>");
        checks += &format!(
            "- the \"case {number}\" section {} \"{phrase}\"\n",
            if *expected { "shows" } else { "does not show" }
        );
    }
    let server = Server::pages(&[("/", html)]);
    let project = Project::new();
    project.write(
        "tests-specs/words.md",
        format!("Entry URL: /\n\nInstructions:\nreload\n\nValidations:\n{checks}"),
    );
    project
        .run(&["--base-url", &server.url, "--step-timeout", "2"])
        .expect_status(0);
}
