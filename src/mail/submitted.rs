//! A whole mail that an app hands over with no envelope, as to `sendmail -t`.

use mail_parser::{HeaderName, MessageParser};

use super::message::contacts;

pub struct Submitted {
    pub from: Option<String>,
    /// Everybody in its `To`, `Cc` and `Bcc` headers.
    pub recipients: Vec<String>,
    /// As a recipient may see it.
    pub without_bcc: Vec<u8>,
}

impl Submitted {
    pub fn read(raw: &[u8]) -> Self {
        let parsed = MessageParser::default().parse_headers(raw);
        let headers = parsed.iter().flat_map(|message| &message.parts).take(1);
        let mut mail = Self {
            from: None,
            recipients: Vec::new(),
            without_bcc: Vec::with_capacity(raw.len()),
        };
        let mut copied = 0;
        for header in headers.flat_map(|part| &part.headers) {
            // A local user, such as `root`, is read as a name.
            let mut named = (contacts(header.value.as_address()).into_iter())
                .map(|it| {
                    if it.address.is_empty() {
                        it.name
                    } else {
                        it.address
                    }
                })
                .filter(|address| !address.is_empty());
            match header.name {
                HeaderName::From => mail.from = mail.from.take().or_else(|| named.next()),
                HeaderName::To | HeaderName::Cc | HeaderName::Bcc => mail.recipients.extend(named),
                _ => {}
            }
            if header.name == HeaderName::Bcc {
                mail.without_bcc
                    .extend(&raw[copied..header.offset_field as usize]);
                copied = header.offset_end as usize;
            }
        }
        mail.without_bcc.extend(&raw[copied..]);
        mail
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_recipient_is_found_and_blind_copies_leave_the_headers() {
        let raw = "BCC: c@x.test,\r\n d@x.test\r\nFrom: Shop <s@x.test>\r\nTo: \"Lee, A\" <a@x.test>\r\n\
            To: nobody:;\r\nCc: b@x.test\r\nBcc: e@x.test\r\n\r\nBcc: stays\r\n";
        let mail = Submitted::read(raw.as_bytes());
        assert_eq!(mail.from.unwrap(), "s@x.test");
        assert_eq!(
            mail.recipients.join(" "),
            "c@x.test d@x.test a@x.test b@x.test e@x.test"
        );
        assert_eq!(
            String::from_utf8(mail.without_bcc).unwrap(),
            "From: Shop <s@x.test>\r\nTo: \"Lee, A\" <a@x.test>\r\nTo: nobody:;\r\nCc: b@x.test\r\n\r\nBcc: stays\r\n"
        );
        assert!(Submitted::read(b"").recipients.is_empty());
    }
}
