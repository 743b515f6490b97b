//! Turns a test or a rule into tries by a contrary user, and each crack that they find into an exact test.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::outcome::{TestResult, Verdict};
use crate::spec::{Content, Mailbox, Passage, TESTS_FOLDER, Test, Validation};
use crate::steps::{Check, Step, Text};
use crate::store::rules::Rule;

/// Outside `tests-specs`, so that a crack joins the suite only when a person moves it there.
const CRACKS: &str = "cracks";
const TAG: &str = "adversarial";
const COPED: &str = "the app coped with every try: it refused clearly or did the right thing once, and left nothing half-done";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Tactic {
    WrongTypes,
    OddValues,
    DoubleSubmit,
    BackAndResubmit,
    UsedTwice,
    SomeoneElses,
}

impl Tactic {
    fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default()
    }

    fn instruction(self) -> &'static str {
        match self {
            Self::WrongTypes => {
                "Put the wrong kind of value into fields: words for numbers, fractions for counts, negative numbers, nothing but spaces."
            }
            Self::OddValues => {
                "Use huge and odd values: enormous numbers, very long text, emoji, quotes, and text that looks like markup."
            }
            Self::DoubleSubmit => {
                "Double-click the button that submits, and see whether the thing was done twice."
            }
            Self::BackAndResubmit => {
                "Submit, go back, and submit the same form again; reload the page that follows a submit."
            }
            Self::UsedTwice => {
                "Use a link or code a second time, or use an old one after asking for a new one."
            }
            Self::SomeoneElses => {
                "Remember the address of a page that is yours alone, then open it as another user, signed out and signed in."
            }
        }
    }
}

/// A test with nothing to do yet, which starts at the app's front page and has two addresses to sign up with.
pub fn test_of_rule(rule: &Rule) -> Test {
    let name: String = rule
        .id
        .chars()
        .map(|char| if char.is_alphanumeric() { char } else { '-' })
        .collect();
    Test {
        file: Path::new(TESTS_FOLDER).join(format!("{name}.md")),
        title: rule.id.clone(),
        entry_url: Text::literal("/"),
        mailboxes: ["first", "second"]
            .map(|name| Mailbox {
                name: name.into(),
                fixed_address: None,
            })
            .into(),
        tags: Vec::new(),
        rules: vec![rule.id.clone()],
        viewport: None,
        locale: None,
        time_zone: None,
        before: Vec::new(),
        instructions: vec![Passage {
            file: PathBuf::new(),
            line: 1,
            content: Content::Prose(format!("Do what this rule is about. {}", rule.text)),
        }],
        after: Vec::new(),
        validations: Vec::new(),
        ..Test::default()
    }
}

/// The test's set-up and clean-up stay; its instructions become background, and its validations "the app coped".
pub fn contrary(test: &Test, tactic: Tactic) -> Test {
    let mut subject = "This is what a well-behaved user does here:".to_owned();
    for passage in &test.instructions {
        let _ = match &passage.content {
            Content::Prose(prose) => write!(subject, "\n{prose}"),
            Content::Exact(Step::Do(action)) => write!(subject, "\n{action}"),
            Content::Exact(Step::Verify { .. }) => Ok(()),
        };
    }
    let prose = include_str!("prompts/contrary.md")
        .replace("{tactic}", tactic.instruction())
        .replace("{subject}", &subject);
    let passage = |content| Passage {
        file: test.file.clone(),
        line: 1,
        content,
    };
    let exact = |check: Check| Validation {
        line: 1,
        text: check.to_string(),
        check: Some(check),
    };
    let verify = |validation| {
        passage(Content::Exact(Step::Verify {
            validation,
            check: None,
        }))
    };
    Test {
        file: Path::new(CRACKS).join(format!("{}-{}.md", test.slug(), tactic.name())),
        title: format!(
            "{} ({TAG}: {})",
            test.title,
            tactic.name().replace('-', " ")
        ),
        tags: vec![TAG.to_owned(), tactic.name()],
        instructions: vec![passage(Content::Prose(prose)), verify(2), verify(3)],
        validations: vec![
            Validation {
                line: 1,
                text: COPED.to_owned(),
                check: None,
            },
            exact(Check::NoRequestFailed),
            exact(Check::NoScriptFailed),
        ],
        known_failure: None,
        ..test.clone()
    }
}

/// The text of a test that does the same steps and makes the checks that were false. `None` if the app coped.
pub fn crack(test: &Test, result: &TestResult) -> Option<String> {
    let failed = |number: usize| {
        result
            .validations
            .get(number - 1)
            .is_some_and(|validation| {
                validation.verdict == Verdict::Fail
                    && validation.checks.iter().any(|check| !check.held)
            })
    };
    let (mut steps, mut checks) = (String::new(), Vec::new());
    for step in &result.trail {
        match step {
            Step::Do(action) => steps += &test.with_cells(&format!("- {action}\n")),
            Step::Verify {
                validation,
                check: Some(check),
            } if failed(*validation) && !matches!(check, Check::Looks { .. }) => {
                checks.push(test.with_cells(&check.to_string()));
                steps += &format!("- verify {}\n", checks.len());
            }
            Step::Verify { .. } => {}
        }
    }
    // A page that hung or an error that stopped the walk: doing the steps is the reproduction.
    let broke_down = result
        .steps
        .iter()
        .any(|step| !step.failed_requests.is_empty())
        || result.broke_the_page;
    if checks.is_empty() && broke_down {
        checks.push(Check::NoRequestFailed.to_string());
    }
    if checks.is_empty() {
        return None;
    }
    let mailboxes: Vec<&str> = test
        .mailboxes
        .iter()
        .map(|mailbox| mailbox.fixed_address.as_deref().unwrap_or(&mailbox.name))
        .collect();
    let viewport = test.viewport.map(|size| {
        if size.mobile {
            "phone".to_owned()
        } else {
            format!("{}x{}", size.width, size.height)
        }
    });
    let fields = [
        ("Entry URL", test.entry_url.0.clone()),
        ("Mailbox", mailboxes.join(", ")),
        ("Tags", test.tags.join(", ")),
        ("Rules", test.rules.join(", ")),
        ("Viewport", viewport.unwrap_or_default()),
        ("Locale", test.locale.clone().unwrap_or_default()),
        ("Time zone", test.time_zone.clone().unwrap_or_default()),
    ];
    let mut text = format!("# {}\n\n", test.title);
    for (label, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
        let _ = writeln!(text, "{label}: {value}");
    }
    let _ = write!(text, "\nInstructions:\n{steps}\nValidations:\n");
    for (number, check) in (1..).zip(checks) {
        let _ = writeln!(text, "{number}. {check}");
    }
    Some(text)
}
