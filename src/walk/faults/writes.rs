//! Faults in requests: a write that is lost or fails, and an address that leads nowhere.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use url::Url;

use super::mails::BROKEN_LINK;
use super::plan::Tampering;
use super::{Planter, State, Survey, naming};
use crate::basics::pattern;
use crate::browser::{Asked, Reply, Tap, Treatment};
use crate::steps::Action;

/// The last words of the names of requests that are sent as writes, and only read or report.
static ONLY_READS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"[/ ._-](?:(?i:search|query|filter|list|lookup|preview|validate|suggest|autocomplete|analytics|telemetry|track",
        r"|collect|metrics|logs?|beacon|rum|heartbeat|ping|poll|keep-?alive|presence)|(?:get|list|search|find|fetch)[A-Z_]\w*)/?$",
        r"|/socket\.io|/sockjs|/message-bus/"
    ))
});
static GRAPHQL_READ: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""query"\s*:\s*"(?:\s|\\n)*(?:query\b|\{)"#));
/// A form that has come back with its errors marked.
static MARKS_AN_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?i)aria-invalid=["']?true|\b(?:class|id)=["'](?:[^"']*[ _-])?"#,
        r#"(?:error|errors|errorlist|errorExplanation|invalid|alert-danger)(?: [^"']*)?["'][^>]*>(?:\s|<[^/][^>]*>)*[^<\s]"#
    ))
});
static GIVES_A_TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)"(?:(?:access|id|auth|session)_?)?(?:token|jwt)"\s*:\s*""#));
/// Cookies that carry a message to the next page. Any other may be the healthy run's login.
static CARRIES_A_MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^[^=]*(?:flash|message|notice|toast|alert)"));

pub struct SeenWrite {
    id: String,
    network_id: String,
    pub name: String,
    url: Url,
    body: String,
    /// The acting step.
    pub step: usize,
    /// How many of that name came before it.
    nth: usize,
    pub is_in_main_part: bool,
    reply: Option<Reply>,
}

impl SeenWrite {
    /// Why a fault in it would say nothing of the test.
    pub fn reason_to_leave(&self, survey: &Survey) -> Option<&'static str> {
        let namesakes = || survey.writes.iter().filter(|other| other.name == self.name);
        let digitless =
            |write: &Self| format!("{} {}", write.url, write.body).replace(char::is_numeric, "");
        let repeats = |write: &Self| {
            let in_its_step = namesakes().filter(|other| other.step == write.step);
            in_its_step
                .filter(|other| digitless(other) == digitless(write))
                .count()
                > 1
        };
        let loads_a_page = |write: &Self| {
            let step = write
                .step
                .checked_sub(1)
                .and_then(|index| survey.steps.get(index));
            step.is_none_or(|step| {
                matches!(
                    step.action,
                    Action::Open(_) | Action::Reload | Action::GoBack | Action::SwitchUser(_)
                )
            })
        };
        let is_unasked = |other: &Self| {
            digitless(other) == digitless(self) && (repeats(other) || loads_a_page(other))
        };
        // An autosave is sent by a timer too.
        let is_a_poll = survey.polls.contains(&self.network_id)
            && !naming::has_a_fresh_value(&self.body, &survey.placeholders);
        if ONLY_READS.is_match(&self.name) || GRAPHQL_READ.is_match(&self.body) {
            Some("it seems only to read or to report")
        } else if is_a_poll || namesakes().any(is_unasked) {
            Some("the page sends it by itself")
        } else {
            match &self.reply {
                None => Some("its answer was not seen"),
                Some(reply) => is_a_refusal(reply).then_some("the app refused it"),
            }
        }
    }

    /// The healthy answer to a sign-in would sign the page in, so such a write cannot be lost.
    pub fn can_be_lost(&self) -> bool {
        (self.reply.as_ref())
            .is_some_and(|reply| !GIVES_A_TOKEN.is_match(&String::from_utf8_lossy(&reply.body)))
    }

    pub fn has_a_fresh_value(&self, survey: &Survey) -> bool {
        naming::has_a_fresh_value(&format!("{} {}", self.url, self.body), &survey.placeholders)
    }

    /// Where the record that it made can be read. The healthy run's must not stand in for a lost one.
    fn path_of_new_record(&self) -> Option<String> {
        let reply = self.reply.as_ref()?;
        if let Some(location) = reply.header("location") {
            let path = self
                .url
                .join(location)
                .ok()?
                .path()
                .trim_end_matches('/')
                .to_owned();
            let is_new = |part: &str| {
                part.contains(char::is_numeric)
                    && !self.url.path().split('/').any(|own| own == part)
            };
            return path.split('/').any(is_new).then_some(path);
        }
        let json: Value = serde_json::from_slice(&reply.body).ok()?;
        let id = json.get("id").or(json["data"].get("id"))?;
        let id = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        Some(format!("{}/{id}", self.url.path().trim_end_matches('/')))
    }
}

