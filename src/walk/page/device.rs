//! Answers what a page asks of the user's device.

use super::Actions;
use crate::walk::Stop;

impl Actions<'_> {
    pub async fn allow_location(&mut self, written: &str) -> Result<(), Stop> {
        let (latitude, longitude) = coordinates(written).ok_or_else(|| {
            Stop::Refused(format!(
                "\"{written}\" is no location; write the latitude and the longitude, as in \"52.52, 13.40\""
            ))
        })?;
        let session = self.page.session()?;
        Ok(session.allow_location(latitude, longitude).await?)
    }

    pub async fn answer_passkey_prompt(&mut self, accept: bool) -> Result<(), Stop> {
        let mut retry = self.page.setup.retry();
        while !self.page.session()?.answer_passkey_prompt(accept).await? {
            if !retry.again().await {
                return Err(Stop::Lost("the page has not asked for a passkey".into()));
            }
        }
        Ok(())
    }
}

fn coordinates(written: &str) -> Option<(f64, f64)> {
    let (latitude, longitude) = written.split_once(',')?;
    let degrees = |part: &str, most: f64| {
        let degrees: f64 = part.trim().replace('−', "-").parse().ok()?;
        (degrees.abs() <= most).then_some(degrees)
    };
    Some((degrees(latitude, 90.0)?, degrees(longitude, 180.0)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_two_numbers_on_the_globe() {
        assert_eq!(coordinates("-33.87,151.21"), Some((-33.87, 151.21)));
        for wrong in ["Berlin", "52,52, 13,40", "151.21, -33.87", "NaN, 0"] {
            assert_eq!(coordinates(wrong), None, "{wrong}");
        }
    }
}
