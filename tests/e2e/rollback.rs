//! Pausing a placement and rolling it back, and what `leeway rollout` says of it.

use leeway_tests::{Ran, eventually, leeway};
use serde_json::{Value, json};

use crate::releases::*;
use crate::samples::*;

fn rolling(shop: &Shop) {
    shop.fleet.place(&shop.name, json!({"strategy": at_once()}));
}

#[test]
fn a_pause_stops_new_revisions_and_still_repairs_drift() {
    let place: [fn(&Shop); 2] = [rolling, |shop| drop(shop.place_in(east_then_west(&[])))];
    for place in place {
        let shop = Shop::shared("pause");
        shop.put(config_map("web", "blue"));
        place(&shop);
        shop.completes();
        shop.rollout("pause").exits(0).prints("paused");
        shop.put(config_map("web", "green"));
        shop.phase("Paused", 2);
        status_shows(&shop.fleet.hub, &format!("leeway rollout resume {}", shop.name));

        shop.web("east").patch(json!({"data": {"colour": "red"}}));
        shop.web("east").becomes(COLOUR, "blue");
        shop.fleet.work("west", &shop.name).delete();
        shop.web("west").delete();
        assert_eq!(shop.web("west").appears().pointer(COLOUR).unwrap(), "blue");
        shop.rollout("status --timeout 2s").exits(1).complains("paused");

        shop.rollout("resume").exits(0);
        shop.completes();
        assert_eq!([shop.web("east").at(COLOUR), shop.web("west").at(COLOUR)], ["green"; 2]);
    }
}

#[test]
fn undo_brings_back_overrides_and_policies_keeps_data_and_stays_until_resume() {
    let shop = Shop::shared("undo");
    shop.put(config_map("web", "blue"));
    shop.put(config_map("old", "blue"));
    shop.put(deletable(claim("first")));
    shop.put(overriding("ConfigMap", "web", setting("/data/shade", "dark")));
    rolling(&shop);
    shop.completes();

    // Paused, so that these edits reach the clusters as one.
    shop.rollout("pause").exits(0);
    shop.put(config_map("web", "green"));
    shop.put(config_map("new", "green"));
    shop.put(deletable(claim("second")));
    shop.original("ConfigMap", "old").delete();
    shop.original("PersistentVolumeClaim", "first").delete();
    shop.put(overriding("ConfigMap", "web", setting("/data/shade", "light")));
    let settings = json!({"rules": [{"path": "/metadata/labels/painted", "value": "yes"}]});
    shop.fleet.policy(&shop.name, json!({"module": "builtin:merge", "settings": settings}));
    shop.rollout("resume").exits(0);
    shop.rollout("status --follow --timeout 90s").exits(0);
    assert_eq!(shop.web("east").at("/metadata/labels/painted"), "yes");
    let (first, second) = (shop.copy("PersistentVolumeClaim", "first"), shop.copy("PersistentVolumeClaim", "second"));
    first.disappears();
    let added = Kept::new([second.clone()]);

    shop.rollout("pause").exits(0);
    shop.rollout("undo --to-revision 99").exits(2).complains("revision 99 is not among those that are kept");
    shop.rollout("undo").exits(0).prints("rolls back to revision 1");
    shop.rollout("status --revision 1 --timeout 90s").exits(0);
    assert_eq!(shop.web("west").at("/data"), json!({"colour": "blue", "shade": "dark"}));
    assert_eq!(shop.web("west").at("/metadata/labels/painted"), Value::Null);
    assert!(shop.copy("ConfigMap", "old").exists());
    shop.copy("ConfigMap", "new").disappears();
    added.are_released();
    let brought_back = Kept::new([first]);
    assert_eq!(shop.original("ConfigMap", "web").at(COLOUR), "green");
    assert!(shop.placement().reaches("RolledBack", "Undone")["message"].to_string().contains("resume"));

    shop.annotate("leeway.dev/paused", "false");
    shop.put(config_map("web", "red"));
    shop.rollout("status --timeout 90s").exits(1).complains("rolled back");
    shop.rollout("undo").exits(0).prints("rolls back to revision 1");
    shop.web("east").stays(COLOUR, "blue");

    shop.rollout("resume").exits(0);
    shop.completes();
    assert_eq!(shop.web("east").at("/data"), json!({"colour": "red", "shade": "light"}));
    shop.copy("ConfigMap", "old").disappears();
    // The user's deletion was of the volume that went before the rollback.
    brought_back.are_released();
    added.check();
    assert_eq!(second.at("/metadata/labels/leeway.dev~1released"), Value::Null);
}

