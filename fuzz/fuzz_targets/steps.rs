//! A step or a check that parses is printed in a form that parses to the same.
#![no_main]

use proofwalk_fuzz::steps::{parse_check, parse_model_step, parse_step};

libfuzzer_sys::fuzz_target!(|line: &str| {
    for parse in [parse_step, parse_model_step] {
        match parse(line) {
            Ok(step) => assert_eq!(parse(&step.to_string()).ok(), Some(step)),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    if let Ok(check) = parse_check(line) {
        assert_eq!(parse_check(&check.to_string()).ok(), Some(check));
    }
});
