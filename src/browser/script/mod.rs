//! The boundary to the page script: a type for each request that `page/main.js` answers, and for its answer.
//!
//! An answer of another shape is an error. So that a field which was left out does not read as "none", an
//! `Option` in an answer is marked `#[serde(deserialize_with = "Option::deserialize")]`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{BrowserError, Result};

pub use source::{APPEARED_BINDING, CLIPBOARD_BINDING, HOOKS, SCRIPT, WORLD};

pub trait Request: Serialize {
    /// The function in `page/main.js` that answers it.
    const NAME: &'static str;
    /// False if that function only does something, and returns nothing.
    const IS_ANSWERED: bool;
    type Answer: DeserializeOwned;
}

/// Declares requests: each one's fields, the function that it calls, and what that returns, if anything.
macro_rules! requests {
    ($(
        $(#[$doc:meta])*
        $request:ident $(<$life:lifetime>)? { $($(#[$field_doc:meta])* $field:ident: $type:ty),* $(,)? }
            = $name:literal $(-> $answer:ty)?;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $request $(<$life>)? { $($(#[$field_doc])* pub $field: $type),* }

        impl $(<$life>)? super::Request for $request $(<$life>)? {
            const NAME: &'static str = $name;
            requests!(@answer $($answer)?);
        }
    )*};
    (@answer) => {
        const IS_ANSWERED: bool = false;
        type Answer = ();
    };
    (@answer $answer:ty) => {
        const IS_ANSWERED: bool = true;
        type Answer = $answer;
    };
}

pub mod acting;
pub mod document;
pub mod elements;
pub mod pointing;
pub mod reading;
pub mod regions;
mod source;
pub mod tampering;
pub mod traits;
pub mod watching;

/// How a call ended.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Answer(Value),
    Nothing,
    Gone,
}

/// Reads what `proofwalk()` in `page/main.js` returned.
pub fn read_reply<R: Request>(reply: Value) -> Result<R::Answer> {
    let malformed = |problem: String| BrowserError::Script(R::NAME, problem);
    let answer = match Reply::deserialize(reply).map_err(|error| malformed(error.to_string()))? {
        Reply::Answer(answer) => answer,
        Reply::Nothing if R::IS_ANSWERED => return Err(malformed("no answer".into())),
        Reply::Nothing => Value::Null,
        Reply::Gone => return Err(BrowserError::Gone),
    };
    serde_json::from_value(answer).map_err(|error| malformed(error.to_string()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::elements::HindranceOf;
    use super::reading::{Count, FindText};
    use super::*;

    fn is_malformed<R: Request>(reply: Value) -> bool {
        matches!(read_reply::<R>(reply), Err(BrowserError::Script(..)))
    }

    #[test]
    fn an_answer_of_the_wrong_shape_is_never_read_as_nothing_there() {
        let answer = |answer: Value| json!({ "answer": answer });
        assert!(!is_malformed::<FindText>(answer(
            json!({ "found": null, "frames": [] })
        )));
        for wrong in [
            json!({ "frames": [] }),
            json!({ "found": null }),
            json!({ "found": { "holders": "e1" }, "frames": [] }),
            json!(null),
        ] {
            assert!(is_malformed::<FindText>(answer(wrong.clone())), "{wrong}");
        }
        assert!(is_malformed::<Count>(answer(json!({ "frames": [] }))));
        assert!(!is_malformed::<HindranceOf>(answer(json!(null))));
        assert!(is_malformed::<HindranceOf>(json!("nothing")));
        assert!(is_malformed::<HindranceOf>(json!(null)));
    }
}
