//! Whatever a sender says, the session ends, keeps its limits, and answers in well-formed lines.
#![no_main]

use std::sync::{Arc, LazyLock};

use proofwalk_fuzz::mail::{LIMITS, sorter::Sorter};
use proofwalk_fuzz::sink::session::{Security, Session};
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_time().build().unwrap());

libfuzzer_sys::fuzz_target!(|said: &[u8]| {
    let mut replies = Vec::new();
    let stream = tokio::io::join(said, &mut replies);
    let security = [Security::Offered, Security::None][said.len() % 2];
    let session = Session::new(stream, security, LIMITS, Arc::new(Sorter));
    RUNTIME.block_on(session.greet().run());
    for line in String::from_utf8(replies).unwrap().split_terminator("\r\n") {
        assert!(matches!(
            line.as_bytes(),
            [b'2'..=b'5', b'0'..=b'9', b'0'..=b'9', b' ' | b'-', ..]
        ));
        assert!(!line.contains(char::is_control));
    }
});
