//! Recording by clicking: through the dashboard's page, and through its API for each kind of control.

use serde_json::{Value, json};

use super::served::Served;
use super::walk;
use crate::support::{Demo, Project, Server, free_port};

const CONTROLS: &str = r#"<!doctype html><meta charset="utf-8">
<style>nav a { display: none } nav:hover a { display: inline }</style>
<h1>Order</h1>
<label>Name <input></label>
<label>Size <select><option>Small<option>Large</select></label>
<label><input type="checkbox"> Gift</label>
<button onclick="if (confirm('Sure?')) out.append('Sent ')">Send</button>
<nav><button>Account</button> <a href="/" onclick="out.append('Left '); return false">Leave</a></nav>
<p id="out"></p>"#;

struct Recording<'a>(&'a Served);

impl Recording<'_> {
    #[track_caller]
    fn order(&self, command: Value) -> Value {
        self.0.call("POST /api/recorder/commands", command, 200)
    }

    fn middle_of(&self, name: &str) -> Value {
        let spot_in = |view: &Value| {
            let spots = view["hotspots"].as_array().unwrap();
            spots.iter().find(|spot| spot["name"] == name).cloned()
        };
        // With no watcher, the view is brought up to date only after a command.
        let view = self
            .order(json!({ "kind": "scroll", "at": { "x": 0, "y": 0 }, "by": { "x": 0, "y": 0 } }));
        let spot = spot_in(&view).unwrap_or_else(|| panic!("no {name} in {view}"));
        let number = |at: usize| spot["place"][at].as_i64().unwrap();
        json!({ "x": number(0) + number(2) / 2, "y": number(1) + number(3) / 2 })
    }

    #[track_caller]
    fn click(&self, name: &str) -> Value {
        self.order(json!({ "kind": "click", "at": self.middle_of(name), "press": "click" }))
    }

    #[track_caller]
    fn write(&self, line: &str) -> Value {
        self.order(json!({ "kind": "written", "line": line }))
    }
}

fn lines_in(view: &Value) -> Vec<&str> {
    let lines = view["lines"].as_array().unwrap();
    lines
        .iter()
        .map(|line| line["text"].as_str().unwrap())
        .collect()
}

#[test]
fn a_sign_up_is_clicked_together_and_fails_on_a_faulty_app() {
    let (demo, project) = (Demo::start(&[]), Project::new());
    let served = Served::start(&project, &demo.smtp_port, &[]);
    walk(&served, "recorder", &[("APP", &demo.url)]);
    let saved = project.read("tests-specs/a-sign-in-link-works-once.md");
    let start = "# A sign-in link works once\n\nEntry URL: /signup\nMailbox: customer\n\nInstructions:\n\
        - type \"{mailbox}\" into the \"Email\" field\n\
        - type \"Ten-chars1\" into the \"Password\" field\n\
        - type \"{unique}\" into the \"Studio code\" field\n\
        - click the \"Create account\" button\n\
        - open the email with the subject \"Confirm your account\"\n\
        - follow the link \"Confirm my account\" in the email\n\
        - verify 1\n";
    assert!(saved.starts_with(start), "{saved}");

    drop(served);
    let faulty = Demo::start(&["--fault", "link-works-twice"]);
    let flags = ["--base-url", &faulty.url, "--step-timeout", "5"];
    walk(
        &Served::start(&project, &faulty.smtp_port, &flags),
        "faulty",
        &[],
    );
}

