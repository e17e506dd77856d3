//! The bundled policies' parsers. Each check gives up on input that the parser refuses.

use std::sync::LazyLock;

use leeway_sdk::path::Path;
use regex_bites::Regex;
use serde_json::{Value, json};

use crate::plugins::merge::{embedded, set};
use crate::plugins::ocm::select::Rule;
use crate::plugins::route::{Prefix, Route, Routes};
use crate::plugins::{quantity, variables};
use crate::{CLUSTER, OBJECT};

/// An override's value stays a string, whatever is filled into it.
pub fn variables(text: &str) -> Option<()> {
    let filled = variables::Template::new(Some(text.into())).fill(&CLUSTER).ok()?;
    let filled: String = filled.parse().expect("it is a string");
    if !text.contains("-LABEL-KEY-") {
        assert_eq!(filled, text.replace("${MEMBER-CLUSTER-NAME}", &CLUSTER.name));
    }
    Some(())
}

/// Two lines. If they are taken for one amount, both are quantities and have about the same value.
pub fn quantity(text: &str) -> Option<()> {
    static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)(?:([KMGTPE])i|([numkMGTPE]))?$").unwrap()
    });
    let (left, right) = text.split_once('\n').filter(|(left, right)| quantity::equal(&json!(left), &json!(right)))?;
    let [left, right] = [left, right].map(|text| {
        let parts = GRAMMAR.captures(text).expect("it is a quantity");
        let power =
            |group, units: &str| parts.get(group).and_then(|unit| units.find(unit.as_str())).map(|at| at as i32);
        let scale =
            1024_f64.powi(power(2, " KMGTPE").unwrap_or(0)) * 1e3_f64.powi(power(3, "num kMGTPE").unwrap_or(3) - 3);
        parts[1].parse::<f64>().expect("it is a number") * scale
    });
    assert!((left - right).abs() <= 1.001e-9 + left.abs() * 1e-12, "{left} is not {right}");
    Some(())
}

/// A JSONPath or a pointer selects only what is there.
pub fn json_path(text: &str) -> Option<()> {
    let form = if text.starts_with('/') { "jsonPointers" } else { "jsonPaths" };
    for found in serde_json::from_value::<Rule>(json!({form: [text]})).ok()?.select(&OBJECT).ok()? {
        assert!(OBJECT.pointer(&found).is_some(), "{found}");
    }
    Some(())
}

/// Lines of `from`, `to` and an image. It moves once, and keeps its digest.
pub fn image(text: &str) -> Option<()> {
    let mut lines = text.lines();
    let mut prefix = || Prefix::try_from(lines.next()?.to_owned()).ok();
    let (from, to, image) = (prefix(), prefix()?, lines.next()?);
    let routes = Routes::new(vec![Route { rule: 1, from: from.as_ref(), to }]).ok()?;
    let (moved, _) = routes.moved(image).ok()??;
    assert_eq!(routes.moved(&moved).expect("it was accepted before"), None, "{moved}");
    let last_part = image.rsplit('/').next()?;
    assert!(last_part.rsplit_once('@').is_none_or(|(_, digest)| moved.ends_with(digest)), "{moved}");
    Some(())
}

/// A path on the first line, then YAML or JSON. A second edit changes nothing, and JSON stays JSON.
pub fn embedded(text: &str) -> Option<()> {
    let (path, text) = text.split_once('\n')?;
    let path = Path::try_from(path.to_owned()).ok()?;
    let change = |document: &mut Value| set::merge(document, &path, &json!(7)).map(drop);
    let edited = embedded::edit(text, change).ok()?;
    // The change may itself undo the key by which it picks an item.
    if !path.to_string().contains('[') {
        assert_eq!(embedded::edit(&edited, change).ok().as_ref(), Some(&edited));
    }
    let mut tree: Value = text.parse().ok()?;
    change(&mut tree).expect("the text took the same change");
    assert_eq!(edited.parse::<Value>().ok(), Some(tree), "{edited}");
    Some(())
}
