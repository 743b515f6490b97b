//! Takes each kind of reading, once.

use url::Url;

use super::value::{Form, Value};
use super::{Cause, Early, Exhibit, Observation, Reader, files, mail, mail_parts, not_one_number};
use crate::steps::{Position, Reading, Scope};
use crate::text::{excerpt, numbers, words};

impl Reader<'_> {
    pub async fn read_once(&mut self, reading: &Reading) -> Result<String, String> {
        match self.take(reading).await {
            Ok(value) => Ok(value.text),
            Err(Early::Seen(observation)) => Err(observation.seen),
            Err(Early::Stopped(stop)) => Err(stop.to_string()),
        }
    }

    /// It ends early if there is no value to give.
    pub(super) async fn take(&mut self, reading: &Reading) -> Result<Value, Early> {
        Ok(match reading {
            Reading::TextOf(target) => self.on_page().text_of(target).await?,
            Reading::NumberIn(scope) => self.number_in(scope).await?,
            Reading::NthNumber { position, scope } => self.nth_number(*position, scope).await?,
            Reading::WordAfter { words, scope } => {
                let lead = self.values.expand(words)?;
                let whole = match scope {
                    Scope::Page => Value::words(self.page.tab()?.text_near(None, &lead).await?),
                    scope => self.text_in(scope).await?,
                };
                match word_after(&whole.text, &lead) {
                    Ok(text) => Value {
                        text,
                        hindrance: None,
                        ..whole
                    },
                    Err((cause, why)) => {
                        return Err(whole.showing(Observation::unknown(cause, why)).into());
                    }
                }
            }
            Reading::Placeholder(text) => self
                .placeholder_value(text, self.values.expand(text)?)
                .on_a_card(&text.0),
            Reading::Count { kind, within } => self.on_page().count(*kind, within.as_ref()).await?,
            Reading::Address => Value::new(self.page.tab()?.address(), Form::Characters),
            Reading::Path => {
                let address = self.page.tab()?.address();
                let path = Url::parse(&address).map_or(address, |url| url.path().to_owned());
                Value::new(path, Form::Characters)
            }
            Reading::Title => Value::words(self.page.tab()?.title().await?),
            Reading::Clipboard => {
                let text = self.page.session()?.clipboard();
                let is_an_address =
                    !text.trim().contains(' ') && Url::parse(&text).is_ok_and(|url| url.has_host());
                let form = if is_an_address {
                    Form::Characters
                } else {
                    Form::Words
                };
                Value::new(text, form).on_a_card("The clipboard")
            }
            Reading::LinkAddress(target) => {
                let link = self.on_page().one(target).await?;
                let Some(address) = link.states().await?.address else {
                    let missing = Observation::unknown(Cause::PlaceMissing, "it is not a link");
                    return Err(missing.at([link]).into());
                };
                Value::new(address, Form::Characters).shown_by(Exhibit::Elements(vec![link]))
            }
            Reading::Email { part, mail } => mail_parts::read(self, mail, part).await?,
            Reading::FileText(file) => files::text(self, file).await?,
            Reading::FileRows(file) => files::rows(self, file).await?,
        })
    }

    async fn text_in(&mut self, scope: &Scope) -> Result<Value, Early> {
        match scope {
            Scope::Page => Ok(Value::words(self.page.tab()?.text(None).await?)),
            Scope::Element(target) => self.on_page().text_of(target).await,
            Scope::Email(filter) => {
                let (mail, text) = mail::text(self, filter).await?;
                Ok(Value::words(text).shown_by(Exhibit::Mail(mail, None)))
            }
            Scope::PlainText(filter) => mail_parts::plain_text(self, filter).await,
        }
    }

    async fn nth_number(&mut self, position: Position, scope: &Scope) -> Result<Value, Early> {
        let whole = self.text_in(scope).await?;
        let spans = numbers::spans_in(&whole.text);
        let span = match position {
            Position::Nth(place) => spans.get(place.saturating_sub(1)),
            Position::Last => spans.last(),
        };
        let unknown = |cause, what: &str| {
            let seen = format!("\"{}\" {what}", excerpt(&whole.text, 120));
            Early::from(whole.showing(Observation::unknown(cause, seen)))
        };
        let span = span.ok_or_else(|| unknown(Cause::PlaceMissing, "holds no such number"))?;
        let [number] =
            numbers::readings_at(&whole.text, span.clone(), self.page.setup.decimal_comma())[..]
        else {
            return Err(unknown(
                Cause::Ambiguous,
                "has a date there, or a number whose sign is unclear",
            ));
        };
        let digits = Value {
            text: whole.text[span.clone()].to_owned(),
            form: Form::Number(number),
            ..whole
        };
        let hindrance = match scope {
            Scope::Page => self.on_page().hindrance_to_number(&digits).await?,
            _ => digits.hindrance,
        };
        Ok(Value {
            hindrance,
            ..digits
        })
    }

    async fn number_in(&mut self, scope: &Scope) -> Result<Value, Early> {
        let whole = self.text_in(scope).await?;
        let number = numbers::the_number(&whole.text, self.page.setup.decimal_comma());
        let number = number.map_err(|found| {
            let cause = if found.is_empty() {
                Cause::PlaceMissing
            } else {
                Cause::Ambiguous
            };
            whole.showing(Observation::unknown(
                cause,
                not_one_number(&whole.text, &found),
            ))
        })?;
        let digits = numbers::spans_in(&whole.text).into_iter().next();
        // Only the number itself need be readable.
        let hindrance = match scope {
            Scope::Page => self.on_page().hindrance_to_number(&whole).await?,
            _ if whole.hindrance.is_some() => self.on_page().hindrance_to_number(&whole).await?,
            _ => None,
        };
        Ok(Value {
            text: whole.text[digits.unwrap_or_default()].to_owned(),
            form: Form::Number(number),
            hindrance,
            ..whole
        })
    }
}