#[test]
fn a_rollback_does_not_use_the_permission_to_delete_volumes_even_once_it_has_ended() {
    let shop = Shop::shared("scaled");
    let mut set = deletable(stateful_set("db", json!({"whenScaled": "Delete"})));
    shop.put(set.clone());
    shop.place(at_once()).reaches("Applied", "True");
    set["spec"]["replicas"] = 3.into();
    shop.put(set);
    let copy = shop.copy("StatefulSet", "db");
    copy.becomes("/spec/replicas", 3);

    shop.rollout("pause").exits(0);
    shop.rollout("undo --to-revision 1").exits(0);
    shop.verdict("db", "WouldLoseData");
    shop.placement().patch(json!({"metadata": {"annotations": {"leeway.dev/rollback-to": null}}}));
    shop.phase("Paused", 2);
    copy.stays("/spec/replicas", 3);
}

#[test]
fn a_revision_that_fails_on_the_last_cluster_is_taken_back_from_all_once() {
    let place: [fn(&Shop); 2] =
        [|shop| drop(shop.fleet.place(&shop.name, json!({}))), |shop| drop(shop.place_in(east_then_west(&[])))];
    for place in place {
        let shop = Shop::shared("auto");
        let apps = ["east", "west"].map(|member| shop.copy_on(member, "Deployment", "app"));
        let [east, west] = &apps;
        shop.put(impatient("shop/app:1"));
        place(&shop);
        shop.annotate("leeway.dev/auto-rollback", "true");
        apps.iter().for_each(|app| app.make_available());
        shop.completes();

        let release_and_fail = || {
            east.becomes(IMAGE, "shop/app:2");
            east.make_available();
            west.becomes(IMAGE, "shop/app:2");
            time_out(west);
        };
        shop.put(impatient("shop/app:2"));
        let status = shop.follow();
        release_and_fail();
        for app in [west, east] {
            app.becomes(IMAGE, "shop/app:1");
            app.make_available();
        }
        shop.phase("RolledBack", 1);
        let cause = format!("revision 2 failed on west: Deployment {}/app: ProgressDeadlineExceeded", shop.name);
        assert_eq!(status.exits().code(), Some(1));
        status.logs(&cause);
        let events = eventually("there is an event", || shop.placement_events("AutoRollback"), |it| !it.is_empty());
        assert!(events.len() == 1 && events[0].starts_with(&cause), "{events:?}");
        // Ending a pause does not release what has failed.
        shop.rollout("pause").exits(0);
        shop.rollout("resume").exits(0).prints("to try again");
        east.stays(IMAGE, "shop/app:1");

        shop.rollout("resume").exits(0).complains("revision 2 has failed before");
        release_and_fail();
        shop.phase("Failed", 2);
        shop.placement().patch(json!({"metadata": {"annotations": {"leeway.dev/retry": null}}}));
        west.stays(IMAGE, "shop/app:2");
    }
}

#[test]
fn a_kind_that_never_says_that_it_has_failed_is_taken_back_at_the_deadline_and_a_fix_needs_no_resume() {
    let shop = Shop::shared("deadline");
    let (_, east, west) = shop.settle(json!({}));
    shop.annotate("leeway.dev/auto-rollback", "true");
    shop.annotate("leeway.dev/progress-deadline", "2s");
    shop.put(with_image(deployment("app", 2), "shop/app:2"));
    let message = shop.placement().reaches("RolledBack", "AutoRollback")["message"].to_string();
    assert!(message.contains("not ready within 2s"), "{message}");
    shop.annotate("leeway.dev/progress-deadline", "1h");
    east.becomes(IMAGE, "shop/app:1");
    east.make_available();
    shop.phase("RolledBack", 1);
    assert_eq!(west.at("/metadata/generation"), 1);

    shop.put(with_image(deployment("app", 2), "shop/app:3"));
    for app in [east, west] {
        app.becomes(IMAGE, "shop/app:3");
        app.make_available();
    }
    shop.completes();
    assert_eq!(shop.placement().condition("RolledBack"), Value::Null);
}

