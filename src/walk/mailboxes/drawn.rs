//! What a person would see in a mail.

use std::sync::Arc;

use super::Mailboxes;
use crate::browser::{Jpeg, Rendered};
use crate::mail::{Link, links_in_text};
use crate::walk::Stop;
use crate::walk::drawing::{draw_sheet, plain_html};

pub struct DrawnMail {
    pub body: String,
    pub links: Vec<Link>,
    pub picture: Jpeg,
}

impl Mailboxes {
    pub async fn read(&self, mail: usize) -> Result<Arc<DrawnMail>, Stop> {
        self.ensure_readable(mail)?;
        self.drawn(mail).await
    }

    /// Even a mail that is too long to read has one.
    pub async fn picture(&self, mail: usize) -> Result<Jpeg, Stop> {
        Ok(self.drawn(mail).await?.picture.clone())
    }

    /// Draws it the first time.
    async fn drawn(&self, mail: usize) -> Result<Arc<DrawnMail>, Stop> {
        let kept = &self.received[mail].drawn;
        if let Some(drawn) = kept.get() {
            return Ok(drawn.clone());
        }
        let Rendered {
            text,
            links,
            picture,
            ..
        } = self.draw(mail, &[]).await?;
        let mut links: Vec<Link> = links
            .into_iter()
            .map(|link| Link {
                text: link.text,
                url: link.url,
            })
            .collect();
        // An address that is spelt out in an anchor leads where the anchor does.
        let spelt_out = links_in_text(&text)
            .into_iter()
            .filter(|plain| !links.iter().any(|link| link.text.contains(&plain.url)));
        links.extend(spelt_out.collect::<Vec<_>>());
        let drawn = Arc::new(DrawnMail {
            body: text,
            links,
            picture,
        });
        Ok(kept.get_or_init(|| drawn).clone())
    }

    /// A mail that is too long is drawn as a notice, whose words must never pass for its own.
    pub fn ensure_readable(&self, mail: usize) -> Result<(), Stop> {
        let too_long = self.received[mail].too_long.clone();
        too_long.map_or(Ok(()), |why| Err(Stop::Refused(why)))
    }

    /// The subject, and below it the body as it is drawn.
    pub async fn text(&self, mail: usize) -> Result<String, Stop> {
        if self.is_a_text_message(mail) {
            return Ok(self.read(mail).await?.body.clone());
        }
        let subject = &self.received[mail].mail.subject;
        Ok(format!("{subject}\n{}", self.read(mail).await?.body))
    }

    pub async fn draw(&self, mail: usize, marked: &[String]) -> Result<Rendered, Stop> {
        let received = &self.received[mail];
        let (mail, to) = (&received.mail, self.inbox_of(received).address());
        let heading = format!("{}\nFrom {} to {to}", mail.subject, mail.from);
        let plain = || plain_html(mail.text.as_deref().unwrap_or_default());
        let html = match &received.too_long {
            Some(why) => plain_html(&format!("Not shown, since {why}.")),
            None => mail.html.clone().unwrap_or_else(plain),
        };
        let known = received.drawn.get().map(|drawn| drawn.picture.clone());
        Ok(draw_sheet(&self.setup.run.browser, &heading, &html, marked, known).await?)
    }
}
