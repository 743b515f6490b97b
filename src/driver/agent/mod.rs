//! The conversation with the acting model.

pub mod description;
mod lasting;
mod naming;

use std::collections::HashMap;
use std::fmt::Write;

pub use lasting::Recorder;

use super::Driver;
use super::crew::Actor;
use super::referee::{list_steps, out_of_reach};
use super::seat::{Answer, Seat, Task};
use super::tools::{Request, agent_tools};
use crate::model::{Message, Model, ModelError, Picture, Reply};
use crate::spec::{Content, Passage};
use crate::walk::{Stop, Walk};

/// The same request on the same page: a warning the second time, the end at this one.
const MOST_REPEATS: usize = 4;
/// The prompt and the test, which never change.
const OPENING: usize = 2;

#[derive(Default)]
pub struct Conversation {
    messages: Vec<Message>,
    /// Where the one message that carries a page is, and what it says without the page.
    last_view: Option<(usize, String)>,
    page: String,
    /// How many of the test's steps the model knows of.
    steps_told: usize,
    mails_told: usize,
}

/// The test and the values of its placeholders, for the agent and the referee alike.
pub fn describe_test(walk: &Walk) -> String {
    let test = walk.test();
    let mut text = format!(
        "# The test: {}\nEntry URL: {}\n",
        test.title, test.entry_url.0
    );
    let mut part = |heading: &str, passages: &[Passage]| {
        if !passages.is_empty() {
            let _ = writeln!(text, "{heading}:");
        }
        for passage in passages {
            let _ = match &passage.content {
                Content::Exact(step) => writeln!(text, "{step}"),
                Content::Prose(prose) => writeln!(text, "{prose}"),
            };
        }
    };
    part("Instructions", &test.instructions);
    text.push_str("Validations:\n");
    for (number, validation) in (1..).zip(&test.validations) {
        let _ = writeln!(text, "{number}. {}", validation.text);
    }
    let values: Vec<String> = walk
        .values
        .listed()
        .iter()
        .map(|(name, value)| format!("{{{name}}} = {value:?}"))
        .collect();
    text + &format!("Placeholders in this run: {}\n", values.join(", "))
}

impl Conversation {
    /// Adds the page as it is now, and drops the one before: only the end of the prompt changes.
    fn show(&mut self, words: String, page: String, picture: Picture) {
        if let Some((index, text)) = self.last_view.take() {
            self.messages[index] = Message::User {
                text,
                pictures: Vec::new(),
            };
        }
        let unchanged = if page == self.page {
            "The page has not changed.\n"
        } else {
            ""
        };
        self.last_view = Some((
            self.messages.len(),
            format!("{words}(an earlier page, left out)"),
        ));
        self.messages.push(Message::User {
            text: format!("{words}{unchanged}<page>\n{}\n</page>", page.trim_end()),
            pictures: vec![picture],
        });
        self.page = page;
    }

    /// Keeps the opening and the newest page, with a summary in place of all between. False if nothing was there.
    fn shorten(&mut self, summary: String) -> bool {
        let Some(view) = self
            .messages
            .pop()
            .filter(|_| self.messages.len() > OPENING + 1)
        else {
            return false;
        };
        self.messages.truncate(OPENING);
        self.messages.push(Message::User {
            text: summary,
            pictures: Vec::new(),
        });
        self.last_view = self
            .last_view
            .take()
            .map(|(_, text)| (self.messages.len(), text));
        self.messages.push(view);
        true
    }
}

impl Driver {
    pub(super) async fn run_agent(&mut self, task: Task) -> Result<(), Stop> {
        self.run_agent_to_end(task).await.map(drop)
    }

