//! Tests as other tools lay them out, export them and correct them.

use super::*;

const CLEAN: &str = "# Contact\nEntry URL: /contact\nInstructions:\n1. Fill in the form.\n2. click \"Send\"\n\
                     Validations:\n1. the form is sent\n2. the page shows \"Thanks!\"";

#[track_caller]
fn assert_all_read_clean(layouts: &[&str]) {
    let clean = read(CLEAN);
    for text in layouts {
        let test = read(text);
        assert_eq!(
            (&test.entry_url, shown(&test.instructions), texts(&test)),
            (&clean.entry_url, shown(&clean.instructions), texts(&clean)),
            "{text}"
        );
        assert_eq!(test.meaning_hash(), clean.meaning_hash(), "{text}");
    }
}

#[test]
fn lists_in_columns_are_not_nested() {
    assert_all_read_clean(&[
        "Entry URL:    /contact\n\nInstructions: 1. Fill in the form.\n              2. click \"Send\"\n\n\
         Validations:  1. the form is sent\n              2. the page shows \"Thanks!\"",
        "Entry URL:\t/contact\nInstructions:\t- Fill in the form.\n\t\t- click \"Send\"\n\
         Validations:\t• the form is sent\n\t\t\t\t• the page shows \"Thanks!\"",
        "   Entry URL: /contact\nInstructions: a) Fill in the form.\n              b) click \"Send\"\n \
         Validations: 1) the form\n                 is sent\n              2) the page shows \"Thanks!\"",
        "**Entry URL:** /contact\n**Instructions:** 1. Fill in the form.\n    2. click \"Send\"\n\
         **Validations:** - the form is sent\n  - the page shows \"Thanks!\"",
    ]);
    for (typed, expected) in [
        (
            "1. the form is sent\n              2. a thank-you page opens",
            &["the form is sent", "a thank-you page opens"][..],
        ),
        (
            "the form is sent\n              a thank-you page opens",
            &["the form is sent", "a thank-you page opens"],
        ),
        (
            "- it is sent\n                - by mail\n              - it ends",
            &["it is sent", "it is sent: by mail", "it ends"],
        ),
        (
            "1. it is sent\n                 1. by mail",
            &["it is sent", "it is sent: by mail"],
        ),
        (
            "1. it lists:\n                 - a\n                 - b\n              2. it ends",
            &["it lists: a; b", "it ends"],
        ),
    ] {
        assert_eq!(
            texts(&read(&format!("Entry URL: /\nValidations:  {typed}"))),
            expected
        );
    }
}

#[test]
fn the_usual_labels_stand_for_ours() {
    let (steps, results) = (
        "1. Fill in the form.\n2. click \"Send\"",
        "1. the form is sent\n2. the page shows \"Thanks!\"",
    );
    assert_all_read_clean(&[
        &format!("URL: /contact\nSteps:\n{steps}\nExpected result:\n{results}"),
        &format!(
            "# Contact\n**Start URL:** /contact\n## Test steps\n{steps}\n## Expected Results\n{results}"
        ),
        &format!("Entry URL: /contact\nSteps to reproduce:\n{steps}\n\nExpected: {results}"),
        &format!("Instructions:\n{steps}\nAcceptance criteria:\n{results}\n\nURL: /contact"),
        &format!("Contact\nURL\n/contact\nSteps\n{steps}\nExpected result\n{results}"),
    ]);
}

#[test]
fn beside_our_own_label_a_usual_word_is_text() {
    let test = read(
        "URL: /\nSteps:\nFill in\nURL: /other\nAction: delete\nExpected result:\n1. Expected: 5\nChecks: 3 are listed",
    );
    assert_eq!(
        shown(&test.instructions),
        ["Fill in\nURL: /other\nAction: delete"]
    );
    assert_eq!(texts(&test), ["Expected: 5 Checks: 3 are listed"]);
    assert_eq!(
        read_file("README.md", "URL: /\n## Steps\nRun it.\n## Expected\nok")
            .ok()
            .flatten(),
        None
    );
}

