use kube::api::ObjectMeta;
use leeway_api::cluster::MemberCluster;
use leeway_api::work::Work;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::Object;
use crate::work::WorkView;

fn key(byte: u8) -> Key {
    Key::from_bytes(&[byte; 32]).unwrap()
}

fn secret() -> Value {
    json!({
        "apiVersion": "v1", "kind": "Secret", "type": "Opaque",
        "metadata": {"name": "db", "namespace": "shop", "annotations": {"team": "a", "a.example/last-applied": "hunter1"}},
        "data": {"token": "aHVudGVyMg==", "wrapped": "aHVu\ndGVyMw==", "gone": null},
        "stringData": {"pin": 73915468},
    })
}

/// Sealed by the hub with key 1, for `east`, whose agent has key 2.
fn sealed(secret: &Value) -> Value {
    let sealer = Sealer { hub: &key(1), cluster: "east", protection: Protection::Sealed(Some(key(2).public())) };
    json!(sealer.manifests(&[Object::from_value(secret)]).unwrap()[0])
}

fn work(cluster: &str, manifest: &Value, hash: &str) -> WorkView {
    let metadata =
        json!({"namespace": format!("fleet-member-{cluster}"), "annotations": {"leeway.dev/content-hash": hash}});
    let work = json!({"metadata": metadata, "spec": {"workload": {"manifests": [manifest]}}});
    serde_json::from_str::<Work>(&work.to_string()).unwrap().into()
}

fn opened(ring: &Keyring, cluster: &str, manifest: &Value) -> Option<Value> {
    let mut work = work(cluster, manifest, "");
    ring.open_secrets(&mut work);
    (!is_sealed(&work.objects[0])).then(|| work.objects[0].to_value().unwrap())
}

fn hub() -> Keyring {
    Keyring::new(Holder::Hub, key(1))
}

fn agent() -> Keyring {
    Keyring::new(Holder::Agent, key(2))
}

#[test]
fn a_sealed_secret_shows_no_value_and_opens_for_the_hub_and_its_agent_alone() {
    let manifest = sealed(&secret());
    for hidden in ["hunter", "aHVudGVy", "73915468", "token"] {
        assert!(!manifest.to_string().contains(hidden), "{hidden} is in {manifest}");
    }
    assert_eq!(manifest["metadata"]["annotations"], json!({"team": "a"}));
    assert_eq!(
        [opened(&hub(), "east", &manifest), opened(&agent(), "east", &manifest)],
        [Some(secret()), Some(secret())]
    );
    for stranger in [Keyring::new(Holder::Hub, key(2)), Keyring::new(Holder::Agent, key(1))] {
        assert_eq!(opened(&stranger, "east", &manifest), None);
    }
}

#[test]
fn a_seal_opens_for_no_other_cluster_or_object() {
    let manifest = sealed(&secret());
    for ring in [hub(), agent()] {
        assert_eq!(opened(&ring, "west", &manifest), None);
        for field in ["name", "namespace"] {
            let mut moved = manifest.clone();
            moved["metadata"][field] = "other".into();
            assert_eq!(opened(&ring, "east", &moved), None, "with another {field}");
        }
    }
}

#[test]
fn what_is_stored_today_stays_readable() {
    let stored: Value = include_str!("stored.json").parse().unwrap();
    assert_eq!(agent().public().unwrap().to_string(), stored["manifest"]["data"]["leeway.dev/sealed"]["agentKey"]);
    for ring in [hub(), agent()] {
        assert_eq!(opened(&ring, "east", &stored["manifest"]), Some(secret()));
    }
    let content_hash = |ring: Keyring, cluster: &str| {
        let mut work = work(cluster, &stored["manifest"], stored["contentHash"].as_str().unwrap());
        ring.open_content_hash(&mut work);
        work.orders.content
    };
    assert_eq!(
        [content_hash(hub(), "east"), content_hash(hub(), "west"), content_hash(agent(), "east")],
        ["abc", "", ""]
    );
}

#[test]
fn a_seal_that_the_hub_cannot_open_is_passed_on_but_hides_no_value_beside_it() {
    let manifest = sealed(&secret());
    assert_eq!(sealed(&manifest), manifest);
    for place in ["data", "stringData"] {
        let mut mixed = manifest.clone();
        mixed[place]["beside"] = "aHVudGVyNA==".into();
        assert!(!sealed(&mixed).to_string().contains("aHVudGVyNA"));
    }
}

#[test]
fn nothing_is_sealed_to_a_weak_key() {
    let zero = PublicKey::parse(&format!("{}=", "A".repeat(43)));
    let sealer = Sealer { hub: &key(1), cluster: "east", protection: Protection::Sealed(zero) };
    let manifest = json!(sealer.manifests(&[Object::from_value(&secret())]).unwrap()[0]);
    assert_eq!(manifest["data"]["leeway.dev/sealed"]["forAgent"], Value::Null);
    let mut work = work("east", &manifest, "abc");
    hub().open_secrets(&mut work);
    assert!(!work.secret_forms.is_empty() && !needs_resealing(&work, sealer.protection, key(1).id()));
}

