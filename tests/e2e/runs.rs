//! The staged runs that users create, as in KubeFleet.

use leeway_tests::{Object, Ran, eventually, leeway};
use serde_json::{Value, json};

use crate::releases::*;
use crate::samples::*;

/// A run of the shop's placement and strategy, with these further fields.
fn run<'a>(shop: &Shop<'a>, suffix: &str, mut spec: Value) -> Object<'a> {
    for field in ["placementName", "stagedRolloutStrategyName"] {
        if spec[field].is_null() {
            spec[field] = shop.name.clone().into();
        }
    }
    shop.fleet.hub.create(&fleet_object("ClusterStagedUpdateRun", &format!("{}-{suffix}", shop.name), spec))
}

fn set_state(run: &Object, state: &str) {
    run.patch(json!({"spec": {"state": state}}));
}

fn external<'a>(shop: &Shop<'a>) -> Object<'a> {
    shop.fleet.place(&shop.name, json!({"strategy": {"type": "External"}}))
}

#[test]
fn main_path_a_run_plans_then_waits_for_its_own_approval_and_can_be_stopped() {
    let shop = Shop::shared("run");
    shop.put(config_map("web", "blue"));
    shop.put(overriding("ConfigMap", "web", setting("/data/shade", "dark")));
    let mut stages =
        json!([stage("empty", "none", &[approval()]), stage("canary", "eu", &[]), stage("prod", "us", &[])]);
    stages[2]["beforeStageTasks"] = json!([approval()]);
    shop.stages(stages);
    // Someone approves in advance, and the run comes before its placement.
    let name = format!("{}-first-before-prod", shop.name);
    let asked = json!({"parentStageRollout": format!("{}-first", shop.name), "targetStage": "prod"});
    let request = shop.fleet.hub.create(&fleet_object("ClusterApprovalRequest", &name, asked));
    approve(&request);
    let forged = request.uid();
    let first = run(&shop, "first", json!({}));
    first.reaches("Initialized", "Unknown");
    let placement = external(&shop);

    first.reaches("Initialized", "UpdateRunInitializedSuccessfully");
    let planned = first.at("/status");
    assert_eq!(planned["resourceSnapshotIndexUsed"], "0");
    assert_eq!(planned["policyObservedClusterCount"], 2);
    assert_eq!(planned["stagesStatus"][2]["clusters"][0]["clusterName"], "west");
    first.becomes("/status/stagesStatus/2/clusters/0/resourceOverrideSnapshots/0/name", "web-0");
    placement.reaches("RolloutStarted", "RolloutControlledByExternalController");
    placement.reaches_on("east", "RolloutStarted", "RolloutStartedUnknown");
    shop.web("east").stays("/kind", Value::Null);

    // An edit after the plan is not part of the run.
    shop.put(config_map("web", "green"));
    shop.phase("Waiting", 2);
    set_state(&first, "Run");
    assert_eq!(shop.web("east").appears()["data"], json!({"colour": "blue", "shade": "dark"}));
    first.reaches("Progressing", "UpdateRunWaiting");
    first.becomes("/status/stagesStatus/0/conditions/1/reason", "StageUpdatingSkippedNoClusters");
    let genuine = request.until("is the hub's own", |it| it.is_object() && it["metadata"]["uid"] != forged);
    assert_eq!(genuine["metadata"]["labels"]["kubernetes-fleet.io/taskType"], "beforeStage");
    request.delete();
    request.until("is back", |it| it.is_object() && it["metadata"]["uid"] != genuine["metadata"]["uid"]);
    assert_eq!(
        (placement.on("east")["observedResourceIndex"].take(), placement.at("/status/observedResourceIndex")),
        (json!("0"), Value::Null)
    );

    set_state(&first, "Stop");
    first.reaches("Progressing", "UpdateRunStopped");
    approve(&request);
    request.reaches("ApprovalAccepted", "True");
    shop.web("west").stays("/kind", Value::Null);
    set_state(&first, "Run");
    first.reaches("Succeeded", "UpdateRunSucceeded");
    assert_eq!(shop.web("west").at(COLOUR), "blue");
    placement.reaches("Available", "True");
    assert_eq!(placement.at("/status/observedResourceIndex"), "0");
    shop.rollout("status --timeout 2s").exits(1).prints("revision 2 waits for a staged run");
    first.delete();
    request.disappears();
}