#[test]
fn each_step_may_have_its_expected_result() {
    for steps in [
        "Steps:\n1. reload\n   Expected: it is quick\n2. go back\n   Expected: it ends",
        "Steps:\n- reload\nExpected: it is quick\n- go back\nExpected: it ends",
        "Steps: reload\nExpected: it is quick\ngo back\nExpected: it ends",
        "| Step | Expected result |\n|---|---|\n| reload | it is quick |\n| go back | it ends |",
        "## Steps\n| # | Action | Expected | Actual result |\n|-|-|-|-|\n| 1 | reload | it is quick | ok |\n| 2 | go back | it ends | |",
        "||Step||Description||Expected result||\n|1|reload|it is quick|\n|2|go back|it ends|",
    ] {
        let test = read(&format!("URL: /\n\n{steps}"));
        assert_eq!(
            shown(&test.instructions),
            ["> reload", "> verify 1", "> go back"],
            "{steps}"
        );
        assert_eq!(texts(&test), ["it is quick", "it ends"], "{steps}");
    }
}

#[test]
fn a_table_of_fields_is_a_test() {
    let layouts = [
        "| Field | Value |\n|---|---|\n| Title | Contact |\n| Entry URL | /contact |\n\
         | Instructions | 1. Fill in the form.<br>2. click \"Send\" |\n\
         | Validations | 1. the form is sent<br/>2. the page shows \"Thanks!\" |\n| Priority | High |\n| Actual result | |",
        "# Contact\n|  |  |\n| :-- | :-- |\n| **URL** | [here](/contact) |\n| **Steps:** | 1\\. Fill in the form. 2\\. click \"Send\" |\n\
         | **Expected result** | <ul><li>the form is sent</li><li>the page shows &quot;Thanks\\!&quot;</li></ul> |",
        "||Title|Contact|\n||URL|/contact|\n||Steps|# Fill in the form.\n# click \"Send\"|\n\
         ||Expected result|* the form is sent \\\\ * the page shows \"Thanks!\"|",
        "Title\tContact\nURL\t/contact\nSteps\t1.\tFill in the form.\n2.\tclick \"Send\"\n\
         Expected result\t1.\tthe form is sent\n2.\tthe page shows “Thanks!”\nPriority\tHigh",
        "# Contact\nEntry URL     /contact\nInstructions  1. Fill in the form.\n              2. click \"Send\"\n\
         Validations   1. the form is sent\n              2. the page shows \"Thanks!\"",
        "# Contact\n+---+---+\n| URL | /contact |\n+===+===+\n| Steps | 1. Fill in the form. |\n| | 2. click \"Send\" |\n+---+---+\n\
         | Expected | - the form is sent |\n| | - the page shows \"Thanks!\" |\n+---+---+",
        "Test | Contact\n--- | ---\nURL | /contact\nSteps | Fill in the form.<br>- click \"Send\"\n\
         Expected | the form is sent<br>the page shows \"Thanks!\"",
        "<table><tbody>\n<tr><th>Title</th><td>Contact</td></tr><tr><th>URL</th><td><p>/contact</p></td></tr>\n<tr>\n<th>Steps</th>\n\
         <td><ol><li><p>Fill in the form.</p></li><li>click \"Send\"</li></ol></td>\n</tr>\n\
         <tr><th>Expected result</th><td><p>the form is sent</p><p>the page shows \"Thanks!\"</p></td></tr></tbody></table>",
        "| URL | /contact |\n|---|---|\n| Title | Contact |\n\n## Steps\n- Fill in the form.\n- click \"Send\"\n\
         ## Expected result\n- the form is sent\n- the page shows \"Thanks!\"",
    ];
    assert_all_read_clean(&layouts);
    for text in layouts {
        assert_eq!(read(text).title, "Contact", "{text}");
    }
}

#[test]
fn cells_keep_what_is_quoted_and_rows_keep_their_lines() {
    let test = read(
        "| URL | / |\n| Tags | a<br>b |\n| Steps | type \"<b>a|b\" into \"To\" |\n| Expected | the page shows \"a\\|b\" |\n| Stock | falls by 1 |",
    );
    assert_eq!(shown(&test.instructions), ["> type \"<b>a|b\" into \"To\""]);
    assert_eq!(
        texts(&test),
        ["the page shows \"a|b\"", "Stock: falls by 1"]
    );
    assert_eq!(
        (test.validations[0].line, test.tags),
        (4, vec!["a".into(), "b".into()])
    );
}

