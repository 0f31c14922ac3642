//! `samebits completions`.

use super::Cli;
use crate::Result;
use crate::files::Output;
use clap::CommandFactory;
use clap_complete::Shell;

pub fn run(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "samebits", &mut script);
    Output::stdout().finish_with(&script)
}
