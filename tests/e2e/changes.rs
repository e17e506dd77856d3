//! An edit on the hub has its whole effect on the member, or status says why not.

use serde_json::{Value, json};

use crate::samples::*;

const ENV: &str = "/spec/template/spec/containers/0/env";

fn binding(role: &str) -> Value {
    const RBAC: &str = "rbac.authorization.k8s.io";
    json!({
        "apiVersion": format!("{RBAC}/v1"), "kind": "RoleBinding", "metadata": {"name": "team"},
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": role},
        "subjects": [{"apiGroup": RBAC, "kind": "Group", "name": "team"}],
    })
}

/// What `kubectl replace --force` does.
fn make_again(shop: &Shop, object: Value) {
    let original = shop.original(object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap());
    original.delete();
    original.disappears();
    shop.put(object);
}

#[test]
fn a_field_that_leaves_an_adopted_objects_manifest_leaves_the_member_and_the_members_own_stays() {
    let Some(shop) = Shop::with_workloads("leftover") else { return };
    let with = |names: &[&str]| {
        let mut app = deployment("app", 1);
        app["spec"]["template"]["spec"]["containers"][0]["env"] =
            names.iter().map(|name| json!({"name": name, "value": "1"})).collect();
        app
    };
    shop.plant(with(&["KEEP", "DEBUG", "LOCAL"]));
    shop.put(with(&["KEEP", "DEBUG"]));
    shop.deliver(&[]);
    shop.put(with(&["KEEP"]));
    shop.copy("Deployment", "app").becomes(ENV, with(&["KEEP", "LOCAL"]).pointer(ENV).unwrap().clone());
}

#[test]
fn what_was_made_again_on_the_hub_is_made_again_on_the_member_if_the_new_one_is_valid() {
    let Some(shop) = Shop::with_workloads("again") else { return };
    shop.put(binding("admin"));
    let placement = shop.deliver(&[]);
    let copy = shop.copy("RoleBinding", "team");
    make_again(&shop, binding("view"));
    copy.becomes("/roleRef/name", "view");
    placement.reaches("Applied", "True");

    // An override's edit is no deletion.
    let kept = Kept::new([copy.clone()]);
    let overriding_role = |path: &str, value: &str| {
        let mut given = overriding("", "team", setting(path, value));
        given["spec"]["resourceSelectors"] = json!([naming(&binding(""))]);
        given
    };
    shop.put(overriding_role("/roleRef/name", "edit"));
    placement.reports("To have it made again, delete it on the member");
    shop.put(overriding_role("/roleRef/kind", "Nonsense"));
    make_again(&shop, binding("edit"));
    placement.reports("The old one stays");
    kept.check();
}

#[test]
fn a_volume_or_a_stateful_set_is_never_made_again_and_status_says_what_to_do() {
    let Some(shop) = Shop::with_workloads("never") else { return };
    let (mut disk, mut set) = (deletable(claim("disk")), stateful_set("db", json!({})));
    [&disk, &set].iter().for_each(|object| shop.put((*object).clone()));
    let placement = shop.deliver(&[]);
    let kept = Kept::new([shop.copy("PersistentVolumeClaim", "disk"), shop.copy("StatefulSet", "db")]);

    disk["spec"]["accessModes"] = json!(["ReadWriteMany"]);
    set["spec"]["serviceName"] = "other".into();
    make_again(&shop, disk);
    make_again(&shop, set);
    placement.reports("save its data and delete it on the member");
    placement.reports("--cascade=orphan, which keeps its pods and claims");
    kept.check();
}

