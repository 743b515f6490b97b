use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Flaw, RuleBook, parse};

const FIRST: &str = "A password has at least 8 characters, one of them a digit.";
const SECOND: &str = "A wrong password shows \"Try again\"; the café stays open.";

fn book(text: &str, extension: &str) -> RuleBook {
    parse(text.as_bytes(), extension).unwrap_or_else(|flaw| panic!("{flaw:?} in:\n{text}"))
}

fn listed(book: &RuleBook) -> Vec<String> {
    let rules = book.rules.iter();
    rules
        .map(|rule| format!("{}: {}", rule.id, rule.text))
        .collect()
}

fn problem(text: &str, extension: &str) -> String {
    let Flaw(problem, _) = parse(text.as_bytes(), extension).unwrap_err();
    problem
}

#[test]
fn every_usual_layout_reads_alike() {
    let layouts = [
        (
            "md",
            "# Rules\n\nAn introduction.\n\n- BR-01: @1\n- BR-02: @2\n\nThe end.\n",
        ),
        ("md", "1. **BR-01:** @1\n2. **BR-02** – @2"),
        (
            "md",
            "* [ ] [BR-01] @1\n* [x] `BR-02` @2\n<!--\n- BR-03: Dropped.\n-->",
        ),
        ("md", "## BR-01\n\n@1\n\n## BR-02\n@2\n"),
        ("md", "```\n- **BR-01: @1**\n- BR‑02 : @2\n```"),
        (
            "md",
            "| ID | Rule |\n|---|---|\n| BR-01 | @1 |\n| **BR-02** | @2 |\n",
        ),
        ("txt", "Rules\n=====\nBR-01. @1\r\nBR 02 - @2\r\n"),
        ("txt", "•\tBR-01\t@1\n•\tBR-02\t@2"),
        ("txt", "BR-01:\n\n@1\n\nBR-02:\n    @2"),
        (
            "txt",
            "ID\tOwner\tRule\nBR-01\tSales\t@1\nBR-02\tSales\t@2\n",
        ),
        ("csv", "BR-01: @1\nBR-02: @2\n"),
        ("csv", "ID,Rule\nBR-01,@1\nBR-02,@2\n"),
        (
            "csv",
            "sep=|\nOur rules||\n||\nDescription|Rule|Version\n@1|BR-01|v1\nLogin||\n@2|BR-02|v2\n",
        ),
        ("csv", "BR-01\t@1\nBR-02\t@2"),
    ];
    for (extension, layout) in layouts {
        let text = layout.replace("@1", FIRST).replace("@2", SECOND);
        let expected = [format!("BR-01: {FIRST}"), format!("BR-02: {SECOND}")];
        assert_eq!(listed(&book(&text, extension)), expected, "{layout}");
    }
}

#[test]
fn a_workbook_is_read_past_its_cover_and_its_title() {
    let workbook = include_bytes!("../../../tests/data/rules.xlsx");
    let book = parse(workbook, "xlsx").unwrap();
    assert_eq!(
        listed(&book),
        [
            format!("BR-01: {FIRST}"),
            format!("BR-02: {SECOND} Answer: 3 tries")
        ]
    );
    assert_eq!(book.rules[1].section, "Accounts");
    assert_eq!(
        book.doubts,
        [
            "the sheet `Cover` is not read",
            "the column `Owner` is not read"
        ]
    );
    assert!(
        parse(&workbook[..900], "xlsx")
            .unwrap_err()
            .0
            .contains("damaged")
    );
}

#[test]
fn a_rule_keeps_what_is_wrapped_or_nested_under_it() {
    let text = "- BR-01: The fee is as in\nBR-02. It is\n  - 5 for one\n  - BR-02 for more\n\n  Answer: net.\n\
                - BR-02: Fees:\n\n| Size | Fee |\n| A4 | 2 |\n\n- A stray thought\n";
    let book = book(text, "md");
    assert_eq!(
        listed(&book),
        [
            "BR-01: The fee is as in BR-02. It is - 5 for one - BR-02 for more Answer: net.",
            "BR-02: Fees: | Size | Fee | | A4 | 2 |"
        ]
    );
    assert_eq!(
        book.doubts,
        ["line 12 has no ID, so it is background and gets no cases"]
    );
}

