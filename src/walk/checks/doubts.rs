//! The gate that every true check goes through: what it takes for a reading to be believed.

use super::{Cause, Observation, Reader};
use crate::steps::Check;
use crate::walk::Stop;

/// Why a check whose reading came out true cannot be called so.
pub async fn about(
    check: &Check,
    _: &Observation,
    reader: &Reader<'_>,
) -> Result<Option<Observation>, Stop> {
    if !check.needs_a_page() || !check.is_absence() {
        return Ok(None);
    }
    let tab = reader.page.tab()?;
    if let Some(unfinished) = tab.unfinished() {
        return Ok(Some(Observation::unknown(Cause::Unfinished, unfinished)));
    }
    Ok(tab.breakage().await?.map(|breakage| {
        let seen = format!("{breakage}, so nothing can be called absent");
        Observation::unknown(Cause::Broken, seen)
    }))
}
