//! Joining, credentials, outages and leaving, and what the metrics say of them.

use leeway_tests::{Fleet, Leeway, User, eventually};
use serde_json::{Value, json};

use crate::samples::*;

#[test]
fn a_kubeconfig_may_be_rotated_but_may_not_lead_elsewhere_or_run_anything() {
    let fleet = Fleet::builder().push("east", "").unjoined("stranger").audit().start();
    let (shop, stranger, member) = (Shop::on(&fleet, "pinned"), fleet.member("stranger"), fleet.member_cluster("east"));
    shop.put(config_map("web", "blue"));
    shop.place(json!({})).reaches("Available", "True");
    let of = |cluster: &leeway_tests::Cluster| cluster.kubeconfig_with(&User::Leeway.token());

    let marker = leeway_tests::scratch("exec").join("ran");
    let with = |pointer: &str, key: &str, value: Value| {
        let mut kubeconfig = of(shop.east);
        kubeconfig.pointer_mut(pointer).unwrap()[key] = value;
        kubeconfig
    };
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": [marker]});
    for (index, (kubeconfig, refusal)) in [
        (of(&fleet.hub), "leads to the hub itself"),
        (of(shop.east), "same cluster as that of the member east"),
        (with("/users/0/user", "exec", exec), "uses exec"),
        (with("/users/0/user", "tokenFile", json!(marker)), "uses tokenFile"),
        (with("/clusters/0/cluster", "insecure-skip-tls-verify", json!(true)), "uses insecure-skip-tls-verify"),
    ]
    .into_iter()
    .enumerate()
    {
        let name = format!("refused-{index}");
        fleet.store_kubeconfig(&name, &kubeconfig);
        let refused = fleet.register(&name, "", json!({"leeway.dev/kubeconfig-secret": name}));
        refused.reports(refusal);
        refused.reaches("Joined", "False");
    }
    assert!(!marker.exists());

    fleet.store_kubeconfig("east", &of(stranger));
    member.reports("this is another cluster");
    shop.put(config_map("web", "green"));
    shop.copy("ConfigMap", "web").stays("/data/colour", "blue");
    assert_eq!(stranger.writes(), Vec::<Value>::new());

    fleet.store_kubeconfig("east", &shop.east.kubeconfig_with(&User::Second.token()));
    shop.copy("ConfigMap", "web").becomes("/data/colour", "green");
    eventually(
        "the new credential is used",
        || shop.east.writes().pop().unwrap(),
        |last| last["user"]["username"] == "second",
    );
}

#[test]
fn a_member_that_is_away_holds_up_no_other_catches_up_and_may_leave_with_everything() {
    let fleet = Fleet::builder().push("east", "").pull("west", "").controllers().start();
    let shop = Shop::on(&fleet, "away");
    shop.put(config_map("web", "blue"));
    let placement = fleet.place(&shop.name, json!({}));
    placement.reaches("Available", "True");
    let (east, west) = (shop.copy("ConfigMap", "web"), shop.copy_on("west", "ConfigMap", "web"));
    let uids = [east.uid(), west.uid()];

    shop.east.stop();
    shop.put(config_map("web", "green"));
    west.becomes("/data/colour", "green");
    fleet.member_cluster("east").reaches("Healthy", "False");
    shop.east.restart();
    east.becomes("/data/colour", "green");

    shop.east.stop();
    for name in ["east", "west"] {
        fleet.member_cluster(name).delete();
        fleet.member_cluster(name).disappears();
        assert!(!fleet.work(name, &shop.name).exists());
    }
    placement.delete();
    placement.disappears();
    shop.east.restart();
    east.stays("/metadata/uid", uids[0].clone());
    west.patch(json!({"data": {"colour": "mine"}}));
    west.stays("/data/colour", "mine");
    assert_eq!(west.uid(), uids[1]);
}

#[test]
fn a_member_that_goes_without_its_finalizer_loses_its_rights_on_the_hub_and_keeps_everything() {
    let fleet = Fleet::builder().pull("west", "").controllers().start();
    let (shop, west) = (fleet.namespace("shop"), fleet.member_cluster("west"));
    fleet.hub.apply_in(&shop, config_map("web", "blue"));
    fleet.place(&shop, json!({})).reaches("Available", "True");
    let web = fleet.member("west").object("ConfigMap", format!("{shop}/web"));
    let uid = web.uid();

    // A hub that runs would put the finalizer back, or see the member out.
    fleet.hub_process().freeze();
    west.patch(json!({"metadata": {"finalizers": null}}));
    west.delete();
    fleet.hub_process().thaw();
    fleet.hub.object("Namespace", "fleet-member-west").disappears();
    web.stays("/metadata/uid", uid);
}

