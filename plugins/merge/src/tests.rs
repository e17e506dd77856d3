use super::*;

fn render(rule: Value, object: Value) -> Result<Value> {
    let policy: Merge = serde_json::from_value(json!({"rules": [rule]}))?;
    policy.check()?;
    let cluster = serde_json::from_value(json!({"name": "east", "labels": {"size": "3", "debug": "true"}}))?;
    let mut object = object.into();
    policy.prepare(Context::default())?.render(&mut object, &cluster)?;
    object.parse()
}

#[test]
fn maps_and_keyed_items_are_created_on_the_way() {
    let rule = json!({"path": "/containers[name=app]/ports[containerPort=80]", "value": {"name": "${name}"}});
    let rendered = render(rule, json!({"containers": [{"name": "proxy"}, {"name": "app"}]})).unwrap();
    let app = json!({"name": "app", "ports": [{"containerPort": 80, "name": "east"}]});
    assert_eq!(rendered, json!({"containers": [{"name": "proxy"}, app]}));
}

#[test]
fn nothing_is_created_on_the_way_to_a_wildcard() {
    assert_eq!(render(json!({"path": "/spec/containers/*/tty", "value": true}), json!({})).unwrap(), json!({}));
}

#[test]
fn a_label_is_a_string_unless_a_type_is_given() {
    let typed = |value, kind: Option<&str>| render(json!({"path": "/a", "value": value, "type": kind}), json!({}));
    assert_eq!(typed("${labels.size}", None).unwrap()["a"], "3");
    assert_eq!(typed("${labels.size}", Some("integer")).unwrap()["a"], 3);
    assert_eq!(typed("${labels.size}.5", Some("number")).unwrap()["a"], 3.5);
    assert_eq!(typed("${labels.debug}", Some("boolean")).unwrap()["a"], true);
    assert!(typed("${labels.debug}", Some("integer")).is_err());
}

#[test]
fn a_config_map_is_edited_inside_and_a_secret_is_not() {
    let rule = json!({"path": "/data/app.yaml", "inside": "/cluster", "value": "${name}"});
    let object =
        |kind| json!({"apiVersion": "v1", "kind": kind, "data": {"app.yaml": "cluster: hub # set per cluster"}});
    let rendered = render(rule.clone(), object("ConfigMap")).unwrap();
    assert_eq!(rendered["data"]["app.yaml"], "cluster: \"east\" # set per cluster");
    assert!(render(rule, object("Secret")).unwrap_err().to_string().contains("Secret"));
}
