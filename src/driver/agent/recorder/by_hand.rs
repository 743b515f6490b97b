//! Lasting words for what a person has typed or picked, who cannot be asked to say it another way.

use super::Recorder;
use super::texts::Staying;
use crate::steps::Text;

impl Recorder<'_> {
    /// With this run's own values and dates as placeholders.
    pub fn in_general(&self, text: &str) -> Text {
        self.texts().generalize(&Text::literal(text))
    }

    /// The text or, if it holds a code or a number, its longest part that does not.
    pub fn lasting_part(&self, text: &str) -> Option<Text> {
        let whole = self.in_general(text);
        if self.texts().staying(&whole) == Staying::Likely {
            return Some(whole).filter(|whole| !whole.0.is_empty());
        }
        self.texts().without_numbers(&whole).into_iter().next()
    }
}
