//! `leeway policy`

mod build;
mod case;
mod component;
mod harness;
mod inspect;
mod new;
mod outcome;
mod project;
mod push;
mod replay;
mod test;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a policy in a new folder
    New(new::Args),
    /// Build the policy in this folder
    Build,
    /// Run a policy's cases in the sandbox
    #[command(after_help = "Exit status: 0 if every case passes, 1 if one fails, 2 for an error.")]
    Test(test::Args),
    /// Show a policy's hooks, imports, digest, signer and size
    #[command(after_help = "Exit status: 0, or 1 if --trusted-signers refuses it, 2 for an error.")]
    Inspect(inspect::Args),
    /// Upload a policy to an OCI registry, and print the address that pins it
    Push(push::Args),
    /// Run a hub's recorded calls against another build, and list the decisions that change
    #[command(after_help = "Exit status: 0 if no decision changes, 1 if one does, 2 for an error.")]
    Replay(replay::Args),
}

pub fn run(command: &Command) -> anyhow::Result<Outcome> {
    match command {
        Command::New(args) => new::run(args),
        Command::Build => build::run(),
        Command::Test(args) => test::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Push(args) => push::run(args),
        Command::Replay(args) => replay::run(args),
    }
}