fn word_after(text: &str, lead: &str) -> Result<String, (Cause, String)> {
    // Folded a character at a time, so that places in it are places in the text.
    let (folded, original): (Vec<char>, Vec<char>) = text
        .chars()
        .filter_map(|char| Some((words::fold(&char.to_string()).chars().next()?, char)))
        .unzip();
    let mut found: Vec<(bool, String)> = Vec::new();
    for place in words::places(&folded, lead) {
        let is_gap = |char: &&char| {
            char.is_whitespace() || matches!(char, ':' | '#' | '=' | '：' | '"' | '“' | '(')
        };
        let gap = original[place.end..].iter().take_while(is_gap).count();
        let word: String = original[place.end + gap..]
            .iter()
            .take_while(|char| !char.is_whitespace())
            .collect();
        let word = word
            .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '”', '。'])
            .to_owned();
        if !word.is_empty() && !found.iter().any(|(_, known)| *known == word) {
            found.push((original[place.end..place.end + gap].contains(&'\n'), word));
        }
    }
    // A heading that merely ends in the words is no rival to a line that goes on.
    if found.iter().any(|(next_line, _)| !next_line) {
        found.retain(|(next_line, _)| !next_line);
    }
    match &found[..] {
        [] => Err((Cause::PlaceMissing, format!("no word follows \"{lead}\""))),
        [(_, only)] => Ok(only.clone()),
        [(_, first), (_, second), ..] => Err((
            Cause::Ambiguous,
            format!(
                "\"{lead}\" is followed by \"{first}\" and by \"{second}\"; say where, with \"in\""
            ),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_word_after_keeps_its_case_and_loses_its_punctuation() {
        assert_eq!(
            word_after("Your order\nThanks! ORDER: #Ab-17.", "order").unwrap(),
            "Ab-17"
        );
        assert_eq!(word_after("Reference\nX9", "Reference").unwrap(), "X9");
        assert!(
            word_after("Order 1\nOrder 2", "Order")
                .unwrap_err()
                .1
                .contains("\"1\" and by \"2\"")
        );
        assert!(word_after("Reorder 1", "Order").is_err());
    }
}
