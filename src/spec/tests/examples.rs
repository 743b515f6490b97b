//! `Examples:` tables, and known failures.

use super::*;

const TEST: &str = "# Greet\nEntry URL: /\nInstructions: type \"{name}\" into \"Name\"\nValidations:\n1. it says {greeting}\n";

fn cells(test: &Test) -> Vec<Vec<&str>> {
    let rows = test.examples.iter().map(|example| {
        example
            .values
            .iter()
            .map(|(_, cell)| cell.as_str())
            .collect()
    });
    rows.collect()
}

#[test]
fn tables_of_examples_read_alike_wherever_they_stand() {
    let table = "| name | greeting |\n|---|---|\n| 1 | Hi\\! |\n| <b>a\\|b | |\n";
    for text in [
        format!("{TEST}\nExamples:\n{table}"),
        format!("{TEST}## Examples\n\n{table}\nTags: a"),
        TEST.replace(
            "Validations",
            &format!("\n**Examples:**\n{table}Validations"),
        ),
        TEST.replace("Entry URL", &format!("Examples:\n{table}\nEntry URL")),
        format!(
            "{TEST}Examples:\n  | Name | greeting |\n  | 1 | Hi! |\n<!-- | old | row | -->\n\nExamples:\n| Name | greeting |\n| `<b>a\\|b` | |"
        ),
        format!(
            "{TEST}Examples:\nGreetings, by name\n\n\"name\";\"greeting\";\n1;\"Hi!\";\n;;\n<b>a|b;;\n"
        ),
        format!("{TEST}Examples:\nname,greeting\n1,Hi!\n\"<b>a|b\",\n"),
        format!("{TEST}Examples:\nname\tgreeting\n1\tHi!\n<b>a|b\t\n"),
    ] {
        let test = read(&text);
        assert_eq!(cells(&test), [["1", "Hi!"], ["<b>a|b", ""]], "{text}");
        assert_eq!(texts(&test), ["it says {greeting}"], "{text}");
    }
}

#[test]
fn each_row_is_a_test_and_all_share_one_hash() {
    let test = read(&format!(
        "{TEST}Examples:\n| name | greeting |\n| Al | Hi |\n| {{mailbox}} | Note: hello |"
    ));
    let fewer = read(&format!(
        "{TEST}Examples:\n| name | greeting |\n| Cy | Ho |"
    ));
    assert_eq!(test.mailboxes.len(), 1);
    let rows = test.into_rows();
    assert_eq!(rows.len(), 2);
    assert_eq!(
        [rows[0].name(), rows[0].slug(), rows[0].title.clone()],
        [
            "tests-specs/sample.md#1",
            "sample/example-1",
            "Greet (Al, Hi)"
        ]
    );
    assert_eq!(
        rows[0].with_cells("{name} {NAME.in-capitals} {{name}} {other}"),
        "Al AL {{name}} {other}"
    );
    assert!(
        rows.iter()
            .all(|row| row.meaning_hash() == fewer.meaning_hash())
    );
}

#[test]
fn a_table_that_cannot_be_meant_is_refused() {
    for (table, words) in [
        ("| name | greeting |", "7:1: the examples have no rows"),
        (
            "| name | greeting |\n| a |",
            "8:1: this row has 1 cells, and the header has 2",
        ),
        ("| name | Name |\n| a | b |", "two columns are called"),
        (
            "| name | today |\n| a | b |",
            "`{today}` already has a meaning",
        ),
        (
            "| name | a/b |\n| a | b |",
            "cannot be a placeholder's name",
        ),
        (
            "| name |\n| {uniqe} |",
            "8:3: nothing has defined `{uniqe}`",
        ),
        ("| who |\n| a |", "uses no column"),
        (
            &format!("| name |{}", "\n| a |".repeat(1001)),
            "more than 1000 examples",
        ),
    ] {
        let message = refusal(&format!("{TEST}Examples:\n{table}"));
        assert!(message.contains(words), "{message}");
    }
    for (typed, header) in [("<name>", "name"), ("{first name}", "first name")] {
        let message = refusal(&format!(
            "{}Examples:\n| {header} |\n| a |",
            TEST.replace("{name}", typed)
        ));
        assert!(
            message.contains(&format!("`{typed}` is not a placeholder")),
            "{message}"
        );
    }
}

#[test]
fn examples_for_the_model_stay_prose() {
    for typed in [
        "Add some books.\nExamples:\n| title | year |\n| Emma | 1815 |",
        "Add some books.\nExamples:\nEmma and Ulysses",
    ] {
        assert_eq!(shown(&read(&sample("", typed, "ok")).instructions), [typed]);
    }
}

#[test]
fn a_known_failure_has_a_reason_and_leaves_the_hash_alone() {
    let marked = |line: &str| sample("", "Look.", &format!("1. one\n2. two\n3. three\n{line}"));
    for (line, validations) in [
        ("Known failure: BUG-2", &[][..]),
        ("**Known failure:** validations 1 and 3, see BUG-2", &[1, 3]),
    ] {
        let test = read(&marked(line));
        assert_eq!(test.meaning_hash(), read(&marked("")).meaning_hash());
        assert_eq!(test.known_failure.unwrap().validations, validations);
    }
    assert_eq!(read(&marked("Known failure: none")).known_failure, None);
    assert!(refusal(&marked("Known failure:")).contains("no reason"));
    assert!(refusal(&marked("Known failure: validation 4")).contains("no validation 4"));
}
