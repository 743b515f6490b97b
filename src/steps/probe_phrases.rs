//! Reads and prints the slots of probes: a request's clauses, queries, programs and what they gave.

use std::fmt::{self, Display, Formatter};

use super::parser::Parser;
use super::{Call, METHODS, Method, Output, Repeat, RequestOptions, Text};

const MOST_REPEATS: usize = 1000;
const COOKIES: &[&str] = &["browser's cookies", "browser cookies", "cookies"];
const PROGRAM: &[&str] = &["program's", "command's", "program", "command"];

impl Parser {
    pub fn method(&self, at: usize) -> Option<(Method, usize)> {
        let word = self.word(at)?;
        let method = METHODS
            .iter()
            .find(|method| method.eq_ignore_ascii_case(word))?;
        Some((Method(method), at + 1))
    }

    /// The clauses at `at`, in any order. There may be none.
    pub fn request_options(&mut self, mut at: usize) -> (RequestOptions, usize) {
        let mut options = RequestOptions::default();
        while let Some(end) = self.request_clause(at, &mut options) {
            at = end;
        }
        (options, at)
    }

    fn request_clause(&mut self, at: usize, options: &mut RequestOptions) -> Option<usize> {
        let start = self.skip(self.skip(at, ","), "and");
        if let Some(next) = self.any_of(start, &["without"]) {
            let redirects = self.any_of(next, &["following redirects", "redirects"]);
            options.stop_at_redirect |= redirects.is_some();
            let cookies = self.any_of(self.skip(next, "the"), COOKIES);
            return redirects.or(cookies.filter(|_| !options.browser_cookies));
        }
        let counted = self
            .count(start)
            .and_then(|(times, end)| Some((times, self.any_of(end, &["times", "time"])?)));
        if let Some((times, end)) = counted.or_else(|| Some((2, self.any_of(start, &["twice"])?))) {
            if options.repeat.is_some() || !(1..=MOST_REPEATS).contains(&times) {
                self.refuse(end, "a request is repeated 1 to 1000 times");
                return None;
            }
            let together = self.any_of(end, &["at once", "at the same time", "in parallel"]);
            let at_once = together.is_some();
            options.repeat = Some(Repeat { times, at_once });
            return together.or(Some(end));
        }
        let next = self.skip(start, "with");
        if next == at {
            return None;
        }
        let next = self.any_of(next, &["the", "a"]).unwrap_or(next);
        if let Some(end) = self.any_of(next, COOKIES) {
            options.browser_cookies = true;
            return Some(end);
        }
        if let Some(next) = self.any_of(next, &["header"]) {
            let (header, end) = self.wanted_text(next)?;
            options.headers.push(header);
            return Some(end);
        }
        let named = self.any_of(next, &["json body", "json", "body"]);
        // A bare text is the body only after `with`, or `and "X: 1"` would pass for one.
        if options.body.is_some() || (named.is_none() && self.word(start) != Some("with")) {
            return None;
        }
        let (body, end) = self.wanted_text(named.unwrap_or(next))?;
        options.body = Some(body);
        Some(end)
    }

    fn wanted_text(&mut self, at: usize) -> Option<(Text, usize)> {
        self.text(at).or_else(|| {
            self.expect(at, "text in double quotes");
            None
        })
    }

    /// `the query "NAME" for "A" and "B"`, or the same for a program.
    pub fn call(&mut self, at: usize, nouns: &[&str]) -> Option<(Call, usize)> {
        let at = self.any_of(self.skip(at, "the"), nouns)?;
        let (name, mut end) = self.wanted_text(at)?;
        let mut values = Vec::new();
        let mut next = self.any_of(end, &["for", "with"]);
        while let Some((value, after)) = next.and_then(|at| self.text(at)) {
            values.push(value);
            end = after;
            next = self.any_of(end, &["and"]);
        }
        Some((Call { name, values }, end))
    }

    pub fn query(&mut self, at: usize) -> Option<(Call, usize)> {
        self.call(at, &["query", "observer"])
    }

    pub fn output(&mut self, start: usize) -> Option<(Output, usize)> {
        let at = self.skip(start, "the");
        if let Some(at) = self.any_of(at, &["response's", "response"]) {
            return self.response_part(at);
        }
        if let Some(at) = self.any_of(at, PROGRAM) {
            if let Some(end) = self.any_of(at, &["errors", "error output"]) {
                return Some((Output::Stderr, end));
            }
            if let Some(end) = self.any_of(at, &["output"]) {
                return Some((Output::Stdout, end));
            }
        }
        let unowned = self.any_of(at, PROGRAM).unwrap_or(at);
        if let Some(end) = self.any_of(unowned, &["exit status", "exit code"]) {
            return Some((Output::ExitStatus, end));
        }
        if let Some(end) = self.any_of(at, &["tcp reply"]) {
            return Some((Output::Reply, end));
        }
        if let Some(at) = self.any_of(at, &["new row", "new rows"]) {
            let (query, end) = self.query(self.any_of(at, &["of", "in"])?)?;
            return Some((Output::NewRows(query), end));
        }
        if let Some((column, end)) = self.any_of(at, &["column"]).and_then(|at| self.text(at)) {
            let (query, end) = self.query(self.any_of(end, &["of", "in"])?)?;
            return Some((Output::Column(column, query), end));
        }
        let (query, end) = self.query(start)?;
        Some((Output::Rows(query), end))
    }

    fn response_part(&mut self, at: usize) -> Option<(Output, usize)> {
        if let Some(end) = self.any_of(at, &["status code", "status", "code"]) {
            Some((Output::Status, end))
        } else if let Some(at) = self.any_of(at, &["field", "json field"]) {
            self.wanted_text(at)
                .map(|(path, end)| (Output::Field(path), end))
        } else if let Some(at) = self.any_of(at, &["header"]) {
            self.wanted_text(at)
                .map(|(name, end)| (Output::Header(name), end))
        } else {
            Some((Output::Response, self.skip(at, "body")))
        }
    }
}

impl Display for RequestOptions {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut parts: Vec<String> = self.body.iter().map(ToString::to_string).collect();
        parts.extend(self.headers.iter().map(|text| format!("the header {text}")));
        if self.browser_cookies {
            parts.push("the browser's cookies".to_owned());
        }
        let mut clauses = Vec::new();
        if !parts.is_empty() {
            clauses.push(format!("with {}", parts.join(" and ")));
        }
        if self.stop_at_redirect {
            clauses.push("without following redirects".to_owned());
        }
        if let Some(Repeat { times, at_once }) = self.repeat {
            let together = if at_once { " at once" } else { "" };
            clauses.push(format!("{times} times{together}"));
        }
        f.write_str(&clauses.join(" "))
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", self.name)?;
        for (index, value) in self.values.iter().enumerate() {
            write!(f, " {} {value}", if index == 0 { "for" } else { "and" })?;
        }
        Ok(())
    }
}

impl Display for Output {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Response => f.write_str("the response"),
            Self::Status => f.write_str("the response status"),
            Self::Field(path) => write!(f, "the response field {path}"),
            Self::Header(name) => write!(f, "the response header {name}"),
            Self::Stdout => f.write_str("the program's output"),
            Self::Stderr => f.write_str("the program's error output"),
            Self::ExitStatus => f.write_str("the exit status"),
            Self::Reply => f.write_str("the TCP reply"),
            Self::Rows(query) => write!(f, "the query {query}"),
            Self::NewRows(query) => write!(f, "the new row of the query {query}"),
            Self::Column(name, query) => write!(f, "the column {name} of the query {query}"),
        }
    }
}
