//! Holds our kinds, names and states against Chromium's own accessibility tree.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use chromiumoxide::cdp::browser_protocol::accessibility::GetFullAxTreeParams;
use chromiumoxide::cdp::browser_protocol::dom::{BackendNodeId, ResolveNodeParams};
use chromiumoxide::cdp::browser_protocol::emulation::SetScriptExecutionDisabledParams;
use chromiumoxide::cdp::js_protocol::runtime::{CallFunctionOnParams, ExecutionContextId};
use serde_json::Value;
use url::Url;

use super::events::text;
use super::frame::Frame;
use super::script::reading::{Item, Snapshot};
use super::{Browser, Element, Patience, Result, SessionOptions, Sites};
use crate::basics::lock;
use crate::config::Settings;

/// Of a tree with more nodes than this, only the first few of each role are compared.
const LARGE_TREE: usize = 1500;
const FIRST_FEW: usize = 4;

/// Our kind for each of Chromium's roles. Any other role has none.
const KINDS: [(&str, &str); 22] = [
    ("button", "button DisclosureTriangle"),
    ("link", "link"),
    (
        "field",
        "textbox searchbox spinbutton slider Date DateTime InputTime ColorWell",
    ),
    ("checkbox", "checkbox switch menuitemcheckbox"),
    ("radio", "radio menuitemradio"),
    ("dropdown", "combobox"),
    ("option", "option"),
    ("tab", "tab"),
    ("heading", "heading"),
    ("image", "image Canvas"),
    ("dialog", "dialog alertdialog"),
    ("message", "alert status log"),
    ("form", "form search"),
    ("table", "table grid treegrid LayoutTable"),
    ("row", "row LayoutTableRow"),
    (
        "cell",
        "cell gridcell columnheader rowheader LayoutTableCell",
    ),
    ("menu", "menu menubar"),
    ("list", "list listbox tree tablist DescriptionList"),
    ("item", "listitem menuitem treeitem"),
    ("frame", "Iframe IframePresentational"),
    (
        "section",
        "region group radiogroup article navigation main complementary tabpanel toolbar",
    ),
    ("section", "banner contentinfo sectionheader sectionfooter"),
];

/// Where we differ on purpose: the elements, what differs, and why.
#[rustfmt::skip]
const MEANT_DIFFERENCES: &[(&str, &str, &str)] = &[
    ("section, form, header, footer", "kind", "one with no name still holds things, and is named by its heading"),
    ("select[multiple], select[size]", "kind", "it is chosen from as any other select is; it is found as a list too"),
    ("[aria-haspopup=listbox]", "kind", "a button that opens a list of options is a dropdown to a person"),
    ("input[list]", "kind", "it is typed into; it is found as a dropdown too"),
    ("input[type=file]", "kind", "it has a label and a value; it is found as a button too"),
    ("[contenteditable]", "kind", "an editor is a field, with or without the role"),
    ("svg", "kind", "an icon is no picture, and names its control; it is found as an image too"),
    ("[popover]", "kind", "it is a way to draw something, which says nothing of what it is"),
    ("label:has(input ~ input) > input", "name", "a name holds no field's value, or it would change as a form is filled in"),
    ("select:is([hidden], [aria-hidden]) + * [role=combobox]", "name", "it goes by the label of the select that it is drawn for"),
];

/// A line for each difference on those pages that is not meant, and how many elements were compared.
pub async fn differences_on(pages: &[Url]) -> (BTreeSet<String>, usize) {
    let settings = Settings::default().browser;
    let browser = Browser::start(&settings).await.unwrap();
    let (mut differences, mut compared) = (BTreeSet::new(), 0);
    for page in pages {
        let options = SessionOptions {
            browser: settings.clone(),
            sites: Sites::new(page, &[]),
            step_timeout: Duration::from_secs(60),
        };
        let session = browser.new_session(options).await.unwrap();
        let tab = session.tab().unwrap();
        assert_eq!(tab.go_to(page).await.unwrap(), None);
        session.settle(Patience::Brief).await.unwrap();
        // A page that goes on changing would be read at two moments.
        tab.call(SetScriptExecutionDisabledParams::new(true))
            .await
            .unwrap();
        tab.main_frame().await.unwrap();
        for frame in tab.all_frames() {
            let found = differences_in(&frame, &mut compared).await;
            let found = found.unwrap_or_else(|error| panic!("{page}: {error}"));
            differences.extend(found.iter().map(|line| format!("{}: {line}", page.path())));
        }
    }
    browser.close().await;
    (differences, compared)
}

async fn differences_in(frame: &Frame, compared: &mut usize) -> Result<Vec<String>> {
    let worlds = lock(&frame.tab.state).worlds.clone();
    let id = worlds.into_iter().find(|(_, world)| *world == frame.world);
    let whole = GetFullAxTreeParams {
        frame_id: id.map(|(id, _)| id.into()),
        ..Default::default()
    };
    let tree = frame.tab.call(whole).await?;
    let states = states_in(frame.ask(Snapshot { search: None }).await?);
    let mut seen = HashMap::<&str, usize>::new();
    let mut lines = Vec::new();
    let nodes = tree["nodes"].as_array().unwrap();
    for node in nodes {
        let role = text(&node["role"]["value"]);
        let times = seen.entry(role).or_default();
        *times += 1;
        if node["ignored"] == true || (nodes.len() > LARGE_TREE && *times > FIRST_FEW) {
            continue;
        }
        let Some((element, handle)) = element_of(frame, node).await? else {
            continue;
        };
        *compared += 1;
        let shown = states.get(&element.id).map(Vec::as_slice);
        for (aspect, theirs, ours) in aspects(node, &element, shown).await? {
            if theirs != ours && !is_meant(frame, &handle, aspect).await? {
                let markup = call_on(frame, &handle, "this.outerHTML.slice(0, 120)").await?;
                lines.push(format!(
                    "the {aspect} of {markup} is {ours:?}, but {theirs:?} to Chromium ({role})"
                ));
            }
        }
    }
    Ok(lines)
}

