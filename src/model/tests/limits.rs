//! What a request costs, and the limits of accounts and servers.

use super::*;

/// The places of the messages that hold this mark.
fn marked(body: &Value, list: &str, mark: &str) -> Vec<usize> {
    let messages = body[list].as_array().unwrap();
    (0..messages.len())
        .filter(|at| messages[*at].to_string().contains(mark))
        .collect()
}

async fn three_turns(model: &Model) {
    let reply = two_turns(model).await;
    let mut messages = after(&reply);
    messages.extend(after(&reply).into_iter().skip(2));
    model.ask(&messages, &tools()).await.unwrap();
}

#[tokio::test]
async fn each_request_is_marked_where_the_last_one_was_and_never_on_the_newest_page() {
    for (name, mark) in [
        ("openai/gpt-6-luna", "prompt_cache_breakpoint"),
        ("openai/gpt-5.6", "prompt_cache_breakpoint"),
        ("openrouter/openai/gpt-6-sol", "prompt_cache_breakpoint"),
        ("openrouter/anthropic/claude-x", "cache_control"),
    ] {
        let mock = Mock::start([]).await;
        three_turns(&mock.playing(name)).await;
        let bodies = mock.bodies();
        let places: Vec<_> = bodies
            .iter()
            .map(|body| marked(body, "messages", mark))
            .collect();
        assert_eq!(places, [vec![0], vec![0, 1, 3], vec![0, 1, 3, 6]], "{name}");
        let is_explicit = bodies[0]["prompt_cache_options"]["mode"] == "explicit";
        assert_eq!(is_explicit, mark == "prompt_cache_breakpoint");
    }
    for name in [
        "openai/gpt-5.5",
        "openai/gpt-4o",
        "anthropic/claude-x",
        "groq/openai/gpt-6",
    ] {
        let mock = Mock::start([]).await;
        two_turns(&mock.playing(name)).await;
        assert!(!mock.bodies()[1].to_string().contains("cache"), "{name}");
    }
}

#[tokio::test]
async fn breakpoints_follow_to_the_responses_api_and_go_where_they_are_refused() {
    let output =
        json!([{"type": "function_call", "call_id": "a", "name": "click", "arguments": "{}"}]);
    let response = || answer(200, json!({"output": output}));
    let moved = refusal(
        400,
        "Function tools with reasoning_effort are not supported",
    );
    let mock = Mock::start([moved, response(), response()]).await;
    two_turns(&mock.playing("openai/gpt-6-luna")).await;
    let body = &mock.bodies()[2];
    assert_eq!(marked(body, "input", "prompt_cache_breakpoint"), [0, 1, 3]);
    assert_eq!(body["input"][3]["output"][0]["type"], "input_text");

    let mock = Mock::start([refusal(400, "Unknown parameter: 'prompt_cache_options'")]).await;
    two_turns(&mock.playing("openai/gpt-6-luna")).await;
    assert!(!mock.bodies()[2].to_string().contains("cache"));
}

#[tokio::test]
async fn the_output_limit_comes_down_to_what_the_account_allows() {
    let poor = |tokens: u64| {
        refusal(
            402,
            &format!(
                "This request requires more credits, or fewer max_tokens. You requested up to 16384 tokens, but can only afford {tokens}."
            ),
        )
    };
    let limits = |mock: &Mock| {
        Value::from_iter(
            mock.bodies()
                .iter()
                .map(|body| body["max_completion_tokens"].clone()),
        )
    };
    let mock = Mock::start([poor(5000)]).await;
    two_turns(&mock.playing("openrouter/x")).await;
    assert_eq!(limits(&mock), json!([16384, 5000, 5000]));

    let mock = Mock::start([poor(40)]).await;
    let error = ask(&mock.playing("openrouter/x"))
        .await
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("The model \"openrouter/x\"") && error.contains("no credit"),
        "{error}"
    );

    let too_large = || {
        refusal(
            413,
            "Request too large for model `x` in organization `y` service tier `on_demand` on tokens per minute (TPM): Limit 8000, Requested 9500",
        )
    };
    let mock = Mock::start([too_large(), too_large()]).await;
    let error = ask(&mock.playing("groq/x")).await.unwrap_err();
    assert_eq!(limits(&mock), json!([null, 1000]));
    assert!(matches!(error, ModelError::ContextOverflow(_)), "{error}");
}