#[test]
fn each_kind_of_control_becomes_its_step_and_steps_are_undone_and_added() {
    let (app, project) = (Server::pages(&[("/", CONTROLS)]), Project::new());
    let flags = ["--base-url", &app.url, "--step-timeout", "3"];
    let served = Served::start(&project, &free_port().to_string(), &flags);
    let recording = Recording(&served);
    served.call("POST /api/recorder", json!({ "entry_url": "/" }), 201);
    served.call("POST /api/recorder", json!({ "entry_url": "/" }), 409);
    recording.click("Name field");
    recording.order(json!({ "kind": "text", "text": "Kix" }));
    recording.order(json!({ "kind": "key", "key": "Backspace" }));
    recording.order(json!({ "kind": "text", "text": "t" }));
    assert_eq!(
        recording.click("Size dropdown")["prompt"]["options"],
        json!(["Small", "Large"])
    );
    recording.order(json!({ "kind": "answer", "text": "Large" }));
    recording.click("Gift checkbox");
    recording.order(json!({ "kind": "undo" }));
    recording.write("the \"Gift\" checkbox is unticked");
    assert_eq!(recording.click("Send button")["prompt"]["message"], "Sure?");
    recording.order(json!({ "kind": "answer", "text": "" }));
    recording.order(json!({ "kind": "move", "at": recording.middle_of("Account button") }));
    recording.click("Leave link");
    recording.write("the page shows \"Sent Left\"");
    let saved = recording.order(json!({ "kind": "save", "title": "Order" }));
    let mut expected = vec![
        "type \"Kit\" into the \"Name\" field",
        "choose \"Large\" from the \"Size\" dropdown",
        "the \"Gift\" checkbox is unticked",
        "click the \"Send\" button",
        "accept the dialog",
        "hover over the \"Account\" button",
        "click the \"Leave\" link",
        "the page shows \"Sent Left\"",
    ];
    assert_eq!(lines_in(&saved), expected);
    let text = project.read("tests-specs/order.md");
    assert!(!text.contains("Mailbox"), "{text}");

    // A step that is put in makes a later check false, so the file stays as it was.
    served.call(
        "POST /api/recorder",
        json!({ "file": saved["file"], "after": 2 }),
        201,
    );
    expected.insert(2, "tick the \"Gift\" checkbox");
    assert_eq!(lines_in(&recording.click("Gift checkbox")), expected);
    let save = json!({ "kind": "save", "title": "Order" });
    let refusal = served.call("POST /api/recorder/commands", save.clone(), 422);
    assert!(
        refusal["error"].as_str().unwrap().contains("did not pass"),
        "{refusal}"
    );
    assert_eq!(project.read("tests-specs/order.md"), text);
    recording.order(json!({ "kind": "remove", "line": 3 }));
    recording.order(save);
    assert!(
        project
            .read("tests-specs/order.md")
            .contains("- tick the \"Gift\" checkbox\n- click")
    );
    assert_eq!(served.get("/api/recorder"), Value::Null);
}

#[test]
fn a_code_that_is_typed_from_a_mail_is_remembered() {
    let (app, project) = (Server::pages(&[("/", CONTROLS)]), Project::new());
    let served = Served::start(
        &project,
        &free_port().to_string(),
        &["--base-url", &app.url],
    );
    let recording = Recording(&served);
    served.call("POST /api/recorder", json!({ "entry_url": "/" }), 201);
    let view = recording.click("Name field");
    let mail = "Subject: 481516 is your code\n\nYour code is 481516.";
    served.receive(view["mailbox"].as_str().unwrap(), mail);
    recording.order(json!({ "kind": "text", "text": "481516" }));
    let expected = [
        "open the email with the subject \"is your code\"",
        "remember the code in the email as {code}",
        "type \"{code}\" into the \"Name\" field",
        "press \"Enter\"",
    ];
    assert_eq!(
        lines_in(&recording.order(json!({ "kind": "key", "key": "Enter" }))),
        expected
    );
    served.call("DELETE /api/recorder", Value::Null, 204);
    served.call(
        "POST /api/recorder/commands",
        json!({ "kind": "undo" }),
        404,
    );
}

#[test]
fn its_routes_are_guarded() {
    let project = Project::new();
    let served = Served::start(
        &project,
        &free_port().to_string(),
        &["--token", "sixteen-letters-or-more"],
    );
    let token = ("authorization", "Bearer sixteen-letters-or-more");
    for (request, admitted) in [
        ("GET /api/recorder", 200),
        ("POST /api/recorder", 415),
        ("DELETE /api/recorder", 204),
        ("POST /api/recorder/commands", 415),
        ("GET /api/recorder/events", 404),
    ] {
        let status = |headers: &[_]| served.send(request, headers, &Value::Null).status;
        assert_eq!(status(&[token]), admitted, "{request}");
        assert_eq!(status(&[]), 401, "{request}");
        assert_eq!(status(&[token, ("host", "other.example.test")]), 403);
        assert_eq!(
            status(&[token, ("origin", "http://other.example.test")]),
            403
        );
    }
}
