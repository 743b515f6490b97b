//! The page as short lines for a model, each element with a reference that is bound to its node.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::json;

use super::events::World;
use super::frame::Frame;
use super::script::reading::{Item, Snapshot};
use super::{Element, Result, Tab};

/// About 4,000 tokens.
const MOST_BYTES: usize = 14_000;
const MOST_SEARCH_BYTES: usize = 6_000;
const LONGEST_TEXT: usize = 1_500;

/// The references handed out in one test. A number is never used for a second element.
#[derive(Default)]
pub struct References {
    numbers: HashMap<(World, u32), u32>,
    /// By number less one, with the name that each had when last shown.
    elements: Vec<(Element, String)>,
}

impl References {
    pub fn get(&self, reference: u32) -> Option<&(Element, String)> {
        self.elements.get((reference as usize).checked_sub(1)?)
    }

    /// For an element that no snapshot has shown.
    pub fn add(&mut self, element: Element) -> u32 {
        self.number(element, "")
    }

    fn number(&mut self, element: Element, name: &str) -> u32 {
        let next = self.elements.len() as u32 + 1;
        let number = *self
            .numbers
            .entry((element.frame.world.clone(), element.id))
            .or_insert(next);
        match self.elements.get_mut(number as usize - 1) {
            Some((_, shown)) if !name.is_empty() => name.clone_into(shown),
            Some(_) => {}
            None => self.elements.push((element, name.to_owned())),
        }
        number
    }
}

struct Line {
    depth: usize,
    text: String,
    in_view: bool,
}

impl Tab {
    /// With `search`, only the lines around those that hold its words.
    pub async fn snapshot(
        self: &Arc<Self>,
        references: &mut References,
        search: Option<&str>,
    ) -> Result<String> {
        let mut writer = Writer {
            references,
            search,
            lines: Vec::new(),
        };
        writer.frame(self.main_frame().await?, 0).await?;
        Ok(match search {
            None => bounded(&writer.lines),
            Some(search) => around_matches(&writer.lines, search),
        })
    }
}

struct Writer<'a> {
    references: &'a mut References,
    search: Option<&'a str>,
    lines: Vec<Line>,
}

impl Writer<'_> {
    async fn frame(&mut self, frame: Frame, depth: usize) -> Result<()> {
        let items = frame
            .ask(Snapshot {
                search: self.search,
            })
            .await?;
        self.items(&frame, items, depth).await
    }

    fn items<'a>(
        &'a mut self,
        frame: &'a Frame,
        items: Vec<Item>,
        depth: usize,
    ) -> BoxFuture<'a, Result<()>> {
        async move {
            for mut item in items {
                let mut text = self.head(frame, &item);
                let mut children = std::mem::take(&mut item.children);
                if let Some(inline) = self.inline(frame, &item, &children) {
                    let _ = write!(text, ": {inline}");
                    children.clear();
                }
                self.lines.push(Line {
                    depth,
                    text,
                    in_view: item.in_view,
                });
                if let Some(note) = item.frame {
                    self.frame(frame.enter(note).await?, depth + 1).await?;
                }
                self.items(frame, children, depth + 1).await?;
            }
            Ok(())
        }
        .boxed()
    }

    fn head(&mut self, frame: &Frame, item: &Item) -> String {
        let Some(id) = item.id else {
            return if item.kind == "note" {
                format!("({})", item.name)
            } else {
                String::new()
            };
        };
        let is_text = item.kind == "text";
        let mut head = format!(
            "e{}",
            self.references
                .number(frame.element(id), if is_text { "" } else { &item.name })
        );
        if !is_text {
            let _ = write!(head, " {}", item.kind);
        }
        if !item.name.is_empty() {
            let _ = write!(head, " {}", quoted(&item.name));
        }
        if let Some(value) = &item.value {
            let _ = write!(head, " = {}", quoted(value));
        }
        head + &states_of(item)
    }

    /// A row of plain cells, or a container of one text, fits on its own line.
    fn inline(&mut self, frame: &Frame, item: &Item, children: &[Item]) -> Option<String> {
        if let [only] = children
            && only.kind == "text"
        {
            return Some(quoted(&only.name) + &states_of(only));
        }
        let is_plain_cell = |cell: &Item| {
            cell.kind == "cell"
                && cell
                    .children
                    .iter()
                    .all(|child| child.children.is_empty() && child.frame.is_none())
        };
        if item.kind != "row" || children.is_empty() || !children.iter().all(is_plain_cell) {
            return None;
        }
        let cells: Vec<String> = (children.iter())
            .map(|cell| {
                cell.children
                    .iter()
                    .map(|child| self.head(frame, child))
                    .collect::<Vec<_>>()
                    .join(" ")
                    + &states_of(cell)
            })
            .collect();
        Some(cells.join(" | "))
    }
}

fn states_of(item: &Item) -> String {
    match item.states.is_empty() {
        true => String::new(),
        false => format!(" [{}]", item.states.join(", ")),
    }
}

/// Quoted, so that a page's text can never pass for the snapshot's structure.
fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{} (cut)", json!(text[..end])),
        None => json!(text).to_string(),
    }
}

/// All lines if they fit; else those on the screen first, then those nearest the top.
fn bounded(lines: &[Line]) -> String {
    let mut order: Vec<usize> = (0..lines.len()).collect();
    order.sort_by_key(|index| !lines[*index].in_view);
    print(lines, &order, MOST_BYTES)
}

fn around_matches(lines: &[Line], search: &str) -> String {
    let search = search.to_lowercase();
    let holds = |line: &Line| {
        let text = line.text.to_lowercase();
        search.split_whitespace().all(|word| text.contains(word))
    };
    let matches = (0..lines.len()).filter(|index| holds(&lines[*index]));
    let order: Vec<usize> = matches
        .flat_map(|index| index.saturating_sub(2)..(index + 3).min(lines.len()))
        .collect();
    if order.is_empty() {
        return "(nothing on the page holds those words)".to_owned();
    }
    print(lines, &order, MOST_SEARCH_BYTES)
}

/// Prints, in the page's order, as many of the `wanted` lines as fit.
fn print(lines: &[Line], wanted: &[usize], most_bytes: usize) -> String {
    let mut kept = vec![false; lines.len()];
    let mut bytes = 0;
    for &index in wanted {
        if !kept[index] {
            bytes += lines[index].text.len() + lines[index].depth + 1;
            kept[index] = bytes <= most_bytes;
        }
    }
    let mut printed = String::new();
    let pairs: Vec<(&Line, bool)> = lines.iter().zip(kept).collect();
    for run in pairs.chunk_by(|(_, a), (_, b)| a == b) {
        if !run[0].1 {
            let _ = writeln!(printed, "({} lines left out; use search)", run.len());
            continue;
        }
        for (line, _) in run {
            let _ = writeln!(printed, "{:depth$}{}", "", line.text, depth = line.depth);
        }
    }
    printed
}
