//! Any bytes are a test, no test, or an error that prints. What follows a form feed is the shared flow.
#![no_main]

use proofwalk_fuzz::spec::{Document, decode, read_test};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = decode(bytes);
    let (test, flow) = text.split_once('\x0c').unwrap_or((&text, "reload"));
    let document = |file: &str, text: &str| Document {
        file: file.into(),
        text: text.into(),
    };
    let flows = |name: &str| match name.starts_with("flows/") {
        true => Ok(document(name, flow)),
        false => Err("there is no such flow".to_owned()),
    };
    match read_test(&document("tests-specs/test.md", test), &flows) {
        Ok(Some(test)) => assert!(!test.validations.is_empty()),
        Ok(None) => {}
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
