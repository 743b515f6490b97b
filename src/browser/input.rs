//! Real mouse and keyboard events, and the few controls whose pickers only the browser draws.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DispatchKeyEventParams, DispatchKeyEventType,
    DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams, MouseButton,
    SetInterceptDragsParams,
};
use chromiumoxide::keys::{USKEYBOARD_LAYOUT, get_key_definition};
use futures::future::try_join_all;

use super::script::acting::{
    AwaitNextBox, Keyboard, KeyboardAt, PickOption, Picked, SetValue, WheelPlace,
};
use super::script::watching::NextFrame;
use super::{Element, Obstruction, Point, Result, Tab};
use crate::basics::lock;

const ALT: i64 = 1;
const CONTROL: i64 = 2;
const META: i64 = 4;
const SHIFT: i64 = 8;
/// Longer text is pasted, as a person would.
const LONGEST_TYPED: usize = 300;
const PASTE: &str = "paste";
const DRAG_MOVES: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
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
fn stroke(key: &str, modifiers: i64) -> [DispatchKeyEventParams; 2] {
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

    pub async fn press(&self, at: Point, press: Press) -> Result<()> {
        let button = if press == Press::RightClick {
            MouseButton::Right
        } else {
            MouseButton::Left
        };
        let mut events = vec![mouse(
            DispatchMouseEventType::MouseMoved,
            at,
            MouseButton::None,
            0,
        )];
        for count in 1..=if press == Press::DoubleClick { 2 } else { 1 } {
            events.push(mouse(
                DispatchMouseEventType::MousePressed,
                at,
                button.clone(),
                count,
            ));
            events.push(mouse(
                DispatchMouseEventType::MouseReleased,
                at,
                button.clone(),
                count,
            ));
        }
        self.send_all(events).await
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
        self.send_all([DispatchMouseEventParams {
            delta_x: Some(across * place.width * 0.85),
            delta_y: Some(down * place.height * 0.85),
            ..mouse(DispatchMouseEventType::MouseWheel, at, MouseButton::None, 0)
        }])
        .await?;
        for _ in 0..3 {
            frame.ask(NextFrame {}).await?;
        }
        Ok(())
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
    /// Replaces the text of a field that was just clicked. Gives the obstacle, if any.
    pub async fn type_over(&self, text: &str) -> Result<Option<Obstruction>> {
        let tab = &self.frame.tab;
        let field = match self.frame.ask(KeyboardAt { id: self.id }).await? {
            Keyboard::Blocked { obstacle } => return Ok(Some(obstacle)),
            Keyboard::Ready(field) => field,
        };
        let select_all = || {
            stroke(
                "a",
                if cfg!(target_os = "macos") {
                    META
                } else {
                    CONTROL
                },
            )
        };
        if !field.is_empty {
            tab.send_all(select_all()).await?;
            if !field.is_unheard {
                // Editors follow the selection a moment late.
                self.frame.ask(NextFrame {}).await?;
            }
            if text.is_empty() {
                tab.send_all(stroke("Backspace", 0)).await?;
            }
        }
        let strokes = text
            .chars()
            .map(|key| stroke(&key.to_string(), if key.is_uppercase() { SHIFT } else { 0 }));
        let at_once = field.is_unheard && !field.is_box && !text.is_empty();
        if at_once || text.contains(char::is_control) || text.chars().count() > LONGEST_TYPED {
            tab.send_all([InsertTextParams::new(text)]).await?;
        } else if field.is_box {
            for (index, keys) in strokes.enumerate().collect::<Vec<_>>() {
                if index > 0 {
                    self.frame.ask(AwaitNextBox {}).await?;
                }
                tab.send_all(keys).await?;
            }
        } else {
            tab.send_all(strokes.flatten().collect::<Vec<_>>()).await?;
        }
        Ok(None)
    }

    /// Sets a date, time, range or colour field. Gives the obstacle, if any.
    pub async fn set_value(&self, value: &str) -> Result<Option<Obstruction>> {
        lock(&self.frame.tab.state).traffic.input_sent();
        self.frame.ask(SetValue { id: self.id, value }).await
    }

    /// Picks from a `<select>`. Gives the option's whole name, or the obstacle.
    pub async fn pick_option(
        &self,
        option: &str,
        whole: bool,
    ) -> Result<std::result::Result<String, Obstruction>> {
        lock(&self.frame.tab.state).traffic.input_sent();
        Ok(
            match self
                .frame
                .ask(PickOption {
                    id: self.id,
                    option,
                    whole,
                })
                .await?
            {
                Picked::Chosen(name) => Ok(name),
                Picked::Obstacle(obstacle) => Err(obstacle),
            },
        )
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
