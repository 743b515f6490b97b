//! Gets one ruling out of the referee's model.

use std::fmt::Write;

use serde::de::DeserializeOwned;

use crate::browser::Jpeg;
use crate::driver::meter::Meter;
use crate::model::{Message, Model, ModelError, Picture, Tool};

pub const MOST_PICTURES: usize = 4;
pub const NO_RULING: &str = "The referee gave no ruling that could be read.";

/// Asks twice at most.
pub async fn ask<R: DeserializeOwned>(
    model: &Model,
    meter: &mut Meter,
    prompt: &str,
    text: String,
    pictures: &[Jpeg],
    tool: Tool,
) -> Result<Option<R>, ModelError> {
    let pictures = pictures
        .iter()
        .take(MOST_PICTURES)
        .cloned()
        .map(Picture)
        .collect();
    let mut messages = vec![
        Message::System(prompt.to_owned()),
        Message::User { text, pictures },
    ];
    for _ in 0..2 {
        let call = model.ask(&messages, std::slice::from_ref(&tool));
        let reply = meter.count(model.name(), call).await?;
        let ruling = match &reply.calls[..] {
            [call] if call.name == tool.name => {
                call.arguments.clone().ok().and_then(|mut arguments| {
                    // Models often send the words "true" and "false" as the values that they spell.
                    if let Some(value) = arguments
                        .get_mut("validation_is")
                        .filter(|value| value.is_boolean())
                    {
                        *value = value.to_string().into();
                    }
                    R::deserialize(arguments).ok()
                })
            }
            _ => None,
        };
        if ruling.is_some() {
            return Ok(ruling);
        }
        if let Some(Message::User { text, .. }) = messages.last_mut() {
            let _ = write!(
                text,
                "\n\nAnswer with exactly one call of `{}`, with every required field.",
                tool.name
            );
        }
    }
    Ok(None)
}
