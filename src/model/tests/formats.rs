//! What is sent, and how the replies of different providers are read and echoed.

use super::*;
use crate::outcome::Tokens;

#[tokio::test]
async fn the_first_request_is_the_plainest_one() {
    let mock = Mock::start([]).await;
    let reply = ask(&mock.model()).await.unwrap();
    assert_eq!(mock.seen()[0].uri, "/v1/chat/completions");
    assert_eq!(
        mock.bodies()[0],
        json!({
            "model": "some-model",
            "messages": [
                {"role": "system", "content": "You test apps."},
                {"role": "user", "content": [
                    {"type": "text", "text": "The page."},
                    {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64,AA=="}},
                ]},
            ],
            "tools": [{"type": "function", "function": {
                "name": "click", "description": "Clicks an element.", "parameters": tools()[0].parameters,
            }}],
            "tool_choice": "required",
        })
    );
    assert_eq!(reply.calls[0].name, "click");
    assert_eq!(reply.calls[0].arguments, Ok(json!({"ref": "e1"})));
    assert_eq!(reply.tokens, Tokens::default());
}

#[tokio::test]
async fn no_tools_and_no_name_leave_their_fields_out() {
    let mock = Mock::start([completion(json!({"content": "Yes."}))]).await;
    let model = models(&settings(None, Some(mock.url.as_str())), &[]).actor;
    assert_eq!(model.ask(&[page(0)], &[]).await.unwrap().text, "Yes.");
    assert_eq!(
        mock.bodies()[0],
        json!({"messages": [{"role": "user", "content": "The page."}]})
    );
}

#[tokio::test]
async fn an_address_is_taken_as_people_paste_it() {
    for (ending, path) in [
        ("/", "/v1/chat/completions"),
        ("//", "/v1/chat/completions"),
        ("/chat/completions", "/v1/chat/completions"),
        ("/?api-version=1", "/v1/chat/completions?api-version=1"),
    ] {
        let mock = Mock::start([]).await;
        let url = format!("{}{ending}", mock.url);
        ask(&models(&settings(None, Some(&url)), &[]).actor)
            .await
            .unwrap();
        assert_eq!(mock.seen()[0].uri, path);
    }
}

#[tokio::test]
async fn tokens_are_read_under_every_name() {
    for usage in [
        json!({"prompt_tokens": 90, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 60}}),
        json!({"prompt_tokens": 90, "completion_tokens": 7, "prompt_tokens_details": null, "prompt_cache_hit_tokens": 60}),
        json!({"input_tokens": 90, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 60}}),
        json!({"prompt_tokens": 90, "completion_tokens": 2, "total_tokens": 97, "prompt_cache_hit_tokens": 60}),
    ] {
        let body = json!({"service_tier": "on_demand", "choices": [{"message": {"content": "Yes."}}], "usage": usage});
        let mock = Mock::start([answer(200, body)]).await;
        let tokens = ask(&mock.model()).await.unwrap().tokens;
        assert_eq!(
            tokens,
            Tokens {
                input: 90,
                cached: 60,
                cache_writes: 0,
                output: 7
            },
            "{usage}"
        );
    }
}

