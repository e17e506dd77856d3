//! `leeway crds`

use serde_json::Value;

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
        ["WasmPolicy", "PlacementSchedule", "ClusterPlacementRevision", "PlacementRevision", "PlacementConfinement"]
    );
    let hub = kinds("--only hub");
    for kind in ["MemberCluster", "ClusterResourcePlacement", "ResourceOverride", "Work", "WasmPolicy"] {
        assert!(hub.contains(&kind.to_owned()), "{kind}");
    }
    assert_eq!(kinds(""), [hub, vec!["AppliedWork".into()]].concat());
    assert!(!Folder::new().run("crds").out.contains("shortNames: []"));
}

/// The fields beneath a schema that `kubectl explain` would have nothing to say about, or only what their type is.
fn undescribed(schema: &Value, path: &str) -> Vec<String> {
    if let Some(element) = schema.get("items").or(schema.get("additionalProperties")) {
        return undescribed(element, path);
    }
    let mut found = Vec::new();
    // The server describes metadata itself.
    for (name, field) in schema["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "metadata")
    {
        let path = format!("{path}.{name}");
        found.extend(undescribed(field, &path));
        if !is_described(field) {
            found.push(path);
        }
    }
    found
}

fn is_described(schema: &Value) -> bool {
    let of_a_type = [
        "Auto-generated",
        "Time is a",
        "Quantity is a",
        "IntOrString is a",
        "Condition contains",
        "A label selector is",
    ];
    schema["description"].as_str().is_some_and(|text| !of_a_type.iter().any(|start| text.starts_with(start)))
}

#[test]
fn every_kind_and_every_field_has_a_description() {
    let folder = Folder::new();
    let printed = folder.run("crds").exits(0).out;
    let mut found = Vec::new();
    for definition in folder.with("crds.yaml", printed).read_with_kubectl("crds.yaml") {
        let kind = definition["spec"]["names"]["kind"].as_str().unwrap();
        let schema = &definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
        assert!(is_described(schema) && schema["properties"].is_object(), "{kind}");
        found.extend(undescribed(schema, kind));
    }
    assert_eq!(found, [""; 0]);
}

fn rules_in(schema: &Value) -> Vec<&str> {
    let own = schema["x-kubernetes-validations"].as_array().into_iter().flatten().filter_map(|it| it["rule"].as_str());
    own.chain(schema.as_object().into_iter().flat_map(|keywords| keywords.values()).flat_map(rules_in)).collect()
}

/// Before Kubernetes 1.33, any other rule would keep the hub from writing the status of an object that breaks it.
#[test]
fn each_rule_of_a_kind_with_a_status_looks_at_what_was_stored() {
    let folder = Folder::new();
    let printed = folder.run("crds").exits(0).out;
    let definitions = folder.with("crds.yaml", printed).read_with_kubectl("crds.yaml");
    let versions = definitions.iter().map(|definition| &definition["spec"]["versions"][0]);
    let rules: Vec<&str> = versions.filter(|it| it["subresources"]["status"].is_object()).flat_map(rules_in).collect();
    assert!(!rules.is_empty() && rules.iter().all(|rule| rule.contains("oldSelf")), "{rules:#?}");
}
