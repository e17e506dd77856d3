//! A hub and two members, each a real API server on loopback. They and their files go when this ends, however it ends.

use std::fs;
use std::process::Command;

use leeway_tests::{Cluster, Fleet, Object, Ran, User, checkout, leeway};
use serde_json::json;

const MEMBERS: [(&str, &str); 2] =
    [("east", "-l region=eu -l env=production"), ("west", "-l region=us -l env=staging")];
const IMAGE: &str = "/spec/template/spec/containers/0/image";

fn main() {
    say("Starting three Kubernetes API servers and `leeway hub`.");
    let fleet = Fleet::builder().unjoined("east").unjoined("west").start();
    let (hub, east) = (&fleet.hub, fleet.member("east"));

    say("Two clusters join. They need no agent.");
    for (name, labels) in MEMBERS {
        let kubeconfig = fleet.member(name).kubeconfig(User::Leeway);
        run_leeway(hub, &format!("join {name} {labels} --member-kubeconfig {}", kubeconfig.display()));
        fleet.member_cluster(name).reaches("Joined", "True");
    }

    say("One Deployment and one override go on the hub. This is KubeFleet's own YAML.");
    print_file("hub/placement.yaml");
    kubectl(hub, "apply -f hub/shop.yaml -f hub/placement.yaml");
    settle(&fleet);

    say("Each member gets its own image and size, rendered by a Wasm component.");
    assert_eq!(web(east).at("/spec/replicas"), 3);
    fleet.members().iter().for_each(show);

    say("Someone scales east by hand, and the hub puts it back.");
    kubectl(east, "scale -n shop deployment/web --replicas 8");
    web(east).becomes("/spec/replicas", 3);
    show(east);

    say("In an incident that is unhelpful. This policy lets a member scale up, but not down.");
    print_file("policy/src/lib.rs");
    fleet.module("scale-up");

    say("It is compiled to Wasm and dropped into the running hub.");
    kubectl(hub, "apply -f policy/scale-up.yaml");
    for (name, _) in MEMBERS {
        fleet.work(name, "shop").reports("scale-up");
    }
    settle(&fleet);

    say("Now the same edit stays.");
    kubectl(east, "scale -n shop deployment/web --replicas 8");
    web(east).stays("/spec/replicas", 8);
    show(east);

    say("Scaling down is still put back.");
    kubectl(east, "scale -n shop deployment/web --replicas 0");
    web(east).becomes("/spec/replicas", 3);
    show(east);
    settle(&fleet);

    release_a_bad_image(&fleet);

    say("The fleet at a glance.");
    run_leeway(hub, "status");
    say("Cleaning up. To try it with no cluster: leeway render -f examples/demo/hub --explain");
}

fn release_a_bad_image(fleet: &Fleet) {
    let (hub, canary) = (&fleet.hub, web(fleet.member("west")));
    say("From now on each change goes to west first, and to east only once someone approves.");
    print_file("release/stages.yaml");
    kubectl(hub, "apply -f release/stages.yaml");
    kubectl(hub, "annotate crp/shop leeway.dev/staged-strategy=canary-first");
    run_leeway(hub, "rollout status shop --timeout 90s");

    say("Someone releases an image that does not start.");
    kubectl(hub, "patch -n shop resourceoverride/web --type json --patch-file release/bad-image.yaml");
    let released = canary.becomes(IMAGE, "us.registry.example.com/shop/web:broken");
    let timed_out = json!({
        "type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded",
        "message": "its new pods have not become ready",
    });
    let generation = &released["metadata"]["generation"];
    canary.patch_status(json!({"observedGeneration": generation, "unavailableReplicas": 1, "conditions": [timed_out]}));
    run(hub, "leeway", leeway_on(hub), "rollout status shop --timeout 90s", 1);

    say("It has stopped at the canary.");
    assert_eq!(web(fleet.member("east")).at(IMAGE), "eu.registry.example.com/shop/web:1.0");
    fleet.members().iter().for_each(show);
    run_leeway(hub, "rollout history shop");

    say("One command takes it back.");
    run_leeway(hub, "rollout undo shop");
    canary.becomes(IMAGE, "us.registry.example.com/shop/web:1.0");
    canary.patch_status(json!({"unavailableReplicas": null, "conditions": null}));
    settle(fleet);
    fleet.placement("shop").reaches("Progressing", "RolledBack");
    fleet.members().iter().for_each(show);
}

fn web(member: &Cluster) -> Object<'_> {
    member.object("Deployment", "shop/web")
}

/// These clusters have no nodes, so the demo itself reports how the pods do.
fn settle(fleet: &Fleet) {
    for member in fleet.members() {
        web(member).make_available();
        fleet.work(&member.name, "shop").reaches("Available", "True");
    }
    fleet.placement("shop").reaches("Available", "True");
}

fn show(member: &Cluster) {
    let web = web(member).get();
    let (replicas, image) = (&web["spec"]["replicas"], &web["spec"]["template"]["spec"]["containers"][0]["image"]);
    println!("    {} holds {}", member.name, json!({"replicas": replicas, "image": image}));
}

fn say(text: &str) {
    println!("\n# {text}");
}

fn print_file(name: &str) {
    print_indented(&fs::read_to_string(checkout().join("examples/demo").join(name)).unwrap());
}

fn print_indented(text: &str) {
    text.lines().for_each(|line| println!("    {line}"));
}

fn kubectl(cluster: &Cluster, arguments: &str) {
    run(cluster, "kubectl", cluster.kubectl(), arguments, 0);
}

fn leeway_on(hub: &Cluster) -> Command {
    let mut command = leeway();
    command.env("KUBECONFIG", hub.kubeconfig(User::Admin));
    command
}

fn run_leeway(hub: &Cluster, arguments: &str) {
    run(hub, "leeway", leeway_on(hub), arguments, 0);
}

fn run(cluster: &Cluster, program: &str, mut command: Command, arguments: &str, status: i32) {
    println!("{}$ {program} {arguments}", cluster.name);
    command.current_dir(checkout().join("examples/demo")).args(arguments.split(' '));
    let ran = Ran::of(&mut command).exits(status);
    print_indented(&ran.out);
    if status != 0 {
        print_indented(&format!("{}(exit status {status})", ran.err));
    }
}
