//! BR-08 to BR-20.

use reqwest::Method;
use serde_json::{Value, json};

use super::harness::{PASSWORD, Site, Visitor, shows};

pub const BOOTH: &str = "Vocal Booth";
pub const LIVE: &str = "Live Room";
const LOFT: &str = "Daylight Loft";
pub const BOOKED: &str = "Your booking is confirmed";
const TAKEN: &str = "already booked";

async fn site_and_customer() -> (Site, Visitor) {
    let site = Site::start().await;
    let customer = site.customer("one@example.test", "a").await;
    (site, customer)
}

/// The numbers are days ahead, start hour, hours and people.
pub async fn book(visitor: &mut Visitor, room: &str, numbers: [i64; 4]) -> String {
    let [day, start, hours, people] = numbers.map(|number| number.to_string());
    let form = [
        ("room", room),
        ("days_ahead", &day),
        ("start_hour", &start),
        ("hours", &hours),
        ("people", &people),
    ];
    visitor.post("/book", &form).await
}

pub async fn cancel(visitor: &mut Visitor, reference: &str) -> String {
    visitor
        .post(&format!("/bookings/{reference}"), &[("action", "cancel")])
        .await
}

pub async fn move_first(visitor: &mut Visitor, day: &str, start: &str) -> String {
    let form = [
        ("action", "move"),
        ("days_ahead", day),
        ("start_hour", start),
    ];
    visitor.post("/bookings/BK-1", &form).await
}

#[tokio::test]
async fn br08_br09_br10_limits_hold_at_their_edges() {
    let (_site, mut one) = site_and_customer().await;
    for (room, numbers, expected) in [
        (BOOTH, [0, 9, 1, 1], "from tomorrow"),
        (BOOTH, [15, 9, 1, 1], "at most 14 days"),
        (BOOTH, [1, 8, 1, 1], "09:00 or later"),
        (BOOTH, [1, 20, 2, 1], "end by 21:00"),
        (BOOTH, [1, i64::MAX, 2, 1], "end by 21:00"),
        (BOOTH, [1, 9, 0, 1], "1 to 4 hours"),
        (BOOTH, [1, 9, 5, 1], "1 to 4 hours"),
        (BOOTH, [1, 9, 1, 0], "at least 1 person"),
        (BOOTH, [1, 9, 1, 3], "at most 2 people"),
        (LIVE, [1, 9, 1, 7], "at most 6 people"),
        (LOFT, [1, 9, 1, 11], "at most 10 people"),
        (BOOTH, [1, 9, 1, 2], BOOKED),
        (LIVE, [14, 17, 4, 6], BOOKED),
        (LOFT, [1, 20, 1, 10], BOOKED),
    ] {
        shows(&book(&mut one, room, numbers).await, expected);
    }
}

#[tokio::test]
async fn br11_br12_prices_are_discounted_and_rounded() {
    let (_site, mut one) = site_and_customer().await;
    for (room, hours, price) in [
        (LOFT, 2, "€80.00"),
        (LIVE, 3, "€63.50"),
        (BOOTH, 4, "€42.50"),
    ] {
        shows(&book(&mut one, room, [1, 9, hours, 2]).await, price);
    }
}

#[tokio::test]
async fn br13_bookings_never_overlap_within_a_studio() {
    let (site, mut one) = site_and_customer().await;
    let mut two = site.customer("two@example.test", "A").await;
    let mut elsewhere = site.customer("three@example.test", "b").await;
    let pages = tokio::join!(
        book(&mut one, LIVE, [1, 10, 2, 1]),
        book(&mut two, LIVE, [1, 10, 2, 1])
    );
    assert_ne!(pages.0.contains(BOOKED), pages.1.contains(BOOKED));
    for (start, hours, expected) in [
        (11, 1, TAKEN),
        (9, 4, TAKEN),
        (9, 1, BOOKED),
        (12, 1, BOOKED),
    ] {
        shows(&book(&mut two, LIVE, [1, start, hours, 1]).await, expected);
    }
    shows(
        &book(&mut elsewhere, LIVE, [1, 10, 2, 1]).await,
        "Booking BK-1",
    );
}

