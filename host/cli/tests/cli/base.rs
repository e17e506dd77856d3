//! `leeway diff --base`: what changes, on which clusters, and why.

use leeway_tests::Ran;
use serde_json::{Value, json};

use crate::support::Folder;
use crate::trees::*;

const WEB: &str = "Deployment/web";
const FIRST_VALUE: &str = "/spec/policy/overrideRules/0/jsonPatchOverrides/0/value";

fn mirror(to: &str) -> Value {
    policy("mirror", json!({"module": "builtin:images", "settings": {"rules": [{"from": "docker.io", "to": to}]}}))
}

fn replicas(name: &str, region: &str, count: u32) -> Value {
    overriding(name, &deployment(), &[setting(region, "/spec/replicas", count)])
}

#[test]
fn one_tag_over_forty_clusters_that_all_differ_is_one_group() {
    let rules = [setting("", "/metadata/labels/on", "${MEMBER-CLUSTER-NAME}"), setting("eu", "/spec/replicas", 3)];
    let base =
        Tree::of(40).with([deployment(), overriding("web", &deployment(), &rules), mirror("${name}.example.com")]);
    let expected = r#"# all 40 clusters
~ Deployment shop/web (cause: the source object)
-     /spec/template/spec/containers[name=app]/image: "c00.example.com/shop/web:1.0"
+     /spec/template/spec/containers[name=app]/image: "c00.example.com/shop/web:1.1"
      (as on c00; the registry differs by cluster)

Changes on 40 of 40 clusters: 1 object changed.
"#;
    assert_eq!(changes(&base, &base.set(WEB, IMAGE, "docker.io/shop/web:1.1")).out, expected);
    assert_eq!(diff(&base, &base, "--strict").exits(0).out, "No change on 40 clusters.\n");
}

#[test]
fn a_change_that_mends_what_a_hub_would_now_refuse_can_be_compared() {
    let taint = json!({"key": "full", "effect": "NoSchedule"});
    let tainted = |taints: Value| {
        let mut member = member("full", "eu");
        member["spec"]["taints"] = taints;
        Tree::of(1).with([deployment(), member])
    };
    let (twice, once) = (tainted(json!([taint, taint])), tainted(json!([taint])));
    diff(&twice, &once, "").exits(0);
    diff(&once, &twice, "").exits(2).complains("a taint is listed twice");
}

#[test]
fn each_field_names_the_input_that_changed_it() {
    let labels = overriding("labels", &deployment(), &[setting("", "/metadata/labels/tier", "a")]);
    let base = Tree::of(2).with([deployment(), replicas("big", "eu", 3), labels, mirror("a.example.com")]);
    let new = (base.set(WEB, "/spec/replicas", 2).set("ResourceOverride/big", FIRST_VALUE, 5))
        .without("ResourceOverride/labels")
        .without("WasmPolicy/mirror")
        .with([mirror("b.example.com")]);
    let expected = r#"# all 2 clusters
~ Deployment shop/web (cause: ResourceOverride shop/labels)
-     /metadata/labels/tier: "a"
~ Deployment shop/web (cause: policy mirror)
-     /spec/template/spec/containers[name=app]/image: "a.example.com/shop/web:1.0"
+     /spec/template/spec/containers[name=app]/image: "b.example.com/shop/web:1.0"

# cluster c00
~ Deployment shop/web (cause: ResourceOverride shop/big)
-     /spec/replicas: 3
+     /spec/replicas: 5

# cluster c01
~ Deployment shop/web (cause: the source object)
-     /spec/replicas: 1
+     /spec/replicas: 2

Changes on 2 of 2 clusters: 1 object changed.
"#;
    assert_eq!(changes(&base, &new).out, expected);
}

