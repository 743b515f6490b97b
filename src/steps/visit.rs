//! Reaches the texts and targets inside actions and checks.

use super::{
    Action, Call, Check, Expected, MailFilter, Naming, Output, Probe, ProbeCheck, RequestOptions,
    Scope, Source, Target, Term, Text,
};

/// Writes the walk once for shared references and once for mutable ones.
macro_rules! walk {
    ($module:ident $(, $mutable:tt)?) => {
        mod $module {
            use super::*;

            /// A text outside any target, or an outermost target.
            pub enum Leaf<'a> {
                Text(&'a $($mutable)? Text),
                Target(&'a $($mutable)? Target),
            }

            pub fn action(item: &$($mutable)? Action) -> Vec<Leaf<'_>> {
                match item {
                    Action::GoBack | Action::Reload | Action::AcceptDialog | Action::DismissDialog
                    | Action::Scroll { within: None, .. } => Vec::new(),
                    Action::Open(text) | Action::Press(text) | Action::AnswerDialog(text)
                    | Action::SwitchTab(text) | Action::SwitchUser(text) => vec![Leaf::Text(text)],
                    Action::Click(target) | Action::DoubleClick(target) | Action::RightClick(target)
                    | Action::Hover(target) | Action::ScrollTo(target) | Action::Clear(target)
                    | Action::Tick(target) | Action::Untick(target)
                    | Action::ClickAt { target, .. } | Action::DragBy { target, .. }
                    | Action::Scroll { within: Some(target), .. } => vec![Leaf::Target(target)],
                    Action::Drag { from, to } => vec![Leaf::Target(from), Leaf::Target(to)],
                    Action::Type { text, into: target }
                    | Action::Choose { option: text, from: target }
                    | Action::Upload { file: text, to: target } => vec![Leaf::Text(text), Leaf::Target(target)],
                    Action::OpenEmail(mail) | Action::ReopenEmail(mail) => filter(mail),
                    Action::FollowLink { link, mail } => join([Leaf::Text(link)], filter(mail)),
                    Action::Remember { source, .. } => match source {
                        Source::Address => Vec::new(),
                        Source::EmailCode(mail) => filter(mail),
                        Source::TextOf(target) => vec![Leaf::Target(target)],
                        Source::NumberIn(scope) => place(scope),
                        Source::WordAfter { words, scope } => join([Leaf::Text(words)], place(scope)),
                        Source::AuthenticatorCode { secret } => vec![Leaf::Text(secret)],
                        Source::Probe(result) => output(result),
                    },
                    Action::Probe(step) => probe(step),
                    Action::WaitUntil(condition) => check(condition),
                    Action::If { check: condition, then } => join(check(condition), action(then)),
                }
            }

            pub fn check(item: &$($mutable)? Check) -> Vec<Leaf<'_>> {
                match item {
                    Check::NoRequestFailed | Check::NoScriptFailed | Check::Count { within: None, .. } => Vec::new(),
                    Check::Shows { scope, expected: Expected::Text(text), .. } => join(place(scope), [Leaf::Text(text)]),
                    Check::Shows { scope, expected: Expected::TodaysDate, .. } => place(scope),
                    Check::Is { target, .. } | Check::Count { within: Some(target), .. } => vec![Leaf::Target(target)],
                    Check::HasValue { target, value: text }
                    | Check::Looks { target, look: text } => vec![Leaf::Target(target), Leaf::Text(text)],
                    Check::Number { scope, sum, .. } => join(place(scope), terms(sum)),
                    Check::Probe(inner) => probe_check(inner),
                    Check::AddressContains { text, .. } | Check::TitleIs(text)
                    | Check::DialogSays(text) | Check::Announced(text) => vec![Leaf::Text(text)],
                    Check::EmailArrives { mail, .. } => filter(mail),
                    Check::DownloadContains { name, text } => vec![Leaf::Text(name), Leaf::Text(text)],
                }
            }

            fn probe(item: &$($mutable)? Probe) -> Vec<Leaf<'_>> {
                match item {
                    Probe::Send { address, options: RequestOptions { body, headers, .. }, .. } => {
                        [address].into_iter().chain(body).chain(headers).map(Leaf::Text).collect()
                    }
                    Probe::Run(named) | Probe::ReadQuery(named) | Probe::CompareFromHere(named) => call(named),
                    Probe::Connect(text) | Probe::Transmit { text, .. } => vec![Leaf::Text(text)],
                    Probe::ReadReply => Vec::new(),
                }
            }

            fn probe_check(item: &$($mutable)? ProbeCheck) -> Vec<Leaf<'_>> {
                match item {
                    ProbeCheck::Shows { output: result, text, .. } => join(output(result), [Leaf::Text(text)]),
                    ProbeCheck::Compares { output: result, sum, .. }
                    | ProbeCheck::Moved { output: result, by: sum, .. } => join(output(result), terms(sum)),
                    ProbeCheck::Missing(result) => output(result),
                    ProbeCheck::Statuses { status, .. } => terms(status),
                    ProbeCheck::ResponsesAlike | ProbeCheck::FasterThan { .. } => Vec::new(),
                    ProbeCheck::RowCount { query, .. } | ProbeCheck::RowsChanged { query, .. }
                    | ProbeCheck::Unchanged(query) => call(query),
                    ProbeCheck::Accepts { address, .. } => vec![Leaf::Text(address)],
                }
            }

            fn output(item: &$($mutable)? Output) -> Vec<Leaf<'_>> {
                match item {
                    Output::Response | Output::Status | Output::Stdout | Output::Stderr
                    | Output::ExitStatus | Output::Reply => Vec::new(),
                    Output::Field(text) | Output::Header(text) => vec![Leaf::Text(text)],
                    Output::Rows(query) | Output::NewRows(query) => call(query),
                    Output::Column(name, query) => join([Leaf::Text(name)], call(query)),
                }
            }

            fn call(Call { name, values }: &$($mutable)? Call) -> Vec<Leaf<'_>> {
                [name].into_iter().chain(values).map(Leaf::Text).collect()
            }

            fn terms(sum: &$($mutable)? [Term]) -> Vec<Leaf<'_>> {
                IntoIterator::into_iter(sum).map(|Term { value, .. }| Leaf::Text(value)).collect()
            }

            fn place(scope: &$($mutable)? Scope) -> Vec<Leaf<'_>> {
                match scope {
                    Scope::Page => Vec::new(),
                    Scope::Element(target) => vec![Leaf::Target(target)],
                    Scope::Email(mail) => filter(mail),
                }
            }

            fn filter(MailFilter { subject, mailbox }: &$($mutable)? MailFilter) -> Vec<Leaf<'_>> {
                [subject, mailbox].into_iter().flatten().map(Leaf::Text).collect()
            }

            pub fn texts(leaves: Vec<Leaf<'_>>) -> Vec<&$($mutable)? Text> {
                let mut texts = Vec::new();
                for leaf in leaves {
                    match leaf {
                        Leaf::Text(text) => texts.push(text),
                        Leaf::Target(target) => target_texts(target, &mut texts),
                    }
                }
                texts
            }

            fn target_texts<'a>(target: &'a $($mutable)? Target, texts: &mut Vec<&'a $($mutable)? Text>) {
                let Target { naming, within, .. } = target;
                if let Naming::Named(text) | Naming::Holding(text) = naming {
                    texts.push(text);
                }
                if let Some(outer) = within {
                    target_texts(outer, texts);
                }
            }
        }
    };
}