#[test]
fn a_bullet_without_an_id_keeps_its_name_when_others_are_added() {
    let before = book("# Files\n- UTF-8 names are kept\n- MP3 files play", "md");
    let after = book(
        "- Folders nest\n- UTF-8 names are kept\n- MP3 files play",
        "md",
    );
    assert_eq!(before.rules[0].text, "UTF-8 names are kept");
    assert_eq!(listed(&before), listed(&after)[1..]);
}

#[test]
fn only_other_words_change_a_fingerprint() {
    let print = |text: &str| book(text, "md").rules[0].fingerprint();
    let plain = print("- R1: It's \"on\" - for 5 days");
    assert_eq!(plain, print("* R1: It’s “on” – for\n  **5**\u{a0}days"));
    assert_ne!(plain, print("- R1: It's \"on\" - for 6 days"));
}

#[test]
fn what_cannot_be_read_for_certain_is_refused() {
    for (text, extension, expected) in [
        ("", "md", "no rules"),
        ("# Rules\n\nTo come.", "md", "no rules"),
        ("ID,Rule\n", "csv", "no rules"),
        ("ID,Area\nBR-01,Accounts\n", "csv", "no rules"),
        (
            "ID,Area,Rule\nBR-01,My account,\n",
            "csv",
            "BR-01 on line 2 has no text",
        ),
        (
            "- R-1: One.\n\n- r-1: Two.",
            "md",
            "r-1 is used twice, on line 1 and line 3",
        ),
        (
            "ID,Rule\nR-1,\"One\nR-2,Two\n",
            "csv",
            "not closed, and swallows R-2",
        ),
        (
            "ID,Rule,Owner\nR-1,One, two,Sales\n",
            "csv",
            "line 2 has more cells",
        ),
        ("ID,Rule\nR-1,#REF!\n", "csv", "line 2 holds #REF!"),
        ("{\\rtf1 R-1: One}", "txt", "neither plain text"),
    ] {
        let problem = problem(text, extension);
        assert!(problem.contains(expected), "{text:?}: {problem}");
    }
}

fn sentences() -> impl Strategy<Value = Vec<String>> {
    let sentence = "[A-Z][a-z]{2,6}( ([a-zé]{2,8}[,;]?|\"[a-z]{1,5}\"|[0-9]\\.[0-9]{2})){3,12}\\.";
    prop::collection::vec(sentence, 1..8)
}

fn numbered(texts: &[String]) -> Vec<String> {
    (texts
        .iter()
        .zip(1..)
        .map(|(text, n): (_, u32)| format!("BR-{n}: {text}")))
    .collect()
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        cases: 128,
        ..Config::default()
    })]

    #[test]
    fn a_typed_list_gives_back_its_rules(
        texts in sentences(),
        bullet in prop::sample::select(vec!["- ", "* ", "• ", "3. ", "", "### "]),
        label in prop::sample::select(vec!["@: ", "**@:** ", "**@** ", "@ - ", "[@] ", "@. "]),
        wrap in prop::sample::select(vec![" ", "\n", "\n    ", "\u{a0}"]),
        end in prop::sample::select(vec!["\n", "\r\n", "\n\n", "\r"]),
        is_utf16: bool,
    ) {
        let typed: String = texts.iter().zip(1..).map(|(text, n): (_, u32)| {
            let label = label.replace('@', &format!("BR-{n}"));
            format!("{bullet}{label}{}{end}", text.replacen(' ', wrap, 2))
        }).collect();
        let bytes = match is_utf16 {
            true => format!("\u{feff}{typed}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            false => typed.into_bytes(),
        };
        prop_assert_eq!(listed(&parse(&bytes, "md").unwrap()), numbered(&texts));
    }

    #[test]
    fn a_saved_sheet_gives_back_its_rules(
        texts in sentences(),
        delimiter in prop::sample::select(b",;\t".to_vec()),
        order in Just(vec![0, 1, 2]).prop_shuffle(),
        has_header: bool,
    ) {
        let mut sheet = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        let mut write = |cells: [&str; 3]| sheet.write_record(order.iter().map(|&at: &usize| cells[at])).unwrap();
        if has_header {
            write(["Rule ID", "Description", "Priority"]);
        }
        for (text, n) in texts.iter().zip(1_u32..) {
            write([&format!("BR-{n}"), text, "High"]);
        }
        let bytes = sheet.into_inner().unwrap();
        prop_assert_eq!(listed(&parse(&bytes, "csv").unwrap()), numbered(&texts));
    }

    #[test]
    fn any_text_gives_clean_rules_or_a_refusal(
        text in "(BR-[0-9]|ID|Rule|[-#|,;:\"*\t\n ]|\n- |\\PC|\\pC){0,60}",
        extension in prop::sample::select(vec!["md", "csv"]),
    ) {
        for rule in parse(text.as_bytes(), extension).iter().flat_map(|book| &book.rules) {
            prop_assert!(!rule.id.is_empty() && !rule.text.is_empty());
            prop_assert!(!rule.text.contains(char::is_control));
        }
    }
}

