//! Sends the site's mail, as text and HTML, to an SMTP port on this machine.

use std::time::Duration;

use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{Mailbox, MultiPart},
};
use serde::Serialize;
use serde_json::json;

use super::templates;

const SENDER: &str = "Larkspur Studios <studio@example.test>";
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default, Serialize)]
pub struct Email {
    pub subject: &'static str,
    pub opening: &'static str,
    pub code: Option<String>,
    /// The text and the address.
    pub link: Option<(&'static str, String)>,
    /// Labels and their values.
    pub facts: Vec<(&'static str, serde_json::Value)>,
}

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    html_template: &'static str,
}

impl Mailer {
    pub fn new(port: u16, html_template: &'static str) -> Self {
        Self {
            transport: AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous("127.0.0.1")
                .port(port)
                .build(),
            html_template,
        }
    }

    /// A failure is only logged, so that the site can be browsed with no mail server.
    pub async fn send(&self, to: &str, email: Email) {
        if let Err(error) = self.deliver(to, &email).await {
            tracing::warn!(
                "the demo could not send {:?} to {to:?}: {error}",
                email.subject
            );
        }
    }

    async fn deliver(&self, to: &str, email: &Email) -> anyhow::Result<()> {
        let context = json!(email);
        let message = Message::builder()
            .from(SENDER.parse()?)
            .to(Mailbox::new(None, to.parse()?))
            .subject(email.subject)
            .message_id(None)
            .multipart(MultiPart::alternative_plain_html(
                templates::render("mail.txt", &context),
                templates::render(self.html_template, &context),
            ))?;
        tokio::time::timeout(PATIENCE, self.transport.send(message)).await??;
        Ok(())
    }
}
