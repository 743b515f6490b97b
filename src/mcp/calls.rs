//! Keeps each call's answer until the client has it, so that a call which is sent again is not done again.

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use rmcp::model::{CallToolResult, ContentBlock, RequestId};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

const REPEATED: &str =
    "The same call was already under way or done, so it was not done again. This is its answer.";
const MISSED: &str = "This call was NOT done. An earlier one was cancelled too late to stop it, and this is its answer. Go on from here.";

type Answer = Shared<BoxFuture<'static, CallToolResult>>;

#[derive(Default)]
pub struct Calls(Vec<Call>);

struct Call {
    id: RequestId,
    given_up: CancellationToken,
    request: (String, Value),
    answer: Answer,
    state: State,
}

impl Call {
    /// The next request may be served before the notice of a cancellation, but not before its token is set.
    fn was_cancelled(&self) -> bool {
        self.state == State::Cancelled || self.given_up.is_cancelled()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Awaited,
    /// Kept until the next call, since the client may have given up just as it was sent.
    Answered,
    Cancelled,
}

impl Calls {
    /// The answer to this request. `work` is begun only if it is new, and then runs to its end whoever waits.
    pub fn answer(
        &mut self,
        id: RequestId,
        given_up: CancellationToken,
        request: (String, Value),
        work: BoxFuture<'static, CallToolResult>,
    ) -> BoxFuture<'static, CallToolResult> {
        self.0.retain(|call| call.state != State::Answered);
        let same = self.0.iter().position(|call| call.request == request);
        let missed = self.0.iter().position(Call::was_cancelled);
        if let Some((place, note)) = same.zip(Some(REPEATED)).or(missed.zip(Some(MISSED))) {
            let call = &mut self.0[place];
            (call.id, call.given_up, call.state) = (id, given_up, State::Awaited);
            let noted = move |mut result: CallToolResult| {
                result.content.insert(0, ContentBlock::text(note));
                result
            };
            return call.answer.clone().map(noted).boxed();
        }
        let ended = tokio::spawn(work).map(|ended| {
            ended.unwrap_or_else(|error| {
                CallToolResult::error(vec![ContentBlock::text(error.to_string())])
            })
        });
        let answer = ended.boxed().shared();
        self.0.push(Call {
            id,
            given_up,
            request,
            answer: answer.clone(),
            state: State::Awaited,
        });
        answer.boxed()
    }

    /// A call that was cancelled stays so.
    pub fn note(&mut self, id: &RequestId, state: State) {
        let mut calls = self.0.iter_mut();
        if let Some(call) = calls.find(|call| call.id == *id && call.state != State::Cancelled) {
            call.state = state;
        }
    }
}
