use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_proofwalk");

/// The text of a test that starts at `/` and has one validation.
pub fn exact(fields: &str, steps: &str, check: &str) -> String {
    format!("Entry URL: /\n{fields}\n\nInstructions:\n{steps}\n\nValidations:\n1. {check}\n")
}

pub struct Project(tempfile::TempDir);

pub struct Outcome {
    pub status: i32,
    /// Standard output, then standard error.
    pub printed: String,
    /// `result.json`, or null if the command left none.
    pub result: Value,
}

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// Copies a folder of this repository into the project.
    pub fn copy_in(&self, from: &str, to: &str) -> &Self {
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join(from);
        for entry in walkdir::WalkDir::new(&from)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
        {
            let relative = entry.path().strip_prefix(&from).unwrap();
            self.write(
                &format!("{to}/{}", relative.display()),
                std::fs::read(entry.path()).unwrap(),
            );
        }
        self
    }

    /// The binary in this project, with no key or setting of the developer's but the browser.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(args)
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        for (name, _) in std::env::vars() {
            let is_setting = name.starts_with("PROOFWALK_") && name != "PROOFWALK_BROWSER";
            if is_setting || name.ends_with("_API_KEY") || name.starts_with("GITHUB_") {
                command.env_remove(name);
            }
        }
        // Neither the developer's own model nor a server on their machine is ever reached.
        command
            .env("PROOFWALK_CONFIG_DIR", self.path(".user"))
            .env("PROOFWALK_LOCAL_MODEL_URLS", " ");
        command
    }

    pub fn proofwalk(&self, args: &[&str]) -> Outcome {
        self.finish(&mut self.command(args))
    }

    /// `proofwalk run` into the folder `out`.
    pub fn run(&self, args: &[&str]) -> Outcome {
        self.proofwalk(&[&["run", "--out", "out"], args].concat())
    }

    pub fn finish(&self, command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        let result = std::fs::read(self.path("out/result.json"))
            .ok()
            .map(|json| serde_json::from_slice(&json).unwrap());
        Outcome {
            status: output.status.code().unwrap_or(-1),
            printed: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
            result: result.unwrap_or_default(),
        }
    }
}

impl Outcome {
    /// The result of the test whose file ends so.
    pub fn test(&self, file: &str) -> &Value {
        let tests = self.result["tests"]
            .as_array()
            .unwrap_or_else(|| panic!("no result:\n{}", self.printed));
        tests
            .iter()
            .find(|test| test["file"].as_str().unwrap().ends_with(file))
            .unwrap()
    }

    #[track_caller]
    pub fn expect_status(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "{}", self.printed);
        self
    }

    /// Line breaks and indentation do not count.
    #[track_caller]
    pub fn expect_printed(&self, text: &str) -> &Self {
        let printed = self
            .printed
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(
            printed.contains(text),
            "{text:?} is not in:\n{}",
            self.printed
        );
        self
    }
}
