//! Uploads and downloads, also where the browser's files are not ours.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::dom::{
    BackendNodeId, ResolveNodeParams, SetFileInputFilesParams,
};
use chromiumoxide::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams,
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::events::text;
use super::{Browser, BrowserError, Result, Tab};
use crate::basics::lock;

fn unreadable(file: &Path, error: impl std::fmt::Display) -> BrowserError {
    BrowserError::Protocol(format!("{} cannot be read: {error}", file.display()))
}

impl Tab {
    pub fn forget_chooser(&self) {
        lock(&self.state).chooser = None;
    }

    /// Gives the file to the chooser that a click has opened. False if none opens in time.
    pub async fn choose_file(&self, file: &Path, deadline: Instant) -> Result<bool> {
        let Some(input) = self
            .context
            .wait_for(deadline, || lock(&self.state).chooser.take())
            .await
        else {
            return Ok(false);
        };
        let backend_node_id = Some(BackendNodeId::new(input));
        if !self.context.connection.is_remote {
            let files = SetFileInputFilesParams::new(vec![file.display().to_string()]);
            self.send_all([SetFileInputFilesParams {
                backend_node_id,
                ..files
            }])
            .await?;
            return Ok(true);
        }
        let bytes = std::fs::read(file).map_err(|error| unreadable(file, error))?;
        let upload = json!({
            "name": file.file_name().map(|name| name.to_string_lossy()),
            "type": mime_guess::from_path(file).first_raw().unwrap_or_default(),
            "base64": BASE64_STANDARD.encode(bytes),
        });
        let input = self
            .call(ResolveNodeParams {
                backend_node_id,
                ..Default::default()
            })
            .await?;
        self.send_all([on_input(text(&input["object"]["objectId"]), upload)])
            .await?;
        Ok(true)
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