#[tokio::test]
async fn br14_br19_three_bookings_are_held_and_searched() {
    let (_site, mut one) = site_and_customer().await;
    for room in [BOOTH, LIVE, LOFT] {
        shows(&book(&mut one, room, [1, 9, 1, 1]).await, BOOKED);
    }
    shows(
        &book(&mut one, LIVE, [2, 9, 1, 1]).await,
        "at most 3 upcoming",
    );
    cancel(&mut one, "BK-1").await;
    shows(&book(&mut one, LIVE, [2, 9, 1, 1]).await, BOOKED);
    for (search, rows) in [("", 4), ("LIVE", 2), ("bk-3", 1), ("%25", 0)] {
        let page = one.get(&format!("/bookings?search={search}")).await;
        assert_eq!(page.matches(">BK-").count(), rows, "{search}");
    }
}

#[tokio::test]
async fn br15_each_change_sends_one_mail() {
    let (site, mut one) = site_and_customer().await;
    let expect = |facts: [&str; 3]| {
        let mail = site.only_mail();
        for fact in facts.into_iter().chain(["BK-1", LIVE]) {
            shows(&mail, fact);
        }
    };
    book(&mut one, LIVE, [1, 10, 1, 1]).await;
    expect(["Booking confirmed", "10:00 UTC", "Price: €24.90"]);
    move_first(&mut one, "2", "14").await;
    expect(["Booking moved", "14:00 UTC", "Price: €24.90"]);
    cancel(&mut one, "BK-1").await;
    expect(["Booking cancelled", "14:00 UTC", "Refund: €18.67"]);
}

#[tokio::test]
async fn br16_a_move_frees_the_old_slot() {
    let (_site, mut one) = site_and_customer().await;
    book(&mut one, LIVE, [5, 10, 2, 1]).await;
    shows(&move_first(&mut one, "5", "20").await, "end by 21:00");
    shows(&move_first(&mut one, "5", "11").await, "11:00 to 13:00");
    shows(&book(&mut one, LIVE, [5, 10, 1, 1]).await, BOOKED);
    shows(&move_first(&mut one, "5", "9").await, TAKEN);
}

#[tokio::test]
async fn br17_late_cancelling_costs_a_fee() {
    let (_site, mut one) = site_and_customer().await;
    for (reference, day, fee) in [
        ("BK-1", 3, "€0.00"),
        ("BK-2", 2, "€6.23"),
        ("BK-3", 2, "€6.23"),
    ] {
        shows(&book(&mut one, LIVE, [day, 9, 1, 1]).await, BOOKED);
        shows(&cancel(&mut one, reference).await, fee);
    }
    shows(
        &cancel(&mut one, "BK-1").await,
        "is cancelled or has passed",
    );
}

#[tokio::test]
async fn br18_bookings_are_private() {
    let (site, mut one) = site_and_customer().await;
    let mut two = site.customer("two@example.test", "a").await;
    book(&mut one, LIVE, [1, 9, 1, 1]).await;
    shows(&two.get("/bookings").await, "no bookings yet");
    shows(&two.get("/bookings/BK-1").await, "Booking not found");
    shows(&cancel(&mut two, "BK-1").await, "Booking not found");
    shows(&move_first(&mut two, "2", "9").await, "Booking not found");
    shows(&two.get("/admin").await, "Admins only");
    two.sign_in("admin@example.test", PASSWORD).await;
    shows(&two.get("/admin?studio=a").await, "one@example.test");
}

#[tokio::test]
async fn br20_the_api_books_once_for_each_key() {
    let (site, _) = site_and_customer().await;
    let client = site.visitor();
    let anonymous = client.request(Method::GET, "/api/bookings").send().await;
    assert_eq!(anonymous.unwrap().status(), 401);
    let credentials = json!({"email": "one@example.test", "password": PASSWORD});
    let session = client
        .request(Method::POST, "/api/sessions")
        .json(&credentials);
    let session: Value = session.send().await.unwrap().json().await.unwrap();
    for (key, people, status, expected) in [
        ("a", json!(7), 422, "at most 6"),
        ("a", json!("six"), 422, "not the expected JSON"),
        ("a", json!(6), 201, "BK-1"),
        ("a", json!(6), 200, "BK-1"),
        ("b", json!(6), 409, TAKEN),
    ] {
        let body =
            json!({"room": LIVE, "days_ahead": 1, "start_hour": 9, "hours": 1, "people": people});
        let request = client
            .request(Method::POST, "/api/bookings")
            .bearer_auth(session["token"].as_str().unwrap())
            .header("Idempotency-Key", key);
        let response = request.json(&body).send().await.unwrap();
        assert_eq!(response.status(), status);
        shows(&response.text().await.unwrap(), expected);
    }
    assert_eq!(site.forget_mail(), 1);
}
