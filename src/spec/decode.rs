//! Turns a file's bytes into text, whichever editor saved it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8, UTF-16 or Windows-1252. The result has `\n` line ends and no byte-order mark.
pub fn decode(bytes: &[u8]) -> String {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked(bytes), 0));
    let body = &bytes[mark..];
    let text: String = if encoding == UTF_8 {
        // By line, because a file that two editors have touched can mix both.
        body.split_inclusive(|byte| *byte == b'\n')
            .map(|line| match std::str::from_utf8(line) {
                Ok(line) => line.into(),
                Err(_) => WINDOWS_1252.decode_without_bom_handling(line).0,
            })
            .collect()
    } else {
        encoding.decode_without_bom_handling(body).0.into_owned()
    };
    text.trim_start_matches('\u{feff}')
        .trim_end_matches(['\u{1a}', '\0'])
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// UTF-16 without a mark shows in its zero bytes, which nearly all fall on one side.
fn unmarked(bytes: &[u8]) -> &'static Encoding {
    let zeros = |side: usize| {
        let bytes = bytes.iter().skip(side).step_by(2);
        bytes.filter(|byte| **byte == 0).count()
    };
    let outweighs = |most: usize, rest: usize| most > bytes.len() / 16 && most > rest * 4;
    match (zeros(0), zeros(1)) {
        (even, odd) if outweighs(odd, even) => UTF_16LE,
        (even, odd) if outweighs(even, odd) => UTF_16BE,
        _ => UTF_8,
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_reads_alike() {
        let text = "type “Zoë”\r\nclick\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [
            text.as_bytes(),
            &[b"\xef\xbb\xbf", text.as_bytes()].concat(),
            &[b"\xff\xfe", &little[..]].concat(),
            &[b"\xfe\xff", &big[..]].concat(),
            &little,
            &big,
            b"type \x93Zo\xeb\x94\rclick\r\x1a",
        ] {
            assert_eq!(decode(bytes), "type “Zoë”\nclick\n");
        }
    }

    #[test]
    fn one_legacy_line_does_not_garble_the_others() {
        assert_eq!(decode(b"Zo\xc3\xab\nZo\xeb"), "Zoë\nZoë");
    }
}
