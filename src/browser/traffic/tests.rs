use super::*;

const LIMIT: Duration = Duration::from_secs(10);

fn request<'a>(method: &'a str, url: &'a str, body: &'a str) -> Outgoing<'a> {
    let typed = ["Ann Lee".to_owned(), "Bo".to_owned()];
    Outgoing {
        method,
        url,
        body,
        operation: Operation::of(url, &serde_json::Value::Null, body, &typed),
        kind: "Fetch",
        loader: "loader",
        is_own: true,
    }
}

fn get(url: &str) -> Outgoing<'_> {
    request("GET", url, "")
}

fn exchange(traffic: &mut Traffic, outgoing: &Outgoing, works: bool) {
    traffic.began("one", outgoing);
    if works {
        traffic.served("one");
    } else {
        traffic.failed("one", "was lost");
    }
    traffic.ended("one");
}

#[test]
fn a_repeated_request_is_polling_but_its_neighbour_is_not() {
    let mut traffic = Traffic::default();
    for round in 0..2 {
        traffic.began("poll", &get(&format!("/api?op=poll&t=179817599736{round}")));
        assert!(traffic.busy_until(false, LIMIT).is_some());
        traffic.ended("poll");
    }
    traffic.began("poll", &get("/api?op=poll&t=1798175997369"));
    assert!(traffic.busy_until(true, LIMIT).is_none());
    traffic.began("save", &get("/api?op=save"));
    assert!(traffic.busy_until(false, LIMIT).is_some());
}

#[test]
fn the_same_request_once_a_step_is_never_polling() {
    let mut traffic = Traffic::default();
    for _ in 0..10 {
        traffic.step_began();
        traffic.began("save", &get("/save"));
        assert!(traffic.busy_until(false, LIMIT).is_some());
        traffic.ended("save");
    }
}

#[test]
fn different_requests_to_one_path_are_never_polling() {
    let mut traffic = Traffic::default();
    for name in ('g'..='z').chain('G'..='Z') {
        traffic.began(
            "query",
            &request("POST", "/graphql", &format!("query {name}")),
        );
        assert!(traffic.unfinished(&[]).is_some());
        traffic.ended("query");
    }
}

#[test]
fn a_failure_stands_until_the_same_request_works_or_the_page_is_left() {
    let mut traffic = Traffic::default();
    for _ in 0..4 {
        exchange(&mut traffic, &get("/api?op=list"), false);
    }
    exchange(&mut traffic, &get("/api?op=user"), true);
    traffic.step_began();
    assert_eq!(traffic.failure(), Some("GET /api?op=list was lost"));
    exchange(&mut traffic, &get("/api?op=list"), true);
    assert_eq!(traffic.failure(), None);

    exchange(&mut traffic, &request("POST", "/save", ""), false);
    traffic.keep_only("next");
    assert!(traffic.failure().is_some(), "it is this step's");
    traffic.step_began();
    traffic.page_changed();
    assert_eq!(traffic.failure(), None);
}

#[test]
fn a_failed_write_is_made_good_only_by_the_same_operation() {
    let is_made_good = |url: &str, failed: &str, later: &str| {
        let mut traffic = Traffic::default();
        exchange(&mut traffic, &request("POST", url, failed), false);
        std::thread::sleep(Duration::from_millis(1));
        traffic.step_began();
        exchange(&mut traffic, &request("POST", url, later), true);
        traffic.failure().is_none()
    };
    assert!(is_made_good(
        "/save",
        "name=Ann+Lee&age=3&token=abc-Def_9hijklmnopqrstuvw",
        "name=Bo&age=4&token=xyz-Def_7hijklmnopqrstuvw"
    ));
    for (failed, later) in [
        (r#"{"query":"{ loans }"}"#, r#"{"query":"{ user }"}"#),
        ("action=list", "action=ping"),
    ] {
        assert!(!is_made_good("/api", failed, later), "{failed}");
    }
}

#[test]
fn a_poll_that_has_worked_and_another_site_may_fail() {
    let mut traffic = Traffic::default();
    for works in [true, true, false] {
        exchange(&mut traffic, &get("/news"), works);
    }
    let counter = Outgoing {
        is_own: false,
        ..get("/visit")
    };
    exchange(&mut traffic, &counter, false);
    assert_eq!(traffic.failure(), None);
}