/// A workbook whose column `Expected` holds these numbers, each in its format.
fn workbook_of(cells: &[(&str, &str)]) -> Vec<u8> {
    let text = |value: &str| format!("<c t='inlineStr'><is><t>{value}</t></is></c>");
    let mut rows = format!(
        "<row r='1'>{}</row>",
        ["ID", "Rule", "Expected"].map(text).concat()
    );
    let (mut formats, mut styles) = (String::new(), String::from("<xf numFmtId='0'/>"));
    for (index, (number, format)) in (1..).zip(cells) {
        let id = format.parse().unwrap_or(200 + index);
        if id > 200 {
            formats += &format!("<numFmt numFmtId='{id}' formatCode='{format}'/>");
        }
        styles += &format!("<xf numFmtId='{id}' applyNumberFormat='1'/>");
        let (row, named) = (index + 1, text(&format!("BR-{index}")) + &text("It holds."));
        rows +=
            &format!("<row r='{row}'>{named}<c r='C{row}' s='{index}'><v>{number}</v></c></row>");
    }
    let link = |kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            "<Relationships><Relationship Id='r1' Type='{kind}' Target='{target}'/></Relationships>"
        )
    };
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, xml) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        (
            "xl/_rels/workbook.xml.rels",
            link("worksheet", "worksheets/sheet1.xml"),
        ),
        (
            "xl/workbook.xml",
            "<workbook><sheets><sheet name='Rules' sheetId='1' r:id='r1'/></sheets></workbook>"
                .into(),
        ),
        (
            "xl/styles.xml",
            format!(
                "<styleSheet><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>"
            ),
        ),
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ] {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        std::io::Write::write_all(&mut archive, xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn dates_times_and_percentages_are_not_read_as_raw_numbers() {
    let cells = [
        ("46146", "14", "2026-05-04"),
        ("46146.4375", "dd.mm.yyyy hh:mm", "2026-05-04 10:30"),
        ("0.875", "20", "21:00"),
        ("0.333333333333333", "h:mm AM/PM", "08:00"),
        ("0.000347222222222", "21", "00:00:30"),
        ("1.5", "[h]:mm", "36:00"),
        ("0.07", "9", "7%"),
        ("0.125", "0.0%", "12.5%"),
        ("1", "10", "100%"),
        ("7", "0&quot;%&quot;", "7"),
        ("63.5", "2", "63.5"),
    ];
    let book = parse(
        &workbook_of(&cells.map(|(number, format, _)| (number, format))),
        "xlsx",
    )
    .unwrap();
    assert_eq!(book.rules.len(), cells.len());
    for (rule, (.., expected)) in book.rules.iter().zip(cells) {
        assert!(
            rule.text.ends_with(&format!(" {expected}")),
            "{}",
            rule.text
        );
    }
}