#[test]
fn a_field_that_a_crd_gains_arrives_once_the_members_crd_has_it_and_is_reported_until_then() {
    let shop = Shop::shared("schema");
    let definition = crd(&format!("{}.example", shop.name), "Sprocket", "Namespaced");
    [&shop.fleet.hub, shop.east].iter().for_each(|cluster| cluster.apply(with_fields(definition.clone(), &["size"])));
    let mut sprocket = custom(&definition, "one");
    shop.put(sprocket.clone());
    let placement = shop
        .place(json!({"applyStrategy": {"whenToApply": "IfNotDrifted"}, "rollingUpdate": at_once()["rollingUpdate"]}));
    placement.reaches("Available", "True");

    let wider = with_fields(definition, &["size", "colour"]);
    shop.fleet.hub.apply(&wider);
    sprocket["colour"] = "red".into();
    leeway_tests::eventually(
        "the hub takes it",
        || shop.fleet.hub.try_apply("test", &shop.name, &sprocket),
        Result::is_ok,
    )
    .unwrap();
    assert!(placement.reaches("Applied", "False")["message"].to_string().contains("colour"));
    shop.east.apply(&wider);
    shop.copy("Sprocket", "one").becomes("/colour", "red");
    placement.reaches("Applied", "True");
}

#[test]
fn an_object_moves_to_its_crds_new_version_with_a_field_that_only_that_has() {
    let shop = Shop::shared("versions");
    let mut definition = with_fields(crd(&format!("{}.example", shop.name), "Cog", "Namespaced"), &["size"]);
    shop.fleet.hub.apply(&definition);
    shop.put(custom(&definition, "one"));
    let selectors = [naming(&namespace(&shop.name)), naming(&definition)];
    let strategy = json!({"applyStrategy": {"type": "ServerSideApply"}, "rollingUpdate": at_once()["rollingUpdate"]});
    shop.fleet.place(&shop.name, json!({"resourceSelectors": selectors, "policy": only_east(), "strategy": strategy}));
    let kept = Kept::new([shop.copy("Cog", "one")]);

    let mut newer = with_fields(definition.clone(), &["size", "colour"])["spec"]["versions"][0].take();
    newer["name"] = "v2".into();
    definition["spec"]["versions"][0]["storage"] = false.into();
    definition["spec"]["versions"].as_array_mut().unwrap().push(newer);
    shop.fleet.hub.apply(&definition);
    let path = format!("/apis/{0}.example/v2/namespaces/{0}/cogs/one", shop.name);
    let has_it = |read: &Result<Value, _>| read.as_ref().is_ok_and(|cog| cog["colour"] == "red");
    let paint =
        || shop.fleet.hub.try_request("PATCH", &path, "application/merge-patch+json", &json!({"colour": "red"}));
    leeway_tests::eventually("the hub takes it", paint, has_it).unwrap();
    leeway_tests::eventually("it arrives", || shop.east.try_request("GET", &path, "", &Value::Null), has_it).unwrap();
    kept.check();
}

#[test]
fn a_field_that_the_member_drops_for_a_feature_gate_is_named() {
    let shop = Shop::shared("gated");
    let mut app = deployment("app", 1);
    // An alpha field in the version of Kubernetes that the tests run.
    app["spec"]["template"]["spec"]["hostnameOverride"] = "app".into();
    shop.put(envelope(&shop.name, "bundle", &[app]));
    let message = shop.place(json!({})).reaches("Applied", "False")["message"].to_string();
    assert!(message.contains("drops /spec/template/spec/hostnameOverride"), "{message}");
}

#[test]
fn pages_of_markup_and_policies_with_large_settings_fit_in_works() {
    let shop = Shop::shared("large");
    for index in 0..4 {
        shop.put(config_map(&format!("page-{index}"), &"<td></td>".repeat(20_000)));
    }
    let paths = (0..450).map(|index| format!("/data/{index:0>110}")).chain(["/data/colour".into()]);
    let rules: Value = paths.map(|path| json!({"path": path})).collect();
    for index in 0..5 {
        let spec = json!({"module": "builtin:ignore-fields", "settings": {"rules": rules}, "match": {"placements": [shop.name]}});
        shop.fleet.policy(&format!("{}-{index}", shop.name), spec).reaches("Ready", "True");
    }
    shop.fleet.place(&shop.name, json!({"strategy": at_once()})).reaches("Available", "True");
    let page = shop.copy_on("west", "ConfigMap", "page-3");
    page.patch(json!({"metadata": {"labels": {"leeway.dev/managed": null}}, "data": {"colour": "red"}}));
    assert_eq!(page.becomes("/metadata/labels/leeway.dev~1managed", "true")["data"]["colour"], "red");
}
