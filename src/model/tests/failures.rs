//! Which failures are retried, for how long, and what the user is told of the others.

use std::time::SystemTime;

use axum::body::Body;

use super::*;
use crate::model::http::Failure;
use crate::model::refusal::Refusal;

/// The error for an answer that must not be retried.
async fn final_error(answer: Response) -> ModelError {
    let mock = Mock::start([answer]).await;
    let error = ask(&mock.model()).await.unwrap_err();
    assert_eq!(mock.seen().len(), 1, "{error}");
    error
}

#[tokio::test]
async fn passing_failures_are_retried_in_every_shape() {
    for failure in [
        refusal(408, "timeout"),
        refusal(409, "conflict"),
        refusal(500, "oops"),
        refusal(529, "Overloaded"),
        answer(502, json!("<html>Bad Gateway</html>")),
        answer(
            429,
            json!([{"error": {"code": 429, "message": "You exceeded your current quota"}}]),
        ),
        answer(
            429,
            json!({"object": "error", "message": "Requests rate limit exceeded"}),
        ),
        answer(
            200,
            json!({"error": {"code": 429, "message": "Provider returned error"}}),
        ),
        answer(
            200,
            json!({"choices": [{"error": {"code": 502, "message": "gone"}, "message": {"content": "Hal"}}]}),
        ),
        answer(
            200,
            json!({"choices": [{"finish_reason": "error", "message": {"content": "Hal"}}]}),
        ),
        answer(
            200,
            json!({"status": "failed", "error": {"code": "server_error", "message": "oops"}}),
        ),
    ] {
        let mock = Mock::start([failure]).await;
        assert_eq!(ask(&mock.model()).await.unwrap().calls.len(), 1);
        let bodies = mock.bodies();
        assert_eq!(bodies.len(), 2);
        assert_eq!(bodies[0], bodies[1]);
    }
}

#[tokio::test]
async fn retries_end() {
    let unreadable = json!({"code": "tool_use_failed", "message": "Tool choice is required, but no tool was called"});
    for (status, error, requests, advice) in [
        (503, json!("busy"), 5, "Try again later"),
        (429, json!("slow down"), 7, "--jobs 1"),
        (400, unreadable, 3, "stronger model"),
    ] {
        let mock = Mock::start((0..9).map(|_| answer(status, json!({"error": error})))).await;
        let error = ask(&mock.model()).await.unwrap_err().to_string();
        assert!(error.contains(advice), "{error}");
        assert_eq!(mock.seen().len(), requests, "{error}");
        assert_eq!(mock.bodies()[requests - 1]["tool_choice"], "required");
    }
}

