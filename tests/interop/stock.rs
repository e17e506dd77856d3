//! A fleet of one member, with stock KubeFleet on either side.

use std::fs;
use std::process::Command;

pub use leeway_tests::stock::hub;
use leeway_tests::stock::{install, part, spawn};
use leeway_tests::{Fleet, HUB_NAMESPACE, Process, User, has_controllers, scratch};
use serde_json::{Value, json};

/// The one member of each fleet here.
pub const MEMBER: &str = "east";

/// Clusters with KubeFleet's CRDs and a registered member, where nothing runs yet.
pub fn clusters() -> Fleet {
    assert!(has_controllers(), "a stock agent relies on the garbage collector");
    let fleet = Fleet::builder().without_crds().unjoined(MEMBER).controllers().start();
    install(&fleet);
    fleet.join_pull(MEMBER, "region=eu").patch(json!({"spec": {"heartbeatPeriodSeconds": 2}}));
    fleet
}

/// It has the rights that the hub, of either make, has granted the member's identity.
pub fn agent(fleet: &Fleet) -> Process {
    fleet.member_cluster(MEMBER).reaches("ReadyToJoin", "True");
    let member = fleet.member(MEMBER);
    if !member.object("CustomResourceDefinition", "appliedworks.placement.kubernetes-fleet.io").exists() {
        member.install_crds(&part("crds/placement.kubernetes-fleet.io_appliedworks.yaml"));
    }
    let kubeconfig = fs::read(fleet.hub.service_account_kubeconfig(HUB_NAMESPACE, MEMBER)).unwrap();
    let kubeconfig: Value = serde_json::from_slice(&kubeconfig).unwrap();
    let text = |pointer| kubeconfig.pointer(pointer).and_then(Value::as_str).unwrap();
    let token = scratch("stock-agent").join("token");
    fs::write(&token, text("/users/0/user/token")).unwrap();

    let mut command = Command::new(part("memberagent"));
    command.env("MEMBER_CLUSTER_NAME", MEMBER).env("HUB_SERVER_URL", &fleet.hub.url).env("CONFIG_PATH", token);
    command.env("HUB_CERTIFICATE_AUTHORITY", text("/clusters/0/cluster/certificate-authority-data"));
    command.arg("--kubeconfig").arg(member.kubeconfig(User::Second));
    command.args(["--metrics-bind-address=0", "--health-probe-bind-address=0"]);
    command.args(["--hub-metrics-bind-address=0", "--hub-health-probe-bind-address=0"]);
    spawn("stock-agent", command)
}

/// Stock KubeFleet on both sides, with the member joined.
pub fn running() -> (Fleet, Process, Process) {
    let fleet = clusters();
    let (hub, agent) = (hub(&fleet), agent(&fleet));
    fleet.member_cluster(MEMBER).reaches("Joined", "True");
    (fleet, hub, agent)
}
