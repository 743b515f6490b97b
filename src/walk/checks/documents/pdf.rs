//! The text of a PDF, and whether any of it may have been missed.

use pdf_extract::{
    Dictionary, Document as File, MediaBox, Object, OutputDev, OutputError, PlainTextOutput,
    Stream, Transform,
};
use unicode_normalization::UnicodeNormalization;

use super::Document;

const UNREAD: &str = "\u{fffd}";
const CODES_ARE_LETTERS: &[u8] = b"1 beginbfrange\n<0000> <FFFF> <0000>\nendbfrange\n";

pub fn read(name: &str, bytes: &[u8]) -> Option<Document> {
    // The reader mends a file that was cut off, and would give part of it for the whole.
    let ending = &bytes[bytes.len().saturating_sub(1024)..];
    ending.windows(5).find(|mark| mark == b"%%EOF")?;
    let mut file = File::load_mem(bytes).ok()?;
    if file.is_encrypted() {
        file.decrypt("").ok()?;
    }
    let mut gap = guess_letters(&mut file)
        .then(|| format!("a font in {name} does not say which letters it draws"));
    let (mut text, pages) = (String::new(), file.get_pages());
    for number in pages.keys() {
        let mut page = String::new();
        let mut output = MarkingUnread(PlainTextOutput::new(&mut page));
        let is_read = pdf_extract::output_doc_page(&file, &mut output, *number).is_ok();
        if !is_read || page.trim().is_empty() || page.contains('\0') || page.contains(UNREAD) {
            gap = Some(format!(
                "page {number} of {name} cannot be read as text; it may be a picture"
            ));
        }
        text.extend(page.trim().nfkc());
        text.push('\n');
    }
    (!pages.is_empty()).then(|| Document::prose(text, gap))
}

/// TCPDF and its relatives write Unicode as it is, with a table of glyphs and none of letters. True if any font is such.
fn guess_letters(file: &mut File) -> bool {
    let has_glyph_table = |font: &Dictionary| {
        let parts = font
            .get_deref(b"DescendantFonts", file)
            .ok()?
            .as_array()
            .ok()?;
        let part = file.dereference(parts.first()?).ok()?.1.as_dict().ok()?;
        Some(
            part.get_deref(b"CIDToGIDMap", file)
                .ok()?
                .as_stream()
                .is_ok(),
        )
    };
    let is_such = |object: &Object| {
        (object.as_dict())
            .is_ok_and(|font| !font.has(b"ToUnicode") && has_glyph_table(font) == Some(true))
    };
    let fonts = file.objects.iter().filter(|(_, object)| is_such(object));
    let fonts: Vec<_> = fonts.map(|(id, _)| *id).collect();
    let letters = file.add_object(Stream::new(Dictionary::new(), CODES_ARE_LETTERS.to_vec()));
    for id in &fonts {
        if let Ok(font) = file.get_dictionary_mut(*id) {
            font.set("ToUnicode", letters);
        }
    }
    !fonts.is_empty()
}

/// The reader drops a glyph whose letter it does not know, which would make its word look absent.
struct MarkingUnread<O>(O);

type Done = Result<(), OutputError>;

impl<O: OutputDev> OutputDev for MarkingUnread<O> {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        letter: &str,
    ) -> Done {
        let letter = if letter.is_empty() { UNREAD } else { letter };
        self.0.output_character(at, width, spacing, size, letter)
    }

    fn begin_page(
        &mut self,
        number: u32,
        media: &MediaBox,
        art: Option<(f64, f64, f64, f64)>,
    ) -> Done {
        self.0.begin_page(number, media, art)
    }

    fn end_page(&mut self) -> Done {
        self.0.end_page()
    }

    fn begin_word(&mut self) -> Done {
        self.0.begin_word()
    }

    fn end_word(&mut self) -> Done {
        self.0.end_word()
    }

    fn end_line(&mut self) -> Done {
        self.0.end_line()
    }
}
