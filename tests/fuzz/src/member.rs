//! The parsers of what a member, or anyone on one, can write. Each check gives up on input that the parser refuses.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kube::api::ObjectMeta;
use leeway_api::cluster::MemberStatus;
use leeway_api::condition::Observation;
use leeway_engine::census::{self, Node, Pod, Totals};
use leeway_engine::fields;
use leeway_engine::sealing::values;
use leeway_engine::secrets::{REDACTED, SecretValues};
use leeway_engine::work::{Format, WorkView};
use serde_json::{Value, json};

/// A Node on the first line, then a Pod. A Pod leaves no more room than there was.
pub fn census(text: &str) -> Option<()> {
    let (node, pod) = text.split_once('\n')?;
    let (node, pod): (Node, Pod) = (serde_json::from_str(node).ok()?, serde_json::from_str(pod).ok()?);
    let totals = Totals::of([&node].into_iter());
    let (before, after) = (totals.available([].into_iter()), totals.available([&pod].into_iter()));
    assert_eq!(before.max(after), before);
    Some(())
}

/// What the hub keeps of a member's status can be stored and read again.
pub fn status(text: &str) -> Option<()> {
    let mut status: MemberStatus = serde_json::from_str(text).ok()?;
    census::vet(&mut status, 60);
    let seen = Observation { generation: None, time: Timestamp::UNIX_EPOCH };
    status.conditions = census::conditions(&status, &[], seen).into_iter().collect();
    let stored = json!(status);
    assert_eq!(json!(serde_json::from_value::<MemberStatus>(stored.clone()).expect("it can be read")), stored);
    Some(())
}

/// A Work's annotations, each on a line as `NAME VALUE`. Orders that can be read mean the same once they are written.
pub fn orders(text: &str) -> Option<()> {
    let read = |annotations: BTreeMap<String, String>| {
        let metadata = ObjectMeta { annotations: Some(annotations), ..ObjectMeta::default() };
        WorkView::new(metadata, Default::default(), Vec::new()).orders
    };
    let given = text.lines().filter_map(|line| line.split_once(' '));
    let mut orders = read(given.map(|(name, value)| (format!("leeway.dev/{name}"), value.to_owned())).collect());
    if matches!(orders.format, Format::Unreadable(_)) {
        return None;
    }
    orders.format = Format::Current;
    let written = orders.to_annotations().into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    assert_eq!(read(written.collect()), orders);
    Some(())
}

/// An agent knows its Work's data key, and so can seal any bytes. They cannot make a Secret another object.
pub fn sealed_values(text: &str) -> Option<()> {
    let rest = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db", "namespace": "shop"}});
    let secret = values::put_back(rest.clone(), text.as_bytes())?;
    assert_eq!(leeway_engine::id_of(&secret), leeway_engine::id_of(&rest));
    let mut emptied = secret.clone();
    let bytes = values::take(&mut emptied);
    assert!(!values::has_any(&emptied));
    assert_eq!(values::put_back(emptied, &bytes), Some(secret));
    Some(())
}

/// A Secret's value, between what a status says before and after it. Each is on a line.
pub fn echoes(text: &str) -> Option<()> {
    let [before, value, after] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { return None };
    let values = SecretValues::of([json!({"stringData": {"key": value}})], None);
    let mut status = json!(format!("{before}{value}{after}"));
    values.redact(&mut status, &|_| true);
    // A shorter one counts only as a word of its own.
    assert!(value.trim_ascii().len() < 8 || status == REDACTED);
    Some(())
}

/// A manifest on the first line, then a live object. Departing fields are taken once, and no manager is dropped.
pub fn managed_fields(text: &str) -> Option<()> {
    let (desired, live) = text.split_once('\n')?;
    let (desired, mut live): (Value, Value) = (desired.parse().ok()?, live.parse().ok()?);
    drop(fields::dropped(&leeway_engine::id_of(&live).kind, &desired, &live));
    let taken = fields::take_departing_fields(&live, &desired, "ours")?;
    let entries = &mut live["metadata"]["managedFields"];
    assert_eq!(taken.as_array().map(Vec::len), entries.as_array().map(Vec::len));
    *entries = taken;
    assert_eq!(fields::take_departing_fields(&live, &desired, "ours"), None);
    Some(())
}
