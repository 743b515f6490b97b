//! Frames and elements, and the questions that our page script answers about them.

use std::collections::HashSet;
use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{dom, network, page};
use chromiumoxide::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::events::{World, text};
use super::{BrowserError, Result, Tab, script};
use crate::basics::lock;

/// One document in one frame. It does not outlive a navigation.
#[derive(Clone)]
pub(super) struct Frame {
    pub tab: Arc<Tab>,
    pub world: World,
    /// The `<iframe>` that holds it.
    pub holder: Option<Arc<Element>>,
    /// The colour that shows through it.
    backdrop: Value,
}

/// A frame as the page script names it.
#[derive(Deserialize)]
pub(super) struct FrameNote {
    pub id: u32,
    backdrop: Value,
}

/// One node: once that is gone, every question gives `Gone`, and never reaches another.
#[derive(Clone)]
pub struct Element {
    pub(super) frame: Frame,
    pub(super) id: u32,
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.frame.world == other.frame.world
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    /// Such as `the "Save" button`.
    pub label: String,
    pub name: String,
    /// The text around it, to tell it from its twins.
    pub beside: String,
    pub disabled: bool,
    /// `None` if it cannot be ticked.
    pub ticked: Option<bool>,
    /// Neither ticked nor unticked.
    pub is_mixed: bool,
    /// A picture that did not load.
    pub is_broken: bool,
    /// Present if it is invalid; the browser's own message, where it has one.
    pub complaint: Option<String>,
    pub value: Option<String>,
    pub takes_text: bool,
    /// Such as `select` or `input:date`.
    pub tag: String,
    pub is_control: bool,
    /// A field with a list of suggestions that the browser draws.
    pub has_suggestions: bool,
    /// What a screen reader would miss.
    pub flaw: Option<String>,
}

/// Why something that is drawn cannot be read.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hindrance {
    Blurred,
    CutOff,
    Covered,
}

/// Why something that is not marked as disabled cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Restraint {
    Inert,
    BehindDialog,
    TakesNoClicks,
}

