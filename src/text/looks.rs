//! Says in everyday words what a recorded look, such as `16px #a3231b on #fde9e7`, stands for.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::basics::pattern;

static STYLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(\d+)px (bold )?#([0-9a-f]{6}) on #([0-9a-f]{6})"));

pub fn in_words(look: &str) -> String {
    let words = STYLE.replace_all(look, |style: &Captures<'_>| {
        let size = match style[1].parse().unwrap_or(u32::MAX) {
            ..12 => "tiny ",
            12..14 => "small ",
            14..20 => "",
            20.. => "large ",
        };
        let weight = style.get(2).map_or("", |bold| bold.as_str());
        format!(
            "{size}{weight}{} text on {}",
            colour(&style[3]),
            colour(&style[4])
        )
    });
    let mut parts: Vec<&str> = words.split(", ").collect();
    parts.dedup();
    parts.join(", ")
}

/// What is seen now, set against what was recorded.
pub fn compared(recorded: &str, now: &str) -> String {
    let (before, after) = (in_words(recorded), in_words(now));
    if recorded == now {
        format!("it is {after}")
    } else if before == after {
        format!("it is still {after}, but its size or shade has changed")
    } else {
        format!("it was {before}, and is now {after}")
    }
}

fn colour(hex: &str) -> String {
    let [_, red, green, blue] = u32::from_str_radix(hex, 16)
        .unwrap_or(0)
        .to_be_bytes()
        .map(i32::from);
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let (spread, lightness) = (most - least, (most + least) / 2);
    // Near white, a little colour goes a long way.
    if spread < if lightness > 215 { 12 } else { 32 } {
        let grey = match lightness {
            ..50 => "black",
            50..190 => "grey",
            190..246 => "pale grey",
            _ => "white",
        };
        return grey.to_owned();
    }
    let hue = match most {
        _ if most == red => 60 * (green - blue) / spread,
        _ if most == green => 120 + 60 * (blue - red) / spread,
        _ => 240 + 60 * (red - green) / spread,
    };
    let name = match hue.rem_euclid(360) {
        18..42 => "orange",
        42..70 => "yellow",
        70..170 => "green",
        170..255 => "blue",
        255..300 => "purple",
        300..340 => "pink",
        _ => "red",
    };
    let shade = match lightness {
        ..100 => "dark ",
        100..200 => "",
        _ => "pale ",
    };
    format!("{shade}{name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_look_is_told_without_codes() {
        let error = "16px #a3231b on #fde9e7, bordered";
        assert_eq!(
            compared(error, "9px bold #000000 on #ffffff, clipped"),
            "it was dark red text on pale red, bordered, and is now tiny bold black text on white, clipped"
        );
        assert!(compared(error, &error.replace("16", "17")).ends_with("size or shade has changed"));
    }
}
