//! What a page can ask of the user's device: where it is, and its passkeys.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::browser::{
    PermissionDescriptor, PermissionSetting, SetPermissionParams,
};
use chromiumoxide::cdp::browser_protocol::emulation::SetGeolocationOverrideParams;
use chromiumoxide::cdp::browser_protocol::web_authn::{
    AddCredentialParams, AddVirtualAuthenticatorParams, AuthenticatorId, AuthenticatorProtocol,
    AuthenticatorTransport, Credential, DisableParams, EnableParams, GetCredentialsParams,
    VirtualAuthenticatorOptions,
};
use serde::Deserialize;

use super::connection::ROOT;
use super::events::text;
use super::frame::Frame;
use super::script::regions::{PasskeyAnswer, PasskeyPrompt};
use super::{BrowserError, Result, Session, Tab};
use crate::basics::lock;

const ACCURACY_IN_METRES: f64 = 10.0;

/// What a session's device knows. It ends with the session.
#[derive(Default)]
pub(super) struct Device {
    /// Each new tab is told it too.
    pub location: Option<SetGeolocationOverrideParams>,
    passkeys: Vec<Credential>,
}

impl Session {
    pub async fn allow_location(&self, latitude: f64, longitude: f64) -> Result<()> {
        let location = SetGeolocationOverrideParams {
            latitude: Some(latitude),
            longitude: Some(longitude),
            accuracy: Some(ACCURACY_IN_METRES),
            ..Default::default()
        };
        lock(&self.context.state).device.location = Some(location.clone());
        for tab in self.tabs() {
            tab.call(location.clone()).await?;
        }
        let permission = PermissionDescriptor::new("geolocation");
        let granted = SetPermissionParams {
            browser_context_id: Some(self.context.id.clone().into()),
            ..SetPermissionParams::new(permission, PermissionSetting::Granted)
        };
        self.context.connection.send(ROOT, granted).await?;
        Ok(())
    }

    /// False if the current tab has no such prompt open.
    pub async fn answer_passkey_prompt(&self, accept: bool) -> Result<bool> {
        let tab = self.tab()?;
        let Some(frame) = frame_with_a_prompt(&tab).await else {
            return Ok(false);
        };
        if !accept {
            return answer_prompt(&frame, PasskeyAnswer::Dismiss).await;
        }
        // The browser's authenticator belongs to one tab, so the session keeps the passkeys between prompts.
        let authenticator = add_authenticator(&tab).await?;
        let passkeys = lock(&self.context.state).device.passkeys.clone();
        for passkey in passkeys {
            tab.call(AddCredentialParams::new(authenticator.clone(), passkey))
                .await?;
        }
        let was_open = answer_prompt(&frame, PasskeyAnswer::Accept).await?;
        // A dialog or a closing tab may follow at once. The authenticator then stays, with what it holds.
        if let Ok(held) = tab.call(GetCredentialsParams::new(authenticator)).await {
            let passkeys = Vec::<Credential>::deserialize(&held["credentials"])
                .map_err(|error| BrowserError::Protocol(error.to_string()))?;
            lock(&self.context.state).device.passkeys = passkeys;
            tab.tell(DisableParams {});
        }
        Ok(was_open)
    }
}

async fn frame_with_a_prompt(tab: &Arc<Tab>) -> Option<Frame> {
    for frame in tab.all_frames() {
        let answer = PasskeyAnswer::None;
        if frame.ask(PasskeyPrompt { answer }).await.unwrap_or(false) {
            return Some(frame);
        }
    }
    None
}

/// A page that goes on, or opens a dialog, has had its answer.
async fn answer_prompt(frame: &Frame, answer: PasskeyAnswer) -> Result<bool> {
    match frame.ask(PasskeyPrompt { answer }).await {
        Err(BrowserError::Gone | BrowserError::DialogOpen(_)) => Ok(true),
        was_open => was_open,
    }
}

async fn add_authenticator(tab: &Tab) -> Result<AuthenticatorId> {
    tab.call(EnableParams::default()).await?;
    let options = VirtualAuthenticatorOptions {
        has_resident_key: Some(true),
        has_user_verification: Some(true),
        is_user_verified: Some(true),
        ..VirtualAuthenticatorOptions::new(
            AuthenticatorProtocol::Ctap2,
            AuthenticatorTransport::Internal,
        )
    };
    let added = tab
        .call(AddVirtualAuthenticatorParams::new(options))
        .await?;
    Ok(AuthenticatorId::new(text(&added["authenticatorId"])))
}
