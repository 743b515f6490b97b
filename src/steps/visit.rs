//! Reaches the texts, targets and mail filters inside actions and checks.

use super::{
    Action, Call, Check, Expected, File, MailFact, MailFilter, MailPart, Naming, Operand, Output,
    Predicate, Probe, ProbeCheck, Reading, RequestOptions, Scope, Source, Target, Term, Text,
};

/// Writes the walk once for shared references and once for mutable ones.
macro_rules! walk {
    ($module:ident $(, $mutable:tt)?) => {
        mod $module {
            use super::*;

            /// A text outside any target or filter, an outermost target, or a mail filter.
            pub enum Leaf<'a> {
                Text(&'a $($mutable)? Text),
                Target(&'a $($mutable)? Target),
                Mail(&'a $($mutable)? MailFilter),
            }

            pub fn action(item: &$($mutable)? Action) -> Vec<Leaf<'_>> {
                match item {
                    Action::GoBack | Action::Reload | Action::AcceptDialog | Action::DismissDialog
                    | Action::AnswerPasskeyPrompt { .. } | Action::Wait { .. }
                    | Action::Scroll { within: None, .. } => Vec::new(),
                    Action::Open(text) | Action::Press(text) | Action::AnswerDialog(text)
                    | Action::SwitchTab(text) | Action::SwitchUser(text) | Action::AllowLocation(text) => vec![Leaf::Text(text)],
                    Action::Click(target) | Action::DoubleClick(target) | Action::RightClick(target)
                    | Action::Hover(target) | Action::ScrollTo(target) | Action::Clear(target)
                    | Action::Tick(target) | Action::Untick(target)
                    | Action::ClickAt { target, .. } | Action::DragBy { target, .. }
                    | Action::Scroll { within: Some(target), .. } => vec![Leaf::Target(target)],
                    Action::Drag { from, to } => vec![Leaf::Target(from), Leaf::Target(to)],
                    Action::Type { text, into: target }
                    | Action::Choose { option: text, from: target } => vec![Leaf::Text(text), Leaf::Target(target)],
                    Action::Upload { files, to } => join(IntoIterator::into_iter(files).map(Leaf::Text), [Leaf::Target(to)]),
                    Action::OpenEmail(mail) | Action::ReopenEmail(mail) => filter(mail),
                    Action::FollowLink { link, mail } => join([Leaf::Text(link)], filter(mail)),
                    Action::Remember { source, .. } => match source {
                        Source::Reading(read) => reading(read),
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
                    Check::NoRequestFailed | Check::NoScriptFailed | Check::NoEmailToAnyone => Vec::new(),
                    Check::Shows { scope, expected, .. } => join(place(scope), sought(expected)),
                    Check::Every { within, expected, .. } => join(container(within), sought(expected)),
                    Check::Count { within, .. } | Check::Sorted { within, .. } => container(within),
                    Check::Is { target, .. } => vec![Leaf::Target(target)],
                    Check::HasValue { target, value: text }
                    | Check::Looks { target, look: text } => vec![Leaf::Target(target), Leaf::Text(text)],
                    Check::Compare { reading: read, predicate: said } => join(reading(read), predicate(said)),
                    Check::Probe(inner) => probe_check(inner),
                    Check::DialogSays(text) | Check::Announced(text) => vec![Leaf::Text(text)],
                    Check::EmailArrives { mail, .. }
                    | Check::Email { mail, fact: MailFact::LinksLeadToTheApp } => filter(mail),
                    Check::Email { mail, fact: MailFact::CopiedTo(text) | MailFact::HasAttachment(text) } => {
                        join(filter(mail), [Leaf::Text(text)])
                    }
                    Check::Within { check: inner, .. } => check(inner),
                }
            }

            pub fn reading(item: &$($mutable)? Reading) -> Vec<Leaf<'_>> {
                match item {
                    Reading::Address | Reading::Path | Reading::Title | Reading::Clipboard => Vec::new(),
                    Reading::TextOf(target) | Reading::LinkAddress(target) => vec![Leaf::Target(target)],
                    Reading::NumberIn(scope) | Reading::NthNumber { scope, .. } => place(scope),
                    Reading::WordAfter { words, scope } => join([Leaf::Text(words)], place(scope)),
                    Reading::Placeholder(text) => vec![Leaf::Text(text)],
                    Reading::Count { within, .. } => container(within),
                    Reading::Email { part, mail } => match part {
                        MailPart::Header(text) | MailPart::Link(text) => join([Leaf::Text(text)], filter(mail)),
                        MailPart::Code | MailPart::Subject | MailPart::Sender | MailPart::SenderName => filter(mail),
                    },
                    Reading::FileText(file) | Reading::FileRows(file) => match file {
                        File::Download(name) => vec![Leaf::Text(name)],
                        File::Attachment { name, mail } => join([Leaf::Text(name)], filter(mail)),
                    },
                }
            }

            fn predicate(item: &$($mutable)? Predicate) -> Vec<Leaf<'_>> {
                match item {
                    Predicate::Is(_, operand) | Predicate::IsNot(operand) => match operand {
                        Operand::Text(text) => vec![Leaf::Text(text)],
                        Operand::Sum(sum) => terms(sum),
                        Operand::Reading(other) => reading(other),
                    },
                    Predicate::Contains { text, .. } | Predicate::StartsWith(text)
                    | Predicate::EndsWith(text) => vec![Leaf::Text(text)],
                    Predicate::Digits(_) | Predicate::Characters(_) | Predicate::Empty { .. } => Vec::new(),
                }
            }

            fn sought(item: &$($mutable)? Expected) -> Vec<Leaf<'_>> {
                match item {
                    Expected::Text(text) | Expected::Date(text) => vec![Leaf::Text(text)],
                    Expected::TodaysDate => Vec::new(),
                }
            }

            fn container(within: &$($mutable)? Option<Target>) -> Vec<Leaf<'_>> {
                IntoIterator::into_iter(within).map(Leaf::Target).collect()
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
                    Scope::Email(mail) | Scope::PlainText(mail) => filter(mail),
                }
            }

            fn filter(mail: &$($mutable)? MailFilter) -> Vec<Leaf<'_>> {
                vec![Leaf::Mail(mail)]
            }

            pub fn texts(leaves: Vec<Leaf<'_>>) -> Vec<&$($mutable)? Text> {
                let mut texts = Vec::new();
                for leaf in leaves {
                    match leaf {
                        Leaf::Text(text) => texts.push(text),
                        Leaf::Target(target) => target_texts(target, &mut texts),
                        Leaf::Mail(MailFilter { subject, mailbox, .. }) => texts.extend([subject, mailbox].into_iter().flatten()),
                    }
                }
                texts
            }

            fn target_texts<'a>(target: &'a $($mutable)? Target, texts: &mut Vec<&'a $($mutable)? Text>) {
                let Target { naming, within, .. } = target;
                if let Naming::Named(text) | Naming::Holding(text) | Naming::ValueAfter(text) | Naming::Column(text) = naming {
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
            exclusive::Leaf::Text(_) | exclusive::Leaf::Mail(_) => None,
        })
        .collect()
}