#[test]
fn a_run_releases_the_edit_before_it_and_an_earlier_index_brings_back_its_overrides_too() {
    let shop = Shop::shared("index");
    shop.stages(east_then_west(&[]));
    external(&shop);
    let release = |suffix: &str, index: &str| {
        run(&shop, suffix, json!({"state": "Run", "resourceSnapshotIndex": index})).reaches("Succeeded", "True");
    };
    shop.put(overriding("ConfigMap", "web", setting("/data/shade", "dark")));
    for colour in ["blue", "green", "red"] {
        shop.put(config_map("web", colour));
        release(colour, "");
        assert_eq!(shop.web("west").at(COLOUR), colour);
    }
    let index = shop.placement().becomes("/status/placementStatuses/0/conditions/5/status", "True");
    let index = index["status"]["observedResourceIndex"].as_str().unwrap();

    let stale = run(&shop, "stale", json!({}));
    stale.reaches("Initialized", "True");
    shop.put(config_map("web", "pink"));
    shop.put(config_map("extra", "pink"));
    shop.put(overriding("ConfigMap", "web", setting("/data/shade", "light")));
    release("later", "");
    set_state(&stale, "Run");
    assert!(stale.reaches("Succeeded", "False")["message"].to_string().contains("has taken its place"));
    shop.web("east").stays(COLOUR, "pink");

    release("back", index);
    shop.rollout(&format!("status --revision {} --timeout 90s", shop.schedule().at("/spec/run/revision"))).exits(0);
    assert_eq!(shop.web("west").at("/data"), json!({"colour": "red", "shade": "dark"}));
    shop.copy_on("west", "ConfigMap", "extra").disappears();
    assert_eq!(shop.placement().on("west")["applicableResourceOverrides"][0]["name"], "web-0");

    // A backup keeps annotations, and drops status.
    let later = shop.fleet.hub.object("ClusterStagedUpdateRun", format!("{}-later", shop.name));
    let mut copy = later.get();
    later.delete();
    later.disappears();
    copy["metadata"] = json!({"name": copy["metadata"]["name"], "annotations": copy["metadata"]["annotations"]});
    assert!(shop.fleet.hub.create(&copy).reaches("Succeeded", "False")["message"].to_string().contains("restore"));
    shop.web("east").stays(COLOUR, "red");
}