    /// Gives what `Answer::Finished` holds.
    pub(super) async fn run_agent_to_end(&mut self, task: Task) -> Result<usize, Stop> {
        self.crew()?;
        self.model_has_acted |= !matches!(task, Task::Resolve { .. });
        if self.conversation.messages.is_empty() {
            let product = self
                .walk
                .setup
                .run
                .product
                .as_ref()
                .map(|product| format!("# About the app\n{product}\n\n"))
                .unwrap_or_default();
            let opening = Message::User {
                text: product + &describe_test(&self.walk),
                pictures: Vec::new(),
            };
            self.conversation.messages = vec![
                Message::System(include_str!("../prompts/agent.md").to_owned()),
                opening,
            ];
        }
        let unseen = list_steps(&self.walk.steps()[self.conversation.steps_told..]);
        let mut words = format!(
            "The steps so far; repeat none that was done:\n{unseen}\n{}\n",
            task.briefing()
        );
        let mut seat = Seat {
            task,
            refused: HashMap::new(),
            claimed_whole: Vec::new(),
            unfinished: None,
        };
        let mut repeats: HashMap<String, usize> = HashMap::new();
        loop {
            let (page, picture) = description::observe(&mut self.walk).await?;
            words.push_str(
                &description::news(&mut self.walk, &mut self.conversation.mails_told).await?,
            );
            let open = self.still_open(&seat);
            if !open.is_empty() {
                let _ = writeln!(words, "Open validations: {open:?}");
            }
            self.conversation
                .show(std::mem::take(&mut words), page, Picture(picture));
            let reply = self.ask_actor(&seat).await?;
            if let Some(finished) = self.answer_calls(&mut seat, &reply).await? {
                return Ok(finished);
            }
            if reply.calls.is_empty() {
                words.push_str("Words alone do nothing here. Call a tool.\n");
            }
            let calls: Vec<_> = reply
                .calls
                .iter()
                .map(|call| (&call.name, &call.arguments))
                .collect();
            let times = repeats
                .entry(format!("{calls:?}{}", self.conversation.page))
                .or_default();
            *times += 1;
            match *times {
                1 => {}
                MOST_REPEATS => return Err(Stop::Refused("the model kept repeating itself".into())),
                _ => words.push_str("Warning: you have sent this before, on the same page. Do something else, or give up.\n"),
            }
        }
    }

    async fn ask_actor(&mut self, seat: &Seat) -> Result<Reply, Stop> {
        let crew = self.crew()?;
        self.meter.allow_call(
            self.walk.settings().budget,
            self.walk.steps().len(),
            &crew.purse,
        )?;
        let reply = match &crew.actor {
            Actor::Model(model) => self.ask_model(model, seat).await.map_err(out_of_reach)?,
            Actor::Guest(guest) => guest.ask(&self.conversation.messages).await?,
        };
        self.meter.count(&reply, false, &crew.purse);
        Ok(reply)
    }

    async fn ask_model(&mut self, model: &Model, seat: &Seat) -> Result<Reply, ModelError> {
        let tools = agent_tools();
        let reply = model.ask(&self.conversation.messages, &tools).await;
        let summary = || {
            format!(
                "{}\nDone so far:\n{}",
                seat.task.briefing(),
                list_steps(self.walk.steps())
            )
        };
        if matches!(reply, Err(ModelError::ContextOverflow(_)))
            && self.conversation.shorten(summary())
        {
            return model.ask(&self.conversation.messages, &tools).await;
        }
        reply
    }

    /// Every call gets its result, even when the task ends: the conversation may go on with another.
    async fn answer_calls(
        &mut self,
        seat: &mut Seat,
        reply: &Reply,
    ) -> Result<Option<usize>, Stop> {
        self.conversation
            .messages
            .push(Message::Assistant(reply.clone()));
        let mut ending = Ok(None);
        let mut halted = false;
        for call in &reply.calls {
            let answer = match Request::read(call) {
                _ if halted => Ok(Answer::Halted(
                    "Not tried, because an earlier call ended the batch.".into(),
                )),
                Ok(request) => self.serve(seat, request).await,
                Err(problem) => Ok(Answer::Halted(format!("Not done: {problem}"))),
            };
            halted = !matches!(answer, Ok(Answer::Went(_)));
            let text = match answer {
                Ok(Answer::Went(text) | Answer::Halted(text)) => text,
                Ok(Answer::Finished(value)) => {
                    ending = Ok(Some(value));
                    "The task is over.".to_owned()
                }
                Err(stop) => {
                    let text = format!("The task is over: {stop}");
                    ending = Err(stop);
                    text
                }
            };
            self.conversation.messages.push(Message::ToolResult {
                call_id: call.id.clone(),
                text,
            });
        }
        self.conversation.steps_told = self.walk.steps().len();
        ending
    }
}