#[test]
fn a_table_of_data_stays_one() {
    let table = "| URL | /there |\n| Tags | news |\n| Steps | 3 |";
    let test = read(&sample("", &format!("Fill in:\n{table}"), "ok"));
    assert_eq!(shown(&test.instructions), [format!("Fill in:\n{table}")]);
    assert_eq!(
        read_file("flow.md", "Fill in:\n| URL | /there |\n| Tags | news |"),
        Ok(None)
    );
}

#[test]
fn a_rule_that_is_written_out_is_a_validation() {
    for rule in [
        "Rule: a deposit is needed",
        "\nRule: a deposit is needed",
        "\n**Rule:** no refunds, no swaps",
        "\nRule 2: BR-1 holds for all",
    ] {
        let test = read(&sample("", "reload", &format!("1. one\n{rule}\n2. two")));
        assert_eq!(texts(&test), ["one", rule.trim(), "two"]);
        assert!(test.rules.is_empty());
    }
    let test = read(&sample(
        "",
        "reload",
        "1. one\n\nRules:\n- a deposit is needed",
    ));
    assert_eq!(texts(&test), ["one", "Rules: a deposit is needed"]);
    let test = read(&sample(
        "Rule: a deposit is needed",
        "reload",
        "1. one\nRules: BR-1, rule 7\n\nRule: refunds",
    ));
    assert_eq!(texts(&test), ["one"]);
    assert_eq!(
        test.rules,
        ["a deposit is needed", "BR-1", "rule 7", "refunds"]
    );
}

#[test]
fn a_comment_ends_where_its_writer_ended_it() {
    for comment in [
        "<!-- note —>",
        "<!-- note –>",
        "<!— note —>",
        "<!-- note →",
        "<!-- note ->",
        "<!-- note -- >",
        "<!-- a\nb —>",
        "<!--\na -- > b\nc\n-->",
        "<!-- a ->\nb -->",
        "\\<\\!-- note \\--\\>",
    ] {
        for later in ["", "<!-- more -->"] {
            let typed = format!(
                "1. one\n{comment}\n2. two <!-- why —>\n{later}\n3. the page shows \"<!-- a —>\""
            );
            assert_eq!(
                texts(&read(&sample("", "reload", &typed))),
                ["one", "two", "the page shows \"<!-- a —>\""],
                "{typed}"
            );
        }
    }
}

#[test]
fn an_exports_backslashes_go_and_typed_ones_stay() {
    assert_all_read_clean(&[
        "Entry URL: /contact\\\nInstructions:\\\n1\\. Fill in the form.\n2\\. click \\\"Send\\\"\n\n\
         Validations:\n\\- the form is sent\n\\- the page shows \"Thanks\\!\"",
    ]);
    let typed = |file: &str, step: &str| {
        let test = read_file(file, &sample("", step, "ok")).unwrap().unwrap();
        shown(&test.instructions).remove(0)
    };
    let step = |value: &str| format!("type \"{value}\" into \"To\"");
    for (exported, meant) in [
        (r"a\_b \#1 \[x\] \*", "a_b #1 [x] *"),
        (r"C:\\new\_one", r"C:\new_one"),
        (r#"say \"hi\!\""#, r#"say \"hi!\""#),
    ] {
        assert_eq!(typed("a.md", &step(exported)), format!("> {}", step(meant)));
    }
    for value in [
        r"C:\new\_one",
        r"C:\.config",
        r"\\server",
        r"^\d+\.\d+$",
        r#"say \"hi\""#,
    ] {
        assert_eq!(typed("a.md", &step(value)), format!("> {}", step(value)));
    }
    for (file, line) in [
        ("a.txt", step(r"a\.b")),
        ("a.md", format!("`{}`", step(r"a\.b"))),
    ] {
        assert_eq!(typed(file, &line), format!("> {}", step(r"a\.b")));
    }
}