#[test]
fn status_never_passes_on_what_came_before_the_last_edit() {
    let shop = Shop::shared("fresh");
    shop.put(config_map("web", "blue"));
    rolling(&shop);
    let secret = |value: &str| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": {"key": value}});
    for round in ["one", "two", "three"] {
        shop.put(config_map("web", round));
        shop.completes();
        assert_eq!(shop.web("west").at(COLOUR), round);
        shop.put(overriding("ConfigMap", "web", setting("/data/shade", round)));
        shop.completes();
        assert_eq!(shop.web("west").at("/data/shade"), round);
        let settings = json!({"rules": [{"path": "/metadata/labels/round", "value": round}]});
        shop.fleet.policy(&shop.name, json!({"module": "builtin:merge", "settings": settings}));
        shop.completes();
        assert_eq!(shop.web("west").at("/metadata/labels/round"), round);
        shop.put(secret(&format!("hunter-{round}")));
        shop.completes();
    }
    shop.original("ConfigMap", "web").delete();
    shop.completes();
    assert!(!shop.fleet.work("west", &shop.name).at("/spec").to_string().contains("shade"));

    let history =
        shop.rollout("history").exits(0).prints("east, west").prints(&format!("removed ConfigMap {}/web", shop.name));
    let line = history.out.lines().rfind(|line| line.contains("changed Secret")).unwrap();
    let diff = shop.rollout(&format!("history --revision {}", line.split(' ').next().unwrap())).exits(0);
    diff.prints("/data/key\n    - (redacted").never_says("aHVudGVy").never_says("hunter");
    let stored = Value::from(shop.fleet.hub.list("ClusterPlacementRevision", "")).to_string();
    assert!(stored.contains("/data/key") && !stored.contains("aHVudGVy") && !stored.contains("hunter"));
    assert_eq!(shop.rollout("history -o json").json().as_array().unwrap().len(), 10);
}

#[test]
fn status_does_not_pass_while_held_drift_keeps_the_revision_off_a_cluster_or_for_a_reader_that_cannot_ask() {
    let shop = Shop::shared("held");
    shop.put(config_map("web", "blue"));
    let mut strategy = at_once();
    strategy["applyStrategy"] = json!({"whenToApply": "IfNotDrifted"});
    shop.fleet.place(&shop.name, json!({"strategy": strategy}));
    shop.completes();
    shop.web("east").patch(json!({"data": {"colour": "hotfix"}}));
    assert!(shop.phase("Stalled", 1).contains(&format!("east: ConfigMap {}/web", shop.name)));

    let spec = json!({"resourceSelectors": [naming(&config_map("none", ""))]});
    shop.put(fleet_object("ResourcePlacement", "web", spec));
    let rules = json!([{"apiGroups": ["placement.kubernetes-fleet.io"], "resources": ["*"], "verbs": ["get", "list", "watch"]}]);
    let kubeconfig = shop.account("viewer", rules);
    let status =
        || Ran::of(leeway().args(["rollout", "status", "web", "-n", &shop.name]).env("KUBECONFIG", &kubeconfig));
    eventually("it may read", status, |ran| ran.err.contains("`leeway status` only reads")).exits(2);
}

#[test]
fn the_revision_that_undo_needs_outlasts_a_burst_of_edits() {
    let shop = Shop::shared("burst");
    shop.put(config_map("web", "blue"));
    shop.fleet.place(&shop.name, json!({"strategy": at_once(), "revisionHistoryLimit": 2}));
    shop.completes();
    shop.rollout("pause").exits(0);
    for (number, colour) in [(2, "red"), (3, "pink"), (4, "green")] {
        shop.put(config_map("web", colour));
        shop.phase("Paused", number);
    }
    shop.rollout("resume").exits(0);
    shop.completes();
    shop.rollout("undo").exits(0).prints("rolls back to revision 1");
    shop.web("west").becomes(COLOUR, "blue");
}

