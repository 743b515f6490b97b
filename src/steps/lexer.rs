//! Splits a line into words, numbers, quoted text and signs.

use std::ops::Range;

use super::text::leading_name;
use super::{SyntaxError, Text};

#[derive(Debug, PartialEq)]
pub enum Token {
    /// In lower case. Punctuation marks are words of one character.
    Word(String),
    /// Unsigned, as typed: `1,250.50`.
    Number(String),
    Quoted(Text),
    /// `{name}` outside quotes.
    Placeholder(String),
}

pub struct Lexeme {
    pub token: Token,
    pub span: Range<usize>,
}

pub fn lex(line: &str) -> Result<Vec<Lexeme>, SyntaxError> {
    let mut lexemes = Vec::new();
    let mut start = 0;
    while let Some(first) = line[start..].chars().next() {
        let rest = &line[start..];
        if first.is_whitespace() || matches!(first, '\u{200B}' | '\u{FEFF}') {
            start += first.len_utf8();
            continue;
        }
        let (token, length) = if matches!(first, '"' | '“' | '”' | '„') {
            quoted(rest, first).ok_or_else(|| SyntaxError::at(line, start, unclosed(rest)))?
        } else if let Some(json) = single_quoted_json(rest) {
            json
        } else if let Some(name) = leading_name(rest) {
            (Token::Placeholder(name.to_owned()), name.len() + 2)
        } else if first.is_alphanumeric() {
            number(rest).unwrap_or_else(|| word(rest))
        } else {
            let sign = if matches!(first, '−' | '–') {
                '-'
            } else {
                first
            };
            (Token::Word(sign.to_string()), first.len_utf8())
        };
        lexemes.push(Lexeme {
            token,
            span: start..start + length,
        });
        start += length;
    }
    Ok(lexemes)
}

fn unclosed(rest: &str) -> &'static str {
    if rest.contains("\\\"") {
        r#"this quote is never closed; \" is a quote inside the text, so end with \\" if the text ends in a backslash"#
    } else {
        "this quote is never closed; end the text with a quote of the same style"
    }
}

/// Backslashes are themselves, as in `C:\new`, except in a run that ends at a straight quote.
fn quoted(rest: &str, opening: char) -> Option<(Token, usize)> {
    let mut value = String::new();
    let mut backslashes = 0_usize;
    let mut nested = 0_usize;
    for (offset, c) in rest.char_indices().skip(1) {
        let closes = match (opening, c) {
            (_, '"') => {
                value.truncate(value.len() - backslashes.div_ceil(2));
                opening == '"' && backslashes.is_multiple_of(2)
            }
            ('“', '“') => {
                nested += 1;
                false
            }
            ('“', '”') if nested > 0 => {
                nested -= 1;
                false
            }
            ('“' | '”' | '„', '”') | ('„', '“') => true,
            _ => false,
        };
        if closes {
            return Some((
                Token::Quoted(Text(value).on_one_line()),
                offset + c.len_utf8(),
            ));
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
        value.push(c);
    }
    None
}

/// `'{"size": 2}'`: JSON is full of double quotes, so it may stand in single ones.
fn single_quoted_json(rest: &str) -> Option<(Token, usize)> {
    let json = rest.strip_prefix('\'')?;
    if !json.starts_with(['{', '[']) || leading_name(json).is_some() {
        return None;
    }
    let (mut in_string, mut escaped) = (false, false);
    let end = json.find(|c| {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        c == '\'' && !in_string
    })?;
    let text = Text(json[..end].to_owned()).on_one_line();
    Some((Token::Quoted(text), end + 2))
}

fn number(rest: &str) -> Option<(Token, usize)> {
    let digits_at = |at: usize| rest[at..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits_at(0);
    if end == 0 || rest[end..].starts_with(char::is_alphanumeric) {
        return None;
    }
    // `0,125` and `1234,567` are not grouped thousands.
    let may_group = end <= 3 && !rest.starts_with('0');
    // India groups by two, up to the last three: `12,34,567`.
    let mut pairs = end;
    while may_group && rest[pairs..].starts_with(',') && digits_at(pairs + 1) == 2 {
        pairs += 3;
    }
    if end <= 2 && rest[pairs..].starts_with(',') && digits_at(pairs + 1) == 3 {
        end = pairs;
    }
    while may_group && rest[end..].starts_with(',') && digits_at(end + 1) == 3 {
        end += 4;
    }
    if rest[end..].starts_with('.') && digits_at(end + 1) > 0 {
        end += 1 + digits_at(end + 1);
    }
    Some((Token::Number(rest[..end].to_owned()), end))
}

fn word(rest: &str) -> (Token, usize) {
    let joins = |at: usize, c: char| {
        matches!(c, '-' | '‑' | '\'' | '’')
            && rest[at + c.len_utf8()..].starts_with(char::is_alphabetic)
    };
    let end = rest
        .char_indices()
        .find(|&(at, c)| !c.is_alphanumeric() && !joins(at, c))
        .map_or(rest.len(), |(at, _)| at);
    let word = rest[..end]
        .to_lowercase()
        .replace('’', "'")
        .replace('‑', "-");
    let word = match word.as_str() {
        "e-mail" | "mail" => "email".to_owned(),
        "e-mails" | "mails" => "emails".to_owned(),
        _ => word,
    };
    (Token::Word(word), end)
}
