//! The Helm chart. No pod runs here, so each Deployment's command is run as a process, under its ServiceAccount.

use std::fs;
use std::path::Path;
use std::process::Command;

use leeway_tests::{Cluster, Fleet, HUB_NAMESPACE, Leeway, Ran, checkout, documents, leeway, optional_program};
use serde_json::json;

fn render(helm: &Path, values: &str) -> Ran {
    let mut command = Command::new(helm);
    command.args(["template", "leeway", "--kube-version", "1.34.0", "--namespace", HUB_NAMESPACE, "--set", values]);
    Ran::of(command.arg(checkout().join("deploy/chart")))
}

/// Installs the chart, and checks that each of its pods would be admitted under the strictest standard.
fn install(cluster: &Cluster, helm: &Path, values: &str) {
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    cluster
        .apply(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": HUB_NAMESPACE, "labels": labels}}));
    cluster.apply(render(helm, &format!("image=leeway:test,{values}")).exits(0).out);
    for deployment in cluster.list("Deployment", HUB_NAMESPACE) {
        let pod = json!({"metadata": {"name": "trial"}, "spec": deployment["spec"]["template"]["spec"]});
        cluster.request("POST", &format!("/api/v1/namespaces/{HUB_NAMESPACE}/pods?dryRun=All"), &pod);
    }
}

fn run(cluster: &Cluster, deployment: &str, flags: &[&str]) -> Leeway {
    let pod = cluster.object("Deployment", format!("{HUB_NAMESPACE}/{deployment}")).at("/spec/template/spec");
    let arguments: Vec<String> = serde_json::from_value(pod["containers"][0]["args"].clone()).unwrap();
    let needs_a_pod =
        |argument: &&String| argument.starts_with("--metrics-address") || argument.starts_with("--hub-kubeconfig");
    let kubeconfig = cluster.service_account_kubeconfig(HUB_NAMESPACE, pod["serviceAccountName"].as_str().unwrap());
    let mut command = leeway();
    command
        .args(arguments.iter().filter(|argument| !needs_a_pod(argument)))
        .args(flags)
        .arg("--kubeconfig")
        .arg(kubeconfig);
    let process = Leeway::spawn(deployment, command);
    process.page(pod["containers"][0]["readinessProbe"]["httpGet"]["path"].as_str().unwrap());
    process
}

const APPLICATION: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {colour: blue}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: web}
rules: [{apiGroups: [''], resources: [pods], verbs: ['*']}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}
subjects: [{kind: ServiceAccount, name: web}]
";

#[test]
fn hub_shard_and_agent_work_under_the_charts_own_accounts() {
    let Some(helm) = optional_program("helm") else { return };
    let fleet = Fleet::builder().without_crds().unjoined("east").unjoined("west").start();
    let west = fleet.member("west");
    let values = "hub.shards={eu},hub.reservedNamespaces={vault},hub.skippedKinds={Widget.example.com}";
    install(&fleet.hub, &helm, &format!("{values},hub.moduleDir={}", fleet.module_dir.display()));
    install(west, &helm, "role=agent,agent.name=west");

    let hub = run(&fleet.hub, "leeway-hub", &[]);
    let shard = run(&fleet.hub, "leeway-hub-eu", &[]);
    let members = [fleet.join_push("east", "leeway.dev/shard=eu"), fleet.join_pull("west", "")];
    members[1].reaches("ReadyToJoin", "True");
    let for_the_hub = fleet.hub.service_account_kubeconfig(HUB_NAMESPACE, "west");
    let agent = run(west, "leeway-agent", &["--hub-kubeconfig", for_the_hub.to_str().unwrap()]);
    for member in &members {
        member.reaches("Joined", "True");
    }

    let shop = fleet.namespace("shop");
    fleet.hub.apply_in(&shop, APPLICATION);
    let only_deployments = json!({"resources": [{"kind": "Deployment"}]});
    let policy = json!({"module": fleet.module("scale-up"), "settings": {"most": 5}, "match": only_deployments});
    fleet.policy(&shop, policy).reaches("Ready", "True");
    let placement = fleet.place(
        &shop,
        json!({"strategy": {"rollingUpdate": {"maxUnavailable": "100%", "unavailablePeriodSeconds": 1}}}),
    );
    placement.reaches("Available", "True");

    let web = format!("{shop}/web");
    fleet.hub.object("ConfigMap", &web).patch(json!({"data": {"colour": "green"}}));
    for member in fleet.members() {
        let copy = member.object("ConfigMap", &web);
        copy.becomes("/data/colour", "green");
        copy.patch(json!({"data": {"colour": "red"}}));
        copy.becomes("/data/colour", "green");
    }
    placement.delete();
    placement.disappears();
    for (cluster, member) in fleet.members().iter().zip(&members) {
        assert!(!cluster.object("ConfigMap", &web).exists());
        member.delete();
        member.disappears();
    }

    // Once a member has left, its agent is rightly refused by the hub.
    for (process, account) in [(hub, "leeway-hub"), (shard, "leeway-hub"), (agent, "leeway-agent")] {
        assert!(process.terminate().success());
        let log = process.log();
        let refusals: Vec<_> =
            log.lines().filter(|line| line.contains(&format!("serviceaccount:{HUB_NAMESPACE}:{account}"))).collect();
        assert!(refusals.is_empty(), "{refusals:#?}");
    }
}

#[test]
fn mistaken_values_are_refused() {
    let Some(helm) = optional_program("helm") else { return };
    render(&helm, "role=hub").exits(1).complains("set image");
    render(&helm, "image=leeway,role=agent").exits(1).complains("set agent.name");
    render(&helm, "image=leeway,agent.name=east").exits(1).complains("needs role=agent");
    render(&helm, "image=leeway,replica=3").exits(1).complains("replica");
}

#[test]
fn uninstalling_keeps_the_crds() {
    let Some(helm) = optional_program("helm") else { return };
    let crds = |values| {
        let mut objects = documents(&render(&helm, values).exits(0).out);
        objects.retain(|object| object["kind"] == "CustomResourceDefinition");
        objects
    };
    let policies: Vec<_> = crds("image=leeway")
        .iter()
        .map(|crd| crd["metadata"]["annotations"]["helm.sh/resource-policy"].clone())
        .collect();
    assert!(!policies.is_empty() && policies.iter().all(|policy| policy == "keep"), "{policies:?}");
    assert!(crds("image=leeway,hub.installCRDs=false").is_empty());
}

#[test]
fn the_charts_crds_are_current() {
    let current = Ran::of(leeway().args(["crds", "--only", "hub"])).exits(0).out;
    let held = fs::read_to_string(checkout().join("deploy/chart/files/crds.yaml")).unwrap();
    assert!(held == current, "the chart's CRDs are stale: run `just crds`");
}
