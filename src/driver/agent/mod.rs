//! The acting model: it is shown the page, asks for steps and makes claims, turn by turn until its task ends.

mod claims;
mod conversation;
pub mod description;
mod misquote;
pub mod news;
mod recorder;
mod refusals;
mod requests;
mod task;
mod tools;

use std::collections::HashMap;
use std::fmt::Write;

pub(super) use recorder::Recorder;
pub use recorder::lasting_name;
pub use task::{Ending, Task};
pub use tools::agent_tools;

use super::listing::{describe_test, list_steps, with_the_language};
use super::meter::{Meter, out_of_reach};
use super::participants::Actor;
use super::referee::Referee;
use crate::model::{Message, Model, ModelError, Picture, Reply};
use crate::steps::Step;
use crate::walk::{Stop, Walk};
use claims::Claims;
use conversation::Conversation;
use requests::Requests;
use task::Answer;
use tools::Request;

/// The same request on the same page: a warning the second time, the end at this one.
const MOST_REPEATS: usize = 4;

pub struct Agent {
    actor: Actor,
    pub meter: Meter,
    /// Once a model has chosen a step, no pass goes without the referee.
    pub has_acted: bool,
    /// An earlier recording of the test, in words for the model.
    guide: String,
    memory: Option<Memory>,
}

/// What the model has been told, over all the tasks of a test.
struct Memory {
    conversation: Conversation,
    last_page: String,
    steps_told: usize,
    news_told: news::Told,
}

impl Agent {
    pub fn new(actor: Actor, meter: Meter) -> Self {
        Self {
            actor,
            meter,
            has_acted: false,
            guide: String::new(),
            memory: None,
        }
    }

    pub fn take_as_guide(&mut self, steps: &[Step]) {
        let lines: Vec<String> = steps.iter().map(Step::to_string).collect();
        self.guide = format!(
            "\n{}{}\n\n",
            include_str!("../prompts/guide.md"),
            lines.join("\n")
        );
    }

    /// The next task starts a new conversation.
    pub fn forget(&mut self) {
        self.memory = None;
    }

    pub async fn run(
        &mut self,
        task: Task,
        walk: &mut Walk,
        referee: &mut Referee,
    ) -> Result<Ending, Stop> {
        self.has_acted |= !task.only_looks();
        let memory = self
            .memory
            .get_or_insert_with(|| Memory::new(walk, &self.guide));
        let done = match &walk.steps()[memory.steps_told..] {
            [] => String::new(),
            steps => format!(
                "The steps so far; repeat none that was done:\n{}\n",
                list_steps(steps)
            ),
        };
        let briefing = task.briefing(walk.test());
        memory.conversation.tell(&format!("{done}{briefing}\n"));
        let mut claims = Claims::default();
        let mut repeats: HashMap<String, usize> = HashMap::new();
        loop {
            let view = memory.look(walk, &task).await?;
            (self.meter).check_budgets(walk.settings().budget, walk.steps().len())?;
            let summary = || {
                let steps = list_steps(walk.steps());
                format!("{}\nDone so far:\n{steps}", task.briefing(walk.test()))
            };
            let conversation = &mut memory.conversation;
            let reply = ask(&self.actor, &mut self.meter, conversation, &view, summary).await?;
            let mut requests = Requests {
                walk,
                referee,
                meter: &self.meter,
                task: &task,
                claims: &mut claims,
            };
            let ending = answer_calls(&mut requests, conversation, &reply).await;
            memory.steps_told = walk.steps().len();
            if let Some(ending) = ending {
                return ending;
            }
            if reply.calls.is_empty() {
                conversation.tell("Words alone do nothing here. Call a tool.\n");
            }
            let calls = reply.calls.iter().map(|call| (&call.name, &call.arguments));
            let sent = format!("{:?}{}", calls.collect::<Vec<_>>(), memory.last_page);
            let times = repeats.entry(sent).or_default();
            *times += 1;
            match *times {
                1 => {}
                MOST_REPEATS => return Err(Stop::Refused("the model kept repeating itself".into())),
                _ => conversation.tell("Warning: you have sent this before, on the same page. Do something else, or give up.\n"),
            }
        }
    }
}

