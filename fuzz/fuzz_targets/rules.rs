//! Any bytes, as a document or a sheet, give rules that can be found by their IDs, or an error that prints.
#![no_main]

use std::io::Write;

use proofwalk_fuzz::store::rules::read_rules;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for suffix in [".md", ".csv"] {
        let mut file = tempfile::NamedTempFile::with_suffix(suffix).unwrap();
        file.write_all(bytes).unwrap();
        match read_rules(file.path()) {
            Ok(book) => {
                for rule in &book.rules {
                    assert_eq!(book.get(&rule.id), Some(rule));
                }
            }
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});