#[tokio::test]
async fn quotas_spending_limits_and_broken_replies_each_get_their_own_advice() {
    let ended = |reason: &str| {
        (
            200,
            json!({"choices": [{"finish_reason": reason, "message": {"tool_calls": [call("a", "{\"ref")]}}]}),
        )
    };
    let said = |status: u16, message: &str| (status, json!({"error": {"message": message}}));
    let violation =
        json!({"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]});
    let daily = json!([{"error": {"code": 429, "message": "You exceeded your current quota", "details": [violation]}}]);
    let spent = json!({"error": {"type": "rate_limit_error", "message": "No.", "details": {"error_code": "enforced_spend_limit_reached"}}});
    for ((status, body), requests, advice) in [
        ((429, daily), 1, "quota for today"),
        (
            said(429, "Rate limit reached on tokens per day (TPD)"),
            1,
            "quota for today",
        ),
        (
            said(429, "Rate limit exceeded: free-models-per-day"),
            1,
            "quota for today",
        ),
        ((429, spent), 1, "spending limit"),
        (
            said(400, "You have reached your specified API usage limits."),
            1,
            "spending limit",
        ),
        (
            ended("content_filter: PROHIBITED_CONTENT"),
            1,
            "Relax the filter",
        ),
        (
            ended("function_call_filter: MALFORMED_FUNCTION_CALL"),
            3,
            "stronger model",
        ),
        (ended("length"), 2, "limit on its output"),
    ] {
        let mock = Mock::start((0..9).map(|_| answer(status, body.clone()))).await;
        let error = ask(&mock.model()).await.unwrap_err().to_string();
        assert!(error.contains(advice), "{error}");
        assert_eq!(mock.seen().len(), requests, "{error}");
    }
    let whole = json!({"choices": [{"finish_reason": "length", "message": {"tool_calls": [call("a", "{}")]}}]});
    let mock = Mock::start([answer(200, whole)]).await;
    assert_eq!(ask(&mock.model()).await.unwrap().calls[0].id, "a");
}

#[tokio::test]
async fn thinking_that_is_bound_to_an_earlier_page_is_left_out() {
    let thought =
        json!({"tool_calls": [call("a", "{}")], "thinking_blocks": [{"signature": "c2ln"}]});
    let bound = "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.";
    let mock = Mock::start([completion(thought), refusal(400, bound)]).await;
    two_turns(&mock.model()).await;
    let has_it = |body: &Value| body.to_string().contains("thinking_blocks");
    assert_eq!(
        Vec::from_iter(mock.bodies().iter().map(has_it)),
        [false, true, false]
    );
}

#[tokio::test]
async fn ollama_is_asked_for_its_context() {
    let ask_with = async |context: u64, prompt: u64| {
        let reply = json!({"choices": [{"message": {"content": "Yes."}}], "usage": {"prompt_tokens": prompt}});
        let loaded = json!({"models": [{"name": "other:1b", "context_length": 1}, {"name": "x:latest", "context_length": context}]});
        let mock = Mock::start([answer(200, reply), answer(200, loaded)]).await;
        let asked =
            ask(&models(&settings(Some("ollama/x"), Some(mock.url.as_str())), &[]).actor).await;
        assert_eq!(mock.seen()[1].uri, "/api/ps");
        asked
    };
    let error = ask_with(4096, 2000).await.unwrap_err().to_string();
    assert!(
        error.contains("4096") && error.contains("OLLAMA_CONTEXT_LENGTH"),
        "{error}"
    );
    assert!(ask_with(32_768, 9000).await.is_ok());
    let nearly_full = ask_with(32_768, 31_000).await;
    assert!(matches!(nearly_full, Err(ModelError::ContextOverflow(_))));
}
