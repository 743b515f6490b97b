//! The outputs, from events to files. The page is opened in a real browser.

use std::fs;
use std::path::Path;
use std::process::Command;

use scraper::{Html, Selector};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use super::*;
use crate::outcome::samples::{failing, passing, plan, run_of, stopped};
use crate::outcome::*;
use crate::store::read_run;

const NASTY: &str = "</script><!--<script><img id=planted src=x>]]>&amp; {{data}} | `x` [a](http://example.test)\n\
    ::error::planted\r##[error]x ##vso[x]\u{1b}[2J\u{9b}\0\u{202e}\u{ffff}\n[[ATTACHMENT|planted]]";

/// A run with the same awkward text in every field that takes text.
fn nasty_run() -> RunResult {
    let text = || NASTY.to_owned();
    let step = StepResult {
        text: text(),
        source: Some(text()),
        problem: Some(text()),
        intent: Some(text()),
        picture: Some(text()),
        address: text(),
        announcements: vec![Announcement {
            text: text(),
            picture: Some("../outside.jpg".into()),
        }],
        mails: vec![MailNote {
            to: text(),
            subject: text(),
            file: "javascript:alert(1)".into(),
            id: None,
            page: Some("javascript:alert(1)".into()),
            notes: vec![text()],
        }],
        console_errors: vec![text()],
        failed_requests: vec![text()],
        ..StepResult::default()
    };
    let validation = ValidationResult {
        text: text(),
        why: text(),
        checks: vec![CheckResult {
            check: text(),
            held: false,
            observed: text(),
        }],
        screenshot: Some("//example.test/x.jpg".into()),
        referee: Some(text()),
        ..failing("").validations.remove(0)
    };
    let mut test = TestResult {
        title: text(),
        rules: vec![text()],
        tags: vec![text()],
        healed: true,
        repairs: vec![text()],
        model_calls: 1,
        obstacle: Some(Obstacle {
            why: text(),
            could_not_run: false,
        }),
        validations: vec![validation],
        steps: vec![step],
        accessibility: vec![text()],
        notes: vec![text()],
        ..failing(&format!("::{NASTY}"))
    };
    test.attempts = vec![test.clone()];
    let mut run = run_of(vec![test]);
    (run.info.base_url, run.info.model, run.info.referee) =
        (Some(text()), Some(text()), Some(text()));
    run
}

fn mixed_run() -> RunResult {
    let flaky = TestResult {
        flaky: true,
        attempts: vec![failing("flaky.md")],
        ..passing("flaky.md")
    };
    run_of(vec![
        passing("good.md"),
        flaky,
        stopped("my stopped.md", true),
        failing("bad.md"),
    ])
}

fn folder_with_picture() -> TempDir {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("pictures")).unwrap();
    image::RgbImage::new(8, 8)
        .save(folder.path().join("pictures/1.jpg"))
        .unwrap();
    folder
}

fn finished(test: TestResult) -> Event {
    Event::TestFinished(Box::new(test))
}

fn plain(lines: &[String]) -> String {
    console::strip_ansi_codes(&lines.join("\n")).into_owned()
}

fn junit_of(run: &RunResult) -> String {
    let (mut xml, shelf) = (Vec::new(), &super::shelf::Shelf::default());
    junit::write(
        &mut xml,
        super::shelf::WholeTests { run, shelf },
        Path::new("/out"),
    )
    .unwrap();
    String::from_utf8(xml).unwrap()
}

