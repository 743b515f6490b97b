//! The values of placeholders in one run of one test.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use rand::RngExt;
use rust_decimal::Decimal;

use super::Stop;
use crate::spec::{PHONE_NAMES, Test};
use crate::steps::{Action, Check, IN_CAPITALS, Target, Term, Text};
use crate::text::relative_dates::{RelativeDate, WEEKDAYS};
use crate::text::words;

/// Dates this near are taken to be counted from today.
const NEAR_DAYS: i32 = 90;

pub struct Values {
    /// Built-in ones first, then those remembered, newest last.
    values: Vec<(String, String)>,
    built_in: usize,
    /// The names of those that were remembered as numbers.
    numbers: Vec<String>,
    /// By placeholder, the part of its value that is made up for this run.
    fresh: Vec<(String, String)>,
    /// The cells of its example, as they are written.
    cells: Vec<(String, String)>,
    /// Kept apart, since a test may remember a `{phone}` of its own.
    phone: Vec<(String, String)>,
    pub today: Date,
    /// All that the test says.
    pub wording: String,
}

impl Values {
    pub fn new(test: &Test, mailboxes: Vec<(String, String)>, time_zone: Option<&str>) -> Self {
        let zone = time_zone
            .and_then(|name| TimeZone::get(name).ok())
            .unwrap_or_else(TimeZone::system);
        let mut values = vec![("unique".to_owned(), fresh_word())];
        let named = mailboxes
            .iter()
            .map(|(name, address)| (format!("mailbox.{name}"), address.clone()));
        let first = mailboxes
            .first()
            .map(|(_, address)| ("mailbox".to_owned(), address.clone()));
        // The first name for a value is the one that recordings get.
        if mailboxes.len() > 1 {
            values.extend(named.chain(first));
        } else {
            values.extend(first.into_iter().chain(named));
        }
        let today = zone.to_datetime(jiff::Timestamp::now()).date();
        let is_fixed = |address: &str| {
            let mut fixed = test.mailboxes.iter().flat_map(|each| &each.fixed_address);
            fixed.any(|fixed| fixed.eq_ignore_ascii_case(address))
        };
        let fresh = values
            .iter()
            .filter(|(_, value)| !is_fixed(value))
            .filter_map(|(name, value)| {
                Some((name.clone(), value.split('@').next()?.to_lowercase()))
            })
            .collect();
        let mut all = Self {
            cells: test.row.iter().flat_map(|row| row.values.clone()).collect(),
            fresh,
            built_in: values.len(),
            numbers: Vec::new(),
            phone: Vec::new(),
            values,
            today,
            wording: test.wording(),
        };
        for (column, cell) in all.cells.clone() {
            let value = all.expand(&Text(cell));
            all.values.extend(value.map(|value| (column, value)));
        }
        all.built_in = all.values.len();
        all
    }

    pub fn with_phone(mut self, number: Option<&str>) -> Self {
        if let Some(number) = number {
            let forms = [number, number.trim_start_matches("+1")].map(str::to_owned);
            self.phone = PHONE_NAMES
                .map(str::to_owned)
                .into_iter()
                .zip(forms)
                .filter(|(name, _)| self.get(name).is_none())
                .collect();
        }
        self
    }

    pub fn get(&self, name: &str) -> Option<String> {
        if let Some(variable) = name.strip_prefix("env.") {
            return std::env::var(variable).ok();
        }
        if let Some((_, value)) = self
            .phone
            .iter()
            .chain(&self.values)
            .rfind(|(known, _)| known.eq_ignore_ascii_case(name))
        {
            return Some(value.clone());
        }
        RelativeDate::parse(name)?.written(self.today)
    }

    pub fn expand(&self, text: &Text) -> Result<String, Stop> {
        text.expand(&|name| self.get(name)).map_err(|_| {
            let missing = text
                .placeholders()
                .into_iter()
                .find(|name| self.get(name).is_none())
                .unwrap_or_default();
            let missing = self.variable_in_cell(&missing).unwrap_or(missing);
            match missing.strip_prefix("env.") {
                Some(variable) => {
                    Stop::CouldNotRun(format!("the environment variable {variable} is not set"))
                }
                None => Stop::Refused(format!(
                    "{{{missing}}} has no value; nothing has remembered it"
                )),
            }
        })
    }

