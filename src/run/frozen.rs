//! Tells a browser that froze from a page that did, since both leave a step without an answer.

use tokio_util::sync::CancellationToken;

use crate::browser::Browser;
use crate::outcome::{Reason, TestResult};

const WHY: &str =
    "the browser itself stopped answering, and was replaced; that says nothing about the app";

pub async fn blame(browser: &Browser, result: &mut TestResult, cancel: &CancellationToken) {
    let Some(obstacle) = &mut result.obstacle else {
        return;
    };
    if cancel.run_until_cancelled(browser.has_frozen()).await != Some(true) {
        return;
    }
    (obstacle.why, obstacle.could_not_run) = (WHY.to_owned(), true);
    result.broke_the_page = false;
    for validation in &mut result.validations {
        if validation.reason == Reason::NotReached {
            validation.why = format!("Not reached: {WHY}.");
        }
    }
}
