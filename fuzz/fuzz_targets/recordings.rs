//! A recording that parses is written in a form that parses to the same.
#![no_main]

use proofwalk_fuzz::spec::decode;
use proofwalk_fuzz::steps::Recording;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(recording) = Recording::parse(&decode(bytes)) {
        assert_eq!(Recording::parse(&recording.to_string()), Ok(recording));
    }
});