    /// The `env.NAME` that this column's cell holds.
    fn variable_in_cell(&self, column: &str) -> Option<String> {
        let (_, cell) = self
            .cells
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(column))?;
        let mut names = Text(cell.clone()).placeholders().into_iter();
        names.find(|name| name.starts_with("env."))
    }

    /// Fills in values for a reader. Those from the environment are often secrets, and stay as names.
    pub fn fill_in<'a>(&self, texts: impl IntoIterator<Item = &'a mut Text>) {
        for text in texts {
            let names = text.placeholders();
            if !names.is_empty()
                && !names.iter().any(|name| name.starts_with("env."))
                && let Ok(value) = self.expand(text)
            {
                *text = Text::literal(&value);
            }
        }
    }

    /// `read` gives the number that one term's value spells, or says why it is none.
    pub fn total(
        &self,
        sum: &[Term],
        read: impl Fn(&str) -> Result<Decimal, String>,
    ) -> Result<Decimal, Stop> {
        let add = |total: Decimal, Term { subtracted, value }: &Term| {
            let term = read(&self.expand(value)?).map_err(Stop::Refused)?;
            let total = total.checked_add(if *subtracted { -term } else { term });
            total.ok_or_else(|| Stop::Refused("the sum is too large".into()))
        };
        sum.iter().try_fold(Decimal::ZERO, add)
    }

    /// The text filled in, or as it is written if a placeholder has no value.
    pub fn filled(&self, text: &str) -> String {
        self.expand(&Text(text.to_owned()))
            .unwrap_or_else(|_| text.to_owned())
    }

    /// The check as a reader is shown it.
    pub fn shown_check(&self, check: &Check) -> String {
        // The look itself is in colour codes, and what is observed tells it in words.
        if let Check::Looks { target, .. } = check {
            return format!(
                "{} looks like it did when it was recorded",
                self.shown_target(target)
            );
        }
        let mut shown = check.clone();
        self.fill_in(shown.texts_mut());
        shown.to_string()
    }

    pub fn shown_action(&self, action: &Action) -> String {
        let mut shown = action.clone();
        self.fill_in(shown.texts_mut());
        shown.to_string()
    }

    pub fn shown_target(&self, target: &Target) -> String {
        let mut action = Action::Click(target.clone());
        self.fill_in(action.texts_mut());
        let targets = action.targets_mut();
        targets.first().map(ToString::to_string).unwrap_or_default()
    }

    pub fn is_built_in(&self, name: &str) -> bool {
        name.starts_with("env.")
            || RelativeDate::parse(name).is_some()
            || self.values[..self.built_in]
                .iter()
                .any(|(known, _)| known == name)
    }

    pub fn is_remembered(&self, name: &str) -> bool {
        self.values[self.built_in..]
            .iter()
            .any(|(known, _)| known == name)
    }

    pub fn is_a_number(&self, name: &str) -> bool {
        self.numbers.iter().any(|known| known == name)
    }

    pub fn remember_number(&mut self, name: &str, number: Decimal) {
        self.remember(name, number.to_string());
        self.numbers.push(name.to_owned());
    }

    pub fn remember(&mut self, name: &str, value: String) {
        self.numbers.retain(|known| known != name);
        self.phone.retain(|(known, _)| known != name);
        self.values.retain(|(known, _)| known != name);
        self.values.push((name.to_owned(), value));
    }

    /// The environment's variables that the test names.
    pub fn environment_names(&self) -> Vec<String> {
        let mut names = Text(self.wording.clone()).placeholders();
        names.retain(|name| name.starts_with("env."));
        names
    }

    /// Every name that has a value now, for a model to use.
    pub fn listed(&self) -> Vec<(String, String)> {
        let mut listed = [&self.phone[..], &self.values].concat();
        for (name, value) in &mut listed {
            if let Some(variable) = self.variable_in_cell(name) {
                *value = format!("{{{variable}}}");
            }
        }
        listed.push(("today".to_owned(), self.today.to_string()));
        listed
    }

    /// Turns this run's own values back into placeholders. What the test itself spells out stays.
    pub fn generalize(&self, text: &Text) -> Text {
        let days = (-NEAR_DAYS..=NEAR_DAYS).map(|days| {
            if days == 0 {
                "today".to_owned()
            } else {
                format!("today{days:+}")
            }
        });
        // Such a day is a different number of days away in each run.
        let weekdays = WEEKDAYS
            .iter()
            .flat_map(|day| [format!("next {day}"), format!("last {day}")])
            .filter(|name| words::holds(&self.wording, name));
        let named = self
            .environment_names()
            .into_iter()
            .chain(weekdays)
            .chain(days)
            .filter_map(|name| Some((name.clone(), self.get(&name)?)));
        let mut known: Vec<(String, String)> = Vec::new();
        let in_capitals = self
            .values
            .iter()
            .map(|(name, value)| (format!("{name}{IN_CAPITALS}"), value.to_uppercase()));
        for (name, value) in self
            .values
            .iter()
            .chain(&self.phone)
            .cloned()
            .chain(named)
            .chain(in_capitals)
        {
            let is_own = value.chars().count() >= 4
                && text.0.contains(&value)
                && !words::holds(&self.wording, &value);
            if is_own && !known.iter().any(|(_, earlier)| *earlier == value) {
                known.push((name, value));
            }
        }
        text.generalize(&known)
    }

    /// The placeholder whose fresh value still stands in `text`, in part or in other letter case.
    pub fn copied_into(&self, text: &Text) -> Option<&str> {
        let text = text.0.to_lowercase();
        let copied = self.fresh.iter().find(|(_, value)| text.contains(value));
        copied.map(|(name, _)| name.as_str())
    }
}

/// Letters only, so that it is a valid name, slug or user name nearly everywhere; no vowels, so it spells nothing.
fn fresh_word() -> String {
    const LETTERS: &[u8] = b"bcdfghjkmnpqrstvwxz";
    let mut random = rand::rng();
    (0..10)
        .map(|_| char::from(LETTERS[random.random_range(..LETTERS.len())]))
        .collect()
}
