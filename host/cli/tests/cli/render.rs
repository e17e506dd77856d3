//! `leeway render`

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use leeway_tests::Ran;
use serde_json::{Map, Value, json};
use walkdir::WalkDir;

use crate::support::{Folder, placement, wasm_policy};

const OVERRIDE: &str = "\
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ResourceOverride
metadata: {name: paint, namespace: shop}
spec:
  placement: {name: shop, scope: Cluster}
  resourceSelectors: [{group: '', version: v1, kind: ConfigMap, name: web}]
  policy:
    overrideRules:
      - clusterSelector: {clusterSelectorTerms: [{labelSelector: {matchLabels: {region: eu}}}]}
        jsonPatchOverrides: [{op: replace, path: /data/colour, value: green}]
";

fn overridden(text: &str) -> Folder {
    Folder::fleet().with("hub/placement.json", placement(json!({}))).with("hub/override.yaml", text)
}

#[test]
fn one_cluster_is_plain_yaml() {
    let ran = Folder::fleet().run("render -f hub --cluster east").exits(0);
    let expected =
        "---\napiVersion: v1\ndata:\n  colour: blue\nkind: ConfigMap\nmetadata:\n  name: web\n  namespace: shop\n";
    assert_eq!((&*ran.out, &*ran.err), (expected, ""));
}

#[test]
fn several_clusters_are_headed_and_said_to_differ() {
    let ran = overridden(OVERRIDE).run("render -f hub").exits(0).complains("these 2 clusters differ");
    let (east, west) = ran.out.split_once("# Cluster west\n").unwrap();
    assert!(east.starts_with("# Cluster east\n") && east.contains("colour: green") && west.contains("colour: blue"));
    Folder::fleet().run("render -f hub").exits(0).complains("get the same objects");
}

#[test]
fn the_clusters_must_be_in_the_input() {
    Folder::fleet()
        .run("render -f hub --cluster north")
        .exits(2)
        .complains("no MemberCluster north; it has east, west");
    Folder::fleet().run("render -f hub/object.yaml").exits(2).complains("the input has no MemberCluster");
}

#[test]
fn a_failed_patch_is_named_and_spares_the_other_clusters() {
    let ran = overridden(&OVERRIDE.replace("/data/colour", "/data/color")).run("render -f hub").exits(2);
    (ran.complains("ConfigMap shop/web on east"))
        .complains("ResourceOverride shop/paint, rule 1, operation 1 (replace /data/color): /data/color does not exist")
        .prints("# Cluster east (failed)\n# Cluster west\n")
        .prints("colour: blue");
}

#[test]
fn an_override_that_reaches_nothing_is_told_why() {
    overridden(OVERRIDE).run("render -f hub").exits(0).never_says("warning");
    for (right, wrong, why) in [
        ("version: v1,", "version: v2,", "it names ConfigMap shop/web at version v2, but that has version v1"),
        ("scope: Cluster", "scope: Namespaced", "its placement scope is Namespaced"),
        ("region: eu", "region: asia", "no cluster has the labels of rule 1 (region=asia)"),
    ] {
        let ran = overridden(&OVERRIDE.replace(right, wrong)).run("render -f hub").exits(0);
        ran.complains(&format!("warning: ResourceOverride shop/paint reaches nothing: {why}")).never_says("green");
    }
}

#[test]
fn a_misspelt_variable_and_a_policy_that_matches_nothing_are_warned_of() {
    let misspelt = overridden(&OVERRIDE.replace("green", "'${MEMBER-CLUSTER-LABEL-region}'"));
    misspelt
        .run("render -f hub")
        .exits(0)
        .complains("ResourceOverride shop/paint, rule 1, operation 1")
        .complains("misspelt variable");
    for (matches, why) in [
        (json!({"resources": [{"kind": "ConfigMaps"}]}), "no selected object is of a kind"),
        (json!({"clusters": {"matchLabels": {"region": "asia"}}}), "no cluster has the labels"),
        (json!({"placements": ["shpo"]}), "no placement matches"),
    ] {
        let policy = wasm_policy("idle", json!({"module": "builtin:safe-takeover", "match": matches}));
        let ran = overridden(OVERRIDE).with("hub/policy.json", policy).run("render -f hub").exits(0);
        ran.complains(&format!("WasmPolicy idle reaches nothing: {why}"));
    }
}