#[test]
fn a_revision_is_good_only_once_it_has_lasted_so_that_none_is_a_part_of_one_apply() {
    let shop = Shop::shared("lasted");
    shop.put(config_map("web", "blue"));
    shop.fleet.place(&shop.name, json!({"strategy": at_once()}));
    shop.schedule().becomes("/spec/lastGood", 1);
    shop.put(config_map("web", "green"));
    let good = shop.schedule().becomes("/spec/lastGood", 2);
    // By the server's own times, so that a slow machine cannot fail this.
    let [created, written] = ["/spec/revisions/0/created", "/metadata/managedFields/0/time"]
        .map(|pointer| good.pointer(pointer).unwrap().as_str().unwrap().parse::<jiff::Timestamp>().unwrap());
    assert!(written.duration_since(created).as_secs() >= 2, "{created} {written}");
}

#[test]
fn a_rollback_keeps_what_the_member_had_before_and_waits_for_no_approval_of_its_removals() {
    let shop = Shop::shared("bulk");
    shop.plant(config_map("theirs", "red"));
    shop.put(config_map("web", "blue"));
    rolling(&shop);
    shop.completes();
    shop.rollout("pause").exits(0);
    shop.put(config_map("web", "green"));
    shop.put(config_map("theirs", "green"));
    (0..12).for_each(|index| shop.put(config_map(&format!("new-{index}"), "green")));
    shop.rollout("resume").exits(0);
    shop.completes();
    let (theirs, added) = (Kept::new([shop.copy("ConfigMap", "theirs")]), shop.copy("ConfigMap", "new-0"));

    shop.rollout("undo --to-revision 1").exits(0);
    shop.web("east").becomes(COLOUR, "blue");
    shop.web("west").becomes(COLOUR, "blue");
    let held = shop.placement().reaches("RemovalHeld", "True")["message"].take();
    added.stays(COLOUR, "green");
    shop.annotate("leeway.dev/approve-removal", held.as_str().unwrap().rsplit('=').next().unwrap());
    added.disappears();
    theirs.are_released();
    shop.phase("RolledBack", 1);
}

#[test]
fn a_revision_does_not_inherit_the_failure_that_it_may_mend() {
    let shop = Shop::shared("mended");
    let app = shop.copy("Deployment", "app");
    shop.put(impatient("shop/app:1"));
    let placement = shop.place(json!({"rollingUpdate": {"unavailablePeriodSeconds": 3600}}));
    app.appears();
    time_out(&app);
    shop.phase("Failed", 1);
    // Times are in whole seconds.
    std::thread::sleep(std::time::Duration::from_secs(1));
    shop.put(config_map("missing", "blue"));
    shop.copy("ConfigMap", "missing").appears();
    shop.work().reaches("Available", "SomeManifestsHaveFailed");
    shop.rollout("status --timeout 3s").exits(1).complains("timed out: revision 2 is ready on 0 of 1");
    placement.patch(json!({"spec": {"strategy": {"rollingUpdate": {"unavailablePeriodSeconds": 1}}}}));
    shop.phase("Failed", 2);
}

#[test]
fn an_edit_that_has_not_taken_effect_passes_no_command() {
    let shop = Shop::shared("refused");
    shop.put(config_map("web", "blue"));
    let merging = |key: &str| json!({"module": "builtin:merge", "settings": {"rules": [{key: "/metadata/labels/a", "value": "b"}]}});
    shop.fleet.policy(&shop.name, merging("path"));
    rolling(&shop);
    shop.completes();
    shop.fleet.policy(&shop.name, merging("pth"));
    assert!(
        shop.phase("Stalled", 1).contains(&format!("the last edit to the WasmPolicy {} has not loaded", shop.name))
    );
    shop.fleet.policy(&shop.name, merging("path"));
    shop.completes();

    shop.annotate("leeway.dev/auto-rollback", "True");
    shop.rollout("undo --to-revision 1").exits(2).complains("nothing moves while the placement is invalid");
}

