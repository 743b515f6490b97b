//! Hands each kind of action to the part of the walk that does it.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::page::Actions;
use super::{Matching, Stop, Walk, gather};
use crate::browser::{Point, Press};
use crate::steps::Action;
use crate::text::excerpt;

pub fn act<'a>(
    walk: &'a mut Walk,
    action: &'a Action,
    matching: Matching,
) -> BoxFuture<'a, Result<(), Stop>> {
    async move {
        if action.nature().uses_the_page {
            walk.log.note_action();
        }
        dispatch(walk, action, matching).await
    }
    .boxed()
}

async fn dispatch(walk: &mut Walk, action: &Action, matching: Matching) -> Result<(), Stop> {
    let (values, mailboxes) = (&walk.values, &mut walk.mailboxes);
    let mut on = Actions {
        page: &mut walk.page,
        log: &mut walk.log,
        values,
        matching,
    };
    let point = |x: &i32, y: &i32| Point {
        x: f64::from(*x),
        y: f64::from(*y),
    };
    match action {
        Action::Open(address) => {
            let url = walk.setup.address_of(values, &values.expand(address)?)?;
            on.page.go_to(&url).await
        }
        Action::GoBack => on.page.go_back().await,
        Action::Reload => Ok(on.page.tab()?.reload().await?),
        Action::Click(target) => on.click(target, Press::Click, None).await,
        Action::DoubleClick(target) => on.click(target, Press::DoubleClick, None).await,
        Action::RightClick(target) => on.click(target, Press::RightClick, None).await,
        Action::ClickAt { x, y, target } => on.click(target, Press::Click, Some(point(x, y))).await,
        Action::Hover(target) => on.hover(target).await,
        Action::Drag { from, to } => on.drag(from, to).await,
        Action::DragBy { target, x, y } => on.drag_by(target, point(x, y)).await,
        Action::ScrollTo(target) => on.scroll_to(target).await,
        Action::Scroll { direction, within } => on.scroll(*direction, within.as_ref()).await,
        Action::Type { text, into } => on.type_into(into, &values.expand(text)?).await,
        Action::Clear(target) => on.type_into(target, "").await,
        Action::Press(key) => on.press_key(&values.expand(key)?).await,
        Action::Choose { option, from } => on.choose(from, &values.expand(option)?).await,
        Action::Tick(target) => on.set_ticked(target, true).await,
        Action::Untick(target) => on.set_ticked(target, false).await,
        Action::Upload { files, to } => {
            let files = files.iter().map(|file| values.expand(file));
            on.upload(to, &files.collect::<Result<Vec<_>, _>>()?).await
        }
        Action::AllowLocation(place) => on.allow_location(&values.expand(place)?).await,
        Action::AnswerPasskeyPrompt { accept } => on.answer_passkey_prompt(*accept).await,
        Action::Wait { seconds } => {
            tokio::time::sleep(Duration::from_secs(*seconds as u64)).await;
            Ok(())
        }
        Action::AcceptDialog => on.answer_dialog(true, None).await,
        Action::DismissDialog => on.answer_dialog(false, None).await,
        Action::AnswerDialog(text) => on.answer_dialog(true, Some(values.expand(text)?)).await,
        Action::SwitchTab(title) => on.switch_tab(&values.expand(title)?).await,
        Action::SwitchUser(name) => on.page.switch_user(&values.expand(name)?, values).await,
        Action::OpenEmail(filter) | Action::ReopenEmail(filter) => {
            let again = matches!(action, Action::ReopenEmail(_));
            let selection = mailboxes.select(filter, values)?;
            mailboxes.open(&selection, again, on.page, on.log).await
        }
        Action::FollowLink { link, mail } => {
            let (link, selection) = (values.expand(link)?, mailboxes.select(mail, values)?);
            let url = mailboxes.open_link(&link, &selection, on.log).await?;
            on.page.go_to(&url).await
        }
        Action::Remember { source, name } => {
            if values.is_built_in(name) {
                return Err(Stop::Refused(format!(
                    "{{{name}}} already has a meaning; choose another name"
                )));
            }
            let value = walk.reader(matching).value_of(source).await?;
            walk.log
                .remark(&format!("it is \"{}\"", excerpt(&value.text, 100)));
            match value.as_number() {
                Some(number) => walk.values.remember_number(name, number),
                None => walk.values.remember(name, value.text),
            }
            Ok(())
        }
        Action::Probe(probe) => walk.prober().run(probe).await,
        Action::WaitUntil(check) => gather::wait_until(&mut walk.reader(matching), check).await,
        Action::If { check, then } => {
            if !gather::holds_now(&mut walk.reader(matching), check).await? {
                walk.log.remark("not needed");
                return Ok(());
            }
            walk.page.take_owed_picture(&mut walk.log).await?;
            walk.page.begin_action(&mut walk.log).await?;
            act(walk, then, matching).await
        }
    }
}