/// What is compared, each with Chromium's word and ours. `shown` are its states in a snapshot.
async fn aspects(
    node: &Value,
    element: &Element,
    shown: Option<&[String]>,
) -> Result<Vec<(&'static str, String, String)>> {
    let role = text(&node["role"]["value"]);
    let kind = KINDS
        .iter()
        .find(|(_, roles)| roles.split(' ').any(|each| each == role));
    let level = element.levels().await?.remove(0);
    let facts = element.facts().await?;
    // A card is an item to us, and has no role.
    let ours = level.kind.filter(|ours| kind.is_some() || ours != "item");
    let mut aspects = vec![(
        "kind",
        kind.map_or("", |(kind, _)| kind).to_owned(),
        ours.unwrap_or_default(),
    )];
    // Where Chromium has no name, we may take one from beside the element.
    let name: Vec<&str> = text(&node["name"]["value"]).split_whitespace().collect();
    if kind.is_some() && !name.is_empty() {
        aspects.push(("name", name.join(" "), facts.name));
    }
    let state = |name: &str| {
        let mut properties = node["properties"].as_array().into_iter().flatten();
        let value = &properties.find(|property| property["name"] == name)?["value"]["value"];
        Some(
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        )
    };
    let is_set = |name: &str| {
        state(name)
            .is_some_and(|value| value != "false")
            .to_string()
    };
    if facts.is_control {
        aspects.push((
            "disabled state",
            is_set("disabled"),
            facts.disabled.to_string(),
        ));
        aspects.push((
            "invalid state",
            is_set("invalid"),
            facts.complaint.is_some().to_string(),
        ));
    }
    if let Some(theirs) = ["checked", "pressed", "selected"]
        .into_iter()
        .find_map(state)
    {
        let ours = if facts.is_mixed {
            "mixed".to_owned()
        } else {
            facts.ticked.unwrap_or(false).to_string()
        };
        aspects.push(("ticked state", theirs, ours));
    }
    if let Some(shown) = shown.filter(|_| facts.is_control) {
        for (aspect, theirs, ours) in [
            ("expanded state", "expanded", "expanded"),
            ("read-only state", "readonly", "read-only"),
        ] {
            aspects.push((
                aspect,
                is_set(theirs),
                shown.iter().any(|state| state == ours).to_string(),
            ));
        }
    }
    Ok(aspects)
}

fn states_in(mut items: Vec<Item>) -> HashMap<u32, Vec<String>> {
    let mut states = HashMap::new();
    while let Some(item) = items.pop() {
        items.extend(item.children);
        states.extend(
            item.id
                .filter(|_| item.kind != "text")
                .map(|id| (id, item.states)),
        );
    }
    states
}

/// With its handle. `None` for text, and for the parts that the browser draws inside a control.
async fn element_of(frame: &Frame, node: &Value) -> Result<Option<(Element, String)>> {
    let Some(id) = node["backendDOMNodeId"].as_i64() else {
        return Ok(None);
    };
    let resolve = ResolveNodeParams {
        backend_node_id: Some(BackendNodeId::new(id)),
        execution_context_id: Some(ExecutionContextId::new(frame.world.number)),
        ..Default::default()
    };
    let handle = text(&frame.tab.call(resolve).await?["object"]["objectId"]).to_owned();
    let number = "this instanceof Element && !this.getRootNode().host?.matches('input,textarea,select,details,img,video,progress,meter,option') \
                  ? proofwalk.numberOf(this) : null";
    let number = call_on(frame, &handle, number).await?.as_u64();
    Ok(number.map(|number| (frame.element(number as u32), handle)))
}

async fn is_meant(frame: &Frame, handle: &str, aspect: &str) -> Result<bool> {
    for (selector, ..) in MEANT_DIFFERENCES
        .iter()
        .filter(|(_, what, _)| *what == aspect)
    {
        if call_on(frame, handle, &format!("this.matches({selector:?})")).await? == true {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn call_on(frame: &Frame, handle: &str, expression: &str) -> Result<Value> {
    let call = CallFunctionOnParams {
        object_id: Some(handle.to_owned().into()),
        return_by_value: Some(true),
        ..CallFunctionOnParams::new(format!("function () {{ return {expression}; }}"))
    };
    let mut reply = frame.tab.call(call).await?;
    assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
    Ok(reply["result"]["value"].take())
}

#[tokio::test]
async fn the_test_pages_read_as_they_do_to_chromium() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base = Url::parse(&format!("http://{}", listener.local_addr().unwrap())).unwrap();
    let (mut routes, mut pages) = (Router::new(), Vec::new());
    for file in Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/pages")
        .read_dir()
        .unwrap()
    {
        let file = file.unwrap().path();
        let path = format!("/{}", file.file_stem().unwrap().display());
        routes = routes.route(&path, get(Html(std::fs::read_to_string(file).unwrap())));
        pages.push(base.join(&path).unwrap());
    }
    tokio::spawn(async { axum::serve(listener, routes).await });
    let (differences, compared) = differences_on(&pages).await;
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(compared > 500, "only {compared} elements were compared");
}
