//! `leeway crds`

use crate::support::Folder;

fn kinds(arguments: &str) -> Vec<String> {
    let folder = Folder::new();
    let printed = folder.run(&format!("crds {arguments}")).exits(0).out;
    let definitions = folder.with("crds.yaml", printed).read_with_kubectl("crds.yaml");
    definitions.iter().map(|definition| definition["spec"]["names"]["kind"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn kubectl_reads_the_definitions_of_each_side() {
    assert_eq!(kinds("--only member"), ["AppliedWork"]);
    assert_eq!(
        kinds("--only policy"),
        ["WasmPolicy", "PlacementSchedule", "ClusterPlacementRevision", "PlacementRevision"]
    );
    let hub = kinds("--only hub");
    for kind in ["MemberCluster", "ClusterResourcePlacement", "ResourceOverride", "Work", "WasmPolicy"] {
        assert!(hub.contains(&kind.to_owned()), "{kind}");
    }
    assert_eq!(kinds(""), [hub, vec!["AppliedWork".into()]].concat());
}
