//! Draws what is not one of the app's pages: a mail, or a card of text.

use crate::browser::{Jpeg, OnDemand, Rendered, Result};

/// The page script leaves the heading out of the text that it reads.
pub async fn draw_sheet(
    browser: &OnDemand,
    heading: &str,
    html: &str,
    marked: &[String],
    known: Option<Jpeg>,
) -> Result<Rendered> {
    let sheet = format!(
        "<style>{}</style><proofwalk-heading data-text=\"{}\"></proofwalk-heading>{html}",
        include_str!("sheet.css"),
        escape(heading)
    );
    browser.render(&sheet, marked, known).await
}

pub async fn draw_card(browser: &OnDemand, heading: &str, text: &str) -> Result<Jpeg> {
    let drawn = draw_sheet(browser, heading, &plain_html(text), &[], None).await?;
    Ok(drawn.picture)
}

pub fn plain_html(text: &str) -> String {
    format!("<pre class=proofwalk-plain>{}</pre>", escape(text))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('"', "&quot;")
}
