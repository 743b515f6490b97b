//! Seeded properties. The generators are written apart from the table of forms, so they notice a missing form.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use proptest::{collection, option};

use crate::steps::words::{DIRECTIONS, KINDS};
use crate::steps::*;

fn nasty() -> impl Strategy<Value = String> {
    let fragments = vec![
        "{", "}", "{{", "}}", "\\", "\"", "“", "”", "\n", "\r", "\t", "\0", "\u{2028}", " ", "a",
        "5", "-", ".", "#", "newline", "{a}", "{U+000A}",
    ];
    prop_oneof![
        3 => collection::vec(select(fragments), 0..10).prop_map(|parts| parts.concat()),
        1 => collection::vec(any::<char>(), 0..10).prop_map(String::from_iter),
    ]
}

fn text() -> BoxedStrategy<Text> {
    prop_oneof![
        nasty().prop_map(|value| Text::literal(&value)),
        nasty().prop_map(|raw| Text(raw).on_one_line()),
        select(vec![
            "5",
            "-5.00",
            "1,250",
            "{a}",
            "{today+3}",
            "{next friday:D MMM}"
        ])
        .prop_map(|raw| Text(raw.to_owned())),
    ]
    .boxed()
}

fn target() -> BoxedStrategy<Target> {
    let position = option::of(prop_oneof![
        Just(Position::Last),
        (1..125_usize).prop_map(Position::Nth)
    ]);
    let single =
        (position, select(&KINDS[..]), text(), 0..7).prop_map(|(position, kind, text, shape)| {
            let (kind, naming) = match shape {
                0 => (None, Naming::Named(text)),
                1 => (Some(kind), Naming::Named(text)),
                2 => (Some(kind), Naming::Holding(text)),
                3 => (None, Naming::ValueAfter(text)),
                4 => (None, Naming::Column(text)),
                5 => (None, Naming::Error),
                _ => (Some(kind), Naming::Any),
            };
            Target {
                position,
                kind,
                naming,
                within: None,
            }
        });
    let nest = |outer, inner| Target {
        within: Some(Box::new(outer)),
        ..inner
    };
    collection::vec(single, 1..4)
        .prop_filter("an error is of something", |chain| {
            chain[0].naming != Naming::Error
        })
        .prop_map(move |chain| chain.into_iter().reduce(nest).unwrap())
        .boxed()
}

fn mail() -> impl Strategy<Value = MailFilter> {
    (option::of(text()), option::of(text())).prop_map(|(subject, mailbox)| MailFilter {
        subject,
        mailbox,
        is_text_message: false,
    })
}

fn message() -> impl Strategy<Value = MailFilter> {
    prop_oneof![3 => mail(), 1 => Just(MailFilter::TEXT_MESSAGE)]
}

fn scope() -> impl Strategy<Value = Scope> {
    prop_oneof![
        Just(Scope::Page),
        target().prop_map(Scope::Element),
        message().prop_map(Scope::Email),
        mail().prop_map(Scope::PlainText)
    ]
}

fn sum() -> impl Strategy<Value = Vec<Term>> {
    let term = (any::<bool>(), text()).prop_map(|(subtracted, value)| Term { subtracted, value });
    collection::vec(term, 1..4)
}

fn reading() -> BoxedStrategy<Reading> {
    use Reading::*;
    let file = prop_oneof![
        text().prop_map(File::Download),
        (text(), mail()).prop_map(|(name, mail)| File::Attachment { name, mail }),
    ];
    let part = prop_oneof![
        select(vec![
            MailPart::Code,
            MailPart::Subject,
            MailPart::Sender,
            MailPart::SenderName
        ]),
        (text(), select(vec![MailPart::Header, MailPart::Link]))
            .prop_map(|(text, make)| make(text)),
    ];
    prop_oneof![
        select(vec![Address, Path, Title, Clipboard]),
        (target(), select(vec![TextOf, LinkAddress])).prop_map(|(target, make)| make(target)),
        scope().prop_map(NumberIn),
        (text(), scope()).prop_map(|(words, scope)| WordAfter { words, scope }),
        (select(&KINDS[..]), option::of(target()))
            .prop_map(|(kind, within)| Count { kind, within }),
        (part, mail()).prop_map(|(part, mail)| Email { part, mail }),
        (file, select(vec![FileText, FileRows])).prop_map(|(file, make)| make(file)),
    ]
    .boxed()
}

