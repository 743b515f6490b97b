//! What an SMTP session needs around it, with a check of each delivery in place of the disk.

#[derive(Clone, Copy)]
pub struct Limits {
    pub mail_bytes: usize,
    pub command_bytes: usize,
    pub recipients: usize,
    pub idle: std::time::Duration,
}

/// Small enough for short inputs to pass each of them.
pub const LIMITS: Limits = Limits {
    mail_bytes: 256,
    command_bytes: 128,
    recipients: 3,
    idle: std::time::Duration::from_secs(600),
};

pub mod folder {
    pub fn new_id() -> String {
        "id".into()
    }
}

pub mod message {
    #[derive(Default)]
    pub struct Envelope {
        pub from: String,
        pub to: Vec<String>,
    }
}

pub mod under_way {
    pub struct Delivery;
}

pub mod sorter {
    use super::LIMITS;
    use super::message::Envelope;
    use super::under_way::Delivery;

    pub struct Sorter;

    impl Sorter {
        pub fn deliver(&self, _: String, envelope: &Envelope, raw: Vec<u8>) -> std::io::Result<()> {
            assert!(raw.len() <= LIMITS.mail_bytes);
            assert!((1..=LIMITS.recipients).contains(&envelope.to.len()));
            let mut addresses = envelope.to.iter().chain([&envelope.from]);
            assert!(!addresses.any(|address| address.contains(char::is_control)));
            Ok(())
        }

        pub fn begin_delivery(&self, _: &str) -> Delivery {
            Delivery
        }

        pub fn note_cut_off(&self, _: &[String]) {}

        pub fn note_missed(&self, _: &[String], _: &str) {}

        pub fn note_trouble(&self, _: &str) {}
    }
}
