//! What a `Signed in by` flow left in its browser, and whether the app still accepts it.
//!
//! Apps end a session in many ways, so none is looked for. One page is opened with and without the copy, and
//! the words that differ then tell a signed-in browser from a signed-out one.

use std::collections::HashSet;
use std::sync::Arc;

use url::Url;

use super::setup::entry_at;
use super::{Page, Stop};
use crate::basics::without_secrets;
use crate::browser::{OnDemand, Patience, Session, SessionOptions, Storage, unreachable_app};
use crate::config::Settings;
use crate::spec::Test;

/// The browser at the end of the flow.
pub struct Ending {
    storage: Storage,
    options: SessionOptions,
    /// Where the flow ended, and where it began.
    places: Vec<Url>,
    asks_for_a_password: bool,
}

pub struct SignIn {
    pub storage: Storage,
    options: SessionOptions,
    /// `None` if no page looks different to a signed-out browser.
    telltale: Option<Telltale>,
}

/// What a test's first user starts with.
#[derive(Clone)]
pub enum OwnCopy {
    /// The app has just accepted it.
    Live(Storage),
    /// The test's entry page will tell whether the app does.
    Untried(Arc<SignIn>),
}

impl OwnCopy {
    /// Why a walk with an untried copy stopped at its entry page.
    pub const HAS_ENDED: &str = "the saved sign-in has ended";

    pub(super) fn storage(&self) -> &Storage {
        match self {
            Self::Live(storage) => storage,
            Self::Untried(sign_in) => &sign_in.storage,
        }
    }

    pub(super) async fn confirm(&self, session: &Session, entry: &Url) -> Result<(), Stop> {
        let Self::Untried(sign_in) = self else {
            return Ok(());
        };
        let words = steady_words(session).await?;
        let tells = |it: &Telltale| it.place == *entry && it.is_signed_in(&words);
        match sign_in.telltale.as_ref().is_some_and(tells) {
            true => Ok(()),
            false => Err(Stop::CouldNotRun(Self::HAS_ENDED.into())),
        }
    }
}

struct Telltale {
    place: Url,
    only_signed_in: HashSet<String>,
    only_signed_out: HashSet<String>,
}

impl Ending {
    pub(super) async fn of(page: &Page) -> Result<Self, Stop> {
        page.settle(Patience::Thorough).await?;
        let session = page.session()?;
        let last = Url::parse(&session.tab()?.address()).ok();
        let mut places: Vec<Url> = last.into_iter().chain(page.entry.clone()).collect();
        places.dedup();
        Ok(Self {
            storage: session.storage().await?,
            options: session.options().clone(),
            places,
            asks_for_a_password: session.asks_for_a_password().await?,
        })
    }

    pub async fn into_sign_in(self, browser: &OnDemand) -> Result<SignIn, Stop> {
        let mut sign_in = SignIn {
            storage: self.storage,
            options: self.options,
            telltale: None,
        };
        for place in self.places {
            let (signed_out, _) = visit(browser, &sign_in.options, &place, None).await?;
            let (signed_in, storage) =
                visit(browser, &sign_in.options, &place, Some(&sign_in.storage)).await?;
            sign_in.storage = storage;
            if signed_in != signed_out {
                sign_in.telltale = Some(Telltale {
                    place,
                    only_signed_in: &signed_in - &signed_out,
                    only_signed_out: &signed_out - &signed_in,
                });
                return Ok(sign_in);
            }
        }
        if self.asks_for_a_password {
            return Err(Stop::Refused(
                "it ended on a page that still asks for a password".into(),
            ));
        }
        Ok(sign_in)
    }
}

impl SignIn {
    /// Whether the test starts on the very page that tells, drawn the same way, which saves a visit to it.
    pub fn is_told_at_the_start_of(&self, test: &Test, settings: &Settings) -> bool {
        let (usual, drawn) = (&settings.browser, &self.options.browser);
        let entry = entry_at(&test.entry_url.0, settings).ok();
        (self.telltale.as_ref()).is_some_and(|it| Some(&it.place) == entry.as_ref())
            && test.viewport.unwrap_or(usual.viewport) == drawn.viewport
            && test.locale.as_ref().or(usual.locale.as_ref()) == drawn.locale.as_ref()
    }

    /// `None` if it has expired. The copy is taken after the visit, in which the app may have renewed a token.
    pub async fn live_copy(&self, browser: &OnDemand) -> Result<Option<Storage>, Stop> {
        let Some(telltale) = &self.telltale else {
            return Ok(Some(self.storage.clone()));
        };
        let (words, storage) =
            visit(browser, &self.options, &telltale.place, Some(&self.storage)).await?;
        Ok(telltale.is_signed_in(&words).then_some(storage))
    }
}

impl Telltale {
    /// Other tests change what the page lists, so a signed-in page need not keep most of its words.
    fn is_signed_in(&self, words: &HashSet<String>) -> bool {
        match self.only_signed_out.len() {
            0 => !words.is_disjoint(&self.only_signed_in),
            all => self.only_signed_out.intersection(words).count() * 2 < all,
        }
    }
}

/// The page's steady words, and the storage afterwards.
async fn visit(
    browser: &OnDemand,
    options: &SessionOptions,
    place: &Url,
    storage: Option<&Storage>,
) -> Result<(HashSet<String>, Storage), Stop> {
    let session = browser.new_session(options.clone()).await?;
    if let Some(error) = session.begin_at(place, storage).await? {
        return Err(Stop::CouldNotRun(unreachable_app(
            &without_secrets(place),
            &error,
        )));
    }
    let words = steady_words(&session).await?;
    // An error page, or one behind a dialog, has no storage to read.
    let kept = session.storage().await.ok().or_else(|| storage.cloned());
    Ok((words, kept.unwrap_or_default()))
}

/// The page's path and words, less those that may be a time, a count or a token.
async fn steady_words(session: &Session) -> Result<HashSet<String>, Stop> {
    session.settle(Patience::Moderate).await?;
    let tab = session.tab()?;
    let text = match tab.dialog() {
        Some(dialog) => dialog.message,
        None => tab.text(None).await?,
    };
    let address = tab.address();
    let words = text
        .split_whitespace()
        .chain(address.split(['?', '#']).take(1));
    let is_steady = |word: &&str| word.contains("://") || !word.contains(char::is_numeric);
    Ok(words.filter(is_steady).map(str::to_owned).collect())
}