#[test]
fn explain_names_what_set_each_field() {
    let settings = json!({"rules": [{"path": "/data/cluster", "value": "${name}", "names": ["web"]}]});
    let policy = wasm_policy("stamp", json!({"module": "builtin:merge", "settings": settings}));
    let folder = overridden(OVERRIDE).with("hub/policy.json", policy);
    (folder.run("render -f hub --cluster east --explain").exits(0))
        .prints("# /data/colour set by policy fleet: ResourceOverride shop/paint, rule 1\n")
        .prints("# /data/cluster set by policy stamp: rule 1\n");
    let edits = folder.run("render -f hub --explain -o json").exits(0).cluster("west")["explain"].take();
    assert_eq!(edits.as_array().unwrap().len(), 1);
    assert_eq!([&edits[0]["path"], &edits[0]["policy"]], ["/data/cluster", "stamp"]);
}

#[test]
fn kubectl_reads_awkward_strings_back_unchanged() {
    #[rustfmt::skip]
    let awkward = [
        "yes", "No", "on", "OFF", "y", "N", "true", "null", "Null", "~", "", " ", "0644", "0o17", "0x1f", "0b11", "089",
        "1e3", "1E+3", "1_000", "1_0.5", "+1", "-0x1f", "0X1F", "1.", ".5", "-.inf", ".NaN", "1:30", "2001-01-01",
        "2001-01-01T00:00:00Z", "2001-1-1 1:0:0", "<<", "=", "-", "- a", "? a", "a: b", "a:", "a #b", "#a", "*a", "&a",
        "!a", "|", ">", "%a", "@a", "`a", "'a'", "\"a\"", "{a}", "[a]", "---", "...", " lead", "trail ", "tab\there",
        "a\nb", "a\nb\n", "a\n\n", "\n", "\na", " a\nb", "a \nb", "\ta\nb", "a\r\nb", "a\n---\nb", "a\u{85}b", "a\u{2028}b",
        "a\n\u{2028}b", "\u{feff}a", "\u{0}", "\u{7f}", "\u{1b}[0m", "\u{fffe}", "é", "😀",
    ];
    let entries: Map<String, Value> = awkward.iter().map(|text| ((*text).to_owned(), json!(text))).collect();
    let spec =
        json!({"map": entries, "list": &awkward[..], "numbers": [0.5, 1e-7, 1e30, i64::MAX], "empty": [{}, [], null]});
    let object = json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "web"}, "spec": spec});
    let folder = Folder::fleet().with("hub/object.yaml", object.to_string());
    let yaml = folder.run("render -f hub --cluster east").exits(0).out;
    let read_back = &folder.with("out.yaml", &yaml).read_with_kubectl("out.yaml")[0]["spec"];
    for (at, text) in awkward.iter().enumerate() {
        assert_eq!([&read_back["list"][at], &read_back["map"][text]], [text; 2], "{yaml}");
    }
    assert_eq!(*read_back, spec);
}

#[test]
fn a_second_run_uses_the_compiled_code() {
    let folder = Folder::fleet();
    let cache = folder.path("cache");
    let render = || Ran::of(folder.command("render -f hub --cluster east").env("LEEWAY_CACHE_DIR", &cache)).exits(0);
    // An entry is written under another name and then renamed, so compiling again would give it another inode.
    let entries = || -> Vec<u64> {
        let files = WalkDir::new(&cache).into_iter().map(|entry| entry.unwrap().metadata().unwrap());
        files.filter(|file| file.is_file() && file.len() > 10_000).map(|file| file.ino()).collect()
    };
    let (first, compiled) = (render(), entries());
    assert_eq!(compiled.len(), 1);
    assert_eq!((render().out, entries()), (first.out, compiled));

    fs::set_permissions(&cache, fs::Permissions::from_mode(0o777)).unwrap();
    render().complains("another user can write there").prints("colour: blue");
}
