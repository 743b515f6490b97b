//! Real mouse and keyboard events.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DispatchKeyEventParams, DispatchKeyEventType,
    DispatchMouseEventParams, DispatchMouseEventType, MouseButton, SetInterceptDragsParams,
};
use chromiumoxide::keys::{USKEYBOARD_LAYOUT, get_key_definition};
use futures::future::try_join_all;

use super::script::Request;
use super::script::acting::{AwaitFades, EndPress, FollowPress, WheelPlace};
use super::script::watching::NextFrame;
use super::{BrowserError, Element, Landing, Point, Result, Tab};
use crate::basics::lock;

const ALT: i64 = 1;
pub(super) const CONTROL: i64 = 2;
pub(super) const META: i64 = 4;
pub(super) const SHIFT: i64 = 8;
const PASTE: &str = "paste";
const DRAG_MOVES: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Press {
    Click,
    DoubleClick,
    RightClick,
}

fn mouse(
    kind: DispatchMouseEventType,
    at: Point,
    button: MouseButton,
    count: i64,
) -> DispatchMouseEventParams {
    let held = match (&kind, &button) {
        (DispatchMouseEventType::MouseReleased, _) | (_, MouseButton::None) => 0,
        (_, MouseButton::Right) => 2,
        _ => 1,
    };
    DispatchMouseEventParams {
        button: Some(button),
        buttons: Some(held),
        click_count: Some(count),
        ..DispatchMouseEventParams::new(kind, at.x, at.y)
    }
}

/// macOS binds no editing keys in a headless browser, so the command is named.
fn editing_command(key: &str, modifiers: i64) -> Option<&'static str> {
    let with_control = modifiers == CONTROL || modifiers == META;
    match key {
        "a" if with_control => Some("selectAll"),
        "c" if with_control => Some("copy"),
        "x" if with_control => Some("cut"),
        "v" if with_control => Some(PASTE),
        "V" if modifiers & (CONTROL | META) != 0 => Some(PASTE),
        "Insert" if modifiers == SHIFT => Some(PASTE),
        _ => None,
    }
}

/// The events of one key going down and up.
pub(super) fn stroke(key: &str, modifiers: i64) -> [DispatchKeyEventParams; 2] {
    let known = get_key_definition(key);
    let own_text = (key.chars().count() == 1).then_some(key);
    let text = known
        .and_then(|known| known.text)
        .or(own_text)
        .filter(|_| modifiers & !SHIFT == 0);
    let event = |kind| DispatchKeyEventParams {
        key: Some(known.map_or(key, |known| known.key).to_owned()),
        code: known.map(|known| known.code.to_owned()),
        windows_virtual_key_code: known.map(|known| known.key_code),
        modifiers: Some(modifiers),
        ..DispatchKeyEventParams::new(kind)
    };
    let down = DispatchKeyEventParams {
        text: text.map(str::to_owned),
        commands: editing_command(key, modifiers).map(|command| vec![command.to_owned()]),
        ..event(if text.is_some() {
            DispatchKeyEventType::KeyDown
        } else {
            DispatchKeyEventType::RawKeyDown
        })
    };
    [down, event(DispatchKeyEventType::KeyUp)]
}

/// Reads a key as people write it: `Enter`, `esc`, `Ctrl+A`, `Page Down`.
fn chord(written: &str) -> Option<(String, i64)> {
    let (held, key) = match written.strip_suffix('+') {
        Some(held) => (held, "+"),
        None => written.rsplit_once('+').unwrap_or(("", written)),
    };
    let mut modifiers = 0;
    for name in held
        .split('+')
        .map(str::trim)
        .filter(|name| !name.is_empty())
    {
        modifiers |= match name.to_lowercase().as_str() {
            "alt" | "option" => ALT,
            "ctrl" | "control" => CONTROL,
            "meta" | "cmd" | "command" => META,
            "shift" => SHIFT,
            _ => return None,
        };
    }
    let key = if key == " " { key } else { key.trim() };
    if key.chars().count() == 1 {
        let key = if modifiers & SHIFT != 0 {
            key.to_uppercase()
        } else if modifiers != 0 {
            key.to_lowercase()
        } else {
            key.to_owned()
        };
        return Some((key, modifiers));
    }
    let name = key.to_lowercase().replace([' ', '-'], "");
    let name = match name.trim_end_matches("arrow") {
        "esc" => "escape".to_owned(),
        "return" => "enter".to_owned(),
        "del" => "delete".to_owned(),
        "space" | "spacebar" => " ".to_owned(),
        way @ ("up" | "down" | "left" | "right") => format!("arrow{way}"),
        _ => name,
    };
    let known = USKEYBOARD_LAYOUT
        .iter()
        .find(|known| known.key.eq_ignore_ascii_case(&name))?;
    Some((known.key.to_owned(), modifiers))
}

