//! Who sits in the agent's seat and in the referee's.

use tokio::sync::{mpsc, oneshot};

use super::meter::Purse;
use super::renames::Renames;
use crate::model::{Message, Model, Models, Reply, ToolCall};
use crate::walk::Stop;

pub struct Crew {
    pub(super) actor: Actor,
    /// Only a guest may go without one, and its results then say so.
    pub(super) referee: Option<Model>,
    pub(super) purse: Purse,
    pub(super) renames: Renames,
    /// What the user should be told once.
    pub note: Option<String>,
}

pub(super) enum Actor {
    Model(Model),
    Guest(Guest),
}

/// The user's own agent, which calls us and is not called.
pub struct Guest {
    pub name: String,
    pub turns: mpsc::Sender<Turn>,
}

/// What a guest has not seen yet, and the way to send its next request.
pub struct Turn {
    pub messages: Vec<Message>,
    pub answer: oneshot::Sender<ToolCall>,
}

impl From<Models> for Crew {
    fn from(
        Models {
            actor,
            referee,
            note,
        }: Models,
    ) -> Self {
        Self {
            actor: Actor::Model(actor),
            referee: Some(referee),
            purse: Purse::default(),
            renames: Renames::default(),
            note,
        }
    }
}

impl Crew {
    pub fn with_guest(guest: Guest, referee: Option<Model>) -> Self {
        Self {
            actor: Actor::Guest(guest),
            referee,
            purse: Purse::default(),
            renames: Renames::default(),
            note: None,
        }
    }

    pub fn actor_name(&self) -> &str {
        match &self.actor {
            Actor::Model(model) => model.name(),
            Actor::Guest(guest) => &guest.name,
        }
    }

    pub fn referee_name(&self) -> &str {
        self.referee.as_ref().map_or("none", Model::name)
    }
}

impl Guest {
    pub(super) async fn ask(&self, messages: &[Message]) -> Result<Reply, Stop> {
        let seen = messages
            .iter()
            .rposition(|message| matches!(message, Message::Assistant(_)))
            .map_or(0, |last| last + 1);
        let (answer, answered) = oneshot::channel();
        self.turns
            .send(Turn {
                messages: messages[seen..].to_vec(),
                answer,
            })
            .await
            .map_err(|_| Stop::Interrupted)?;
        Ok(Reply::of_call(
            answered.await.map_err(|_| Stop::Interrupted)?,
        ))
    }
}
