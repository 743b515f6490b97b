use proptest::prelude::*;

use super::find_code;

const FOOTER: &str = "\n\nIMPORTANT\nDO NOT share it. Sent on 2026-03-14 at 09:41:07 from 10.1.2.3:18202.\n\
    Order #775310, invoice 884213, total $1250. Call 020 7946 0958 or (555) 010-4477.\n\
    http://app.example.test/u/662901 help662902@example.test\n\
    © 2026 Sample Ltd, 1200 Sample Street, Sampleton, CA 94107\nSW1A 1AA\nSampleton, 560001";

#[test]
fn finds_the_code_however_it_is_presented() {
    let mut wrong = Vec::new();
    for (text, code) in [
        ("Here is the code to finish.\r\n550604", "550604"),
        (
            "Your sign-in code follows. Type it in the browser.\n\nWSMW-VJVF\n\nThanks",
            "WSMW-VJVF",
        ),
        ("Your code is 123 456.", "123456"),
        ("Your code is 123\u{a0}456. Again: 123456", "123456"),
        ("Code:A1B2C3", "A1B2C3"),
        ("Your code: 123-456", "123-456"),
        ("Your code:\n4\t8\t2\t9\t1\t3", "482913"),
        ("Your code:\n4\n8\n2\n9", "4829"),
        ("Your code:\n4\t8\t2\t-\t9\t1\t3", "482913"),
        ("Your code:\n4\n8\n2\n–\n9\n1\n3", "482913"),
        ("Your code is 4 8 2 · 9 1 3.", "482913"),
        ("Your code:\nk\tT\t7\tq\tz", "kT7qz"),
        ("Your code:\n482 - 913", "482913"),
        ("Your code:\n482\n913", "482913"),
        ("Your code:\nWSM – VJF", "WSMVJF"),
        ("認証コード：４８２９１３", "482913"),
        ("Your sign-in code is\nqwhzkd", "qwhzkd"),
        ("Your code is qwhzkd.", "qwhzkd"),
        ("Your code is aTeQo.", "aTeQo"),
        ("Your sign-in code is\nabekuz\nThanks", "abekuz"),
        ("Login code: tiger-lamp-river", "tiger-lamp-river"),
        (
            "token: 9f8e7d6c5b4a39281706f5e4d3c2b1a0\ncode: 482913",
            "482913",
        ),
        ("Your PIN is 0042", "0042"),
        ("Your code is 2019.", "2019"),
        ("482913 is your Sample verification code", "482913"),
        ("Enter 48291 to sign in", "48291"),
        (
            "Your 6-digit code, valid for 1440 minutes, is 482913",
            "482913",
        ),
        ("The code for order 555123 is 482913", "482913"),
        ("The code for your order is 482913", "482913"),
        (
            "Use this code to confirm your phone number: 482913",
            "482913",
        ),
        ("Hi sam42, your code is k3x9ab", "k3x9ab"),
        ("Your code is QUEZAK.", "QUEZAK"),
        ("Your code is BELOW\nXKCDQW", "XKCDQW"),
        (
            "Your code is 482913. Get 10% off with promo code SAVE10",
            "482913",
        ),
        ("Your discount code is SAVE10", "SAVE10"),
        ("Ihr Bestätigungscode lautet 482913.", "482913"),
        ("您的验证码是482913，请勿泄露。", "482913"),
        ("Welcome!\n482913\nSee you soon", "482913"),
    ] {
        for text in [text.to_owned(), format!("{text}{FOOTER}")] {
            let found = find_code(&text, "[127.0.0.1:18202] Hello");
            if found.as_deref() != Ok(code) {
                wrong.push((text, found));
            }
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn reads_the_subject_too() {
    assert_eq!(
        find_code("Welcome back", "482913 is your code").unwrap(),
        "482913"
    );
    assert_eq!(
        find_code("Code: 482 913", "482913 is your code").unwrap(),
        "482913"
    );
}

#[test]
fn takes_nothing_else_for_a_code() {
    let mut wrong = Vec::new();
    for text in [
        "Your code is",
        "Your code is: undefined",
        "Your code is\nundefined",
        "Your code is\nNULL",
        "Your code is\nincluded.",
        "Your code is:\nRegards",
        "Your code is:\nPayPal",
        "Your code is coming",
        "Your code is NOT ready",
        "YOUR CODE IS COMING",
        "Your code is VALID for 3600 seconds",
        "Your code expires on 14 March 2027 at 10:30",
        "Your code was sent to 555-010-4477 and +44 7700 900123",
        "Order number:\n775310",
        "Postal code: 560001",
        "Your code is at http://app.example.test/c?code=482913",
        "Get the code for 129900 EUR or 1,299.00",
        "Here is your code.\nSIGN-IN\nSECURITY",
    ] {
        if let Ok(code) = find_code(&format!("{text}{FOOTER}"), "Your code") {
            wrong.push((text, code));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn two_likely_codes_are_both_named() {
    for (text, subject) in [
        ("Your code is 111222 or 333444", ""),
        ("Email code: 111222\nBackup code: 333444", ""),
        ("Your codes:\n111222\n333444", ""),
        ("Your code is 111222", "333444 is your code"),
    ] {
        let error = find_code(text, subject).unwrap_err();
        assert!(error.contains("111222, 333444"), "{text}: {error}");
    }
}

proptest! {
    #![proptest_config(crate::mail::testing::seeded())]
    #[test]
    fn any_generated_code_is_found_after_any_greeting(
        code in "[0-9]{4,8}|[B-DF-HJ-NP-TV-XZ]{4}-[B-DF-HJ-NP-TV-XZ]{4}|[A-Z][0-9][A-Z0-9]{4}",
        greeting in r"[\p{Ll}\p{Han} ]{0,200}",
    ) {
        prop_assert_eq!(find_code(&format!("{greeting}.\nYour code is {code}.{FOOTER}"), ""), Ok(code));
    }
}