walk!(shared);
walk!(exclusive, mut);

fn join<T>(first: impl IntoIterator<Item = T>, second: impl IntoIterator<Item = T>) -> Vec<T> {
    first.into_iter().chain(second).collect()
}

fn targets(leaves: Vec<exclusive::Leaf<'_>>) -> Vec<&mut Target> {
    leaves
        .into_iter()
        .filter_map(|leaf| match leaf {
            exclusive::Leaf::Target(target) => Some(target),
            exclusive::Leaf::Text(_) => None,
        })
        .collect()
}

impl Action {
    /// Every text, those of targets, sums and mail filters included.
    pub fn texts(&self) -> Vec<&Text> {
        shared::texts(shared::action(self))
    }

    pub fn texts_mut(&mut self) -> Vec<&mut Text> {
        exclusive::texts(exclusive::action(self))
    }

    /// The outermost targets, those of nested checks and actions included.
    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        targets(exclusive::action(self))
    }
}

impl Check {
    /// Every text, those of targets, sums and mail filters included.
    pub fn texts(&self) -> Vec<&Text> {
        shared::texts(shared::check(self))
    }

    pub fn texts_mut(&mut self) -> Vec<&mut Text> {
        exclusive::texts(exclusive::check(self))
    }

    /// The outermost targets.
    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        targets(exclusive::check(self))
    }
}

#[cfg(test)]
impl Target {
    /// The element with this name, taken literally.
    pub fn named(kind: Option<super::Kind>, name: &str) -> Self {
        Self {
            position: None,
            kind,
            naming: Naming::Named(Text::literal(name)),
            within: None,
        }
    }
}
