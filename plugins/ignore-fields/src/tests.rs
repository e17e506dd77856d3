use super::*;

fn ask(rules: Value, desired: Value, live: Value, now: u64) -> Verdict {
    let policy: IgnoreFields = serde_json::from_value(json!({"rules": rules})).unwrap();
    policy.check().unwrap();
    policy.tolerate(&Request { desired, live, now, ..Request::default() }).unwrap().verdict
}

fn by_path(path: &str, desired: Value, live: Value) -> (Value, Vec<String>) {
    let verdict = ask(json!([{"path": path}]), desired.clone(), live, 0);
    (verdict.desired.unwrap_or(desired), verdict.paths)
}

fn pods(containers: &[(&str, &str)]) -> Value {
    let containers = containers.iter().map(|(name, image)| json!({"name": name, "image": image}));
    json!({"containers": Value::from_iter(containers)})
}

#[test]
fn an_item_is_followed_to_its_index_on_the_member() {
    for path in ["/containers[name=app]/image", "/containers/0/image", "/containers/*/image"] {
        let kept = by_path(path, pods(&[("app", "hub")]), pods(&[("proxy", "p"), ("app", "local")]));
        assert_eq!(kept, (pods(&[("app", "local")]), vec!["/containers/1/image".to_owned()]), "{path}");
    }
}

#[test]
fn the_member_may_add_or_remove_an_ignored_item() {
    let (without, with) = (pods(&[("app", "a")]), pods(&[("proxy", "p"), ("app", "a")]));
    assert_eq!(by_path("/containers[name=proxy]", without.clone(), with.clone()).0, with);
    assert_eq!(by_path("/containers[name=proxy]", with, without.clone()), (without, vec![]));
}

#[test]
fn a_new_item_gets_its_first_values_and_a_removed_one_goes() {
    let desired = pods(&[("new", "n")]);
    assert_eq!(by_path("/containers/*/image", desired.clone(), pods(&[("old", "o")])), (desired, vec![]));
}

#[test]
fn a_field_stays_absent_and_stays_after_it_leaves_the_manifest() {
    let (set, unset) = (json!({"spec": {"replicas": 3}}), json!({"spec": {}}));
    assert_eq!(by_path("/spec/replicas", set.clone(), unset.clone()).0, unset);
    assert_eq!(by_path("/spec/replicas", unset, set.clone()).0, set);
}

#[test]
fn a_manager_keeps_its_own_values_and_not_the_map_that_it_created() {
    let fields = json!({"f:metadata": {"f:labels": {".": {}, "f:edited": {}}}});
    let live = json!({"metadata": {
        "labels": {"edited": "local", "other": "local"},
        "managedFields": [{"manager": "kubectl-edit", "fieldsV1": fields}],
    }});
    let desired = json!({"metadata": {"labels": {"edited": "hub", "other": "hub"}}});
    let verdict = ask(json!([{"manager": "kubectl-edit"}]), desired, live, 0);
    assert_eq!(verdict.desired.unwrap(), json!({"metadata": {"labels": {"edited": "local", "other": "hub"}}}));
}

#[test]
fn masks_reach_nothing_but_a_secrets_data() {
    let annotations =
        json!({"leeway.dev/manifest-hash": "mask", "kubectl.kubernetes.io/last-applied-configuration": "mask"});
    let live = json!({"kind": "Secret", "metadata": {"annotations": annotations}, "data": {"token": "live"}});
    let desired = json!({"kind": "Secret", "stringData": {"token": "hub", "user": "hub"}});
    let verdict = ask(json!([{"path": "/data/token"}, {"path": "/metadata/annotations"}]), desired, live, 0);
    let expected = json!({"kind": "Secret", "data": {"token": "live"}, "stringData": {"user": "hub"}});
    assert_eq!(verdict.desired.unwrap(), expected);
}

#[test]
fn each_rule_ends_at_its_expiry() {
    let rules = json!([
        {"path": "/a", "expires": "1970-01-01T00:03:20Z"},
        {"path": "/b", "expires": "1970-01-01T01:01:40+01:00"},
    ]);
    let at = |now| {
        let verdict = ask(rules.clone(), json!({}), json!({"a": 1, "b": 1}), now);
        (verdict.paths.concat(), verdict.ask_again_at)
    };
    assert_eq!([99, 100, 200].map(at), [("/a/b".into(), Some(100)), ("/a".into(), Some(200)), (String::new(), None)]);
}
