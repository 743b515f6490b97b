//! Run folders on a real disk.

use std::collections::HashSet;
use std::thread;

use tempfile::tempdir;

use super::*;
use crate::outcome::Standing;
use crate::outcome::samples::{passing, plan, run_of};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn runs_of_the_same_instant_get_folders_of_their_own() {
    let results = tempdir().unwrap();
    let folders: HashSet<_> = thread::scope(|scope| {
        let runs: Vec<_> = (0..16)
            .map(|_| scope.spawn(|| fresh_folder(results.path(), NOW).unwrap()))
            .collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert_eq!(folders.len(), 16);
    assert!(folders.contains(&results.path().join("2027-01-15/080000-000")));
}

#[test]
fn reusing_a_folder_removes_the_earlier_run_and_nothing_else() {
    let root = tempdir().unwrap();
    let out = root.path().join("out");
    let kept = [
        root.path().join("outside.jpg"),
        out.join("notes.txt"),
        out.join("pictures/mine.jpg"),
    ];
    let gone = [
        out.join("report.html"),
        out.join("pictures/1.jpg"),
        out.join("old/2.jpg"),
    ];
    kept.iter().chain(&gone).for_each(|path| write(path, "x"));
    let mut test = passing("a.md");
    test.validations[0].more_screenshots = vec![
        "old/2.jpg".into(),
        "../outside.jpg".into(),
        kept[0].display().to_string(),
        "pictures".into(),
    ];
    write(
        &out.join("result.json"),
        &serde_json::to_string(&run_of(vec![test])).unwrap(),
    );

    assert_eq!(new_run_folder(Some(&out)).unwrap(), out);
    assert!(kept.iter().all(|path| path.exists()));
    assert!(
        !gone
            .iter()
            .chain([&out.join("result.json"), &out.join("old")])
            .any(|path| path.exists())
    );
}

#[test]
fn a_folder_in_use_is_refused_until_its_run_ends() {
    let out = tempdir().unwrap();
    let log = EventLog::create(out.path()).unwrap();
    assert!(
        new_run_folder(Some(out.path()))
            .unwrap_err()
            .to_string()
            .contains("another run")
    );
    assert!(EventLog::create(out.path()).is_err());
    assert!(out.path().join("events.jsonl").exists());
    drop(log);
    new_run_folder(Some(out.path())).unwrap();
}

#[test]
fn a_log_cut_anywhere_gives_the_finished_tests_and_is_never_green() {
    let out = tempdir().unwrap();
    let mut log = EventLog::create(out.path()).unwrap();
    for event in [
        Event::RunStarted(plan(&["a.md", "b.md", "c.md"])),
        Event::TestFinished(Box::new(passing("a.md"))),
        Event::TestStarted {
            file: "b.md".into(),
            title: "B".into(),
            attempt: 1,
        },
    ] {
        log.append(&event).unwrap();
    }
    let finished = fs::metadata(&log.path).unwrap().len();
    log.append(&Event::Noted {
        text: "größer".into(),
    })
    .unwrap();
    for length in (finished..=fs::metadata(&log.path).unwrap().len()).rev() {
        log.file.set_len(length).unwrap();
        let run = read_run(out.path()).unwrap();
        let standings: Vec<_> = run.tests.iter().map(|test| test.standing()).collect();
        assert_eq!(
            standings,
            [Standing::Passed, Standing::Unresolved, Standing::NeverRan]
        );
        assert!(run.interrupted);
    }
}

#[test]
fn what_cannot_be_read_says_why() {
    let out = tempdir().unwrap();
    let error = || read_run(out.path()).unwrap_err().to_string();
    assert!(error().contains("holds no run"));
    write(
        &out.path().join("events.jsonl"),
        "{\"format\":1}\nnonsense\n",
    );
    assert!(error().contains("line 2 is not an event"));
    write(&out.path().join("result.json"), "{\"form");
    assert!(error().contains("result.json is damaged"));
    write(&out.path().join("result.json"), "\u{feff}{\"format\":2}");
    assert!(error().contains("update proofwalk"));
}

#[test]
fn pruning_keeps_the_newest_the_recent_and_whatever_is_not_ours() {
    let results = tempdir().unwrap();
    let run_from = |hours_ago: i64| {
        let folder =
            fresh_folder(results.path(), NOW - SignedDuration::from_hours(hours_ago)).unwrap();
        write(&folder.join("events.jsonl"), "");
        folder
    };
    let recent: Vec<_> = (0..55).map(run_from).collect();
    let old = run_from(30 * 24);
    let foreign = [
        "2020-01-01/release/result.json",
        "2020-01-01/000000-000/notes.txt",
    ]
    .map(|path| results.path().join(path));
    foreign.iter().for_each(|path| write(path, "x"));
    let listed = || {
        runs_in(results.path())
            .into_iter()
            .map(|(_, folder)| folder)
            .collect::<Vec<_>>()
    };

    prune(results.path(), NOW);
    assert_eq!(listed(), recent);
    assert!(!old.parent().unwrap().exists());
    prune(results.path(), NOW + SignedDuration::from_hours(1000));
    assert_eq!(listed(), recent[..50]);
    assert!(foreign.iter().all(|path| path.exists()));
}