/// An element, or one that holds it, with the words that could single it out.
pub struct Level {
    pub element: Element,
    pub kind: Option<String>,
    pub is_control: bool,
    pub names: Vec<Name>,
    pub texts: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Name {
    pub text: String,
    /// The name is what the element says, so it changes when that does.
    pub is_content: bool,
    /// It is an id, a class or the like, and stands nowhere on the page.
    pub is_markup: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// What input needs of an element, beside being still and uncovered.
#[derive(Clone, Copy, Default)]
pub struct Need {
    pub enabled: bool,
    /// A press will follow, and must not land on anything else.
    pub guarded: bool,
    /// A point from its top left corner, in place of its middle.
    pub offset: Option<Point>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Point(Point),
    Obstacle(String),
}

impl Tab {
    pub(super) async fn main_frame(self: &Arc<Self>) -> Result<Frame> {
        self.frame(&self.target, None, json!([255, 255, 255, 1]))
            .await
    }

    /// Every frame that runs our script, displayed or not.
    pub(super) fn all_frames(self: &Arc<Self>) -> Vec<Frame> {
        let worlds: Vec<World> = lock(&self.state).worlds.values().cloned().collect();
        let backdrop = json!([255, 255, 255, 1]);
        worlds
            .into_iter()
            .map(|world| Frame {
                tab: self.clone(),
                world,
                holder: None,
                backdrop: backdrop.clone(),
            })
            .collect()
    }

    async fn frame(
        self: &Arc<Self>,
        id: &str,
        holder: Option<Arc<Element>>,
        backdrop: Value,
    ) -> Result<Frame> {
        let known = || lock(&self.state).worlds.get(id).cloned();
        if known().is_none() {
            // A frame that was never given an address gets no script by itself.
            let world_name = Some(script::WORLD.to_owned());
            let create = page::CreateIsolatedWorldParams {
                world_name,
                ..page::CreateIsolatedWorldParams::new(id.to_owned())
            };
            let created = match self.call(create).await {
                Err(BrowserError::Gone)
                    if holder.is_some() && self.context.connection.is_remote =>
                {
                    let fix = "start the remote browser with --disable-site-isolation-trials";
                    return Err(BrowserError::Protocol(format!(
                        "a frame from another site is out of reach; {fix}"
                    )));
                }
                created => created?,
            };
            let number = created["executionContextId"].as_i64().unwrap_or_default();
            let context_id = Some(ExecutionContextId::new(number));
            self.call(EvaluateParams {
                context_id,
                ..EvaluateParams::new(script::SCRIPT.as_str())
            })
            .await?;
        }
        let frame = Frame {
            tab: self.clone(),
            world: known().ok_or(BrowserError::Gone)?,
            holder,
            backdrop,
        };
        let unsearched = lock(&self.state).unsearched.get(id).cloned();
        if let Some(loader) = unsearched
            && frame.adopt_declared_roots(loader).await?
        {
            lock(&self.state).unsearched.remove(id);
        }
        Ok(frame)
    }
}

impl Frame {
    pub async fn ask<T: DeserializeOwned>(&self, name: &str, question: Value) -> Result<T> {
        let answer = self.run(name, argument(question), true).await?;
        T::deserialize(&answer["value"])
            .map_err(|error| BrowserError::Protocol(format!("{name}: {error}")))
    }

    async fn run(&self, name: &str, question: CallArgument, by_value: bool) -> Result<Value> {
        let mut lent = HashSet::new();
        loop {
            let mut reply = self.call_script(name, question.clone(), by_value).await?;
            let Some(thrown) = reply["exceptionDetails"]["exception"]["description"].as_str()
            else {
                return Ok(reply["result"].take());
            };
            let message = thrown.lines().next().unwrap_or_default();
            match message.strip_prefix("Error: proofwalk: lend ") {
                Some(address) if lent.insert(address.to_owned()) => {
                    self.lend_stylesheet(address).await?
                }
                None if thrown.contains("proofwalk: gone") => return Err(BrowserError::Gone),
                _ => return Err(BrowserError::Protocol(format!("{name}: {thrown}"))),
            }
        }
    }

    async fn call_script(
        &self,
        name: &str,
        question: CallArgument,
        by_value: bool,
    ) -> Result<Value> {
        let setting =
            json!({ "typed": lock(&self.tab.context.state).typed, "backdrop": self.backdrop });
        let call = CallFunctionOnParams {
            arguments: Some(vec![argument(name.into()), question, argument(setting)]),
            unique_context_id: Some(self.world.unique.to_string()),
            return_by_value: Some(by_value),
            await_promise: Some(true),
            ..CallFunctionOnParams::new("(...all) => proofwalk(...all)")
        };
        self.tab.call(call).await
    }

    /// Gives our script the text of a stylesheet from another site, which only the protocol can read.
    async fn lend_stylesheet(&self, address: &str) -> Result<()> {
        let request = lock(&self.tab.state).stylesheets.get(address).cloned();
        let sheet = match request {
            Some(Some(request)) => {
                let reply = self
                    .tab
                    .call(network::GetResponseBodyParams::new(request))
                    .await;
                let as_text = reply.ok().filter(|reply| reply["base64Encoded"] == false);
                as_text.map_or(Value::Null, |mut reply| reply["body"].take())
            }
            Some(None) => json!(""),
            None => Value::Null,
        };
        let question = argument(json!({ "address": address, "text": sheet }));
        self.call_script("takeSheet", question, true)
            .await
            .map(drop)
    }

    /// What keeps a person from seeing any of the frame.
    pub async fn hindrance(&self) -> Result<Option<Hindrance>> {
        match &self.holder {
            Some(holder) => Box::pin(holder.hindrance()).await,
            None => Ok(None),
        }
    }

    pub fn element(&self, id: u32) -> Element {
        Element {
            frame: self.clone(),
            id,
        }
    }

    pub async fn enter(&self, note: FrameNote) -> Result<Frame> {
        let holder = self.element(note.id);
        let object_id = Some(holder.handle().await?.into());
        let node = self
            .tab
            .call(dom::DescribeNodeParams {
                object_id,
                ..Default::default()
            })
            .await?;
        self.tab
            .frame(
                text(&node["node"]["frameId"]),
                Some(Arc::new(holder)),
                note.backdrop,
            )
            .await
    }

    /// Closed shadow roots that the markup declares never pass through `attachShadow`, and only the protocol
    /// sees them. False if the markup has not all come yet.
    async fn adopt_declared_roots(&self, loader: String) -> Result<bool> {
        let search = network::SearchInResponseBodyParams {
            is_regex: Some(true),
            ..network::SearchInResponseBodyParams::new(
                loader.clone(),
                r#"shadowrootmode\s*=\s*["']?closed"#,
            )
        };
        let (complete, found) = tokio::join!(
            self.ask::<bool>("isParsed", json!({})),
            self.tab.call(search)
        );
        let complete = complete?;
        // Markup that cannot be searched may hold anything.
        if found.is_ok_and(|found| found["result"].as_array().is_some_and(Vec::is_empty)) {
            return Ok(complete);
        }
        let object_id = Some(
            text(
                &self
                    .run("element", argument(json!({ "id": null })), false)
                    .await?["objectId"],
            )
            .to_owned()
            .into(),
        );
        let whole = dom::DescribeNodeParams {
            object_id,
            depth: Some(50),
            pierce: Some(true),
            ..Default::default()
        };
        let document = self.tab.call(whole).await?;
        let mut nodes = vec![&document["node"]];
        while let Some(node) = nodes.pop() {
            nodes.extend(
                ["children", "shadowRoots"]
                    .iter()
                    .filter_map(|field| node[field].as_array())
                    .flatten(),
            );
            if let Some(id) = node["backendNodeId"]
                .as_i64()
                .filter(|_| node["shadowRootType"] == "closed")
            {
                let resolve = dom::ResolveNodeParams {
                    backend_node_id: Some(dom::BackendNodeId::new(id)),
                    execution_context_id: Some(ExecutionContextId::new(self.world.number)),
                    ..Default::default()
                };
                let object_id = Some(
                    text(&self.tab.call(resolve).await?["object"]["objectId"])
                        .to_owned()
                        .into(),
                );
                self.run(
                    "adoptRoot",
                    CallArgument {
                        object_id,
                        ..Default::default()
                    },
                    true,
                )
                .await?;
            }
        }
        Ok(complete)
    }
}

fn argument(value: Value) -> CallArgument {
    CallArgument {
        value: Some(value),
        ..Default::default()
    }
}

impl Element {
    pub(super) async fn ask<T: DeserializeOwned>(
        &self,
        name: &str,
        mut question: Value,
    ) -> Result<T> {
        question["id"] = self.id.into();
        self.frame.ask(name, question).await
    }

    /// The protocol's own name for the node.
    pub(super) async fn handle(&self) -> Result<String> {
        let object = self
            .frame
            .run("element", argument(json!({ "id": self.id })), false)
            .await?;
        Ok(text(&object["objectId"]).to_owned())
    }

    /// The frames that hold it, innermost first.
    pub(super) fn holders(&self) -> impl Iterator<Item = &Element> {
        std::iter::successors(self.frame.holder.as_deref(), |holder| {
            holder.frame.holder.as_deref()
        })
    }

    pub fn is_in(&self, tab: &Arc<Tab>) -> bool {
        Arc::ptr_eq(&self.frame.tab, tab)
    }

    pub async fn facts(&self) -> Result<Facts> {
        self.ask("inspect", json!({})).await
    }

    /// What keeps a person from seeing any of it, or of a frame that holds it.
    pub async fn hindrance(&self) -> Result<Option<Hindrance>> {
        let own: Option<Hindrance> = self.ask("hindrance", json!({})).await?;
        match own {
            None => self.frame.hindrance().await,
            own => Ok(own),
        }
    }

    /// What keeps a person from using it, or a frame that holds it.
    pub async fn restraint(&self) -> Result<Option<Restraint>> {
        for element in std::iter::once(self)
            .chain(self.holders())
            .collect::<Vec<_>>()
        {
            if let Some(restraint) = element.ask("restraint", json!({})).await? {
                return Ok(Some(restraint));
            }
        }
        Ok(None)
    }

    /// Its colours and sizes in words, and whether it is clipped or overlapped.
    pub async fn looks(&self) -> Result<String> {
        self.ask("looks", json!({})).await
    }

    /// The element and those that hold it, innermost first.
    pub async fn levels(&self) -> Result<Vec<Level>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Described {
            id: u32,
            kind: Option<String>,
            is_control: bool,
            names: Vec<Name>,
            texts: Vec<String>,
        }
        let mut levels = Vec::new();
        for element in std::iter::once(self)
            .chain(self.holders())
            .collect::<Vec<_>>()
        {
            for Described {
                id,
                kind,
                is_control,
                names,
                texts,
            } in element.ask::<Vec<Described>>("describe", json!({})).await?
            {
                levels.push(Level {
                    element: element.frame.element(id),
                    kind,
                    is_control,
                    names,
                    texts,
                });
            }
        }
        Ok(levels)
    }

    /// Scrolls it into view if need be, and gives a point in the tab where input would land on it.
    pub async fn reach(&self, need: Need) -> Result<Reach> {
        let reach = self.reach_once(need, false).await?;
        // An element may be in its frame's view while the frame is not in the tab's.
        if matches!(reach, Reach::Obstacle(_)) && self.frame.holder.is_some() {
            return self.reach_once(need, true).await;
        }
        Ok(reach)
    }

    async fn reach_once(
        &self,
        Need {
            enabled,
            guarded,
            offset,
        }: Need,
        centred: bool,
    ) -> Result<Reach> {
        let question =
            json!({ "enabled": enabled, "guarded": guarded, "offset": offset, "centred": centred });
        let mut reach = self.ask("reach", question).await?;
        for holder in self.holders().collect::<Vec<_>>() {
            let Reach::Point(point) = reach else { break };
            reach = holder
                .ask("throughFrame", json!({ "point": point }))
                .await?;
        }
        Ok(reach)
    }

    /// After a guarded press: whether it was stopped because something else had moved under the pointer.
    pub async fn press_missed(&self) -> bool {
        // A page that is being left answers only when the next one comes, and its press plainly landed.
        let leaving = lock(&self.frame.tab.state).navigation.is_some();
        !leaving && self.ask("endGuard", json!({})).await.unwrap_or(false)
    }

    pub async fn scroll_into_view(&self) -> Result<()> {
        self.ask("scrollTo", json!({})).await
    }

    /// The list that a dropdown has opened, where its markup says which.
    pub async fn popup(&self) -> Result<Option<Element>> {
        Ok(self
            .ask::<Option<u32>>("popupOf", json!({}))
            .await?
            .map(|id| self.frame.element(id)))
    }

    pub async fn shows_choice(&self, option: &str) -> Result<bool> {
        self.ask("showsChoice", json!({ "option": option })).await
    }
}
