//! Changes what a page shows, as a fault in the app would. Only the main frame is touched.

use std::sync::Arc;

use super::script::tampering::{ChangeValue, HideMessage, PlacesOfValue, Tampered, ValuePlaces};
use super::{Element, Result, Tab};

impl Tab {
    /// How often the value stands on the page, and at which of those places it is in one of `holders`.
    pub async fn places_of_value(
        self: &Arc<Self>,
        phrase: &str,
        holders: &[Element],
    ) -> Result<ValuePlaces> {
        let frame = self.main_frame().await?;
        let in_the_frame = holders
            .iter()
            .filter(|each| each.frame.world == frame.world);
        let holders = &Vec::from_iter(in_the_frame.map(|each| each.id));
        frame.ask(PlacesOfValue { phrase, holders }).await
    }

    /// Puts another character at an index among those of the value that are no spaces. Only the place that is
    /// `held` is changed, if there is one and the page has as many as it had.
    pub async fn change_value(
        self: &Arc<Self>,
        phrase: &str,
        (index, to): (usize, char),
        places: ValuePlaces,
    ) -> Result<Tampered> {
        let frame = self.main_frame().await?;
        frame
            .ask(ChangeValue {
                phrase,
                index,
                to,
                places,
            })
            .await
    }

    /// Hides each notice that has one of these lines.
    pub async fn hide_message(self: &Arc<Self>, lines: &[String]) -> Result<Tampered> {
        self.main_frame().await?.ask(HideMessage { lines }).await
    }
}
