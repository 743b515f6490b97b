//! A key reaches its own server, and no other place.

use super::*;

#[tokio::test]
async fn a_custom_address_gets_only_its_own_key() {
    let (actor, referee) = (Mock::start([]).await, Mock::start([]).await);
    let settings = ModelSettings {
        referee_url: Some(referee.url.clone()),
        ..settings(Some("openai/gpt-oss"), Some(actor.url.as_str()))
    };
    for (variable, expected) in [
        ("OPENAI_API_KEY", [false, false]),
        ("PROOFWALK_MODEL_KEY", [true, false]),
        ("PROOFWALK_REFEREE_KEY", [false, true]),
    ] {
        let both = models(&settings, &[(variable, KEY)]);
        ask(&both.actor).await.unwrap();
        ask(&both.referee).await.unwrap();
        let seen = [&actor, &referee].map(|mock| mock.seen().pop().unwrap());
        assert_eq!(
            seen.each_ref()
                .map(|seen| seen.headers.contains_key("authorization")),
            expected
        );
        assert!(
            seen.iter()
                .all(|seen| seen.body["model"] == "openai/gpt-oss")
        );
    }
}

#[tokio::test]
async fn azure_gets_its_key_at_the_accounts_address() {
    for path in [
        "/",
        "/openai/v1/",
        "/openai/deployments/old/chat/completions?api-version=1",
    ] {
        let mock = Mock::start([]).await;
        let address = mock.url.join(path).unwrap();
        let env = [
            ("AZURE_OPENAI_API_KEY", KEY),
            ("AZURE_OPENAI_ENDPOINT", address.as_str()),
        ];
        ask(&models(&settings(Some("azure/mine"), None), &env).actor)
            .await
            .unwrap();
        let seen = &mock.seen()[0];
        assert_eq!(seen.uri, "/openai/v1/chat/completions");
        assert_eq!(seen.headers["authorization"], format!("Bearer {KEY}"));
        assert_eq!(seen.body["model"], "mine");
    }
}

#[tokio::test]
async fn only_anthropic_gets_the_workspace() {
    let mock = Mock::start([]).await;
    ask(&mock.playing("anthropic/x")).await.unwrap();
    ask(&mock.playing("openai/x")).await.unwrap();
    assert_eq!(
        mock.seen()[0].headers["anthropic-workspace-id"],
        "made-up-workspace"
    );
    assert!(
        !mock.seen()[1]
            .headers
            .contains_key("anthropic-workspace-id")
    );
}

#[tokio::test]
async fn a_key_is_trimmed_and_a_broken_one_is_named() {
    let mock = Mock::start([]).await;
    let with_key = |key: String| models(&mock.settings(), &[("PROOFWALK_MODEL_KEY", &key)]).actor;
    for key in [format!("{KEY}\r\n"), format!(" \"{KEY}\"")] {
        ask(&with_key(key)).await.unwrap();
        assert_eq!(
            mock.seen().pop().unwrap().headers["authorization"],
            format!("Bearer {KEY}")
        );
    }
    for key in [format!("{KEY}\nmore"), format!("{KEY}…")] {
        let error = ask(&with_key(key)).await.unwrap_err().to_string();
        assert!(
            error.starts_with("PROOFWALK_MODEL_KEY holds") && !error.contains(KEY),
            "{error}"
        );
    }
    assert_eq!(mock.seen().len(), 2);
}

#[tokio::test]
async fn a_missing_key_stops_the_first_request_and_not_a_replay() {
    let mock = Mock::start([]).await;
    let env = [
        ("AZURE_OPENAI_ENDPOINT", mock.url.as_str()),
        ("OPENAI_API_KEY", KEY),
    ];
    let model = models(&settings(Some("azure/mine"), None), &env).actor;
    let error = ask(&model).await.unwrap_err().to_string();
    assert!(
        error.contains("AZURE_OPENAI_API_KEY, which is not set"),
        "{error}"
    );
    assert!(mock.seen().is_empty());
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let target = Mock::start([]).await;
    let redirect = axum::response::Redirect::temporary(target.url.as_str());
    let mock = Mock::start([redirect.into_response()]).await;
    let error = ask(&mock.model()).await.unwrap_err();
    assert!(matches!(error, ModelError::Redirected { .. }), "{error}");
    assert!(target.seen().is_empty());
}

#[tokio::test]
async fn an_echoed_key_is_hidden() {
    for echo in [
        refusal(401, &format!("Incorrect key: {KEY}.")),
        refusal(401, "Incorrect key: sk-made-****ghij."),
        refusal(400, &format!("Header began Bearer%20{}", &KEY[..20])),
        refusal(400, &format!("prompt is too long for {KEY}")),
        format!("<p>{KEY}</p>").into_response(),
        completion(
            json!({"content": KEY, "reasoning": KEY, "tool_calls": [call("a", json!({"ref": KEY}).to_string())]}),
        ),
    ] {
        let mock = Mock::start([echo]).await;
        let model = mock.model();
        let shown = format!("{model:?} {:?}", ask(&model).await);
        assert!(
            shown.contains("[key]") && !shown.contains("sk-made"),
            "{shown}"
        );
    }
}

#[tokio::test]
async fn a_key_in_the_address_is_hidden() {
    let mock = Mock::start([refusal(400, &format!("Bad request to /v1?key={KEY}"))]).await;
    let both = models(
        &settings(None, Some(&format!("{}?key={KEY}", mock.url))),
        &[],
    );
    let shown = format!("{both:?} {:?}", ask(&both.actor).await);
    assert!(shown.contains("[key]") && !shown.contains(KEY), "{shown}");
}

#[tokio::test]
async fn a_stand_in_key_does_not_garble_replies() {
    let mock = Mock::start([completion(json!({"content": "ada@example.test"}))]).await;
    let model = models(&mock.settings(), &[("PROOFWALK_MODEL_KEY", "test")]).actor;
    assert_eq!(ask(&model).await.unwrap().text, "ada@example.test");
}

/// Libraries read the real environment and write the real log, so this test runs itself as a child.
#[tokio::test]
async fn the_real_environment_and_log_leak_nothing() {
    const SERVER: &str = "MODEL_TEST_SERVER";
    if let Ok(server) = std::env::var(SERVER) {
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::TRACE)
            .init();
        let direct = models(
            &settings(None, Some(&server)),
            &[("PROOFWALK_MODEL_KEY", KEY)],
        );
        ask(&direct.actor).await.unwrap_err();
        let remote = models(&settings(None, Some("http://models.example.test/v1")), &[]);
        ask(&remote.actor).await.unwrap();
        return;
    }
    let server = Mock::start([refusal(500, KEY), KEY.into_response()]).await;
    let proxy = Mock::start([]).await;
    let output = tokio::process::Command::new(std::env::current_exe().unwrap())
        .args(["the_real_environment_and_log_leak_nothing", "--nocapture"])
        .env(SERVER, server.url.as_str())
        .envs(
            ["HTTP_PROXY", "http_proxy", "OPENAI_BASE_URL"].map(|name| (name, proxy.url.as_str())),
        )
        .envs(
            ["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]
                .map(|name| (name, "for-openai")),
        )
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .output()
        .await
        .unwrap();
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{log}");
    assert!(
        log.contains("asking the model again") && !log.contains(KEY),
        "{log}"
    );

    assert_eq!((server.seen().len(), proxy.seen().len()), (2, 1));
    assert_eq!(proxy.seen()[0].uri.host(), Some("models.example.test"));
    for seen in [server.seen(), proxy.seen()].concat() {
        assert!(!format!("{:?}", seen.headers).contains("for-openai"));
    }
}