#[test]
fn the_same_change_by_two_overrides_that_both_fit_is_blamed_on_the_one_that_made_it() {
    let given = |region: &str| {
        let rules = [setting("", "/metadata/labels/app", "shop"), setting(region, "/spec/replicas", 3)];
        overriding(region, &deployment(), &rules)
    };
    let base = Tree::of(4).with([deployment()]);
    changes(&base, &base.with([given("eu"), given("us")]))
        .prints("# 2 clusters: c00, c02\n~ Deployment shop/web (cause: ResourceOverride shop/eu)\n")
        .prints("# 2 clusters: c01, c03\n~ Deployment shop/web (cause: ResourceOverride shop/us)\n");
}

#[test]
fn a_changed_label_acts_through_an_override_and_unpicks_no_cluster() {
    let base = Tree::of(2).with([deployment(), replicas("big", "eu", 3)]);
    let base = base.set("ClusterResourcePlacement/shop", "/spec/policy", only_in("eu"));
    changes(&base, &base.set("MemberCluster/c00", "/metadata/labels/region", "ap"))
        .prints("# cluster c00\n~ Deployment shop/web (cause: the MemberCluster, through ResourceOverride shop/big)\n")
        .prints("it stays on c00, since a changed label never unpicks a cluster")
        .never_says("deleted");
    changes(&base, &base.set("MemberCluster/c01", "/metadata/labels/region", "eu"))
        .prints("# cluster c01\n+ Namespace shop (cause: the MemberCluster)\n+ Deployment shop/web (cause: the Member");
}

#[test]
fn a_new_cluster_displaces_none_under_pick_n() {
    let one = json!({"placementType": "PickN", "numberOfClusters": 1});
    let with_one = |clusters| Tree::of(clusters).set("ClusterResourcePlacement/shop", "/spec/policy", one.clone());
    changes(&with_one(1), &with_one(30)).prints("+ MemberCluster c29\n").prints("but no object on its 30 clusters");
}

#[test]
fn an_inserted_variable_is_one_line_and_a_file_gets_a_line_diff() {
    let file = |level: &str| format!("name: ${{MEMBER-CLUSTER-NAME}}\na\nb\nc\nlevel: {level}\nd\ne\nf\n");
    let config = config_map("app", "");
    let base =
        Tree::of(3).with([deployment(), overriding("app", &config, &[setting("", "/data/key", file("info"))]), config]);
    let env = json!([{"name": "B", "value": "2"}, {"name": "A", "value": "1"}]);
    let new = base.set(WEB, "/spec/template/spec/containers/0/env", env).set(
        "ResourceOverride/app",
        FIRST_VALUE,
        file("debug"),
    );
    let expected = r#"# all 3 clusters
~ ConfigMap shop/app (cause: ResourceOverride shop/app)
      /data/key:
        b
        c
-       level: info
+       level: debug
        d
        e
~ Deployment shop/web (cause: the source object)
+     /spec/template/spec/containers[name=app]/env[name=B]: {"name":"B","value":"2"}
"#;
    changes(&base, &new).prints(expected);
}

#[test]
fn an_edit_that_an_override_hides_is_noted() {
    let base = Tree::of(2).with([deployment(), replicas("all", "", 3)]);
    let ran = diff(&base, &base.set(WEB, "/spec/replicas", 2), "").exits(0);
    ran.prints("keep every cluster from getting the edit to Deployment shop/web");
}

#[test]
fn what_changes_how_objects_are_applied_is_a_change() {
    let base = Tree::of(1).with([deployment()]);
    let strategy = json!({"applyStrategy": {"whenToApply": "IfNotDrifted"}});
    let ignore =
        policy("local", json!({"module": "builtin:ignore-fields", "settings": {"rules": [{"path": "/spec"}]}}));
    changes(&base, &base.set("ClusterResourcePlacement/shop", "/spec/strategy", strategy).with([ignore]))
        .prints("~ ClusterResourcePlacement shop: /spec/strategy/applyStrategy/whenToApply\n+ WasmPolicy local\n");
}

