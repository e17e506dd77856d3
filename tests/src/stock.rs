//! KubeFleet's own binaries, from the folder in `KUBEFLEET_BIN`. They listen on no port.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use crate::{Fleet, Process, User, checkout, show_on_failure};

pub fn is_available() -> bool {
    env::var_os("KUBEFLEET_BIN").is_some()
}

/// A binary, or `crds` or a file in it.
pub fn part(name: &str) -> PathBuf {
    let folder =
        env::var_os("KUBEFLEET_BIN").expect("KUBEFLEET_BIN names a folder with hubagent, memberagent and crds/");
    let path = checkout().join(folder).join(name);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// Gives an empty hub cluster what KubeFleet's chart would.
pub fn install(fleet: &Fleet) {
    fleet.hub.install_crds(&part("crds"));
    fleet.hub.create_namespace("fleet-system");
}

pub fn hub(fleet: &Fleet) -> Process {
    let mut command = Command::new(part("hubagent"));
    command.arg("--kubeconfig").arg(fleet.hub.kubeconfig(User::Second));
    command.args(["--metrics-bind-address=0", "--health-probe-bind-address=0", "--enable-webhook=false"]);
    command.args(["--resource-snapshot-creation-minimum-interval=0s", "--resource-changes-collection-duration=0s"]);
    spawn("stock-hub", command)
}

pub fn spawn(name: &str, command: Command) -> Process {
    let process = Process::spawn(name, command);
    show_on_failure(process.log_file());
    process
}
