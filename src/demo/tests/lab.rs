//! Each fault breaks its own rule and no other's; each change alters something and breaks none.

use std::time::{Duration, Instant};

use clap::ValueEnum;
use futures::future::join_all;

use super::bookings::{BOOKED, BOOTH, LIVE, book, cancel, move_first};
use super::harness::{PASSWORD, Site, shows};
use crate::demo::{Change, Fault, Lab};

const ONE: &str = "one@example.test";

/// Whether the app keeps the rule that `fault` is meant to break.
async fn keeps_rule_of(fault: Fault, lab: Lab) -> bool {
    let site = Site::in_lab(lab).await;
    let mut one = site.customer(ONE, "a").await;
    let first = book(&mut one, LIVE, [3, 10, 2, 1]).await;
    shows(&first, BOOKED);
    shows(&site.only_mail(), "10:00 UTC");
    match fault {
        Fault::LinkWorksTwice => {
            one.post("/login/link", &[("email", ONE)]).await;
            let link = site.mailed("http");
            shows(&one.get(&link).await, "You are signed in");
            let again = site.visitor().get(&link).await;
            again.contains("This link is no longer valid")
        }
        Fault::OldCodeWorks => {
            one.post("/login/code", &[("email", ONE)]).await;
            let code = site.mailed("");
            one.post("/login/code", &[("email", ONE)]).await;
            let form = [("email", ONE), ("code", &code)];
            let page = one.post("/login/code/enter", &form).await;
            page.contains("That code is not valid")
        }
        Fault::OneTooMany => {
            shows(&book(&mut one, BOOTH, [1, 9, 1, 4]).await, "at most 2");
            let page = book(&mut one, BOOTH, [1, 9, 1, 3]).await;
            page.contains("at most 2")
        }
        Fault::RoundsDown => {
            shows(&book(&mut one, BOOTH, [1, 9, 4, 1]).await, "€42.50");
            book(&mut one, LIVE, [1, 9, 3, 1]).await.contains("€63.50")
        }
        Fault::DoubleBooking => {
            shows(&book(&mut one, LIVE, [3, 10, 1, 1]).await, "already booked");
            let page = book(&mut one, LIVE, [3, 11, 1, 1]).await;
            page.contains("already booked")
        }
        Fault::ZoneDropped => {
            move_first(&mut one, "4", "15").await;
            site.only_mail().contains("15:00 UTC")
        }
        Fault::MailNotSent => {
            shows(&cancel(&mut one, "BK-1").await, "has been cancelled");
            site.forget_mail() == 1
        }
        Fault::MoveNotSaved => {
            shows(&move_first(&mut one, "4", "15").await, "has been moved");
            one.get("/bookings").await.contains("15:00 to 17:00")
        }
        Fault::SlotNotFreed => {
            cancel(&mut one, "BK-1").await;
            book(&mut one, LIVE, [3, 10, 2, 1]).await.contains(BOOKED)
        }
        Fault::FeeADayEarly => cancel(&mut one, "BK-1").await.contains("€0.00"),
        Fault::OthersBooking => {
            let mut two = site.customer("two@example.test", "a").await;
            let page = two.get("/bookings/BK-1").await;
            page.contains("Booking not found")
        }
        Fault::SearchMindsCase => {
            shows(&one.get("/bookings?search=Live").await, "BK-1");
            one.get("/bookings?search=lIVE").await.contains("BK-1")
        }
    }
}

async fn broken_rules(lab: Lab) -> Vec<Fault> {
    let faults = Fault::value_variants();
    let kept = join_all(faults.iter().map(|fault| keeps_rule_of(*fault, lab))).await;
    let broken = faults.iter().zip(kept).filter(|(_, kept)| !kept);
    broken.map(|(fault, _)| *fault).collect()
}

fn changed(change: Change) -> Lab {
    Lab {
        fault: None,
        change: Some(change),
    }
}

#[tokio::test]
async fn each_fault_breaks_its_own_rule_alone() {
    assert_eq!(broken_rules(Lab::default()).await, []);
    for &fault in Fault::value_variants() {
        let lab = Lab {
            fault: Some(fault),
            change: None,
        };
        assert_eq!(broken_rules(lab).await, [fault]);
    }
}