impl Tab {
    /// Sends events together: they are handled in order, and a round trip each would only be slower.
    pub(super) async fn send_all<C: chromiumoxide::Command>(
        &self,
        events: impl IntoIterator<Item = C>,
    ) -> Result<()> {
        if let Some(trouble) = self.trouble() {
            return Err(trouble);
        }
        lock(&self.state).traffic.input_sent();
        let replies: Vec<_> = events.into_iter().map(|event| self.input(event)).collect();
        try_join_all(replies).await.map(drop)
    }

    pub async fn hover(&self, at: Point) -> Result<()> {
        self.send_all([mouse(
            DispatchMouseEventType::MouseMoved,
            at,
            MouseButton::None,
            0,
        )])
        .await
    }

    /// False if there is no such key.
    pub async fn press_key(self: &Arc<Self>, written: &str) -> Result<bool> {
        let Some((key, modifiers)) = chord(written) else {
            return Ok(false);
        };
        if editing_command(&key, modifiers) == Some(PASTE) {
            self.hand_over_clipboard().await;
        }
        self.send_all(stroke(&key, modifiers)).await?;
        Ok(true)
    }

    /// Turns the wheel over the part of `scope` that scrolls, by most of its size each way.
    pub async fn scroll(
        self: &Arc<Self>,
        scope: Option<(&Element, Point)>,
        across: f64,
        down: f64,
    ) -> Result<()> {
        let frame = match scope {
            Some((element, _)) => element.frame.clone(),
            None => self.main_frame().await?,
        };
        let place = frame
            .ask(WheelPlace {
                scope: scope.map(|(element, _)| element.id),
            })
            .await?;
        let at = scope
            .filter(|_| frame.holder.is_some())
            .map_or(place.point, |(_, reached)| reached);
        self.hover(at).await?;
        let by = Point {
            x: across * place.width * 0.85,
            y: down * place.height * 0.85,
        };
        self.turn_wheel(at, by).await?;
        for _ in 0..3 {
            frame.ask(NextFrame {}).await?;
        }
        Ok(())
    }

    pub async fn turn_wheel(&self, at: Point, by: Point) -> Result<()> {
        self.send_all([DispatchMouseEventParams {
            delta_x: Some(by.x),
            delta_y: Some(by.y),
            ..mouse(DispatchMouseEventType::MouseWheel, at, MouseButton::None, 0)
        }])
        .await
    }

    /// Presses at `from` and moves a little, which is when pages begin a drag.
    pub async fn pick_up(self: &Arc<Self>, from: Point) -> Result<()> {
        lock(&self.state).dragged = None;
        self.call(SetInterceptDragsParams::new(true)).await?;
        self.hover(from).await?;
        self.send_all([mouse(
            DispatchMouseEventType::MousePressed,
            from,
            MouseButton::Left,
            1,
        )])
        .await?;
        self.carry(Point {
            x: from.x + 6.0,
            y: from.y + 6.0,
        })
        .await
    }

