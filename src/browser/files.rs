//! Uploads and downloads, also where the browser's files are not ours.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::dom::{
    BackendNodeId, ResolveNodeParams, SetFileInputFilesParams,
};
use chromiumoxide::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DragData, DragDataItem,
};
use chromiumoxide::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams,
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::events::text;
use super::script::acting::{DropCopies, HasReadDrop, ReachFor, WelcomesDrop};
use super::script::watching::NextFrame;
use super::{Browser, BrowserError, Element, Point, Reach, Result, Tab};
use crate::basics::lock;

/// The drag operation that leaves the file where it is.
const COPY: i64 = 1;

/// The file dialog that a click has opened.
#[derive(Clone, Copy)]
pub struct Chooser {
    pub(super) input: i64,
    pub takes_several: bool,
}

fn unreadable(file: &Path, error: impl std::fmt::Display) -> BrowserError {
    BrowserError::Protocol(format!("{} cannot be read: {error}", file.display()))
}

fn paths_of(files: &[PathBuf]) -> Vec<String> {
    files
        .iter()
        .map(|file| file.display().to_string())
        .collect()
}

/// The files as the page script takes them.
fn copies_of(files: &[PathBuf]) -> Result<Vec<Value>> {
    let copy = |file: &PathBuf| {
        let bytes = std::fs::read(file).map_err(|error| unreadable(file, error))?;
        Ok(json!({
            "name": file.file_name().map(|name| name.to_string_lossy()),
            "type": mime_guess::from_path(file).first_raw().unwrap_or_default(),
            "base64": BASE64_STANDARD.encode(bytes),
        }))
    };
    files.iter().map(copy).collect()
}

impl Tab {
    pub fn forget_chooser(&self) {
        lock(&self.state).chooser = None;
    }

    pub async fn await_chooser(&self, deadline: Instant) -> Option<Chooser> {
        let opened = || lock(&self.state).chooser.take();
        self.context.wait_for(deadline, opened).await
    }

    pub async fn choose_files(&self, chooser: Chooser, files: &[PathBuf]) -> Result<()> {
        let backend_node_id = Some(BackendNodeId::new(chooser.input));
        if !self.context.connection.is_remote {
            let chosen = SetFileInputFilesParams {
                backend_node_id,
                ..SetFileInputFilesParams::new(paths_of(files))
            };
            return self.send_all([chosen]).await;
        }
        let copies = json!(copies_of(files)?);
        let input = self
            .call(ResolveNodeParams {
                backend_node_id,
                ..Default::default()
            })
            .await?;
        self.send_all([on_input(text(&input["object"]["objectId"]), copies)])
            .await
    }
}

impl Element {
    /// Drops files at a point on the element. False if the page does not take them.
    pub async fn drop_files(&self, at: Point, files: &[PathBuf]) -> Result<bool> {
        if self.frame.tab.context.connection.is_remote {
            self.drop_copies(files).await?;
        } else {
            self.drop_paths(at, files).await?;
        }
        Ok(self.ask_unless_left(HasReadDrop {}).await?.unwrap_or(true))
    }

    async fn drop_paths(&self, at: Point, files: &[PathBuf]) -> Result<()> {
        use DispatchDragEventType::{DragCancel, DragEnter, DragOver, Drop};

        let tab = &self.frame.tab;
        // An empty list would be left out of the command, and the browser insists on one.
        let no_link = DragDataItem::new("text/uri-list", "");
        let data = DragData {
            files: Some(paths_of(files)),
            ..DragData::new(vec![no_link], COPY)
        };
        let event = |kind| DispatchDragEventParams::new(kind, at.x, at.y, data.clone());
        // Entering may bring up a layer that takes the drop, which must be entered in turn.
        for kind in [DragEnter, DragOver, DragOver] {
            tab.send_all([event(kind)]).await?;
            self.frame.ask(NextFrame {}).await?;
        }
        let is_welcome = self.frame.ask(WelcomesDrop {}).await?;
        tab.send_all([event(if is_welcome { Drop } else { DragCancel })])
            .await?;
        self.ask_unless_left(NextFrame {}).await.map(drop)
    }

    async fn drop_copies(&self, files: &[PathBuf]) -> Result<()> {
        let in_its_own_frame = ReachFor {
            id: self.id,
            enabled: true,
            guarded: false,
            offset: None,
            centred: false,
        };
        let Reach::Point(point) = self.frame.ask(in_its_own_frame).await? else {
            return Ok(());
        };
        let files = &copies_of(files)?;
        lock(&self.frame.tab.state).traffic.input_sent();
        self.ask_unless_left(DropCopies { point, files })
            .await
            .map(drop)
    }
}

impl Browser {
    /// Reads a file on the browser's machine. A remote one hands it over through a file field.
    pub async fn read_file(&self, file: &Path) -> Result<Vec<u8>> {
        if !self.connection.is_remote {
            return std::fs::read(file).map_err(|error| unreadable(file, error));
        }
        let session = self.new_viewer().await?;
        let tab = session.tab()?;
        let input = tab
            .call(EvaluateParams::new(
                "Object.assign(document.createElement('input'), { type: 'file' })",
            ))
            .await?;
        let input = text(&input["result"]["objectId"]);
        let files = SetFileInputFilesParams::new(vec![file.display().to_string()]);
        tab.call(SetFileInputFilesParams {
            object_id: Some(input.to_owned().into()),
            ..files
        })
        .await?;
        let read = tab.call(on_input(input, Value::Null)).await?;
        let encoded = read["result"]["value"]
            .as_str()
            .ok_or_else(|| unreadable(file, "the browser did not hand it over"))?;
        BASE64_STANDARD
            .decode(encoded)
            .map_err(|error| unreadable(file, error))
    }
}

fn on_input(input: &str, upload: Value) -> CallFunctionOnParams {
    CallFunctionOnParams {
        object_id: Some(input.to_owned().into()),
        arguments: Some(vec![CallArgument {
            value: Some(upload),
            ..Default::default()
        }]),
        await_promise: Some(true),
        return_by_value: Some(true),
        ..CallFunctionOnParams::new(include_str!("page/transfer.js").replace("export ", ""))
    }
}