#[test]
fn a_claim_that_cannot_be_changed_back_keeps_the_rollback_from_no_cluster() {
    let shop = Shop::shared("one-way");
    // As with a claim that grows, the server takes a volume's name and refuses the way back.
    let release = |volume: &str, colour: &str| {
        shop.put(overriding("PersistentVolumeClaim", "disk", setting("/spec/volumeName", volume)));
        shop.put(config_map("web", colour));
    };
    shop.put(claim("disk"));
    release("", "blue");
    let rolling = json!({"maxUnavailable": 1, "unavailablePeriodSeconds": 1});
    shop.fleet.place(&shop.name, json!({"strategy": {"rollingUpdate": rolling}}));
    shop.completes();
    let good = shop.schedule().at("/spec/lastGood").as_i64().unwrap();
    release("some", "green");
    shop.completes();

    shop.rollout(&format!("undo --to-revision {good}")).exits(0);
    for member in ["east", "west"] {
        shop.web(member).becomes(COLOUR, "blue");
        assert_eq!(shop.copy_on(member, "PersistentVolumeClaim", "disk").at("/spec/volumeName"), "some");
    }
    assert!(shop.phase("Stalled", good).contains(&format!("PersistentVolumeClaim {}/disk: it cannot be", shop.name)));
}

#[test]
fn an_undone_revision_needs_its_approval_again_even_if_the_rollback_never_became_ready() {
    let shop = Shop::shared("undone");
    let apps = ["east", "west"].map(|member| shop.copy_on(member, "Deployment", "app"));
    let [east, west] = &apps;
    shop.put(deployment("app", 2));
    shop.place_in(east_then_west(&[approval()]));
    shop.placement().patch(json!({"spec": {"strategy": at_once()}}));
    for (number, image) in [(1, "shop/app:1"), (2, "shop/app:2")] {
        shop.put(with_image(deployment("app", 2), image));
        east.becomes(IMAGE, image);
        east.make_available();
        shop.approve(number);
        west.becomes(IMAGE, image);
        west.make_available();
        shop.completes();
    }
    shop.rollout("undo").exits(0);
    apps.iter().for_each(|app| drop(app.becomes(IMAGE, "shop/app:1")));

    shop.rollout("resume").exits(0);
    east.becomes(IMAGE, "shop/app:2");
    east.make_available();
    shop.phase("WaitingForApproval", 2);
    assert_eq!(west.at(IMAGE), "shop/app:1");
}

#[test]
fn an_undo_that_changes_nothing_says_so_and_one_that_went_too_far_can_be_corrected_in_a_pause() {
    let shop = Shop::shared("too-far");
    shop.put(config_map("web", "blue"));
    rolling(&shop);
    shop.completes();
    shop.put(config_map("web", "green"));
    shop.completes();
    shop.rollout("pause").exits(0);
    shop.put(config_map("web", "red"));
    shop.rollout("undo").exits(0).complains("no cluster has a later revision than 2").complains("--to-revision 1");

    shop.rollout("undo --to-revision 1").exits(0).never_says("no cluster has");
    shop.web("west").becomes(COLOUR, "blue");
    shop.rollout("undo --to-revision 2").exits(0);
    shop.web("west").becomes(COLOUR, "green");
}

#[test]
fn a_failure_on_a_revision_that_has_been_replaced_is_still_taken_back() {
    let shop = Shop::shared("replaced");
    let [east, west] = ["east", "west"].map(|member| shop.copy_on(member, "Deployment", "app"));
    let pass_canary = |image: &str| {
        shop.put(impatient(image));
        east.becomes(IMAGE, image);
        east.make_available();
    };
    shop.put(impatient("shop/app:1"));
    shop.place_in(east_then_west(&[approval()]));
    shop.annotate("leeway.dev/auto-rollback", "true");
    pass_canary("shop/app:1");
    shop.approve(1);
    west.make_available();
    shop.completes();
    pass_canary("shop/app:2");
    shop.approve(2);
    west.becomes(IMAGE, "shop/app:2");
    pass_canary("shop/app:3");
    shop.phase("WaitingForApproval", 3);

    time_out(&west);
    west.becomes(IMAGE, "shop/app:1");
    let message = shop.placement().reaches("RolledBack", "AutoRollback")["message"].to_string();
    assert!(message.contains("revision 2 failed on west"), "{message}");
}