fn predicate(comparison: BoxedStrategy<Comparison>) -> BoxedStrategy<Predicate> {
    use Predicate::*;
    let is_more_than_a_text =
        |sum: &Vec<Term>| sum.len() > 1 || sum[0].subtracted || sum[0].value.0 == "5";
    let operand = prop_oneof![
        text().prop_map(Operand::Text),
        sum()
            .prop_filter("that is a text", is_more_than_a_text)
            .prop_map(Operand::Sum),
        reading().prop_map(Operand::Reading),
    ]
    .boxed();
    prop_oneof![
        (comparison, operand.clone()).prop_map(|(comparison, operand)| Is(comparison, operand)),
        operand.prop_map(IsNot),
        (text(), any::<bool>()).prop_map(|(text, negated)| Contains { text, negated }),
        (text(), select(vec![StartsWith, EndsWith])).prop_map(|(text, make)| make(text)),
        (0..9_usize, select(vec![Digits, Characters])).prop_map(|(count, make)| make(count)),
        any::<bool>().prop_map(|negated| Empty { negated }),
    ]
    .boxed()
}

fn call() -> impl Strategy<Value = Call> {
    (text(), collection::vec(text(), 0..3)).prop_map(|(name, values)| Call { name, values })
}

fn output() -> BoxedStrategy<Output> {
    use Output::*;
    prop_oneof![
        select(vec![Response, Status, Stdout, Stderr, ExitStatus, Reply]),
        (text(), select(vec![Field, Header])).prop_map(|(text, make)| make(text)),
        (call(), select(vec![Rows, NewRows])).prop_map(|(query, make)| make(query)),
        (text(), call()).prop_map(|(name, query)| Column(name, query)),
    ]
    .boxed()
}

fn probe() -> BoxedStrategy<Probe> {
    use Probe::*;
    let repeat =
        (1..1000_usize, any::<bool>()).prop_map(|(times, at_once)| Repeat { times, at_once });
    let options = (
        option::of(text()),
        collection::vec(text(), 0..3),
        any::<[bool; 2]>(),
        option::of(repeat),
    )
        .prop_map(
            |(body, headers, [browser_cookies, stop_at_redirect], repeat)| RequestOptions {
                body,
                headers,
                browser_cookies,
                stop_at_redirect,
                repeat,
            },
        );
    prop_oneof![
        3 => (select(&METHODS[..]), text(), options).prop_map(|(method, address, options)| Send { method: Method(method), address, options }),
        1 => (call(), select(vec![Run, ReadQuery, CompareFromHere])).prop_map(|(call, make)| make(call)),
        1 => text().prop_map(Connect),
        1 => (text(), any::<bool>()).prop_map(|(text, as_line)| Transmit { text, as_line }),
        1 => Just(ReadReply),
    ]
    .boxed()
}

fn probe_check(comparison: BoxedStrategy<Comparison>) -> BoxedStrategy<ProbeCheck> {
    use ProbeCheck::*;
    let share = prop_oneof![
        select(vec![Share::Every, Share::AtLeastOne]),
        (0..3_usize).prop_map(Share::Exactly)
    ];
    let change = select(vec![
        RowChange::Added,
        RowChange::Removed,
        RowChange::Altered,
    ]);
    prop_oneof![
        (output(), text(), any::<bool>()).prop_map(|(output, text, negated)| Shows {
            output,
            text,
            negated
        }),
        (output(), comparison, sum()).prop_map(|(output, comparison, sum)| Compares {
            output,
            comparison,
            sum
        }),
        output().prop_map(Missing),
        (output(), any::<bool>(), sum()).prop_map(|(output, down, by)| Moved { output, down, by }),
        (share, sum()).prop_map(|(share, status)| Statuses { share, status }),
        Just(ResponsesAlike),
        (0..5000_usize).prop_map(|milliseconds| FasterThan { milliseconds }),
        (call(), 0..3_usize).prop_map(|(query, count)| RowCount { query, count }),
        call().prop_map(Unchanged),
        (call(), 0..3_usize, change).prop_map(|(query, count, change)| RowsChanged {
            query,
            count,
            change
        }),
        (text(), any::<bool>()).prop_map(|(address, negated)| Accepts { address, negated }),
    ]
    .boxed()
}

