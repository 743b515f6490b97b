//! Phone numbers: fresh ones for tests, and the form in which they are compared.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::sync::Mutex;

use crate::basics::lock;

/// Where the next number stands in the range, for every process of a project.
const COUNTER_FILE: &str = ".next-phone";
/// In each area, 555-0100 to 555-0199 are kept for fiction.
const NUMBERS_IN_AN_AREA: usize = 100;
/// Long-standing areas of the United States, so that apps which check the area take the number.
#[rustfmt::skip]
const AREAS: [u16; 150] = [
    201, 202, 203, 205, 206, 207, 208, 209, 210, 212, 213, 214, 215, 216, 217, 218, 219, 228, 229, 231,
    248, 251, 252, 253, 254, 256, 260, 262, 269, 270, 281, 301, 302, 303, 304, 305, 307, 308, 309, 310,
    312, 313, 314, 315, 316, 317, 318, 319, 320, 323, 330, 334, 336, 337, 352, 360, 401, 402, 404, 405,
    406, 407, 408, 409, 410, 412, 413, 414, 415, 417, 419, 423, 425, 501, 502, 503, 504, 505, 507, 508,
    509, 510, 512, 513, 515, 516, 517, 518, 520, 530, 540, 541, 601, 602, 603, 605, 606, 607, 608, 609,
    610, 612, 614, 615, 616, 617, 618, 619, 626, 630, 650, 701, 702, 703, 704, 706, 707, 708, 712, 713,
    714, 715, 716, 717, 718, 719, 801, 802, 803, 804, 805, 806, 808, 810, 812, 813, 814, 815, 816, 817,
    818, 901, 903, 904, 906, 907, 908, 909, 910, 912,
];
const NUMBERS: usize = AREAS.len() * NUMBERS_IN_AN_AREA;

/// `+` and digits alone. A number of ten digits without a country code is North American.
pub fn international(written: &str) -> Option<String> {
    let written = written.trim();
    let digits =
        (written.strip_prefix('+').unwrap_or(written)).replace([' ', '-', '.', '(', ')'], "");
    let digits = match digits.len() {
        10 if !written.starts_with('+') => format!("1{digits}"),
        _ => digits,
    };
    let is_valid = match digits.as_bytes() {
        [b'1', b'2'..=b'9', ..] => digits.len() == 11,
        [b'2'..=b'9', ..] => (7..=15).contains(&digits.len()),
        _ => false,
    };
    (is_valid && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| format!("+{digits}"))
}

/// The range is too small to pick from at random, so its numbers are used in turn, from a random start.
pub fn fresh(folder: &Path) -> String {
    static NEXT: Mutex<Option<usize>> = Mutex::new(None);
    let mut next = lock(&NEXT);
    let own = next.unwrap_or_else(|| rand::random_range(0..NUMBERS));
    // In a folder that cannot be written, the mail's own failure says so.
    let place = take_turn(folder, own).unwrap_or(own) % NUMBERS;
    *next = Some(place + 1);
    let (area, line) = (
        AREAS[place / NUMBERS_IN_AN_AREA],
        place % NUMBERS_IN_AN_AREA,
    );
    format!("+1{area}55501{line:02}")
}

fn take_turn(folder: &Path, otherwise: usize) -> io::Result<usize> {
    fs::create_dir_all(folder)?;
    let mut options = File::options();
    let options = options.read(true).write(true).create(true).truncate(false);
    let mut file = options.open(folder.join(COUNTER_FILE))?;
    file.lock()?;
    let mut written = String::new();
    file.read_to_string(&mut written)?;
    let place = written.trim().parse().unwrap_or(otherwise) % NUMBERS;
    file.rewind()?;
    file.set_len(0)?;
    writeln!(file, "{}", place + 1)?;
    Ok(place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_the_same_however_it_is_written() {
        for written in [
            "+12025550143",
            "(202) 555-0143",
            " 12025550143",
            "+1 202.555.0143",
        ] {
            assert_eq!(international(written).unwrap(), "+12025550143");
        }
        assert_eq!(international("+44 7700 900123").unwrap(), "+447700900123");
        for written in [
            "",
            "+",
            "12345",
            "+1202555014",
            "07700900123",
            "+1202555014x",
            "undefined",
        ] {
            assert_eq!(international(written), None, "{written}");
        }
    }

    #[test]
    fn fresh_numbers_are_fictional_and_follow_the_projects_counter() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(
            folder.path().join(COUNTER_FILE),
            format!("{}\n", NUMBERS - 1),
        )
        .unwrap();
        let numbers = [(); 3].map(|()| fresh(folder.path()));
        assert_eq!(numbers, ["+19125550199", "+12015550100", "+12015550101"]);
        assert!(AREAS.is_sorted_by(|one, next| one < next));
    }
}
