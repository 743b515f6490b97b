//! Pictures the evidence of checks, with marks on it.

use super::checks::{Evaluation, Exhibit, Reader};
use super::drawing::draw_card;
use super::{Mailboxes, Stop};
use crate::browser::{BrowserError, Jpeg, Tone, draw_marks};

const MOST_PICTURES: usize = 4;
const MOST_MARKS_A_CHECK: usize = 8;

/// The page with the evidence marked, if any of it is there.
pub async fn picture_page(
    reader: &mut Reader<'_>,
    evaluations: &[Evaluation],
) -> Result<Option<Jpeg>, Stop> {
    let is_on_page = |each: &Evaluation| {
        matches!(
            each.observation.exhibit,
            Exhibit::Page | Exhibit::Elements(_)
        )
    };
    if !evaluations.is_empty() && !evaluations.iter().any(is_on_page) {
        return Ok(None);
    }
    // The fields get their marks before the evidence is scrolled to.
    if !reader.log.filled.is_empty() {
        reader.page.take_owed_picture(reader.log).await?;
    }
    let (mut marks, mut scrolled) = (Vec::new(), Vec::new());
    for evaluation in wrong_first(evaluations) {
        let Exhibit::Elements(elements) = &evaluation.observation.exhibit else {
            continue;
        };
        for element in elements.iter().take(MOST_MARKS_A_CHECK) {
            if marks.is_empty() {
                scrolled.extend(element.scroll_position().await.ok());
            }
            if let Ok(mark) = element.mark(marks.is_empty()).await {
                marks.push((mark, tone(evaluation)));
            }
        }
    }
    let picture = match reader.prober().picture_of_now().await {
        Ok(picture) => picture,
        Err(Stop::Browser(BrowserError::Crashed | BrowserError::Gone)) => return Ok(None),
        Err(stop) => return Err(stop),
    };
    // Or a later check would find in view what only this picture brought there.
    for position in scrolled.iter().rev() {
        position.restore().await.ok();
    }
    reader.log.offer_picture(&picture)?;
    Ok(Some(draw_marks(&picture, &marks)))
}

/// A picture of each place that holds evidence.
pub async fn picture_all(
    reader: &mut Reader<'_>,
    evaluations: &[Evaluation],
    mut page: Option<Jpeg>,
) -> Result<Vec<Jpeg>, Stop> {
    let (mut pictures, mut mails) = (Vec::new(), Vec::new());
    for evaluation in wrong_first(evaluations) {
        let picture = match &evaluation.observation.exhibit {
            _ if pictures.len() == MOST_PICTURES => None,
            Exhibit::Page | Exhibit::Elements(_) => page.take(),
            Exhibit::Picture(picture) => Some(picture.clone()),
            Exhibit::Card(heading, text) => {
                let text = reader.log.secrets.masked(text);
                Some(draw_card(&reader.page.setup.run.browser, heading, &text).await?)
            }
            Exhibit::Probe(result) => Some(reader.prober().picture(result).await?),
            Exhibit::Mail(mail, _) if mails.contains(mail) => None,
            Exhibit::Mail(mail, _) => {
                mails.push(*mail);
                Some(picture_mail(reader.mailboxes, *mail, evaluations).await?)
            }
        };
        pictures.extend(picture);
    }
    pictures.extend(page);
    Ok(pictures)
}

async fn picture_mail(
    mailboxes: &Mailboxes,
    mail: usize,
    evaluations: &[Evaluation],
) -> Result<Jpeg, Stop> {
    let marked = |evaluation: &Evaluation| match &evaluation.observation.exhibit {
        Exhibit::Mail(each, Some(phrase)) if *each == mail => {
            Some((phrase.clone(), tone(evaluation)))
        }
        _ => None,
    };
    let (phrases, tones): (Vec<String>, Vec<Tone>) = evaluations.iter().filter_map(marked).unzip();
    if phrases.is_empty() {
        return mailboxes.picture(mail).await;
    }
    let drawn = mailboxes.draw(mail, &phrases).await?;
    let marks = drawn.marks.into_iter();
    let marks: Vec<_> = marks.map(|(phrase, mark)| (mark, tones[phrase])).collect();
    Ok(draw_marks(&drawn.picture, &marks))
}

fn wrong_first(evaluations: &[Evaluation]) -> Vec<&Evaluation> {
    let mut ordered: Vec<&Evaluation> = evaluations.iter().collect();
    ordered.sort_by_key(|evaluation| evaluation.holds());
    ordered
}

fn tone(evaluation: &Evaluation) -> Tone {
    if evaluation.holds() {
        Tone::Good
    } else {
        Tone::Bad
    }
}
