use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::free_port;
use super::project::BINARY;

/// `proofwalk demo`, until dropped.
pub struct Demo {
    pub url: String,
    pub smtp_port: String,
    process: Child,
}

impl Demo {
    pub fn start(args: &[&str]) -> Self {
        let smtp_port = free_port().to_string();
        let mut process = Command::new(BINARY)
            .args(["demo", "--port", "0", "--smtp-port", &smtp_port])
            .args(args)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap())
            .lines()
            .map(Result::unwrap);
        let url = lines.find_map(|line| {
            line.split(' ')
                .find(|word| word.starts_with("http://"))
                .map(str::to_owned)
        });
        Self {
            url: url.expect("the demo says where it is"),
            smtp_port,
            process,
        }
    }

    /// The flags that point a run at it.
    pub fn flags(&self) -> [&str; 4] {
        ["--base-url", &self.url, "--smtp-port", &self.smtp_port]
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