fn mail_filters(leaves: Vec<shared::Leaf<'_>>) -> impl Iterator<Item = &MailFilter> {
    leaves.into_iter().filter_map(|leaf| match leaf {
        shared::Leaf::Mail(mail) => Some(mail),
        shared::Leaf::Text(_) | shared::Leaf::Target(_) => None,
    })
}

impl Reading {
    /// Which mail it reads, if any.
    pub fn mail_filter(&self) -> Option<&MailFilter> {
        mail_filters(shared::reading(self)).next()
    }
}

impl Action {
    /// Every text, those of targets, sums and mail filters included.
    pub fn texts(&self) -> Vec<&Text> {
        shared::texts(shared::action(self))
    }

    pub fn texts_mut(&mut self) -> Vec<&mut Text> {
        exclusive::texts(exclusive::action(self))
    }

    /// What it says of each mail that it is about.
    pub fn mail_filters(&self) -> Vec<&MailFilter> {
        mail_filters(shared::action(self)).collect()
    }

    /// Whether it is about the mail of all addresses, which another test's would spoil.
    pub fn counts_all_mail(&self) -> bool {
        let is_of_all = |check: &Check| *check.untimed() == Check::NoEmailToAnyone;
        match self {
            Self::WaitUntil(check) => is_of_all(check),
            Self::If { check, then } => is_of_all(check) || then.counts_all_mail(),
            _ => false,
        }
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