#[test]
fn a_run_leaves_every_file_in_planned_order_and_indexed() {
    let (folder, project) = (folder_with_picture(), tempdir().unwrap());
    let mut reporter = Reporter::new(folder.path(), false).unwrap();
    let files = ["tests-specs/shop/a.v2.md", "b.md", "c.md"];
    let end = Event::RunFinished {
        duration_ms: 9,
        interrupted: false,
    };
    for event in [
        Event::RunStarted(plan(&files)),
        finished(passing(files[2])),
        finished(passing(files[0])),
        end,
    ] {
        reporter.handle(event).unwrap();
    }
    assert_eq!(reporter.finish_in(project.path()).unwrap().exit_status(), 3);

    let run = read_run(folder.path()).unwrap();
    let standings: Vec<_> = run
        .tests
        .iter()
        .map(|test| (test.file.as_str(), test.standing()))
        .collect();
    assert_eq!(
        standings,
        [
            (files[0], Standing::Passed),
            ("b.md", Standing::NeverRan),
            ("c.md", Standing::Passed)
        ]
    );
    assert!(project.path().join("screenshots/shop/a.v2/1.jpg").is_file());
    let mut check = Command::new("sha256sum");
    let checked = check
        .args(["-c", "SHA256SUMS"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(checked.status.success());
    assert_eq!(String::from_utf8_lossy(&checked.stdout).lines().count(), 7);
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("junit.xml")).unwrap();
    let error = write_all(folder.path(), &mixed_run()).unwrap_err();
    assert!(error.to_string().contains("junit.xml"), "{error}");
}

#[test]
fn screenshots_stay_in_their_folder() {
    for (file, folder) in [
        ("./tests-specs/a/b.md", "a/b"),
        ("/home/x/tests-specs/tests-specs/b.txt", "tests-specs/b"),
        ("../../up/b.md", "up/b"),
        ("tests-specs/../../b.md", "b"),
        ("/etc/b.md", "etc/b"),
        ("tests-specs.md", "tests-specs"),
    ] {
        assert_eq!(files::screenshot_folder(file), Path::new(folder));
    }
    assert!(!files::screenshot_folder("tests-specs/...md").starts_with(".."));
}

#[test]
fn a_failure_prints_as_one_block() {
    let tokens = Tokens {
        input: 900,
        cached: 0,
        cache_writes: 0,
        output: 50,
    };
    let test = TestResult {
        model_calls: 2,
        tokens,
        ..failing("bad.md")
    };
    let expected = r#"      FAIL   812ms  3/12 bad.md (2 model calls, 950 tokens)
    bad.md:7: validation 1 failed: the total is 40.00
              why  The page shows another total.
            after  step 1, click the "Book" button
         expected  the page shows "40.00"
         observed  Total 45.00
       screenshot  out/pictures/1.jpg
"#;
    assert_eq!(
        plain(&terminal::test_block(&test, 3, 12, Path::new("out"))),
        expected
    );
}

#[test]
fn the_last_lines_repeat_the_trouble_and_say_what_to_do() {
    let expected = "
      FAIL bad.md: validation 1 failed: the total is 40.00
UNRESOLVED my stopped.md: could not run: The app did not answer.
     FLAKY flaky.md: validation 1 failed: the total is 40.00
4 tests: 1 failed, 1 unresolved, 1 flaky, 1 passed in 1.5s (no model calls)
Run again: proofwalk run bad.md 'my stopped.md' flaky.md
Report: out/report.html";
    assert_eq!(
        plain(&terminal::closing(
            &mixed_run(),
            Some(Path::new("out/report.html"))
        )),
        expected
    );
}

#[test]
fn page_text_commands_neither_terminal_nor_ci() {
    let run = nasty_run();
    let lines = [
        terminal::test_block(&run.tests[0], 1, 1, Path::new("out")),
        terminal::closing(&run, None),
    ]
    .concat();
    for line in lines.iter().map(|line| console::strip_ansi_codes(line)) {
        assert!(
            !line.contains(char::is_control) && !line.contains('\u{202e}'),
            "{line:?}"
        );
        assert!(
            !line.trim_start().starts_with("::")
                && !line.contains("##[")
                && !line.contains("##vso["),
            "{line:?}"
        );
    }
    assert!(!lines.concat().contains("\u{1b}[2J"));
    assert_eq!(
        words::log_line("###[a] ####[b] ## c"),
        "## #[a] ### #[b] ## c"
    );
    for annotation in github::annotations(&run, Path::new("")) {
        assert!(!annotation.contains(char::is_control));
        let properties = annotation.split("::").nth(1).unwrap();
        assert_eq!(properties.split(',').count(), 3, "{properties}");
    }
}

#[test]
fn annotations_point_at_the_line_and_keep_to_githubs_limit() {
    let annotations =
        github::annotations(&run_of(vec![failing("a,100%.md"); 11]), Path::new("web"));
    assert_eq!(annotations.len(), 10);
    let start =
        "::error file=web/a%2C100%25.md,line=7,title=Booking a room (failed)::validation 1 failed";
    assert!(annotations[0].starts_with(start), "{}", annotations[0]);
}

#[test]
fn junit_tells_failures_from_errors_and_flaky_passes() {
    let xml = junit_of(&mixed_run());
    for part in [
        r#"failures="1""#,
        r#"errors="1""#,
        "<flakyFailure",
        "\n[[ATTACHMENT|/out/pictures/1.jpg]]\n",
    ] {
        assert!(xml.contains(part), "{part} in {xml}");
    }
}

#[test]
fn ctrf_counts_unresolved_as_other() {
    let json: Value = serde_json::to_value(ctrf::report(&mixed_run(), Path::new("out"))).unwrap();
    let counts = ["tests", "passed", "failed", "other", "flaky"]
        .map(|key| json["results"]["summary"][key].as_u64());
    assert_eq!(counts, [4, 2, 1, 1, 1].map(Some));
    assert_eq!(json["results"]["tests"][1]["flaky"], true);
}

#[test]
fn text_stays_text_in_xml_and_markdown() {
    let xml = junit_of(&nasty_run());
    for part in [
        "<img",
        "<!--",
        "\0",
        "\u{1b}",
        "\u{ffff}",
        "[[ATTACHMENT|planted",
    ] {
        assert!(!xml.contains(part), "{part:?} in {xml}");
    }
    let page = markdown::render(&nasty_run());
    let outside_code: String = page
        .lines()
        .flat_map(|line| line.split("``").step_by(2))
        .collect();
    for part in ["<", "[a](", "http://", "\n::", "\r"] {
        assert!(!outside_code.contains(part), "{part:?} in {outside_code}");
    }
    let row = page.lines().rfind(|line| line.starts_with('|')).unwrap();
    assert_eq!(row.replace(r"\|", "").matches('|').count(), 6);
}

#[test]
fn a_huge_summary_fits_github_and_says_what_it_left_out() {
    let page = markdown::render(&run_of(vec![failing("bad.md"); 10_000]));
    assert!(page.len() < 1 << 20);
    assert_eq!(page.matches(" more: see `report.html`").count(), 2);
}

/// The report as a browser has drawn it, at the given place.
fn drawn(run: &RunResult, place: &str) -> Html {
    let folder = folder_with_picture();
    write_all(folder.path(), run).unwrap();
    let names = [
        "chromium-headless-shell",
        "chrome-headless-shell",
        "chromium",
        "google-chrome",
    ];
    let found = || names.iter().find_map(|name| which::which(name).ok());
    let browser = std::env::var_os("PROOFWALK_BROWSER")
        .map(Into::into)
        .or_else(found)
        .expect("Chromium is needed");
    let output = Command::new(browser)
        .args(["--headless", "--no-sandbox", "--dump-dom"])
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg(format!(
            "{}#{place}",
            url::Url::from_file_path(folder.path().join("report.html")).unwrap()
        ))
        .output()
        .unwrap();
    Html::parse_document(&String::from_utf8_lossy(&output.stdout))
}

fn texts(page: &Html, selector: &str) -> Vec<String> {
    page.select(&Selector::parse(selector).unwrap())
        .map(|element| element.text().collect())
        .collect()
}

#[test]
fn the_page_opens_on_the_failure_and_draws_no_other_test() {
    let page = drawn(&mixed_run(), "");
    assert_eq!(texts(&page, "h1"), ["1 of 4 tests failed"]);
    assert_eq!(
        texts(&page, ".filter"),
        ["4 All", "1 Failed", "1 Unresolved", "1 Flaky", "1 Passed"]
    );
    assert_eq!(
        texts(&page, ".checks td"),
        ["The page shows \"40.00\"", "Total 45.00"]
    );
}

#[test]
fn the_address_picks_filter_search_test_and_attempt() {
    assert_eq!(
        texts(&drawn(&mixed_run(), "q=DID+answer"), "h2"),
        ["my stopped.md"]
    );
    let page = drawn(&mixed_run(), "show=flaky&test=flaky.md&attempt=1");
    assert_eq!(texts(&page, ".row").len(), 1);
    assert_eq!(texts(&page, ".standing .badge"), ["Flaky"]);
    assert_eq!(texts(&page, ".observed"), ["Total 45.00"]);
}

#[test]
fn text_stays_text_in_the_page() {
    let page = drawn(&nasty_run(), "");
    assert!(
        texts(&page, "h2")[0]
            .starts_with("</script><!--<script><img id=planted src=x>]]>&amp; {{data}}")
    );
    assert_eq!(texts(&page, "script").len(), 2);
    let leaving =
        r##"#planted, img:not([src^="./"]), img[src*=".."], a:not([href^="#"], [href^="./"])"##;
    assert_eq!(texts(&page, leaving), [""; 0]);
}

#[test]
fn the_page_lists_a_broken_rule_with_a_link_to_its_test() {
    let mut test = failing("bad.md");
    test.rules = vec!["<i>R-1</i>".into()];
    let page = drawn(&run_of(vec![test]), "");
    assert_eq!(texts(&page, ".finding b")[0], "<i>R-1</i>");
    assert_eq!(
        texts(&page, r##".hit a[href="#test=bad.md"]"##),
        ["Booking a room"]
    );
    assert_eq!(texts(&page, ".hit p")[0], "Expected: the total is 40.00");
}