#[tokio::test]
async fn no_change_breaks_one_of_those_rules() {
    for &change in Change::value_variants() {
        assert_eq!(broken_rules(changed(change)).await, [], "{change:?}");
    }
}

/// The main pages, and the HTML of a mail.
async fn tour(lab: Lab) -> String {
    let site = Site::in_lab(lab).await;
    let mut one = site.visitor();
    let mut seen = one.get("/signup").await;
    seen += &one.sign_in("customer@example.test", PASSWORD).await;
    seen += &one.get("/book").await;
    seen += &book(&mut one, LIVE, [3, 10, 2, 1]).await;
    seen += &site.only_mail_as_html();
    book(&mut one, BOOTH, [3, 10, 2, 1]).await;
    seen + &one.get("/bookings").await
}

#[tokio::test]
async fn each_change_alters_what_it_says() {
    fn in_order(text: &str, first: &str, second: &str) -> bool {
        text.rfind(first).unwrap() < text.rfind(second).unwrap()
    }
    let healthy = tour(Lab::default()).await;
    for &change in Change::value_variants() {
        let began = Instant::now();
        let seen = tour(changed(change)).await;
        let signs = |html: &str| match change {
            Change::ButtonWording => vec![!html.contains("Book now")],
            Change::LabelWording => vec![!html.contains(">Length<")],
            Change::HeadingWording => vec![!html.contains("Create your account")],
            Change::FieldOrder => vec![
                in_order(html, "for=\"studio\"", "for=\"email\""),
                in_order(html, "for=\"people\"", "for=\"room\""),
                in_order(html, "href=\"/book\"", "href=\"/bookings\""),
            ],
            Change::ListOrder => vec![
                in_order(html, "BK-2", "BK-1"),
                in_order(html, "<th>Status", "<th>Reference"),
                in_order(html, "Confirmed", "BK-1"),
            ],
            Change::NewMarkup => ["<main", "id=\"email\"", "<button>"]
                .map(|old| !html.contains(old))
                .into(),
            Change::NewLook => vec![html.contains("<style>")],
            Change::CookieBanner => vec![html.contains("Got it")],
            Change::MailLayout => vec![html.contains("<li>Starts <b>10:00 UTC")],
            Change::ListAsCards => vec![html.contains("<article"), !html.contains("<thead>")],
            Change::DetailsAsList => vec![html.contains("<dd>Live Room</dd>")],
            Change::FoldedMenu => vec![html.contains(">Menu</button>")],
            Change::Promotion => vec![html.contains("Spring offer")],
            Change::LinkWording => vec![!html.contains("Book a room</a>")],
            Change::LinksAsButtons => vec![html.contains("<button>Book a room")],
            // Only a lower bound, which no busy machine can upset.
            Change::SlowPages => {
                assert!(began.elapsed() >= Duration::from_millis(700) * 9);
                Vec::new()
            }
        };
        assert!(!signs(&seen).contains(&false), "{change:?}:\n{seen}");
        assert!(!signs(&healthy).contains(&true), "{change:?}");
        shows(&seen, "<h1>My bookings</h1>");
    }
}

#[test]
fn the_manifest_lists_every_version_as_the_flags_describe_it() {
    let manifest: toml::Table = include_str!("../../../fixtures/lab.toml").parse().unwrap();
    let listed = manifest["version"].as_array().unwrap();
    let faults = Fault::value_variants().iter();
    let faults = faults.map(|fault| ("fault", "--fault", fault.to_possible_value()));
    let changes = Change::value_variants().iter();
    let changes = changes.map(|change| ("harmless", "--change", change.to_possible_value()));
    let offered: Vec<_> = faults.chain(changes).collect();
    assert_eq!((offered.len(), listed.len()), (28, 29));
    for ((kind, flag, value), version) in offered.into_iter().zip(&listed[1..]) {
        let (value, text) = (value.unwrap(), |key: &str| version[key].as_str().unwrap());
        assert_eq!((text("name"), text("kind")), (value.get_name(), kind));
        assert_eq!(text("description"), value.get_help().unwrap().to_string());
        let command = version["command"].as_array().unwrap();
        assert_eq!(command[2..4], [flag.into(), value.get_name().into()]);
    }
}
