//! The CLI's parsers. Each check gives up on input that the parser refuses.

use leeway_api::drift::{self, ObjectName};
use leeway_api::placement::Placement;
use leeway_api::{Kind, PLACEMENT_GROUP, condition, drain, progress};
use leeway_engine::controls::Controls;
use leeway_engine::validate;
use serde_json::{Value, json};

use crate::base::outline::{Node, Outline};
use crate::input::{schema, yaml};

/// Each document becomes JSON, which means the same when it is read as YAML in turn.
pub fn yaml(text: &str) -> Option<()> {
    for (_, json) in yaml::documents(text).ok()? {
        let tree: Value = json.parse().expect("it is JSON");
        // YAML forbids some characters that JSON leaves unescaped.
        if json.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') {
            let again = yaml::documents(&json).expect("JSON is YAML");
            assert_eq!(again[0].1.parse::<Value>().ok(), Some(tree), "{json}");
        }
    }
    Some(())
}

/// An outline of JSON has the values that a tree has.
pub fn outline(text: &str) -> Option<()> {
    fn tree_of(node: Node) -> Value {
        if node.is_map() {
            node.members().map(|(key, value)| (key.content(), tree_of(value))).collect()
        } else if node.is_list() {
            node.children().map(tree_of).collect()
        } else {
            node.text().parse().expect("it is one value")
        }
    }
    let tree: Value = text.parse().ok()?;
    assert_eq!(tree_of(Outline::of(text).root()), tree);
    Some(())
}

/// A placement as JSON is accepted or refused by its CRD's rules and then by the hub's, whatever it holds.
pub fn placement(text: &str) -> Option<()> {
    let object = text.parse().ok().filter(Value::is_object)?;
    drop(schema::check(&Kind::new(PLACEMENT_GROUP, "ClusterResourcePlacement"), object));
    let placement: Placement = serde_json::from_str(text).ok()?;
    if validate::placement(&placement).is_ok() {
        assert!(Controls::of(&placement).expect("a valid placement has controls").progress_deadline.is_positive());
    }
    let requests = drift::requests_of(&placement.metadata).ok()?;
    assert_eq!(serde_json::from_value(json!(requests)).ok(), Some(requests));
    Some(())
}

/// An object's name can be written and read again.
pub fn object_name(text: &str) -> Option<()> {
    let name: ObjectName = text.parse().ok()?;
    assert_eq!(name.to_string().parse().as_ref(), Ok(&name));
    assert!(name.is_same(&name));
    Some(())
}

/// No words from a member change the numbers in a placement's conditions, or speak for another member.
pub fn messages(words: &str) -> Option<()> {
    let saying =
        |kind, message: String| condition::Condition { message, ..condition::new(kind, true, "Any", "", None) };
    let any = saying(progress::REFRESHED, words.to_owned());
    let _ = (progress::revision_of(&any), progress::counts_of(&any), progress::ready_meanwhile(&any));

    let counted = saying(progress::PROGRESSING, progress::about(7, &format!("{}; {words}", progress::counts(2, 5))));
    assert_eq!((progress::revision_of(&counted), progress::counts_of(&counted)), (Some(7), Some((2, 5))));
    let draining = [saying(drain::DRAINING, drain::Report::Stays(words.to_owned()).to_line("east"))];
    assert!(matches!(drain::Report::on("east", &draining), Some(drain::Report::Stays(_))));
    assert_eq!(drain::Report::on("west", &draining), None);
    Some(())
}
