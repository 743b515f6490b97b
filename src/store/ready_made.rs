//! Tests that any app with accounts should pass. Their expectations come from good practice, never from an app.

use std::io;
use std::path::Path;

use super::create_unless_there;
use crate::spec::TESTS_FOLDER;
use crate::steps::Text;

const SLOT: &str = "SIGN_UP_PAGE";
const FLOW_LINE: &str = "Before: new-account";

macro_rules! ready_made {
    ($name:literal) => {
        ReadyMade {
            name: $name,
            text: include_str!(concat!("ready_made/", $name, ".md")),
        }
    };
}

const FLOW: ReadyMade = ready_made!("new-account");
pub const ACCOUNT_TESTS: [ReadyMade; 12] = [
    ready_made!("confirmation"),
    ready_made!("confirmation-link-once"),
    ready_made!("sign-in"),
    ready_made!("sign-in-no-hint"),
    ready_made!("reset"),
    ready_made!("reset-link-once"),
    ready_made!("reset-no-hint"),
    ready_made!("no-password-in-mail"),
    ready_made!("empty-forms"),
    ready_made!("bad-sign-up"),
    ready_made!("odd-input"),
    ready_made!("private-page"),
];

/// Its text begins with a title and a line that gives its reason.
#[derive(Clone, Copy)]
pub struct ReadyMade {
    pub name: &'static str,
    text: &'static str,
}

impl ReadyMade {
    pub fn file(&self) -> String {
        format!("{TESTS_FOLDER}/accounts/{}.md", self.name)
    }

    pub fn title(&self) -> &'static str {
        let heading = self.text.lines().next().unwrap_or_default();
        heading.trim_start_matches("# ")
    }

    pub fn reason(&self) -> &'static str {
        self.text.lines().nth(2).unwrap_or_default()
    }
}

/// Writes these tests and the flow that they need. Gives each file, and whether it was written and not there before.
pub fn write_ready_made(
    project: &Path,
    tests: &[ReadyMade],
    sign_up_page: &str,
) -> io::Result<Vec<(String, bool)>> {
    let needs_flow = tests.iter().any(|test| test.text.contains(FLOW_LINE));
    let entry_url = Text::literal(sign_up_page).0;
    let write = |test: ReadyMade| {
        let text = test.text.replace(SLOT, &entry_url);
        let is_written = create_unless_there(&project.join(test.file()), &text)?;
        Ok((test.file(), is_written))
    };
    let files = needs_flow.then_some(FLOW).into_iter();
    files.chain(tests.iter().copied()).map(write).collect()
}