fn check() -> BoxedStrategy<Check> {
    let timed = |(check, seconds)| match seconds {
        Some(seconds) => Check::Within {
            check: Box::new(check),
            seconds,
        },
        None => check,
    };
    (untimed_check(), option::weighted(0.2, 1..200_usize))
        .prop_map(timed)
        .boxed()
}

fn untimed_check() -> BoxedStrategy<Check> {
    use State::*;
    let state = select(vec![
        Visible, Gone, Enabled, Disabled, Ticked, Unticked, Invalid, InView, OutOfView, Focused,
        Unfocused, Selected, Unselected, Expanded, Collapsed,
    ]);
    let expected = prop_oneof![
        Just(Expected::TodaysDate),
        text().prop_map(Expected::Text),
        text().prop_map(Expected::Date)
    ]
    .boxed();
    let comparison = select(vec![
        Comparison::Equal,
        Comparison::MoreThan,
        Comparison::LessThan,
        Comparison::AtLeast,
        Comparison::AtMost,
    ]);
    let bound = select(vec![
        Comparison::Equal,
        Comparison::AtLeast,
        Comparison::AtMost,
    ]);
    let fact = prop_oneof![
        Just(MailFact::LinksLeadToTheApp),
        (
            text(),
            select(vec![MailFact::CopiedTo, MailFact::HasAttachment])
        )
            .prop_map(|(text, make)| make(text)),
    ];
    let is_said_as_ticked = |(target, state): &(Target, State)| {
        matches!(target.kind, Some(Kind::Checkbox | Kind::Radio))
            && matches!(state, Selected | Unselected)
    };
    let mails = prop_oneof![
        Just(MailCount::AtLeastOne),
        (0..4_usize).prop_map(MailCount::Exactly)
    ];
    prop_oneof![
        (scope(), expected.clone(), any::<bool>()).prop_map(|(scope, expected, negated)| {
            Check::Shows {
                scope,
                expected,
                negated,
            }
        }),
        (target(), state)
            .prop_filter("that is ticked", move |pair| !is_said_as_ticked(pair))
            .prop_map(|(target, state)| Check::Is { target, state }),
        (target(), text()).prop_map(|(target, value)| Check::HasValue { target, value }),
        (bound, 0..4_usize, select(&KINDS[..]), option::of(target())).prop_map(
            |(comparison, count, kind, within)| Check::Count {
                comparison,
                count,
                kind,
                within
            }
        ),
        (reading(), predicate(comparison.clone().boxed()))
            .prop_filter("that is a sum", |pair| !matches!(
                pair,
                (
                    Reading::NumberIn(_),
                    Predicate::Is(_, Operand::Text(_)) | Predicate::IsNot(Operand::Text(_))
                )
            ))
            .prop_map(|(reading, predicate)| Check::Compare { reading, predicate }),
        (
            select(&KINDS[..]),
            option::of(target()),
            expected,
            any::<bool>()
        )
            .prop_map(|(kind, within, expected, negated)| Check::Every {
                kind,
                within,
                expected,
                negated
            }),
        (option::of(select(&KINDS[..])), target(), any::<bool>()).prop_map(
            |(kind, target, reversed)| Check::Sorted {
                kind,
                within: Some(target),
                reversed
            }
        ),
        (text(), select(vec![Check::DialogSays, Check::Announced]))
            .prop_map(|(text, make)| make(text)),
        (mails, any::<bool>(), message()).prop_map(|(count, only_new, mail)| Check::EmailArrives {
            count,
            only_new,
            mail
        }),
        (mail(), fact).prop_map(|(mail, fact)| Check::Email { mail, fact }),
        probe_check(comparison.boxed()).prop_map(Check::Probe),
        select(vec![
            Check::NoRequestFailed,
            Check::NoScriptFailed,
            Check::NoEmailToAnyone
        ]),
        (target(), text()).prop_map(|(target, look)| Check::Looks { target, look }),
    ]
    .boxed()
}

