//! The dry run, and approval of a plan for a protected site.

use super::chain::{items, store};
use super::test_of;

#[test]
fn a_protected_site_takes_only_the_approved_plan_and_only_for_a_time() {
    let (app, project) = store();
    let settings = format!(
        "protected = ['127.0.0.1']\nbase-url = '{}'\n{}",
        app.url,
        project.read("proofwalk.toml")
    );
    let test = test_of(
        "After: flows/clear.md",
        &[r#"send POST to "/add""#],
        &[r#"the query "items" has 1 row more"#],
    );
    project
        .write("proofwalk.toml", &settings)
        .write("tests-specs/a.md", &test);

    project
        .proofwalk(&["run", "--dry-run"])
        .expect_status(0)
        .expect_printed(
            r#"sends POST to "/add" sends POST to "/clear" observes "items" in sqlite:app.db: SELECT * FROM items"#,
        )
        .expect_printed("cleans up with tests-specs/flows/clear.md")
        .expect_printed(&format!("Sites: {}", app.url.trim_end_matches('/')));
    project
        .run(&[])
        .expect_status(2)
        .expect_printed("127.0.0.1 is protected, and this plan has no approval");
    project
        .proofwalk(&["watch", "--rounds", "1"])
        .expect_status(2)
        .expect_printed("no approval");
    project
        .proofwalk(&["approve", "--plan", "0000"])
        .expect_status(2);
    assert!(!project.path("results").exists() && !project.path("out").exists());

    project
        .proofwalk(&["approve", "--for", "1ms"])
        .expect_status(0);
    project.run(&[]).expect_status(2).expect_printed("expired");
    project
        .proofwalk(&["approve", "--for", "30m"])
        .expect_status(0);
    let expect_changed = |flags: &[&str]| {
        project
            .run(flags)
            .expect_status(2)
            .expect_printed("is not the one that was approved");
    };
    expect_changed(&["--repeat", "2"]);
    for (file, changed) in [
        ("tests-specs/a.md", test.replace("/add\"", "/add\" 2 times")),
        (
            "tests-specs/flows/clear.md",
            r#"send POST to "/clear" with "all""#.to_owned(),
        ),
        ("proofwalk.toml", settings.replace("SELECT *", "SELECT id")),
    ] {
        let original = project.read(file);
        project.write(file, changed);
        expect_changed(&[]);
        project.write(file, original);
    }
    assert_eq!(items(&project), 0);
    project.run(&[]).expect_status(0);
}
