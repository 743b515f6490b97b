//! Who acts and who referees: in a whole run, and in one test.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::agent::Agent;
use super::meter::{Meter, Role, RunTokens};
use super::referee::{NO_REFEREE, Referee};
use crate::config::ModelSettings;
use crate::model::{Message, Model, Models, Reply, ToolCall};
use crate::outcome::TestResult;
use crate::walk::Stop;

/// What the tests of a run share.
pub struct Participants {
    actor: Actor,
    /// Only an external agent may go without one, and its results then say so.
    referee: Option<Model>,
    tokens: Arc<RunTokens>,
    /// What the user should be told once.
    pub note: Option<String>,
}

/// The agent and the referee of one test, with what they have seen and spent.
pub struct TestModels {
    pub agent: Agent,
    pub referee: Referee,
}

#[derive(Clone)]
pub enum Actor {
    Model(Model),
    External(ExternalAgent),
}

/// The user's own agent, which calls us and is not called.
#[derive(Clone)]
pub struct ExternalAgent {
    pub name: String,
    pub turns: mpsc::Sender<Turn>,
}

/// What an external agent has not seen yet, and the way to send its next request.
pub struct Turn {
    pub messages: Vec<Message>,
    pub answer: oneshot::Sender<ToolCall>,
}

impl From<Models> for Participants {
    fn from(models: Models) -> Self {
        Self {
            note: models.note,
            ..Self::new(Actor::Model(models.actor), Some(models.referee))
        }
    }
}

impl Participants {
    fn new(actor: Actor, referee: Option<Model>) -> Self {
        Self {
            actor,
            referee,
            tokens: Arc::default(),
            note: None,
        }
    }

    pub fn with_guest(agent: ExternalAgent, referee: Option<Model>) -> Self {
        Self::new(Actor::External(agent), referee)
    }

    pub fn actor_name(&self) -> &str {
        match &self.actor {
            Actor::Model(model) => model.name(),
            Actor::External(agent) => &agent.name,
        }
    }

    pub fn referee_name(&self) -> &str {
        self.referee.as_ref().map_or("none", Model::name)
    }

    pub(super) fn for_a_test(&self) -> TestModels {
        let meter = |role| Meter::new(role, self.tokens.clone());
        TestModels {
            agent: Agent::new(self.actor.clone(), meter(Role::Agent)),
            referee: Referee::new(self.referee.clone(), meter(Role::Referee)),
        }
    }
}

impl TestModels {
    /// Adds what they spent, and whether a referee was missed.
    pub fn enter_in(&self, result: &mut TestResult, prices: &ModelSettings) {
        self.agent.meter.enter_in(result, prices);
        self.referee.meter.enter_in(result, prices);
        if self.referee.was_missed {
            result.notes.push(NO_REFEREE.to_owned());
        }
    }
}

impl ExternalAgent {
    pub(super) async fn ask(&self, messages: &[Message]) -> Result<Reply, Stop> {
        let seen = messages
            .iter()
            .rposition(|message| matches!(message, Message::Assistant(_)))
            .map_or(0, |last| last + 1);
        let (answer, answered) = oneshot::channel();
        let messages = messages[seen..].to_vec();
        let sent = self.turns.send(Turn { messages, answer }).await;
        sent.map_err(|_| Stop::Interrupted)?;
        let call = answered.await.map_err(|_| Stop::Interrupted)?;
        Ok(Reply::of_call(call))
    }
}