#[test]
fn a_cluster_that_fails_in_either_tree_is_an_error_and_loses_nothing() {
    let good = Tree::of(4).with([deployment(), config_map("app", "a")]);
    let broken = good.with([overriding("bad", &deployment(), &[setting("eu", "/no/parent", 1)])]);
    let ran = diff(&good, &broken.set("ConfigMap/app", "/data/key", "b"), "").exits(2);
    ran.complains("error: 2 clusters: c00, c02: ClusterResourcePlacement shop: Deployment shop/web: policy fleet")
        .prints("# 2 clusters: c01, c03\n~ ConfigMap")
        .prints("2 of 4 clusters could not be compared. Changes on 2 of 4 clusters: 1 object changed.")
        .never_says("deleted");
    diff(&broken, &good, "-o markdown").exits(2).prints("- error: in the base: ").never_says("+ Deployment");
    let unopened = good.with([envelope("bad", json!({"kind": "ConfigMap"}))]);
    let ran = diff(&good, &unopened, "-o json").exits(2).json();
    assert_eq!([&ran["groups"], &ran["unchanged"]], [&json!([]); 2]);
    assert_eq!(ran["errors"][0]["clusters"], json!(["c00", "c01", "c02", "c03"]));
}

#[test]
fn a_base_may_be_empty_but_not_missing_or_without_its_members() {
    let tree = Tree::of(2).with([config_map("app", "a")]);
    let folder = Folder::new().with("new.json", tree.text()).with("empty/.gitkeep", "");
    for base in ["/dev/null", "empty"] {
        (folder.run(&format!("diff -f new.json --base {base}")).exits(1))
            .prints("+ ClusterResourcePlacement shop\n+ MemberCluster c00\n")
            .prints("# all 2 clusters\n+ ConfigMap shop/app (cause: the source object)\n+     apiVersion: v1\n");
    }
    folder.run("diff -f new.json --base typo").exits(2).complains("the base typo does not exist; if it is new");
    diff(&Tree::of(0), &tree, "").exits(2).complains("the base has objects but no MemberCluster");
}

#[test]
fn one_tree_can_come_from_standard_input() {
    let folder = Folder::new().with("tree.json", Tree::of(1).text());
    let run =
        |arguments| Ran::of(folder.command(arguments).stdin(std::fs::File::open(folder.path("tree.json")).unwrap()));
    run("diff -f tree.json --base -").exits(0);
    run("diff -f - --base /dev/stdin").exits(2).complains("standard input can be read once");
}

#[test]
fn strict_fails_on_a_warning_about_the_new_tree_alone() {
    let good = Tree::of(1).with([deployment()]);
    let idle = good.with([replicas("idle", "mars", 3)]);
    diff(&good, &idle, "").exits(0).complains("warning: ResourceOverride shop/idle reaches nothing");
    (diff(&good, &idle, "--strict -o markdown").exits(2))
        .complains("error: ResourceOverride shop/idle reaches nothing")
        .prints("This fails under `--strict`, with 1 warning.");
    diff(&idle, &good, "--strict").exits(0).never_says("reaches nothing");

    let folder = Folder::new().with("idle.json", idle.text()).with("good/all.json", good.text()).with("none.yaml", "");
    folder.run("render -f idle.json --strict").exits(2);
    folder.run("diff -f idle.json --live none.yaml --strict").exits(2);
    folder.run("render -f good --strict").exits(0);
    folder.with("good/more/a.yaml", "").run("render -f good --strict").exits(2).complains("is read only with -R");
}

#[test]
fn a_shadow_policy_and_a_staged_strategy_pass_strict() {
    let mut trial = mirror("a.example.com");
    trial["spec"]["mode"] = "Shadow".into();
    let stages = include_str!("../../../../examples/demo/release/stages.yaml");
    let folder = Folder::new()
        .with("hub/all.json", Tree::of(1).with([deployment(), trial]).text())
        .with("hub/stages.yaml", stages);
    folder.run("render -f hub --strict").exits(0).complains("is in Shadow mode");
}
