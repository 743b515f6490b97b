//! Owns standard output during a run: a bar of the running tests on a terminal, and word of slow ones.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use console::{Style, Term};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::terminal::status;
use super::words::log_line;
use crate::basics::{lock, shorten};

const TICK: Duration = Duration::from_millis(250);
/// A test is announced after this long, and again each time its age doubles.
const SLOW: Duration = Duration::from_secs(30);
const MOST_ROWS: usize = 8;

pub struct Progress {
    screen: Arc<Mutex<Screen>>,
    /// The clock's thread ends when this is dropped.
    _alive: mpsc::Sender<()>,
}

#[derive(Default)]
struct Screen {
    bar: Option<ProgressBar>,
    running: Vec<Running>,
}

struct Running {
    file: String,
    since: Instant,
    slow_after: Duration,
    steps: usize,
    doing: String,
}

impl Progress {
    pub fn start() -> Self {
        let screen = Arc::new(Mutex::new(Screen::default()));
        let (alive, ended) = mpsc::channel();
        let shared = Arc::clone(&screen);
        // A test that hangs sends no events, so time needs a thread of its own.
        thread::spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let mut screen = lock(&shared);
                let slow = screen.newly_slow(Instant::now());
                screen.print(&slow);
                screen.draw();
            }
        });
        Self {
            screen,
            _alive: alive,
        }
    }

    pub fn expect(&self, tests: usize) {
        if io::stdout().is_terminal() && std::env::var_os("CI").is_none() {
            let template = "   Running {elapsed:>7} {bar:24.cyan/dim} {pos}/{len}{msg}";
            let style = ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar =
                ProgressBar::with_draw_target(Some(tests as u64), ProgressDrawTarget::stdout());
            lock(&self.screen).bar = Some(bar.with_style(style.progress_chars("━╸─")));
        }
    }

    /// True if the test was running already, so this is a further attempt.
    pub fn test_started(&self, file: &str) -> bool {
        let mut screen = lock(&self.screen);
        let again = screen.remove(file);
        screen.running.push(Running::new(file, Instant::now()));
        screen.draw();
        again
    }

    pub fn step_finished(&self, file: &str, step: &str) {
        if let Some(test) = lock(&self.screen)
            .running
            .iter_mut()
            .find(|test| test.file == file)
        {
            test.steps += 1;
            test.doing = format!("step {}, {}", test.steps, shorten(step, 200));
        }
    }

    pub fn test_finished(&self, file: &str) {
        let mut screen = lock(&self.screen);
        screen.remove(file);
        screen.bar.iter().for_each(|bar| bar.inc(1));
        screen.draw();
    }

    pub fn print(&self, lines: &[String]) {
        lock(&self.screen).print(lines);
    }

    /// Takes the bar away, and prints the last lines.
    pub fn end(self, lines: &[String]) {
        let mut screen = lock(&self.screen);
        screen.running.clear();
        if let Some(bar) = screen.bar.take() {
            bar.finish_and_clear();
        }
        screen.print(lines);
    }
}

/// A reader that has gone, as after `| head`, must not stop the run or its files.
pub(super) fn print_lines(lines: &[String]) {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    let _ = io::stdout().lock().write_all(text.as_bytes());
}

impl Running {
    fn new(file: &str, since: Instant) -> Self {
        Self {
            file: file.to_owned(),
            since,
            slow_after: SLOW,
            steps: 0,
            doing: "starting".to_owned(),
        }
    }

    fn describe(&self, now: Instant) -> String {
        let age = format!("{}s", now.duration_since(self.since).as_secs());
        log_line(&format!("{age:>7} {}: {}", self.file, self.doing))
    }
}

impl Screen {
    fn remove(&mut self, file: &str) -> bool {
        let at = self.running.iter().position(|test| test.file == file);
        at.map(|at| self.running.remove(at)).is_some()
    }

    fn print(&self, lines: &[String]) {
        match &self.bar {
            _ if lines.is_empty() => {}
            Some(bar) => bar.suspend(|| print_lines(lines)),
            None => print_lines(lines),
        }
    }

    fn newly_slow(&mut self, now: Instant) -> Vec<String> {
        let mut lines = Vec::new();
        for test in self
            .running
            .iter_mut()
            .filter(|test| now.duration_since(test.since) >= test.slow_after)
        {
            test.slow_after *= 2;
            lines.push(format!(
                "{} {}",
                status("SLOW", Style::new().yellow()),
                test.describe(now)
            ));
        }
        lines
    }

    fn draw(&self) {
        let Some(bar) = &self.bar else { return };
        let width = usize::from(Term::stdout().size().1).saturating_sub(1);
        let now = Instant::now();
        let mut rows = String::new();
        for test in self.running.iter().take(MOST_ROWS) {
            rows.push('\n');
            rows.push_str(&console::truncate_str(
                &format!("{:10} {}", "", test.describe(now)),
                width,
                "…",
            ));
        }
        if self.running.len() > MOST_ROWS {
            rows.push_str(&format!(
                "\n{:18} and {} more",
                "",
                self.running.len() - MOST_ROWS
            ));
        }
        bar.set_message(rows);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_test_is_announced_each_time_its_age_doubles() {
        let start = Instant::now();
        let mut screen = Screen {
            bar: None,
            running: vec![Running::new("a.md", start)],
        };
        let announced: Vec<String> = (0..130)
            .flat_map(|seconds| screen.newly_slow(start + Duration::from_secs(seconds)))
            .map(|line| console::strip_ansi_codes(&line).trim().to_owned())
            .collect();
        assert_eq!(
            announced,
            [
                "SLOW     30s a.md: starting",
                "SLOW     60s a.md: starting",
                "SLOW    120s a.md: starting"
            ]
        );
    }
}
