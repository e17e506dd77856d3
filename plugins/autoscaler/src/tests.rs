use super::*;

fn hpa() -> Value {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    json!({"metadata": {"name": "web"}, "spec": {"scaleTargetRef": target, "minReplicas": 2, "maxReplicas": 10}})
}

fn ask(hpa: Value, wanted: Option<i64>, current: i64) -> tolerate::Answer {
    let web = |spec| json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec});
    let (desired, live) = (web(json!({"replicas": wanted})), web(json!({"replicas": current})));
    Autoscaler {}.tolerate(&Request { desired, live, related: vec![hpa], ..Request::default() }).unwrap()
}

/// The count on the member after an apply.
fn settled(hpa: Value, wanted: Option<i64>, current: i64) -> Option<i64> {
    match ask(hpa, wanted, current).verdict {
        Verdict { desired: Some(desired), .. } => desired["spec"]["replicas"].as_i64(),
        Verdict { paths, .. } if paths == [REPLICAS] => Some(current),
        _ => wanted,
    }
}

#[test]
fn the_member_keeps_a_count_within_the_range_and_no_other() {
    assert_eq!([0, 1, 2, 7, 10, 11].map(|current| settled(hpa(), Some(3), current)), [3, 3, 2, 7, 10, 3].map(Some));
}

#[test]
fn a_manifest_outside_the_range_is_never_forced_on_the_autoscaler() {
    assert_eq!([0, 1, 7, 12].map(|current| settled(hpa(), Some(1), current)), [2, 1, 7, 10].map(Some));
    assert_eq!(settled(hpa(), Some(0), 0), Some(0));
    assert_eq!(settled(hpa(), None, 0), Some(0));
}

#[test]
fn keda_may_scale_to_zero() {
    let mut hpa = hpa();
    hpa["metadata"]["ownerReferences"] = json!([{"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject"}]);
    assert_eq!(settled(hpa, Some(3), 0), Some(0));
}

#[test]
fn nothing_is_said_of_an_object_that_no_autoscaler_targets() {
    for (key, other) in [("name", "api"), ("kind", "StatefulSet"), ("apiVersion", "example.com/v1")] {
        let mut hpa = hpa();
        hpa["spec"]["scaleTargetRef"][key] = other.into();
        assert_eq!(ask(hpa, Some(3), 7), Verdict::default().into());
    }
}