#[tokio::test]
async fn broken_arguments_are_reported_and_not_resent() {
    let calls = [call("a", r#"{"ref": "#), call("b", "[1]"), call("c", "")];
    let mock = Mock::start([completion(json!({"tool_calls": calls}))]).await;
    let calls = two_turns(&mock.model()).await.calls;
    assert!(
        calls[0]
            .arguments
            .as_ref()
            .unwrap_err()
            .contains("not valid JSON")
    );
    assert!(
        calls[1]
            .arguments
            .as_ref()
            .unwrap_err()
            .contains("not a JSON object")
    );
    assert_eq!(calls[2].arguments, Ok(json!({})));
    assert_eq!(
        mock.bodies()[1]["messages"][2]["tool_calls"],
        json!([call("a", "{}"), call("b", "{}"), call("c", "{}")])
    );
}

#[tokio::test]
async fn an_empty_reply_is_not_resent_empty() {
    let mock = Mock::start([completion(json!({"content": null, "tool_calls": []}))]).await;
    two_turns(&mock.model()).await;
    assert_eq!(
        mock.bodies()[1]["messages"][2],
        json!({"role": "assistant", "content": "(no answer)"})
    );
}

#[tokio::test]
async fn reasoning_goes_back_to_its_author_only() {
    let message = json!({
        "role": "assistant",
        "content": null,
        "reasoning_content": "Hmm.",
        "reasoning_details": [{"type": "reasoning.encrypted", "data": "abc"}],
        "tool_calls": [call("a", "{}")],
    });
    let author = Mock::start([completion(message.clone())]).await;
    let reply = two_turns(&author.model()).await;
    assert_eq!(author.bodies()[1]["messages"][2], message);

    let other = Mock::start([]).await;
    other
        .playing("groq/x")
        .ask(&after(&reply), &tools())
        .await
        .unwrap();
    assert_eq!(
        other.bodies()[0]["messages"][2],
        json!({"role": "assistant", "content": null, "tool_calls": [call("a", "{}")]})
    );
}

#[tokio::test]
async fn gemini_gets_signatures_distinct_ids_and_plain_schemas() {
    let mut signed = call("", "{}");
    signed["extra_content"] = json!({"google": {"thought_signature": "c2ln"}});
    let calls = json!([signed, call("same", "{}"), call("same", "{}")]);
    let mock = Mock::start([completion(json!({"tool_calls": calls}))]).await;
    let model = mock.playing("gemini/x");
    let reply = two_turns(&model).await;

    let ids: std::collections::HashSet<_> =
        reply.calls.iter().map(|call| call.id.as_str()).collect();
    assert!(ids.len() == 3 && !ids.contains(""), "{ids:?}");
    let body = &mock.bodies()[1];
    let echoed = &body["messages"][2]["tool_calls"];
    assert_eq!(echoed[0]["extra_content"], signed["extra_content"]);
    assert_eq!(echoed[0]["id"], body["messages"][3]["tool_call_id"]);
    assert!(echoed[1].get("extra_content").is_none());
    assert!(!body.to_string().contains("additionalProperties"));

    let foreign = ask(&mock.model()).await.unwrap();
    model.ask(&after(&foreign), &tools()).await.unwrap();
    assert_eq!(
        mock.bodies()[3]["messages"][2]["tool_calls"][0]["extra_content"]["google"]["thought_signature"],
        "skip_thought_signature_validator"
    );
}

#[tokio::test]
async fn mistral_gets_its_order_and_ids_and_may_answer_in_parts() {
    let content = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]},
        {"type": "text", "text": "Clicking."},
    ]);
    let message =
        json!({"content": content, "tool_calls": [call("call_too_long_1", json!({"ref": "e1"}))]});
    let mock = Mock::start([completion(message)]).await;
    let reply = two_turns(&mock.playing("mistral/x")).await;
    assert_eq!(reply.text, "Clicking.");
    assert_eq!(reply.calls[0].arguments, Ok(json!({"ref": "e1"})));

    let messages = mock.bodies()[1]["messages"].as_array().unwrap().clone();
    let roles: Vec<_> = messages.iter().map(|message| &message["role"]).collect();
    assert_eq!(
        roles,
        ["system", "user", "assistant", "tool", "assistant", "user"]
    );
    assert_eq!(messages[2]["content"], content);
    let id = messages[3]["tool_call_id"].as_str().unwrap();
    assert!(
        id.len() == 9 && id.chars().all(|c| c.is_ascii_alphanumeric()),
        "{id}"
    );
    assert_eq!(messages[2]["tool_calls"][0]["id"], id);
}

#[tokio::test]
async fn known_picture_limits_are_kept() {
    for (name, limit) in [("groq/x", 5), ("mistral/x", 8), ("openai/x", 12)] {
        let mock = Mock::start([]).await;
        mock.playing(name)
            .ask(&[page(6), page(6)], &tools())
            .await
            .unwrap();
        assert_eq!(pictures_in(&mock.bodies()[0]), limit, "{name}");
    }
}

#[tokio::test]
async fn deepseek_is_not_forced_to_call_a_tool() {
    let mock = Mock::start([]).await;
    ask(&mock.playing("deepseek/x")).await.unwrap();
    assert!(mock.bodies()[0].get("tool_choice").is_none());
}
