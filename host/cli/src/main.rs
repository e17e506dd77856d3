//! The `leeway` binary.

mod access;
mod crds;
mod diff;
mod drain;
mod drift;
mod input;
mod join;
mod output;
mod policies;
mod policy;
mod preview;
mod render;
mod rollout;
mod serve;
mod status;
mod target;
mod terminal;
mod tls;
mod wrap;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Delivers Kubernetes objects to many clusters, under sandboxed Wasm policies.
#[derive(Parser)]
#[command(
    name = "leeway",
    version,
    after_help = "Exit status: 0 for success, 1 for differences, a failed rollout or an unfinished drain, 2 for an error."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print what each cluster gets
    Render(render::Args),
    /// Compare what clusters should get with an earlier tree, or with what one of them has, and write nothing
    Diff(diff::Args),
    /// Put manifests into envelopes, so that they take no effect on the hub
    Wrap(wrap::Args),
    /// Write, test, publish and replay policies
    #[command(subcommand)]
    Policy(policy::Command),
    /// Run the hub
    Hub(serve::HubArgs),
    /// Run in a member, and pull its Works from the hub
    Agent(serve::AgentArgs),
    /// Print the CustomResourceDefinitions
    Crds(crds::Args),
    /// Register a cluster with a hub, for push or pull
    Join(join::Args),
    /// Show the fleet: members, placements, policies, warnings, removals and drift
    Status(status::Args),
    /// Follow, pause, approve or undo a placement's rollout
    #[command(subcommand)]
    Rollout(rollout::Command),
    /// List, hold, revert or accept what was changed on members
    #[command(subcommand)]
    Drift(drift::Command),
    /// Cordon a member, and move its placements to other clusters
    Drain(drain::Args),
    /// End a member's drain, and let placements pick it again
    Uncordon(drain::MemberArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// How a command ended. What went wrong has been printed.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Success = 0,
    /// Or a rollout or a drain that is not as it should be.
    Differences = 1,
    Failure = 2,
}

fn main() -> ExitCode {
    tls::install_provider();
    let outcome = run(Cli::parse().command).unwrap_or_else(|error| {
        // A reader such as `head` has had enough.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            output::error(format_args!("{error:#}"));
        }
        Outcome::Failure
    });
    ExitCode::from(outcome as u8)
}

fn run(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::Render(args) => render::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Wrap(args) => wrap::run(&args),
        Command::Policy(command) => policy::run(&command),
        Command::Hub(args) => serve::hub(args),
        Command::Agent(args) => serve::agent(args),
        Command::Crds(args) => crds::run(&args),
        Command::Join(args) => block_on(join::run(&args)),
        Command::Status(args) => block_on(status::run(&args)),
        Command::Rollout(command) => block_on(rollout::run(&command)),
        Command::Drift(command) => block_on(drift::run(&command)),
        Command::Drain(args) => block_on(drain::run(&args)),
        Command::Uncordon(args) => block_on(drain::uncordon(&args)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "leeway", &mut script);
            io::stdout().write_all(&script)?;
            Ok(Outcome::Success)
        }
    }
}

/// Runs a future on a runtime of its own, so that the commands which need none start without one.
fn block_on<T>(future: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(future);
    // A module that is still compiling must not hold up the exit.
    runtime.shutdown_background();
    result
}
