//! Turns a file's bytes into text, whichever editor saved it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The detector takes a country's domain as its hint. With none, a lone `£` is read as `Ł`.
const WESTERN_HINT: &[u8] = b"uk";

/// The result has `\n` line ends and no byte-order mark.
pub fn decode(bytes: &[u8]) -> String {
    decode_with(bytes, legacy_encoding(bytes, Some(WESTERN_HINT)))
}

/// As version 0.1 read it, which knew no other legacy encoding.
pub fn decode_as_western(bytes: &[u8]) -> String {
    decode_with(bytes, WINDOWS_1252)
}

/// The encoding that `decode` took, if that was a guess which may have changed letters.
pub fn guessed_encoding(bytes: &[u8]) -> Option<&'static str> {
    let guess = legacy_encoding(bytes, Some(WESTERN_HINT));
    let has_letters = || {
        let is_accented = |c: char| c.is_alphabetic() && !c.is_ascii();
        decode(bytes).contains(is_accented)
    };
    let is_open = guess != WINDOWS_1252 || (legacy_encoding(bytes, None) != guess && has_letters());
    is_open.then(|| guess.name())
}

fn unicode_form(bytes: &[u8]) -> (&'static Encoding, &[u8]) {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, mark)), _) => (encoding, &bytes[mark..]),
        (None, [1..=255, 0, ..]) => (UTF_16LE, bytes),
        (None, [0, 1..=255, 0, ..]) => (UTF_16BE, bytes),
        (None, _) => (UTF_8, bytes),
    }
}

/// One by one, because a file that two editors have touched can mix two encodings.
fn lines(bytes: &[u8]) -> impl Iterator<Item = Result<&str, &[u8]>> {
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    lines.map(|line| std::str::from_utf8(line).map_err(|_| line))
}

fn legacy_encoding(bytes: &[u8], hint: Option<&[u8]>) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (form, body) = unicode_form(bytes);
    for line in lines(body)
        .filter_map(Result::err)
        .filter(|_| form == UTF_8)
    {
        detector.feed(line, false);
    }
    detector.guess(hint, Utf8Detection::Deny)
}

fn decode_with(bytes: &[u8], legacy: &'static Encoding) -> String {
    let text: String = match unicode_form(bytes) {
        (form, body) if form == UTF_8 => lines(body)
            .map(|line| {
                line.map_or_else(
                    |line| legacy.decode_without_bom_handling(line).0,
                    Into::into,
                )
            })
            .collect(),
        (form, body) => form.decode_without_bom_handling(body).0.into_owned(),
    };
    text.trim_start_matches('\u{feff}')
        .trim_end_matches(['\u{1a}', '\0'])
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, GBK, KOI8_R, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1253};

    use super::*;

    fn saved(text: &str, encoding: &'static Encoding) -> (String, Vec<u8>) {
        let text = format!("Entry URL: /\nValidations:\n1. the page shows \"{text}\"\n");
        let bytes = encoding.encode(&text).0.into_owned();
        (text, bytes)
    }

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
            assert_eq!(guessed_encoding(bytes), None);
        }
    }

    #[test]
    fn one_legacy_line_does_not_garble_the_others() {
        assert_eq!(decode(b"Zo\xc3\xab\nZo\xeb"), "Zoë\nZoë");
    }

    #[test]
    fn a_few_western_signs_are_not_taken_for_another_alphabet() {
        for words in [
            "£5.00",
            "¥100",
            "€63.50",
            "25°C ±2",
            "½",
            "naïve",
            "œuvre",
            "año",
            "Größe",
            "São João",
            "blåbær",
            "Þórður",
            "« Été »",
            "it’s",
        ] {
            let (text, bytes) = saved(words, WINDOWS_1252);
            assert_eq!(decode(&bytes), text);
        }
        assert_eq!(guessed_encoding(&saved("£5.00", WINDOWS_1252).1), None);
    }

    #[test]
    fn other_alphabets_are_read_and_the_guess_is_told() {
        for (words, encoding) in [
            ("Спасибо за заказ", WINDOWS_1251),
            ("Привет", WINDOWS_1251),
            ("Спасибо за заказ", KOI8_R),
            ("ようこそ", SHIFT_JIS),
            ("東京", SHIFT_JIS),
            ("提交订单成功", GBK),
            ("환영합니다", EUC_KR),
            ("Ευχαριστώ", WINDOWS_1253),
        ] {
            let (text, bytes) = saved(words, encoding);
            assert_eq!(decode(&bytes), text);
            assert!(guessed_encoding(&bytes).is_some(), "{words}");
        }
        let (_, polish) = saved("Dziękujemy za złożenie zamówienia", WINDOWS_1250);
        assert_eq!(guessed_encoding(&polish), Some("windows-1252"));
    }
}
