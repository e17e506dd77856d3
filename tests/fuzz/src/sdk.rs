//! The SDK's parsers. Each check gives up on input that the parser refuses.

use leeway_sdk::path::Path;
use leeway_sdk::{Document, pointer, template};
use serde_json::Value;

use crate::{CLUSTER, OBJECT};

/// A pointer on the first line, then JSON. A document reads and edits as a tree does.
pub fn document(text: &str) -> Option<()> {
    let (at, json) = text.split_once('\n')?;
    let (original, tree) = (Document::from_json(json.to_owned()).ok()?, json.parse::<Value>().ok());
    let read = |document: &Document| document.parse::<Value>().ok();
    let (found, mut shrunk, mut grown) = (original.get(at).and_then(read), original.clone(), original.clone());
    let (removed, set) = (shrunk.remove(at), grown.set(at, "new"));

    let mut tree = tree?;
    assert_eq!(read(&original).as_ref(), Some(&tree));
    assert_eq!(found.as_ref(), tree.pointer(at));
    if set.is_ok() && !pointer::segments(at).any(|segment| segment == "-") {
        assert_eq!(grown.string(at).as_deref(), Some("new"));
    }
    assert_eq!(removed.as_ref().and_then(read), pointer::remove(&mut tree, at));
    assert_eq!(read(&shrunk), Some(tree));
    Some(())
}

/// A path finds only what is there.
pub fn path(text: &str) -> Option<()> {
    for found in Path::try_from(text.to_owned()).ok()?.find(&OBJECT) {
        assert!(OBJECT.pointer(&found).is_some(), "{found}");
    }
    Some(())
}

/// Any text can be escaped, and what `check` says of a template holds when it is filled in.
pub fn template(text: &str) -> Option<()> {
    assert_eq!(template::fill(&text.replace("${", "$${"), &CLUSTER).ok().as_deref(), Some(text));
    let filled = template::fill(text, &CLUSTER).ok();
    match template::check(text) {
        Ok(None) => {}
        fixed => assert_eq!(filled, fixed.ok().flatten()),
    }
    Some(())
}
