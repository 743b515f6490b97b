//! One document in one frame, and how requests reach our script in it.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{dom, network, page};
use chromiumoxide::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::events::{World, text};
use super::script::document::{Backdrop, FrameNote, IsParsed, Setting};
use super::script::{self, Request};
use super::{BrowserError, Element, Hindrance, Result, Tab};
use crate::basics::lock;

const WHITE: Backdrop = Some([255.0, 255.0, 255.0, 1.0]);

/// It does not outlive a navigation.
#[derive(Clone)]
pub(super) struct Frame {
    pub tab: Arc<Tab>,
    pub world: World,
    /// The `<iframe>` that holds it.
    pub holder: Option<Arc<Element>>,
    backdrop: Backdrop,
}

impl Tab {
    pub(super) async fn main_frame(self: &Arc<Self>) -> Result<Frame> {
        self.frame(&self.target, None, WHITE).await
    }

    /// Every frame that runs our script, displayed or not.
    pub(super) fn all_frames(self: &Arc<Self>) -> Vec<Frame> {
        let worlds: Vec<World> = lock(&self.state).worlds.values().cloned().collect();
        worlds
            .into_iter()
            .map(|world| Frame {
                tab: self.clone(),
                world,
                holder: None,
                backdrop: WHITE,
            })
            .collect()
    }

    async fn frame(
        self: &Arc<Self>,
        id: &str,
        holder: Option<Arc<Element>>,
        backdrop: Backdrop,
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
    pub async fn ask<R: Request>(&self, request: R) -> Result<R::Answer> {
        let setting = argument(Setting {
            typed: &lock(&self.tab.context.state).typed,
            backdrop: self.backdrop,
        });
        let call = CallFunctionOnParams {
            arguments: Some(vec![argument(R::NAME), argument(request), setting]),
            return_by_value: Some(true),
            await_promise: Some(true),
            ..CallFunctionOnParams::new("(...all) => proofwalk(...all)")
        };
        script::read_reply::<R>(self.run(R::NAME, call).await?["value"].take())
    }

    /// Calls a function in our script's world, and gives the protocol's account of its result.
    async fn run(&self, name: &'static str, call: CallFunctionOnParams) -> Result<Value> {
        let unique_context_id = Some(self.world.unique.to_string());
        let call = CallFunctionOnParams {
            unique_context_id,
            ..call
        };
        let mut reply = self.tab.call(call).await?;
        match reply.get("exceptionDetails") {
            None => Ok(reply["result"].take()),
            Some(thrown) => {
                let problem = text(&thrown["exception"]["description"]);
                Err(BrowserError::Script(name, problem.to_owned()))
            }
        }
    }

    /// The protocol's own name for an element, or with `None` for the root.
    pub async fn handle(&self, id: Option<u32>) -> Result<String> {
        let call = CallFunctionOnParams {
            arguments: Some(vec![argument(id)]),
            ..CallFunctionOnParams::new("(id) => proofwalk.elementIfThere(id)")
        };
        let object = self.run("elementIfThere", call).await?;
        let handle = object["objectId"].as_str().ok_or(BrowserError::Gone)?;
        Ok(handle.to_owned())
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
        let object_id = Some(self.handle(Some(note.id)).await?.into());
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
        let (complete, found) = tokio::join!(self.ask(IsParsed {}), self.tab.call(search));
        let complete = complete?;
        // Markup that cannot be searched may hold anything.
        if found.is_ok_and(|found| found["result"].as_array().is_some_and(Vec::is_empty)) {
            return Ok(complete);
        }
        let object_id = Some(self.handle(None).await?.into());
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
                let root = CallArgument {
                    object_id,
                    ..Default::default()
                };
                let call = CallFunctionOnParams {
                    arguments: Some(vec![root]),
                    ..CallFunctionOnParams::new("(root) => proofwalk.adoptRoot(root)")
                };
                self.run("adoptRoot", call).await?;
            }
        }
        Ok(complete)
    }
}

fn argument(value: impl Serialize) -> CallArgument {
    CallArgument {
        value: Some(json!(value)),
        ..Default::default()
    }
}
