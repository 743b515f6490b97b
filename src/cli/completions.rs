//! `proofwalk completions`: a script that completes commands and flags in a shell.

use clap::CommandFactory;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write the script for
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // The generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut super::Cli::command(),
        "proofwalk",
        &mut script,
    );
    print!("{}", String::from_utf8(script)?);
    Ok(())
}