#[test]
fn a_work_is_resealed_when_either_key_changes_and_not_for_want_of_a_report() {
    let (old, new) = (Protection::Sealed(Some(key(2).public())), Protection::Sealed(Some(key(3).public())));
    let mut ring = hub();
    let is_due = |ring: &Keyring, manifest: &Value, protection| {
        let mut work = work("east", manifest, "abc");
        ring.open_secrets(&mut work);
        needs_resealing(&work, protection, ring.current().id())
    };
    let all = [old, new, Protection::Clear, Protection::Unknown];
    assert_eq!(all.map(|it| is_due(&ring, &sealed(&secret()), it)), [false, true, true, false]);
    assert_eq!(all.map(|it| is_due(&ring, &secret(), it)), [true, true, false, false]);
    assert!(ring.adopt(&key(4)) && !ring.adopt(&key(4)));
    assert!(is_due(&ring, &sealed(&secret()), old));
}

#[test]
fn a_report_counts_across_resealing_but_not_across_an_edit_or_a_restore() {
    let report = json!({"type": "Applied", "status": "True", "reason": "Done", "message": "", "observedGeneration": 2,
        "lastTransitionTime": "2030-01-01T00:00:00Z"});
    let stored = |mut metadata: ObjectMeta, generation| {
        metadata.generation = Some(generation);
        let status = serde_json::from_value(json!({"conditions": [report]})).unwrap();
        WorkView { status, ..WorkView::new(metadata, Default::default(), Vec::new()) }
    };
    let once = stored(ObjectMeta::default(), 2).metadata_for_resealing();
    let twice = stored(once.clone(), 3).metadata_for_resealing();
    let after_edit = stored(once.clone(), 4).metadata_for_resealing();
    let counts = [(once.clone(), 3), (twice.clone(), 4), (once, 4), (after_edit, 5), (twice, 3)]
        .map(|(metadata, generation)| stored(metadata, generation).current("Applied").is_some());
    assert_eq!(counts, [true, true, false, false, false]);
}

#[test]
fn a_member_gets_clear_values_only_if_it_reports_no_key_and_none_is_on_record() {
    let (public, now, earlier) = (key(2).public(), "2030-01-01T00:01:00Z", "2030-01-01T00:00:00Z");
    let protection = |annotations: Value, said: Option<(&str, &str)>| {
        let condition = |(message, time)| json!({"type": "OpensSealedSecrets", "status": "True", "reason": "Leeway", "message": message, "lastTransitionTime": time});
        let agent =
            |said| json!({"type": "MemberAgent", "conditions": [condition(said)], "lastReceivedHeartbeat": now});
        let member = json!({
            "metadata": {"annotations": annotations}, "spec": {"identity": {"kind": "User", "name": "east"}},
            "status": {"agentStatus": Vec::from_iter(said.map(agent))},
        });
        Protection::of(&serde_json::from_value::<MemberCluster>(member).unwrap())
    };
    let (text, sealed) = (public.to_string(), Protection::Sealed(Some(public)));
    let on_record = json!({"leeway.dev/agent-key": text});
    assert_eq!(protection(json!({}), None), Protection::Unknown);
    assert_eq!(protection(json!({}), Some((&text, now))), sealed);
    // A stock agent has taken over.
    assert_eq!(protection(json!({}), Some((&text, earlier))), Protection::Clear);
    for said in [None, Some((text.as_str(), earlier)), Some(("", now)), Some(("garbage", now))] {
        assert_eq!(protection(on_record.clone(), said), sealed, "{said:?}");
    }
    // It was a push member, and its agent has not started yet.
    assert_eq!(protection(json!({}), Some(("", now))), Protection::Sealed(None));
    assert_eq!(protection(json!({"leeway.dev/kubeconfig-secret": "east"}), None), Protection::Sealed(None));
}

fn any_values() -> impl Strategy<Value = Value> {
    let value = prop_oneof![
        "[A-Za-z0-9+/]{0,80}={0,2}".prop_map(Value::from),
        ".{0,40}".prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        Just(Value::Null),
    ];
    prop_oneof![4 => prop::collection::btree_map(".{0,8}", value.clone(), 0..5).prop_map(|it| json!(it)), 1 => value]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_secret_opens_as_it_was_and_takes_the_room_that_was_planned(
        fields in prop::collection::btree_map(prop::sample::select(&["data", "stringData"][..]), any_values(), 0..3),
    ) {
        let mut secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}});
        fields.into_iter().for_each(|(field, values)| secret[field] = values);
        let manifest = sealed(&secret);
        prop_assert!(manifest.to_string().len() <= size_in_work(&Object::from_value(&secret)));
        prop_assert_eq!(opened(&agent(), "east", &manifest), Some(secret));
    }
}
