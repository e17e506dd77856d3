//! One cluster's objects of one resource, with every version of each for the watches.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::request::{Refusal, Request};
use super::write::Change;

/// The resource version of the first write. No object has 1 on a real server, and the applier counts on that.
const FIRST_VERSION: usize = 2;

/// A namespace and a name.
type Key = (String, String);

#[derive(Clone)]
pub struct Collection(watch::Sender<Contents>);

#[derive(Default)]
struct Contents {
    log: Vec<Written>,
    /// Where in the log each object's latest version is.
    latest: BTreeMap<Key, usize>,
}

struct Written {
    key: Key,
    labels: Value,
    event: &'static str,
    json: String,
}

impl Collection {
    pub fn new() -> Self {
        Self(watch::Sender::default())
    }

    pub fn len(&self) -> usize {
        self.0.borrow().latest.len()
    }

    pub fn writes(&self) -> usize {
        self.0.borrow().log.len()
    }

    pub fn add(&self, object: Value) {
        self.0.send_modify(|contents| drop(contents.store(object)));
    }

    pub fn get(&self, namespace: &str, name: &str) -> Option<String> {
        self.0.borrow().find(namespace, name).map(String::from)
    }

    pub fn write(&self, request: &Request, change: Change) -> Result<String, Refusal> {
        let mut answer = Err(Refusal::not_found());
        self.0.send_modify(|contents| {
            let existing = contents.find(&request.namespace, change.name(request));
            let existing = existing.map(|json| serde_json::from_str(json).expect("it was written from a tree"));
            answer = change.made_to(existing, request).map(|object| match request.parameter("dryRun") {
                "" => contents.store(object),
                _ => object.to_string(),
            });
        });
        answer
    }

    /// A page's token is the list's resource version, and the last key of the page.
    pub fn list(&self, request: &Request) -> String {
        let contents = self.0.borrow();
        let token = serde_json::from_str(request.parameter("continue"));
        let (version, after): (usize, Key) = token.unwrap_or((contents.log.len() + FIRST_VERSION - 1, Key::default()));
        let limit = request.parameter("limit").parse().unwrap_or(usize::MAX);
        let rest =
            contents.latest.range(after.clone()..).map(|(_, at)| &contents.log[*at]).filter(|it| it.key != after);
        let page: Vec<&Written> = rest.filter(|it| request.selects(&it.key, &it.labels)).take(limit).collect();
        let next = page.get(limit - 1).map(|last| json!([version, last.key]).to_string());
        let metadata = json!({"resourceVersion": version.to_string(), "continue": next});
        let items: Vec<&str> = page.iter().map(|it| it.json.as_str()).collect();
        format!(r#"{{"metadata":{metadata},"items":[{}]}}"#, items.join(","))
    }

    pub fn watch(&self, request: &Request) -> Body {
        let seen: usize = request.parameter("resourceVersion").parse().expect("a watch follows a list");
        let seconds = request.parameter("timeoutSeconds").parse().expect("a watch has a timeout");
        let start = (self.0.subscribe(), seen + 1 - FIRST_VERSION, request.clone());
        let lines = stream::unfold(start, |(mut contents, at, request)| async move {
            let line = {
                let contents = contents.wait_for(|contents| at < contents.log.len()).await.ok()?;
                let Written { key, labels, event, json } = &contents.log[at];
                request.selects(key, labels).then(|| format!("{{\"type\":\"{event}\",\"object\":{json}}}\n"))
            };
            Some((line, (contents, at + 1, request)))
        });
        let lines = lines.filter_map(std::future::ready).map(Ok::<_, Infallible>);
        Body::from_stream(lines.take_until(tokio::time::sleep(Duration::from_secs(seconds))))
    }
}

impl Contents {
    fn find(&self, namespace: &str, name: &str) -> Option<&str> {
        Some(&self.log[*self.latest.get(&(namespace.to_owned(), name.to_owned()))?].json)
    }

    fn store(&mut self, mut object: Value) -> String {
        object["metadata"]["resourceVersion"] = json!((self.log.len() + FIRST_VERSION).to_string());
        let text = |field: &str| object["metadata"][field].as_str().unwrap_or_default().to_owned();
        let key = (text("namespace"), text("name"));
        let event = if self.latest.insert(key.clone(), self.log.len()).is_some() { "MODIFIED" } else { "ADDED" };
        let json = object.to_string();
        self.log.push(Written { key, labels: object["metadata"]["labels"].take(), event, json: json.clone() });
        json
    }
}