fn action() -> BoxedStrategy<Action> {
    use Action::*;
    let source = prop_oneof![
        4 => reading().prop_map(Source::Reading),
        1 => output().prop_map(Source::Probe),
        1 => text().prop_map(|secret| Source::AuthenticatorCode { secret }),
    ];
    let on_target = select(vec![
        Click,
        DoubleClick,
        RightClick,
        Hover,
        ScrollTo,
        Clear,
        Tick,
        Untick,
    ]);
    let plain = prop_oneof![
        select(vec![GoBack, Reload, AcceptDialog, DismissDialog]),
        (
            text(),
            select(vec![
                Open,
                Press,
                AnswerDialog,
                SwitchTab,
                SwitchUser,
                AllowLocation
            ])
        )
            .prop_map(|(text, make)| make(text)),
        (target(), on_target).prop_map(|(target, make)| make(target)),
        (message(), select(vec![OpenEmail, ReopenEmail])).prop_map(|(mail, make)| make(mail)),
        (any::<i32>(), -999..999, target()).prop_map(|(x, y, target)| ClickAt { x, y, target }),
        (-999..999, any::<i32>(), target()).prop_map(|(x, y, target)| DragBy { x, y, target }),
        (target(), target()).prop_map(|(from, to)| Drag { from, to }),
        (select(&DIRECTIONS[..]), option::of(target()))
            .prop_map(|((direction, _), within)| Scroll { direction, within }),
        (text(), target()).prop_map(|(text, into)| Type { text, into }),
        (text(), target()).prop_map(|(option, from)| Choose { option, from }),
        (collection::vec(text(), 1..4), target()).prop_map(|(files, to)| Upload { files, to }),
        any::<bool>().prop_map(|accept| AnswerPasskeyPrompt { accept }),
        (1..200_usize).prop_map(|seconds| Wait { seconds }),
        (text(), mail()).prop_map(|(link, mail)| FollowLink { link, mail }),
        (source, "[a-z][a-z0-9_]{0,4}").prop_map(|(source, name)| Remember { source, name }),
        check().prop_map(WaitUntil),
        probe().prop_map(Probe),
    ];
    (
        plain,
        prop_oneof![3 => Just(Vec::new()), 1 => collection::vec(check(), 1..3)],
    )
        .prop_map(|(action, conditions)| {
            conditions.into_iter().fold(action, |then, check| If {
                check,
                then: Box::new(then),
            })
        })
        .boxed()
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => action().prop_map(Step::Do),
        1 => (1..30_usize, option::weighted(0.9, check())).prop_map(|(validation, check)| Step::Verify { validation, check }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn printed_steps_parse_back(step in step()) {
        let line = step.to_string();
        prop_assert_eq!(parse_step(&line), Ok(step), "{}", line);
    }

    #[test]
    fn printed_recordings_parse_back(
        (model, referee, test_hash) in (nasty(), nasty(), nasty()),
        steps in collection::vec(step(), 0..3),
        after in collection::vec(step(), 0..2),
    ) {
        let recording = Recording { model, referee, test_hash, steps, after, ..Recording::default() };
        prop_assert_eq!(Recording::parse(&recording.to_string()), Ok(recording));
    }

    #[test]
    fn any_literal_survives_on_one_line(value in nasty()) {
        let line = Check::Announced(Text::literal(&value)).to_string();
        prop_assert!(!line.contains(|c: char| c.is_control() && c != '\t'));
        prop_assert_eq!(parse_check(&line).unwrap().texts()[0].expand(&|_| None), Ok(value));
    }

    #[test]
    fn generalizing_keeps_the_meaning(before in nasty(), value in nasty(), after in nasty()) {
        let whole = format!("{before}{value}{after}");
        let general = Text::literal(&whole).generalize(&[("x".to_owned(), value.clone())]);
        prop_assert_eq!(general.expand(&|name| (name == "x").then(|| value.clone())), Ok(whole));
    }

    #[test]
    fn visitors_reach_every_text(mut action in action()) {
        action.texts_mut().into_iter().for_each(|text| *text = Text("@".to_owned()));
        prop_assert_eq!(action.to_string().matches('"').count(), 2 * action.texts().len());
        prop_assert!(action.to_string().split('"').skip(1).step_by(2).all(|quoted| quoted == "@"));
    }

    #[test]
    fn damaged_lines_parse_or_point_into_the_line(step in step(), noise in nasty(), from in 0..60_usize, cut in 0..60_usize) {
        let printed = step.to_string();
        let line: String = printed.chars().take(from).chain(noise.chars()).chain(printed.chars().skip(from + cut)).collect();
        for error in [parse_model_step(&line).err(), parse_check(&line).err(), parse_model_target(&line).err()].into_iter().flatten() {
            prop_assert!((1..=line.chars().count() + 1).contains(&error.column));
        }
        prop_assert!(Recording::parse(&line).is_err());
    }
}