fn is_a_refusal(reply: &Reply) -> bool {
    let is_given = |value: &Value| match value {
        Value::Null => false,
        Value::Bool(is_so) => *is_so,
        Value::Number(number) => number.as_i64() != Some(0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    };
    let says_no = match serde_json::from_slice::<Value>(&reply.body) {
        Ok(json) => {
            is_given(&json["error"])
                || is_given(&json["errors"])
                || json["ok"] == false
                || json["success"] == false
                || json["status"] == "error"
        }
        Err(_) => MARKS_AN_ERROR.is_match(&String::from_utf8_lossy(&reply.body)),
    };
    !(200..400).contains(&reply.status) || says_no
}

/// `like` gives the headers that let a page of another origin read it.
fn error_page(status: i64, words: &str, like: Option<&Reply>) -> Reply {
    let headers = like.into_iter().flat_map(|reply| &reply.headers);
    let shared = headers.filter(|(name, _)| name.to_lowercase().starts_with("access-control-"));
    let kind = ("Content-Type".to_owned(), "text/plain".to_owned());
    Reply {
        status,
        headers: shared.cloned().chain([kind]).collect(),
        body: words.into(),
    }
}

fn as_in_the_healthy_run(reply: &Reply, state: &State, healthy: &Survey) -> Reply {
    let is_kept = |(name, value): &&(String, String)| match name.to_lowercase().as_str() {
        "content-length" | "content-encoding" | "transfer-encoding" => false,
        "set-cookie" => CARRIES_A_MESSAGE.is_match(value),
        _ => true,
    };
    let headers = reply.headers.iter().filter(is_kept);
    Reply {
        status: reply.status,
        headers: headers
            .map(|(name, value)| (name.clone(), state.translated(value, healthy)))
            .collect(),
        body: match std::str::from_utf8(&reply.body) {
            Ok(text) => state.translated(text, healthy).into(),
            Err(_) => reply.body.clone(),
        },
    }
}

impl Planter {
    fn answer_to_a_read(&self, url: &Url, state: &State) -> Option<Reply> {
        let not_found = |like: Option<&Reply>| Some(error_page(404, "Not Found", like));
        if url.path().starts_with(BROKEN_LINK) {
            return not_found(None);
        }
        let (
            Tampering::Write {
                index,
                is_lost: true,
            },
            healthy,
        ) = self.tampering(state)?
        else {
            return None;
        };
        let write = &healthy.writes[*index];
        let record = state.planted_at.and_then(|_| write.path_of_new_record())?;
        let rest = url.path().strip_prefix(&record)?;
        not_found(write.reply.as_ref()).filter(|_| rest.is_empty() || rest.starts_with('/'))
    }

    fn answer_to_a_write(&self, name: &str, nth: usize, state: &mut State) -> Option<Reply> {
        let (Tampering::Write { index, is_lost }, healthy) = self.tampering(state)? else {
            return None;
        };
        let write = &healthy.writes[*index];
        // A page that tries again by itself meets the same fault.
        let is_a_retry = state.planted_at == Some(state.acting_step);
        let reply = (write.reply.as_ref())
            .filter(|_| write.name == name && (write.nth == nth || is_a_retry))?;
        state.note_planted();
        Some(match is_lost {
            true => as_in_the_healthy_run(reply, state, healthy),
            false => error_page(500, "Internal Server Error", Some(reply)),
        })
    }
}

impl Tap for Planter {
    fn asked(&self, request: &Asked) -> Treatment {
        let mut state = self.state();
        // An address that a fault made up never reaches the app, whatever is asked of it.
        let is_a_read = matches!(request.method, "GET" | "HEAD" | "OPTIONS");
        if is_a_read || request.url.path().starts_with(BROKEN_LINK) {
            let answer = self.answer_to_a_read(request.url, &state);
            return answer.map_or(Treatment::Send, Treatment::Answer);
        }
        let name = naming::name_of_request(
            request.method,
            request.url,
            request.body,
            &state.seen.placeholders,
        );
        let nth = state
            .seen
            .writes
            .iter()
            .filter(|other| other.name == name)
            .count();
        let answer = self.answer_to_a_write(&name, nth, &mut state);
        let write = SeenWrite {
            id: request.id.to_owned(),
            network_id: request.network_id.to_owned(),
            name,
            url: request.url.clone(),
            body: request.body.to_owned(),
            step: state.acting_step,
            nth,
            is_in_main_part: state.is_in_main_part(),
            reply: None,
        };
        state.seen.writes.push(write);
        match answer {
            Some(reply) => Treatment::Answer(reply),
            None if self.is_trying() => Treatment::Send,
            None => Treatment::SendAndListen,
        }
    }

    fn polled(&self, network_id: &str) {
        self.state().seen.polls.insert(network_id.to_owned());
    }

    fn answered(&self, id: &str, reply: Reply) {
        if let Some(write) = self
            .state()
            .seen
            .writes
            .iter_mut()
            .rfind(|write| write.id == id)
        {
            write.reply = Some(reply);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_may_come_with_any_status() {
        let is_refused = |status, body: &str| is_a_refusal(&error_page(status, body, None));
        for body in [
            r#"{"errors":[{"message":"taken"}]}"#,
            r#"{"ok":false}"#,
            r#"<ul class="errorlist nonfield"><li>Wrong password</li></ul>"#,
            r#"<input aria-invalid="true">"#,
        ] {
            assert!(is_refused(200, body), "{body}");
        }
        for body in [
            r#"{"error":null,"errors":[]}"#,
            r#"<p class="error"></p><p>Saved</p>"#,
            "",
        ] {
            assert!(!is_refused(200, body), "{body}");
        }
        assert!(is_refused(422, "") && !is_refused(303, ""));
    }
}