#[test]
fn a_run_that_cannot_be_planned_says_why_and_then_fails_for_good() {
    let shop = Shop::shared("unplanned");
    shop.put(config_map("web", "blue"));
    shop.stages(json!([stage("canary", "eu", &[]), {"name": "all", "labelSelector": {}}]));
    external(&shop);
    let runs = [
        ("twice", json!({}), "east: it is in two stages, canary and all"),
        ("index", json!({"resourceSnapshotIndex": "7"}), "no revision that is kept has the resource index"),
        (
            "strategy",
            json!({"stagedRolloutStrategyName": "nowhere"}),
            "there is no ClusterStagedUpdateStrategy nowhere",
        ),
        ("placement", json!({"placementName": "nowhere"}), "there is no ClusterResourcePlacement nowhere"),
    ];
    for (run, words) in runs.map(|(suffix, spec, words)| (run(&shop, suffix, spec), words)) {
        let message = run.reaches("Initialized", "UpdateRunInitializedFailed")["message"].to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(!shop.home().exists());
}

#[test]
fn main_path_a_tenant_stages_approves_and_undoes_with_rights_in_its_own_namespace_alone() {
    let shop = Shop::shared("tenant");
    let mut home = naming(&namespace(&shop.name));
    home["selectionScope"] = "NamespaceOnly".into();
    shop.fleet.place(&shop.name, json!({"resourceSelectors": [home]})).reaches("Available", "True");
    for member in ["east", "west"] {
        shop.fleet.member_cluster(member).reports(&format!("{}-work", shop.name));
    }
    shop.put(config_map("web", "blue"));
    shop.put(fleet_object("StagedUpdateStrategy", "rings", json!({"stages": east_then_west(&[approval()])})));
    let spec = json!({"resourceSelectors": [naming(&config_map("web", ""))], "strategy": {"type": "External"}});
    let none = json!({"count/stagedupdateruns.placement.kubernetes-fleet.io": "0"});
    shop.put(
        json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "runs"}, "spec": {"hard": none}}),
    );
    let quota = shop.original("ResourceQuota", "runs");
    quota.patch_status(json!({"hard": none, "used": none}));
    shop.put(annotated(fleet_object("ResourcePlacement", "web", spec), "leeway.dev/staged-strategy", "rings"));
    let placement = shop.original("ResourcePlacement", "web");
    assert!(placement.reaches("Progressing", "Stalled")["message"].to_string().contains("exceeded quota"));
    quota.delete();

    let rule = |group: &str, resources: &[&str], verbs: &[&str]| json!({"apiGroups": [group], "resources": resources, "verbs": verbs});
    let fleets = "placement.kubernetes-fleet.io";
    let rules = json!([
        rule(fleets, &["resourceplacements"], &["get", "list", "watch", "patch"]),
        rule(fleets, &["stagedupdateruns", "approvalrequests"], &["list", "watch"]),
        rule(fleets, &["approvalrequests/status"], &["patch"]),
        rule("leeway.dev", &["placementrevisions"], &["list"]),
    ]);
    let kubeconfig = shop.account("releaser", rules);
    let rollout = |arguments: &str| {
        let mut command = leeway();
        command.arg("rollout").args(arguments.split(' ')).args(["web", "-n", &shop.name]);
        Ran::of(command.env("KUBECONFIG", &kubeconfig))
    };
    let approve = || eventually("it can be approved", || rollout("approve"), |ran| ran.status == Some(0));
    approve().prints("revision 1 approved after stage canary");
    rollout("status --timeout 90s").exits(0).prints("stage prod: 1 of 1 ready, done");
    shop.put(config_map("web", "green"));
    shop.web("east").becomes(COLOUR, "green");
    rollout("history --revision 2").exits(0).prints("    - blue\n    + green\n");
    rollout("undo --to-revision 2").exits(2).complains("has not passed its stages");
    // The hub refuses too, or an undo would be a way around the approval.
    placement.patch(json!({"metadata": {"annotations": {"leeway.dev/rollback-to": "2"}}}));
    placement.reaches("RolledBack", "RollbackRefused");
    shop.web("west").stays(COLOUR, "blue");

    rollout("undo --to-revision 1").exits(0);
    shop.web("east").becomes(COLOUR, "blue");
    rollout("resume").exits(0);
    approve().prints("revision 2 approved");
    rollout("status --timeout 90s").exits(0);
    assert_eq!(shop.web("west").at(COLOUR), "green");
}

#[test]
fn a_run_of_an_earlier_index_that_is_deleted_before_it_moves_a_cluster_changes_nothing() {
    let shop = Shop::shared("unapproved");
    shop.stages(east_then_west(&[]));
    external(&shop);
    let indexes = ["blue", "green"].map(|colour| {
        shop.put(config_map("web", colour));
        let run = run(&shop, colour, json!({"state": "Run"}));
        run.reaches("Succeeded", "True");
        run.at("/status/resourceSnapshotIndexUsed")
    });
    let good = shop.schedule().at("/spec/lastGood");
    shop.stages(json!([{"name": "all", "labelSelector": {}, "beforeStageTasks": [approval()]}]));
    let back = run(&shop, "back", json!({"state": "Run", "resourceSnapshotIndex": indexes[0]}));
    back.reaches("Progressing", "UpdateRunWaiting");
    back.delete();
    shop.rollout("status --timeout 20s").exits(0);
    assert_eq!(shop.schedule().at("/spec/lastGood"), good);
}
