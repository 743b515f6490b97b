//! Runs a listed program: with no shell, few environment variables, a time-out and capped output.

use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use super::{Capped, ProbeError, from_environment};
use crate::config::Program;

/// What programs need to start at all. Keys and passwords are passed only where the settings name them.
const BASIC_VARIABLES: [&str; 12] = [
    "PATH",
    "HOME",
    "USER",
    "LANG",
    "LC_ALL",
    "TZ",
    "TMPDIR",
    "TEMP",
    "TMP",
    "SYSTEMROOT",
    "USERPROFILE",
    "PATHEXT",
];

#[derive(Clone, Debug)]
pub struct Ran {
    /// For a program that a signal ended, 128 and the signal's number.
    pub status: i32,
    pub output: Capped,
    pub errors: Capped,
}

/// `values` are those of the program's parameters, one each.
pub async fn run_program(
    program: &Program,
    values: &[String],
    timeout: Duration,
) -> Result<Ran, ProbeError> {
    let mut command = Command::new(from_environment(&program.path)?);
    for argument in &program.arguments {
        let word = argument.spell(|index| values[index].clone());
        if word.starts_with('-') && !argument.written().starts_with('-') {
            return Err(ProbeError::Refused(format!(
                "the value for {} begins with a dash, so the program would take it for an option",
                argument.written()
            )));
        }
        command.arg(word);
    }
    let names = BASIC_VARIABLES
        .into_iter()
        .chain(program.environment.iter().map(String::as_str));
    command
        .env_clear()
        .envs(names.filter_map(|name| Some((name, std::env::var_os(name)?))))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    let cannot =
        |error| ProbeError::Unavailable(format!("{} cannot be run: {error}", program.path));
    let mut child = command.spawn().map_err(cannot)?;
    let group = Group(child.id());
    let (output, errors) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let ended = async {
        let status = child.wait().await;
        // What it left running would keep the pipes open.
        drop(group);
        status
    };
    let timeout = program.timeout.unwrap_or(timeout);
    let finished =
        tokio::time::timeout(timeout, async { tokio::join!(ended, output, errors) }).await;
    let Ok((status, output, errors)) = finished else {
        let _ = child.kill().await;
        return Err(ProbeError::Refused(format!(
            "it did not end in {timeout:?} and was stopped; give it a timeout in proofwalk.toml if it needs longer"
        )));
    };
    let status = status.map_err(cannot)?;
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    Ok(Ran {
        status: status.code().unwrap_or(128 + signal.unwrap_or(0)),
        output,
        errors,
    })
}

/// Reads to the end, even past the cap, so that the program is never left blocked.
async fn drain(pipe: Option<impl AsyncRead + Unpin>) -> Capped {
    let mut kept = Capped::default();
    let mut buffer = vec![0; 16 << 10];
    if let Some(mut pipe) = pipe {
        while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
            kept.push(&buffer[..length]);
        }
    }
    kept
}

/// Ends the program's process group when dropped, and so whatever it started.
struct Group(#[cfg_attr(not(unix), allow(dead_code))] Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self.0.and_then(|id| i32::try_from(id).ok()) {
            // SAFETY: killpg takes no pointers, and the group was made for this child.
            unsafe { libc::killpg(leader, libc::SIGKILL) };
        }
    }
}
