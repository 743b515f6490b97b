//! Listens to the workers that a page starts, whose requests and errors are the page's too.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{network, target};
use chromiumoxide::cdp::js_protocol::runtime;
use serde_json::Value;

use super::Tab;
use super::events::text;
use crate::basics::lock;

/// Has each new worker wait until it is listened to.
pub(super) fn attach_to_workers() -> target::SetAutoAttachParams {
    let only = |kind: &str| target::FilterEntry {
        exclude: None,
        r#type: Some(kind.into()),
    };
    target::SetAutoAttachParams {
        flatten: Some(true),
        // A service worker is made to wait too, even when the filter leaves it out.
        filter: Some(target::TargetFilter::new(vec![
            only("worker"),
            only("service_worker"),
        ])),
        ..target::SetAutoAttachParams::new(true, true)
    }
}

impl Tab {
    pub(super) fn hear_target(self: &Arc<Self>, name: &str, event: &Value) {
        let (connection, session) = (&self.context.connection, text(&event["sessionId"]));
        match name {
            target::EventAttachedToTarget::IDENTIFIER => {
                if event["targetInfo"]["type"] == "worker" {
                    self.listen_to_worker(session);
                }
                connection.tell(session, runtime::RunIfWaitingForDebuggerParams {});
            }
            target::EventDetachedFromTarget::IDENTIFIER => {
                connection.forget(session);
                lock(&self.state).traffic.abandon(session);
            }
            _ => {}
        }
    }

    fn listen_to_worker(self: &Arc<Self>, session: &str) {
        let (tab, worker) = (Arc::downgrade(self), session.to_owned());
        let hear = move |name: &str, event: &Value| {
            let Some(tab) = tab.upgrade() else { return };
            match name {
                network::EventRequestWillBeSent::IDENTIFIER => {
                    // Its requests name no loader, and end when the worker does.
                    let mut event = event.clone();
                    event["loaderId"] = worker.as_str().into();
                    tab.hear(name, &event);
                }
                runtime::EventExceptionThrown::IDENTIFIER
                | runtime::EventConsoleApiCalled::IDENTIFIER => tab.hear(name, event),
                _ if name.starts_with("Network.") || name.starts_with("Target.") => {
                    tab.hear(name, event)
                }
                _ => {}
            }
        };
        let connection = &self.context.connection;
        connection.listen(session, Arc::new(hear));
        connection.tell(session, runtime::EnableParams {});
        connection.tell(session, network::EnableParams::default());
        connection.tell(session, attach_to_workers());
    }
}
