//! Turns clicks and drags into steps.

use tokio::time::Instant;

use super::{ByHand, Line, Prompt};
use crate::browser::{Handling, Point, Press, Thing};
use crate::steps::{Action, Target};
use crate::walk::Stop;

impl ByHand {
    pub(super) async fn thing_at(&mut self, at: Point) -> Result<Thing, Stop> {
        self.end_typing().await?;
        self.asked = None;
        let tab = self.walk.page.tab()?;
        tab.roam(at).await?;
        let thing = tab.thing_at(at).await?;
        thing.ok_or_else(|| Stop::Refused("there is no control or text at that point".into()))
    }

    /// Names the thing, and records the hovers that brought it out.
    async fn approach(&mut self, thing: &Thing) -> Result<Target, Stop> {
        let target = self.name(&thing.element).await?;
        let mut hovers = Vec::new();
        for element in &thing.hovers {
            hovers.push(Action::Hover(self.name(element).await?));
        }
        for hover in hovers {
            self.act(hover).await?;
        }
        Ok(target)
    }

    pub(super) async fn click(&mut self, at: Point, press: Press) -> Result<(), Stop> {
        let thing = self.thing_at(at).await?;
        let facts = thing.element.facts().await?;
        if facts.disabled {
            return Err(Stop::Refused(format!("{} is disabled", facts.label)));
        }
        let target = self.approach(&thing).await?;
        let tab = self.walk.page.tab()?;
        let click = Action::Click(target.clone());
        let prompt = match (thing.handling, press) {
            (_, Press::RightClick) => return self.act(Action::RightClick(target)).await,
            // The caret goes where the person put it. Typing then takes this step's place.
            (Handling::Typing, _) => {
                self.walk.page.begin_action(&mut self.walk.log).await?;
                thing.element.press(at, press).await?;
                self.lines.pop_if(|last| *last == Line::Do(click.clone()));
                self.lines.push(Line::Do(click));
                return Ok(());
            }
            (Handling::Clicking, Press::DoubleClick) if !facts.is_control => {
                self.lines.pop_if(|last| *last == Line::Do(click));
                return self.act(Action::DoubleClick(target)).await;
            }
            (Handling::Options(options), _) => Prompt::Options { options },
            (Handling::Picker(input), _) => Prompt::Picker {
                input,
                value: facts.value.unwrap_or_default(),
            },
            (Handling::Ticking, _) if facts.ticked == Some(true) && facts.tag != "input:radio" => {
                return self.act(Action::Untick(target)).await;
            }
            (Handling::Ticking, _) => return self.act(Action::Tick(target)).await,
            (Handling::Canvas, _) => {
                let (x, y) = (thing.offset.x as i32, thing.offset.y as i32);
                return self.act(Action::ClickAt { x, y, target }).await;
            }
            (Handling::Clicking, _) => {
                tab.forget_chooser();
                self.act(click).await?;
                if tab.await_chooser(Instant::now()).await.is_none() {
                    return Ok(());
                }
                self.lines.pop();
                Prompt::File
            }
        };
        self.asked = Some((prompt, Some(target)));
        Ok(())
    }

    /// Onto another thing if one lies there, else by the distance.
    pub(super) async fn drag(&mut self, start: Point, end: Point) -> Result<(), Stop> {
        let carried = self.thing_at(start).await?;
        if matches!(carried.handling, Handling::Typing | Handling::Picker(_)) {
            return self.click(start, Press::Click).await;
        }
        let from = self.approach(&carried).await?;
        let below = self.walk.page.tab()?.thing_at(end).await?;
        let action = match below.filter(|below| below.element != carried.element) {
            Some(below) => Action::Drag {
                from,
                to: self.name(&below.element).await?,
            },
            None => Action::DragBy {
                target: from,
                x: (end.x - start.x) as i32,
                y: (end.y - start.y) as i32,
            },
        };
        self.act(action).await
    }
}
