//! What a recorded check would have to say to hold now. Only a person or a referee can tell whether that is right.

use crate::browser::Element;
use crate::steps::{Check, Expected, Kind, Naming, Scope, State, Target, Text};
use crate::text::words;
use crate::walk::{Located, Matching, Walk};

const LONGEST_WORDING: usize = 200;
/// From 0 to 1, by the pairs of letters that two texts share.
const LEAST_LIKENESS: f64 = 0.4;

/// The line that is most like the old words, or else the only one.
fn likeliest<'a>(old: &str, lines: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lines = lines
        .into_iter()
        .map(|line| line.trim().trim_end_matches('.'));
    let lines: Vec<&str> = lines
        .filter(|line| (1..=LONGEST_WORDING).contains(&line.len()))
        .collect();
    let likeness = |line: &str| strsim::sorensen_dice(&words::plain(old), &words::plain(line));
    let best = lines
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (lines.len() == 1 || likeness(best) >= LEAST_LIKENESS).then(|| (*best).to_owned())
}

async fn element(walk: &Walk, target: &Target) -> Option<Element> {
    match walk.locator(Matching::Whole).locate(target).await.ok()? {
        Located::One(element) => Some(element),
        Located::Missing { .. } | Located::Several(..) => None,
    }
}

async fn likeliest_in(walk: &Walk, old: &str, place: Option<&Target>) -> Option<String> {
    let place = match place {
        Some(place) => Some(element(walk, place).await?),
        None => None,
    };
    let text = walk
        .page
        .tab()
        .ok()?
        .brief_text(place.as_ref())
        .await
        .ok()?;
    likeliest(old, text.split(['\n', '\t']))
}

async fn now_shown(walk: &mut Walk, old: &str, scope: &Scope) -> Option<String> {
    match scope {
        Scope::Element(place) => likeliest_in(walk, old, Some(place)).await,
        Scope::Page => {
            let message = Target {
                kind: Some(Kind::Message),
                ..Target::of(Naming::Any)
            };
            let alike = likeliest_in(walk, old, None).await;
            alike.or(likeliest_in(walk, old, Some(&message)).await)
        }
        Scope::Email(filter) => {
            let selection = walk.mailboxes.select(filter, &walk.values).ok()?;
            let mail = walk.mailboxes.the_email(&selection)?;
            likeliest(old, walk.mailboxes.read(mail).await.ok()?.body.lines())
        }
        Scope::PlainText(_) => None,
    }
}

/// The check with the words, or the look, that the app has now.
pub async fn reworded(walk: &mut Walk, check: &Check) -> Option<Check> {
    let mut check = check.clone();
    let (words, now): (&mut Text, String) = match check.untimed_mut() {
        Check::Looks { target, look } => {
            let now = element(walk, target).await?.looks().await.ok()?;
            (look, now)
        }
        Check::Shows {
            scope,
            expected: Expected::Text(words),
            negated: false,
        } => {
            let now = now_shown(walk, &words.0, scope).await?;
            (words, now)
        }
        Check::Announced(words) => {
            let announced = walk.steps().last()?.announcements.iter();
            let now = likeliest(&words.0, announced.map(|it| it.text.as_str()))?;
            (words, now)
        }
        Check::Is {
            target:
                Target {
                    kind,
                    naming: Naming::Named(words),
                    ..
                },
            state: State::Visible,
        } => {
            let tab = walk.page.tab().ok()?;
            let names = tab.names(None, kind.map(Kind::word)).await.ok()?;
            let title = names
                .first()
                .filter(|_| *kind == Some(Kind::Heading))
                .cloned();
            let now = likeliest(&words.0, names.iter().map(String::as_str)).or(title)?;
            (words, now)
        }
        _ => return None,
    };
    *words = walk.locator(Matching::Whole).lasting_words(&now);
    Some(check)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_offered_if_it_is_alike_or_alone() {
        let old = "Email or password is incorrect";
        let page = ["Sign in", "Wrong email or password.", "Forgot password?"];
        assert_eq!(likeliest(old, page).unwrap(), "Wrong email or password");
        assert_eq!(likeliest(old, ["Try again"]).unwrap(), "Try again");
        assert_eq!(likeliest(old, ["Try again", "Help"]), None);
    }
}
