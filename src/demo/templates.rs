//! The embedded page and mail templates. Those named `.html` escape their values.

use std::sync::LazyLock;

use minijinja::{Environment, value::Serde};

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("templates/", $name)))),*]
    };
}

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.add_filter("clock", |hour: i64| format!("{hour:02}:00"));
    environment.add_filter("day_name", super::policy::day_name);
    for (name, source) in embed![
        "admin.html",
        "ask.html",
        "book.html",
        "booking.html",
        "bookings.html",
        "code.html",
        "home.html",
        "layout.html",
        "login.html",
        "mail-redesigned.html",
        "mail.html",
        "mail.txt",
        "notice.html",
        "parts.html",
        "reset.html",
        "sent.html",
        "signup.html",
    ] {
        environment
            .add_template(name, source)
            .expect("embedded templates parse");
    }
    environment
});

pub fn render(name: &str, context: &serde_json::Value) -> String {
    TEMPLATES
        .get_template(name)
        .and_then(|template| template.render(Serde(context)))
        .expect("embedded templates render")
}