impl Memory {
    fn new(walk: &Walk, guide: &str) -> Self {
        let product = walk.setup.run.product.as_ref();
        let product = product.map(|product| format!("# About the app\n{product}\n\n"));
        let opening = product.unwrap_or_default() + &describe_test(walk) + guide;
        Self {
            conversation: Conversation::new(prompt(), opening),
            last_page: String::new(),
            steps_told: 0,
            news_told: news::Told::default(),
        }
    }

    /// Tells what is new, and gives the page as text and as a picture.
    async fn look(&mut self, walk: &mut Walk, task: &Task) -> Result<(String, Picture), Stop> {
        let (page, picture) = description::observe(walk).await?;
        let mut news = news::news(walk, &mut self.news_told).await?;
        let open = task.still_open(&walk.verdicts);
        if !open.is_empty() {
            let _ = writeln!(news, "Open validations: {open:?}");
        }
        self.conversation.tell(&news);
        let unchanged = match page == self.last_page {
            true => "The page has not changed.\n",
            false => "",
        };
        let text = format!("{unchanged}<page>\n{}\n</page>", page.trim_end());
        self.last_page = page;
        Ok((text, Picture(picture)))
    }
}

fn prompt() -> String {
    with_the_language(include_str!("../prompts/agent.md"))
}

/// Whether the model answers the agent's own instructions and tools with a call.
pub async fn calls_tools(model: &Model) -> Result<bool, ModelError> {
    let text = "Your task: press the button.\n<page>\ne1 button \"Start\"\n</page>".to_owned();
    let pictures = Vec::new();
    let messages = [Message::System(prompt()), Message::User { text, pictures }];
    Ok(!model.ask(&messages, &agent_tools()).await?.calls.is_empty())
}

/// A conversation that overflows the model's context is sent once more, with `summary` for its middle.
async fn ask(
    actor: &Actor,
    meter: &mut Meter,
    conversation: &mut Conversation,
    (page, picture): &(String, Picture),
    summary: impl FnOnce() -> String,
) -> Result<Reply, Stop> {
    let messages = conversation.with_page(page, picture);
    let model = match actor {
        Actor::Model(model) => model,
        Actor::External(agent) => return meter.count(&agent.name, agent.ask(&messages)).await,
    };
    let (name, tools) = (model.name(), agent_tools());
    let mut reply = meter.count(name, model.ask(&messages, &tools)).await;
    if matches!(reply, Err(ModelError::ContextOverflow(_))) && conversation.shorten(&summary()) {
        let messages = conversation.with_page(page, picture);
        reply = meter.count(name, model.ask(&messages, &tools)).await;
    }
    reply.map_err(out_of_reach)
}

/// Gives how the task ended, if it did. Every call gets its result even then: another task may follow.
async fn answer_calls(
    requests: &mut Requests<'_>,
    conversation: &mut Conversation,
    reply: &Reply,
) -> Option<Result<Ending, Stop>> {
    conversation.add_reply(reply);
    let mut ending = None;
    let mut halted = false;
    for call in &reply.calls {
        let answer = match Request::read(call) {
            _ if halted => Ok(Answer::Halted(
                "Not tried, because an earlier call ended the batch.".into(),
            )),
            Ok(request) => requests.serve(request).await,
            Err(problem) => Ok(Answer::Halted(format!("Not done: {problem}"))),
        };
        halted = !matches!(answer, Ok(Answer::Done(_)));
        let text = match answer {
            Ok(Answer::Done(text) | Answer::Halted(text)) => text,
            Ok(Answer::Finished(how, text)) => {
                ending = Some(Ok(how));
                format!("{text}\nThe task is over.").trim_start().to_owned()
            }
            Err(stop) => {
                let text = format!("The task is over: {stop}");
                ending = Some(Err(stop));
                text
            }
        };
        conversation.add_result(call.id.clone(), text);
    }
    ending
}
