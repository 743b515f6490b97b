//! Undoes the backslashes that an export to Markdown puts before punctuation, as in `"Error\!"`.

use super::typography::has_open_quote;

/// Without braces, which follow a backslash in a path with a placeholder.
const ESCAPED: &str = "!#$%&'()*+,-./:;<=>?@[]^_`|~";

/// A line with any other backslash, as in `C:\temp` or `\d+\.`, was typed and not exported.
pub fn unescaped(line: &str) -> String {
    // Inside quotes `\"` is the step language's own escape, unless no quote is left without one.
    let quotes_are_escaped = line.matches('"').count() == line.matches("\\\"").count();
    let mut plain = String::new();
    let (mut has_escapes, mut in_code) = (false, false);
    let mut rest = line.trim_end().chars();
    while let Some(character) = rest.next() {
        in_code ^= character == '`' && (in_code || rest.as_str().contains('`'));
        if character != '\\' || in_code {
            plain.push(character);
            continue;
        }
        match rest.next() {
            Some('\\') => plain.push('\\'),
            Some('"') if !quotes_are_escaped => plain.push_str("\\\""),
            Some(mark) if (mark == '"' || ESCAPED.contains(mark)) && !ends_in_drive(&plain) => {
                has_escapes = true;
                plain.push(mark);
            }
            // A forced line break.
            None if !has_open_quote(&plain) && !ends_in_drive(&plain) => has_escapes = true,
            _ => return line.to_owned(),
        }
    }
    if has_escapes { plain } else { line.to_owned() }
}

fn ends_in_drive(text: &str) -> bool {
    let name = text
        .strip_suffix(':')
        .and_then(|text| text.rsplit(|c: char| !c.is_alphanumeric()).next());
    name.is_some_and(|name| name.len() == 1)
}