    pub async fn drop_at(self: &Arc<Self>, from: Point, to: Point) -> Result<()> {
        for part in (1..=DRAG_MOVES).chain([DRAG_MOVES]) {
            let share = f64::from(part) / f64::from(DRAG_MOVES);
            self.carry(Point {
                x: from.x + (to.x - from.x) * share,
                y: from.y + (to.y - from.y) * share,
            })
            .await?;
        }
        let dragged = lock(&self.state).dragged.take();
        match dragged {
            Some(data) => {
                self.input(DispatchDragEventParams::new(
                    DispatchDragEventType::Drop,
                    to.x,
                    to.y,
                    data,
                ))
                .await?
            }
            None => {
                self.input(mouse(
                    DispatchMouseEventType::MouseReleased,
                    to,
                    MouseButton::Left,
                    1,
                ))
                .await?
            }
        }
        self.input(SetInterceptDragsParams::new(false)).await
    }

    /// The browser's own drag and drop takes other events than a script that follows the mouse.
    async fn carry(self: &Arc<Self>, to: Point) -> Result<()> {
        let dragged = lock(&self.state).dragged.clone();
        match dragged {
            Some(data) => {
                let kinds = [
                    DispatchDragEventType::DragEnter,
                    DispatchDragEventType::DragOver,
                ];
                self.send_all(
                    kinds.map(|kind| DispatchDragEventParams::new(kind, to.x, to.y, data.clone())),
                )
                .await?;
            }
            None => {
                self.send_all([mouse(
                    DispatchMouseEventType::MouseMoved,
                    to,
                    MouseButton::Left,
                    0,
                )])
                .await?
            }
        }
        self.main_frame().await?.ask(NextFrame {}).await
    }
}

impl Element {
    /// Asks in the middle of input. `None` if that has led away or opened a dialog, and so has plainly landed.
    pub(super) async fn ask_unless_left<R: Request>(
        &self,
        request: R,
    ) -> Result<Option<R::Answer>> {
        // A page that is being left answers only when the next one comes.
        if lock(&self.frame.tab.state).navigation.is_some() {
            return Ok(None);
        }
        match self.frame.ask(request).await {
            Err(BrowserError::Gone | BrowserError::DialogOpen(_)) => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// Presses at the point that a guarded [`Element::reach`] gave.
    pub async fn press(&self, at: Point, press: Press) -> Result<Landing> {
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};

        let tab = &self.frame.tab;
        let button = match press {
            Press::RightClick => MouseButton::Right,
            Press::Click | Press::DoubleClick => MouseButton::Left,
        };
        let event = |kind, at, count| mouse(kind, at, button.clone(), count);
        let arrival = mouse(MouseMoved, at, MouseButton::None, 0);
        tab.send_all([arrival, event(MousePressed, at, 1)]).await?;
        let shift = self
            .ask_unless_left(FollowPress {})
            .await?
            .unwrap_or_default();
        let at = Point {
            x: at.x + shift.x,
            y: at.y + shift.y,
        };
        let mut events = vec![event(MouseReleased, at, 1)];
        if press == Press::DoubleClick {
            events.extend([event(MousePressed, at, 2), event(MouseReleased, at, 2)]);
        }
        if tab.dialog().is_none() {
            tab.send_all(events).await?;
        }
        // A page that is stuck or closed by now was reached, and the wait for it to settle says so.
        let landing = self.ask_unless_left(EndPress {}).await.ok().flatten();
        Ok(landing.unwrap_or(Landing::Landed))
    }

    /// Rests the pointer at a point on the element, until what that fades in or out has done so.
    pub async fn hover(&self, at: Point) -> Result<()> {
        self.frame.tab.hover(at).await?;
        self.ask_unless_left(AwaitFades {}).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_as_people_write_them() {
        for (written, key, modifiers) in [
            ("enter", "Enter", 0),
            ("Esc", "Escape", 0),
            ("Down arrow", "ArrowDown", 0),
            ("Page Down", "PageDown", 0),
            ("Ctrl + A", "a", CONTROL),
            ("Shift+Tab", "Tab", SHIFT),
            ("Ctrl++", "+", CONTROL),
            ("Space", " ", 0),
        ] {
            assert_eq!(
                chord(written),
                Some((key.to_owned(), modifiers)),
                "{written}"
            );
        }
        assert_eq!(chord("Save"), None);
    }
}