#[test]
fn the_pause_is_the_one_asked_for() {
    let pause = |headers: &[(&'static str, &str)], body: Value| {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        let refusal = Refusal::read(429, &headers.collect(), &body).unwrap();
        Failure::Refused(refusal).pause(0).unwrap().as_secs_f64()
    };
    let near = |seconds: f64| seconds..=seconds * 1.2;
    assert!(near(7.5).contains(&pause(&[("retry-after", "7.5")], json!({}))));
    assert!(near(0.25).contains(&pause(
        &[("retry-after", "9"), ("retry-after-ms", "250")],
        json!({})
    )));
    assert!(near(31.0).contains(&pause(
        &[],
        json!([{"error": {"details": [{}, {"retryDelay": "31s"}]}}])
    )));
    assert_eq!(
        pause(
            &[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")],
            json!({})
        ),
        0.0
    );
    for nonsense in ["-1", "NaN", "soon", "1e99"] {
        assert!(near(1.0).contains(&pause(&[("retry-after", nonsense)], json!({}))));
    }
}

#[tokio::test]
async fn a_long_wait_is_reported_and_not_sat_out() {
    let limited = |wait: String| {
        (
            StatusCode::TOO_MANY_REQUESTS,
            [("retry-after", wait)],
            "slow down",
        )
            .into_response()
    };
    let error = final_error(limited("3600".to_owned())).await;
    assert!(error.to_string().contains("Wait 60 minutes"), "{error}");
    let tomorrow = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
    assert!(matches!(
        final_error(limited(tomorrow)).await,
        ModelError::RateLimited { .. }
    ));
}

#[tokio::test]
async fn an_empty_account_is_not_retried() {
    let coded = |code| answer(429, json!({"error": {"message": "No.", "code": code}}));
    for empty in [
        refusal(402, "Insufficient credits"),
        refusal(400, "Your credit balance is too low"),
        answer(200, json!({"error": {"code": 402, "message": "No."}})),
        coded("insufficient_quota"),
        coded("credit_balance_exhausted"),
        coded("project_spend_limit_exceeded"),
        coded("usage_limit_reached"),
    ] {
        let error = final_error(empty).await;
        assert!(matches!(error, ModelError::NoCredit { .. }), "{error}");
    }
}

#[tokio::test]
async fn overflow_is_known_by_any_of_its_names() {
    for overflow in [
        refusal(400, "This model's maximum context length is 8192 tokens"),
        answer(
            400,
            json!({"error": {"message": "Too long.", "code": "context_length_exceeded"}}),
        ),
        refusal(400, "Your input exceeds the context window of this model"),
        refusal(500, "the request exceeds the available context size"),
        refusal(400, "prompt is too long: 213462 tokens > 200000 maximum"),
        answer(
            400,
            json!([{"error": {"code": 400, "message": "The input token count exceeds the maximum"}}]),
        ),
        refusal(400, "Please reduce the length of the messages"),
        refusal(413, "Too big"),
        refusal(429, "Request too large for this model on tokens per min"),
        answer(
            400,
            json!({"error": {"message": "Provider returned error", "metadata": {"raw": "prompt is too long"}}}),
        ),
        answer(
            200,
            json!({"choices": [{"finish_reason": "model_length", "message": {"content": ""}}]}),
        ),
    ] {
        let error = final_error(overflow).await;
        assert!(matches!(error, ModelError::ContextOverflow(_)), "{error}");
    }
}

#[tokio::test]
async fn other_errors_name_their_fix() {
    for (failure, advice) in [
        (
            refusal(401, "Incorrect API key"),
            "Check that PROOFWALK_MODEL_KEY",
        ),
        (
            answer(400, json!([{"error": {"message": "API key not valid."}}])),
            "Check that PROOFWALK_MODEL_KEY",
        ),
        (refusal(404, "model not found"), "Check the name in --model"),
        (
            answer(
                400,
                json!({"error": {"message": "Filtered.", "code": "content_filter"}}),
            ),
            "Relax the filter",
        ),
        (
            refusal(500, "tools param requires --jinja flag"),
            "cannot call tools",
        ),
        (
            refusal(
                400,
                "tool_choice=\"required\" requires --tool-call-parser to be set",
            ),
            "cannot call tools",
        ),
        (
            refusal(400, "tiny:1b does not support tools"),
            "cannot call tools",
        ),
        (
            "<html>Welcome</html>".into_response(),
            "usually ends in /v1",
        ),
        (
            answer(200, json!({"choices": []})),
            "did not answer like a model",
        ),
    ] {
        let error = final_error(failure).await.to_string();
        assert!(error.contains(advice), "{error}");
    }
}

#[tokio::test]
async fn a_providers_text_becomes_one_short_harmless_line() {
    let text = format!("\u{1b}[2Jbad\r\n::error::{}", "é".repeat(5000));
    let error = final_error(refusal(400, &text)).await.to_string();
    assert!(
        !error.contains(char::is_control) && error.chars().count() < 600,
        "{error}"
    );
}

#[tokio::test]
async fn a_reply_that_never_ends_times_out() {
    let endless =
        || Body::from_stream(futures::stream::pending::<std::io::Result<String>>()).into_response();
    let mock = Mock::start([endless(), endless()]).await;
    let settings = ModelSettings {
        timeout: Duration::from_millis(100),
        ..mock.settings()
    };
    let error = ask(&models(&settings, &[]).actor).await.unwrap_err();
    assert!(matches!(error, ModelError::TimedOut { .. }), "{error}");
    assert!(error.to_string().contains("--model-timeout"));
}

#[tokio::test]
async fn a_server_that_is_not_running_is_named() {
    // Bound but not listening, so that no other program can take the port meanwhile.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    let error = ask(&models(&settings(None, Some(&url)), &[]).actor)
        .await
        .unwrap_err();
    assert!(matches!(error, ModelError::Unreachable { .. }), "{error}");
    assert!(error.to_string().contains(&url));
}
