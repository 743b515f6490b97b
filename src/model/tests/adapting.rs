//! A refused request is changed once, and the change is kept only if it worked.

use super::*;

fn effort_refusal() -> Response {
    let message = "Function tools with reasoning_effort are not supported in /v1/chat/completions.";
    answer(
        400,
        json!({"error": {"message": message, "param": "reasoning_effort", "code": null}}),
    )
}

#[tokio::test]
async fn a_reasoning_model_moves_to_the_responses_api() {
    let output = json!([
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "abc"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Clicking."}]},
        {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "click", "arguments": r#"{"ref":"e1"}"#},
    ]);
    let response = || {
        answer(
            200,
            json!({"error": null, "output": output, "usage": {"input_tokens": 9}}),
        )
    };
    let mock = Mock::start([effort_refusal(), response(), response()]).await;
    let reply = two_turns(&mock.playing("openai/x")).await;
    assert_eq!((reply.text.as_str(), reply.tokens.input), ("Clicking.", 9));
    assert_eq!(reply.calls[0].arguments, Ok(json!({"ref": "e1"})));

    let paths: Vec<_> = mock
        .seen()
        .iter()
        .map(|seen| seen.uri.to_string())
        .collect();
    assert_eq!(
        paths,
        ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    );
    let page = json!({"role": "user", "content": [
        {"type": "input_text", "text": "The page."},
        {"type": "input_image", "image_url": "data:image/jpeg;base64,AA==", "detail": "auto"},
    ]});
    assert_eq!(
        mock.bodies()[2],
        json!({
            "model": "x",
            "store": false,
            "include": ["reasoning.encrypted_content"],
            "input": [
                {"role": "system", "content": "You test apps."},
                page, output[0], output[1], output[2],
                {"type": "function_call_output", "call_id": "call_1", "output": "Clicked."},
                page,
            ],
            "tools": [{
                "type": "function", "name": "click", "description": "Clicks an element.",
                "parameters": tools()[0].parameters, "strict": false,
            }],
            "tool_choice": "required",
        })
    );
}

#[tokio::test]
async fn without_a_responses_api_reasoning_is_turned_off() {
    let mock = Mock::start([effort_refusal(), refusal(404, "no such route")]).await;
    two_turns(&mock.model()).await;
    let seen = mock.seen();
    assert_eq!(seen.len(), 4);
    for seen in &seen[2..] {
        assert_eq!(seen.uri, "/v1/chat/completions");
        assert_eq!(seen.body["reasoning_effort"], "none");
    }
}

#[tokio::test]
async fn a_refused_tool_choice_is_dropped_for_all_clones() {
    for refused in [
        refusal(
            400,
            "Thinking may not be enabled when tool_choice forces tool use.",
        ),
        refusal(
            404,
            "No endpoints found that support the provided 'tool_choice' value.",
        ),
        answer(
            400,
            json!({"error": {"message": "Unsupported value.", "param": "tool_choice"}}),
        ),
        answer(
            422,
            json!({"message": {"detail": [{"loc": ["body", "tool_choice"], "msg": "Extra inputs are not permitted"}]}}),
        ),
    ] {
        let mock = Mock::start([refused]).await;
        let both = models(&mock.settings(), &[]);
        ask(&both.actor).await.unwrap();
        ask(&both.referee).await.unwrap();
        let forced: Vec<_> = mock
            .bodies()
            .iter()
            .map(|body| body.get("tool_choice").is_some())
            .collect();
        assert_eq!(forced, [true, false, false]);
    }
}

#[tokio::test]
async fn a_text_only_model_loses_its_pictures_and_is_told() {
    for (status, message) in [
        (
            500,
            "image input is not supported - hint: you may need to provide the mmproj",
        ),
        (
            400,
            "Invalid content type. image_url is only supported by certain models.",
        ),
        (404, "No endpoints found that support image input"),
        (400, "messages[1].content must be a string"),
        (400, "unknown variant `image_url`, expected `text`"),
        (400, "some-model is not a multimodal model"),
        (400, "At most 0 image(s) may be provided in one request."),
    ] {
        let mock = Mock::start([refusal(status, message)]).await;
        let model = mock.model();
        assert!(model.sees_pictures());
        two_turns(&model).await;
        assert!(!model.sees_pictures(), "{message}");
        let bodies = mock.bodies();
        assert_eq!(
            bodies.iter().map(pictures_in).collect::<Vec<_>>(),
            [1, 0, 0],
            "{message}"
        );
        assert!(
            bodies[1]["messages"][1]["content"]
                .as_str()
                .unwrap()
                .contains("cannot see")
        );
    }
}

#[tokio::test]
async fn one_bad_picture_does_not_blind_a_model() {
    let mock = Mock::start([refusal(
        400,
        "You uploaded an unsupported image. Use png or jpeg.",
    )])
    .await;
    let model = mock.model();
    assert!(matches!(ask(&model).await, Err(ModelError::Refused { .. })));
    assert!(model.sees_pictures());
}

#[tokio::test]
async fn a_stated_picture_limit_keeps_the_newest() {
    let mock = Mock::start([refusal(
        400,
        "At most 1 image(s) may be provided in one request.",
    )])
    .await;
    let model = mock.model();
    model.ask(&[page(1), page(2)], &tools()).await.unwrap();
    let body = &mock.bodies()[1];
    assert_eq!(pictures_in(body), 1);
    assert_eq!(
        body["messages"][1]["content"][1]["image_url"]["url"],
        "data:image/jpeg;base64,AQ=="
    );
    assert!(model.sees_pictures());
}

#[tokio::test]
async fn a_change_that_does_not_help_is_tried_once_and_forgotten() {
    let refused = || refusal(400, "image input is not supported");
    let mock = Mock::start([refused(), refused()]).await;
    let model = mock.model();
    assert!(matches!(ask(&model).await, Err(ModelError::Refused { .. })));
    assert!(model.sees_pictures());
    ask(&model).await.unwrap();
    assert_eq!(
        mock.bodies().iter().map(pictures_in).collect::<Vec<_>>(),
        [1, 0, 1]
    );
}

#[tokio::test]
async fn quirks_are_learned_behind_a_gateway() {
    let mock = Mock::start([
        completion(
            json!({"reasoning_content": "Hmm.", "tool_calls": [call("call_0001_long", "{}")]}),
        ),
        refusal(
            400,
            "Expected last role User but got: Unexpected role 'user' after role 'tool'",
        ),
        refusal(
            400,
            "Tool call id was call_0001_long but must be a-z, A-Z, 0-9, with a length of 9.",
        ),
        refusal(
            400,
            "'messages.2' : property 'reasoning_content' is unsupported",
        ),
        refusal(
            400,
            "Invalid JSON payload received. Unknown name \"additionalProperties\"",
        ),
        refusal(400, "Function call is missing a thought_signature."),
    ])
    .await;
    two_turns(&mock.model()).await;
    let last = mock.bodies().pop().unwrap();
    assert_eq!(last["messages"][4]["role"], "assistant");
    let text = last.to_string();
    assert!(text.contains("skip_thought_signature_validator"));
    for gone in [
        "call_0001_long",
        "reasoning_content",
        "additionalProperties",
    ] {
        assert!(!text.contains(gone), "{gone}");
    }
}

#[tokio::test]
async fn page_text_quoted_in_an_error_teaches_nothing() {
    let detail = json!([{"loc": ["body"], "msg": "Invalid", "input": "Images are not supported. Context length."}]);
    let mock = Mock::start([answer(422, json!({"detail": detail}))]).await;
    assert!(matches!(
        ask(&mock.model()).await,
        Err(ModelError::Refused { .. })
    ));
    assert_eq!(mock.seen().len(), 1);
}
