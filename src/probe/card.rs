//! Draws a heading and a text as a picture, for evidence in a test that has no browser.

use std::sync::Arc;

use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, Luma};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

const SIZE: RasterHeight = RasterHeight::Size20;
const ADVANCE: usize = get_raster_width(FontWeight::Regular, SIZE);
const LINE: usize = 24;
const MARGIN: usize = 16;
const COLUMNS: usize = 96;
const MOST_HEADING_LINES: usize = 4;
const MOST_LINES: usize = 30;
const BAND: u8 = 236;

/// A JPEG file. Characters that the font lacks are spelt out.
pub fn draw_card(heading: &str, text: &str) -> Arc<[u8]> {
    let heading = wrapped(heading, MOST_HEADING_LINES);
    let body = wrapped(text, MOST_LINES);
    let band = heading.len() * LINE + 2 * MARGIN;
    let (width, height) = (
        COLUMNS * ADVANCE + 2 * MARGIN,
        band + body.len() * LINE + 2 * MARGIN,
    );
    let mut canvas = GrayImage::from_fn(width as u32, height as u32, |_, y| {
        Luma([if (y as usize) < band { BAND } else { u8::MAX }])
    });
    for (top, lines) in [(MARGIN, heading), (band + MARGIN, body)] {
        for (row, line) in lines.iter().enumerate() {
            for (column, char) in line.iter().enumerate() {
                stamp(
                    &mut canvas,
                    *char,
                    MARGIN + column * ADVANCE,
                    top + row * LINE,
                );
            }
        }
    }
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, 80)
        .encode(
            &canvas,
            canvas.width(),
            canvas.height(),
            image::ExtendedColorType::L8,
        )
        .expect("a small picture can be written to memory");
    bytes.into()
}

fn stamp(canvas: &mut GrayImage, char: char, left: usize, top: usize) {
    let Some(glyph) = get_raster(char, FontWeight::Regular, SIZE) else {
        return;
    };
    for (y, row) in glyph.rows().enumerate() {
        for (x, ink) in row.iter().enumerate() {
            let Luma([shade]) = canvas.get_pixel_mut((left + x) as u32, (top + y) as u32);
            *shade = shade.saturating_sub(*ink);
        }
    }
}

fn wrapped(text: &str, most: usize) -> Vec<Vec<char>> {
    let spelt = |char: char| match char {
        _ if char.is_whitespace() => " ".to_owned(),
        _ if get_raster(char, FontWeight::Regular, SIZE).is_some() => char.to_string(),
        '€' => "EUR ".to_owned(),
        '…' => "...".to_owned(),
        '‘' | '’' => "'".to_owned(),
        '“' | '”' => "\"".to_owned(),
        '–' | '—' => "-".to_owned(),
        _ => format!("<U+{:04X}>", u32::from(char)),
    };
    let mut lines: Vec<Vec<char>> = Vec::new();
    for line in text.lines().take(most + 1) {
        let line: String = line.chars().take(COLUMNS * (most + 1)).map(spelt).collect();
        let chars: Vec<char> = line.chars().collect();
        lines.extend(chars.chunks(COLUMNS).map(<[char]>::to_vec));
        if chars.is_empty() {
            lines.push(chars);
        }
    }
    if lines.len() > most {
        lines.truncate(most - 1);
        lines.push("...".chars().collect());
    }
    lines
}