#[test]
fn a_standby_takes_over_a_deposed_leader_writes_nothing_and_a_shard_serves_its_own() {
    let fleet = Fleet::builder().push("east", "").start();
    let (shop, first, second) = (Shop::on(&fleet, "lease"), fleet.hub_process(), fleet.spawn_hub(&[]));
    shop.put(config_map("web", "blue"));
    shop.place(json!({})).reaches("Available", "True");
    second.logs("standing by");
    assert_eq!(second.metric("leeway_placement_reconciles_total", &[]), 0.0);
    let web = shop.copy("ConfigMap", "web");
    let arrives = |colour: &str| {
        shop.put(config_map("web", colour));
        web.becomes("/data/colour", colour);
    };
    first.kill();
    arrives("green");

    first.start();
    let writes = || {
        ["PATCH", "PUT", "POST", "DELETE"]
            .map(|verb| second.metric("leeway_api_requests_total", &[&format!("verb=\"{verb}\""), "server=\"member\""]))
    };
    let before = writes();
    second.freeze();
    arrives("red");
    web.patch(json!({"data": {"colour": "drifted"}}));
    second.thaw();
    second.logs("lost the lease");
    assert_eq!(writes(), before);
    assert!(first.terminate().success());
    arrives("white");

    let shard = fleet.spawn_hub(&["--shard", "a"]);
    fleet.member_cluster("east").patch(json!({"metadata": {"labels": {"leeway.dev/shard": "a"}}}));
    eventually(
        "the shard judges the object",
        || shard.metric("leeway_policy_calls_total", &["hook=\"drift\""]),
        |calls| *calls > 0.0,
    );
    let before = writes();
    arrives("black");
    assert_eq!(writes(), before);
}

#[track_caller]
fn serves(hub: &Leeway, sample: &str) -> String {
    eventually(sample, || hub.metrics(), |served| served.lines().any(|line| line == sample))
}

#[test]
fn the_leader_alone_reports_on_a_pull_member_and_only_while_it_sees_the_fleet() {
    let fleet = Fleet::builder().pull("west", "").start();
    let (first, second, shop) = (fleet.hub_process(), fleet.spawn_hub(&[]), fleet.namespace("shop"));
    let of_shop = |name: &str, value: u32| format!("leeway_{name}{{placement=\"{shop}\"}} {value}");
    fleet.hub.apply_in(&shop, deployment("app", 1));
    let placement = fleet.place(&shop, json!({}));
    serves(first, r#"leeway_member_healthy{member="west"} 1"#);
    serves(first, &of_shop("placement_unready_clusters", 1));
    serves(first, &of_shop("placement_ready", 0));
    fleet.member("west").object("Deployment", format!("{shop}/app")).make_available();
    for name in ["placement_ready", "placement_ready_clusters", "placement_picked_clusters"] {
        serves(first, &of_shop(name, 1));
    }
    second.logs("standing by");
    assert!(!second.metrics().contains("leeway_hub_caches_current"));

    let policy = fleet.policy("broken", json!({"module": "builtin:absent"}));
    serves(first, r#"leeway_policy_ready{policy="broken"} 0"#);
    policy.delete();
    eventually(
        "the policy's series goes",
        || first.metrics(),
        |served| !served.contains("leeway_policy_ready{policy=\"broken"),
    );

    first.freeze();
    serves(&second, &of_shop("placement_ready", 1));
    first.thaw();
    first.logs("lost the lease");
    assert!(!first.metrics().contains("leeway_member_healthy"));

    // With a long lease, the hub still leads when its watches break.
    first.kill();
    assert!(second.terminate().success());
    let patient = fleet.spawn_hub(&["--lease-seconds", "600"]);
    serves(&patient, &of_shop("placement_ready", 1));
    fleet.hub.stop();
    assert!(!serves(&patient, "leeway_hub_caches_current 0").contains("leeway_member_healthy"));
    fleet.hub.restart();
    serves(&patient, &of_shop("placement_ready", 1));

    fleet.member_cluster("west").delete();
    placement.delete();
    let is_empty = |served: &String| {
        served.contains("leeway_hub_caches_current 1") && !served.contains("west") && !served.contains(&shop)
    };
    eventually("nothing is left of either", || patient.metrics(), is_empty);
}

#[test]
#[cfg(target_os = "linux")]
fn the_watches_and_requests_of_a_push_member_share_a_few_connections() {
    let shop = Shop::shared("sockets");
    (0..20).for_each(|number| shop.put(config_map(&format!("web-{number}"), "blue")));
    shop.place(json!({})).reaches("Available", "True");

    let process = format!("/proc/{}", shop.fleet.hub_process().id());
    let port: u16 = shop.east.url.rsplit(':').next().unwrap().parse().unwrap();
    let connections = || {
        let files = std::fs::read_dir(format!("{process}/fd")).unwrap();
        let files: Vec<_> = files.filter_map(|file| file.unwrap().path().read_link().ok()).collect();
        let is_the_hubs = |line: &&str| {
            let columns: Vec<&str> = line.split_whitespace().collect();
            columns[2].ends_with(&format!(":{port:04X}")) && files.contains(&format!("socket:[{}]", columns[9]).into())
        };
        std::fs::read_to_string(format!("{process}/net/tcp")).unwrap().lines().filter(is_the_hubs).count()
    };
    eventually("the hub has a few connections to the member", connections, |count| (1..=4).contains(count));
}
