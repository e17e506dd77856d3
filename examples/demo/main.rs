//! A hub and two members, each a real API server on loopback. They and their files go when this ends, however it ends.

use std::fs;
use std::process::Command;

use leeway_tests::{Cluster, Fleet, Object, Ran, User, checkout, leeway};
use serde_json::json;

const MEMBERS: [(&str, &str); 2] =
    [("east", "-l region=eu -l env=production"), ("west", "-l region=us -l env=staging")];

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

    say("The fleet at a glance.");
    settle(&fleet);
    run_leeway(hub, "status");
    say("Cleaning up. To try it with no cluster: leeway render -f examples/demo/hub --explain");
}

fn web(member: &Cluster) -> Object<'_> {
    member.object("Deployment", "shop/web")
}

/// These clusters have no nodes, so the demo reports the pods as running.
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
    run(cluster, "kubectl", cluster.kubectl(), arguments);
}

fn run_leeway(hub: &Cluster, arguments: &str) {
    let mut command = leeway();
    command.env("KUBECONFIG", hub.kubeconfig(User::Admin));
    run(hub, "leeway", command, arguments);
}

fn run(cluster: &Cluster, program: &str, mut command: Command, arguments: &str) {
    println!("{}$ {program} {arguments}", cluster.name);
    command.current_dir(checkout().join("examples/demo")).args(arguments.split(' '));
    print_indented(&Ran::of(&mut command).exits(0).out);
}
