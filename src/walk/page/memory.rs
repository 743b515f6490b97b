//! Notes what each target is known by, for a recording that is being written.

use url::Url;

use super::{Locator, Page};
use crate::basics::lock;
use crate::browser::Element;
use crate::steps::{Kind, MENUS, Memory, Naming, Target, Text, Traits};

const LONGEST_WORD_IN_A_PATH: usize = 20;

/// With a star for each part that may be a record's number or a token.
fn lasting_path(path: &str) -> String {
    let is_passing = |part: &str| {
        part.len() > LONGEST_WORD_IN_A_PATH || part.contains(|c: char| c.is_ascii_digit())
    };
    let parts = path
        .split('/')
        .map(|part| if is_passing(part) { "*" } else { part });
    parts.collect::<Vec<_>>().join("/")
}

impl Page {
    /// It costs a question for each new target, so a plain replay does not.
    pub fn start_remembering(&self) {
        lock(&self.memory).get_or_insert_default();
    }

    pub fn remembered(&self) -> Memory {
        lock(&self.memory).clone().unwrap_or_default()
    }

    /// What a recording's memory calls the current page.
    pub fn lasting_path(&self) -> String {
        let address = self.tab().map(|tab| tab.address()).unwrap_or_default();
        Url::parse(&address).map_or_else(|_| String::new(), |url| lasting_path(url.path()))
    }
}

impl Locator<'_> {
    /// Words of the page without this run's own values.
    pub fn lasting_words(&self, words: &str) -> Text {
        self.values.generalize(&Text::literal(words))
    }

    pub fn lasting_traits(&self, mut traits: Traits) -> Traits {
        let texts = traits.beside.iter_mut().chain(&mut traits.says);
        for text in texts.chain(&mut traits.marks).chain([&mut traits.group]) {
            *text = self.lasting_words(text).0;
        }
        for mark in &mut traits.marks {
            if let Some((key @ ("to" | "posts" | "asks"), path)) = mark.split_once('=') {
                *mark = format!("{key}={}", lasting_path(path));
            }
        }
        // Such a link leads to one record of many, and the mark no longer says which.
        (traits.marks).retain(|mark| !(mark.starts_with("to=") && mark.contains('*')));
        traits
    }

    /// Trouble is dropped, since the step itself will meet it.
    pub(super) async fn remember(&self, target: &Target, element: &Element) {
        let can_be_lost = matches!(target.naming, Naming::Named(_))
            && !matches!(
                target.kind,
                Some(Kind::Heading | Kind::Message | Kind::Cell)
            )
            || matches!(target.kind, Some(Kind::Row | Kind::Table));
        if !can_be_lost || lock(&self.page.memory).is_none() {
            return;
        }
        let key = (self.page.lasting_path(), target.to_string());
        let is_new = (lock(&self.page.memory).as_ref()).is_some_and(|it| !it.contains_key(&key));
        if is_new && let Ok(Some(traits)) = element.traits().await {
            let traits = self.lasting_traits(traits);
            lock(&self.page.memory)
                .get_or_insert_default()
                .insert(key, traits);
        }
    }

    /// The page's closed menus of navigation, each with its name.
    pub async fn closed_menus(&self) -> Vec<(Element, String)> {
        let Ok(tab) = self.page.tab() else {
            return Vec::new();
        };
        let menus = tab.closed_menus(None, "").await.unwrap_or_default();
        let menus = menus.into_iter().filter(|(_, menu)| menu.is_for_navigation);
        menus
            .map(|(toggle, menu)| (toggle, self.lasting_words(&menu.name).0))
            .collect()
    }

    /// So that a replay can tell a new menu, which may hide what a check takes to be absent.
    pub async fn remember_menus(&self) {
        if lock(&self.page.memory).is_none() {
            return;
        }
        let menus = self.closed_menus().await;
        let key = (self.page.lasting_path(), MENUS.to_owned());
        let mut memory = lock(&self.page.memory);
        let names = &mut memory
            .get_or_insert_default()
            .entry(key)
            .or_default()
            .beside;
        names.extend(menus.into_iter().map(|(_, name)| name));
        names.sort();
        names.dedup();
    }
}
