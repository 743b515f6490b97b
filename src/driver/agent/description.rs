//! Describes the page to a model.

use std::fmt::Write;

use crate::browser::{BrowserError, Jpeg, Patience};
use crate::text::{excerpt, words};
use crate::walk::{NO_PAGE, Stop, Walk};

/// The settled page, as text with references and as a picture.
pub async fn observe(walk: &mut Walk) -> Result<(String, Jpeg), Stop> {
    let mut tries = 0;
    let page = loop {
        tries += 1;
        match describe_page(walk).await {
            Err(Stop::Browser(BrowserError::Gone)) if tries < 5 => {}
            page => break page?,
        }
    };
    let picture = walk.prober().picture_of_now().await?;
    walk.log.offer_picture(&picture)?;
    walk.catch_up().await?;

    Ok((page, picture))
}

async fn describe_page(walk: &mut Walk) -> Result<String, Stop> {
    if walk.page.is_unused {
        return Ok(NO_PAGE.to_owned());
    }
    let unfinished = walk.page.session()?.settle(Patience::Thorough).await?;
    let tab = walk.page.tab()?;
    let mut page = format!("Address: {}\n", excerpt(&tab.address(), 200));
    if let Some(user) = walk.page.user() {
        let _ = writeln!(page, "User: {user:?}");
    }
    if let Some(dialog) = tab.dialog() {
        let steps = if dialog.default_answer.is_some() {
            "answer, accept or dismiss"
        } else {
            "accept or dismiss"
        };
        return Ok(format!(
            "{page}The browser shows a dialog: {:?}. You must {steps} the dialog first.",
            dialog.message
        ));
    }
    if let Some(unfinished) = unfinished {
        let _ = writeln!(page, "Warning: not settled; {unfinished}.");
    }
    if tab.is_navigating() {
        return Ok(page);
    }
    let _ = writeln!(page, "Title: {:?}", tab.title().await?);
    for other in walk.page.session()?.tabs().iter().rev().skip(1) {
        let _ = writeln!(
            page,
            "Other tab: {:?}",
            other.title().await.unwrap_or_default()
        );
    }
    for download in walk.page.session()?.downloads() {
        let _ = writeln!(page, "Downloaded: {:?}", download.name);
    }
    if let Some(breakage) = tab.breakage().await? {
        let _ = writeln!(page, "Warning: {breakage}.");
    }
    Ok(page + &tab.snapshot(&mut walk.page.references, None).await?)
}

pub async fn search(walk: &mut Walk, words: &str) -> Result<String, Stop> {
    Ok(walk
        .page
        .tab()?
        .snapshot(&mut walk.page.references, Some(words))
        .await?)
}

/// The page's readable text, cut to a referee's needs.
pub async fn page_text(walk: &mut Walk) -> String {
    let Ok(tab) = walk.page.tab() else {
        return walk.prober().latest_text();
    };
    let text = if tab.is_navigating() {
        String::new()
    } else {
        tab.brief_text(None).await.unwrap_or_default()
    };
    // Those with only an icon are not in the text.
    let mut buttons = match text.is_empty() {
        true => Vec::new(),
        false => tab.names(None, Some("button")).await.unwrap_or_default(),
    };
    buttons.retain(|name| !words::holds(&text, name));
    buttons.sort();
    buttons.dedup();
    buttons.truncate(20);
    let buttons = match buttons.is_empty() {
        true => String::new(),
        false => format!("Buttons with no words on them: {buttons:?}\n"),
    };
    format!(
        "Address: {}\n{buttons}{:?}",
        excerpt(&tab.address(), 200),
        excerpt(&text.replace('\n', " · "), 2500)
    )
}
