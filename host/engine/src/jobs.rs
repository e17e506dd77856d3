//! The record of a Work's Jobs that have run. A Job that was cleaned up is not created again, and keeps its health.

use std::collections::BTreeMap;

use leeway_api::condition::shortened;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// All of a Work's endings share one annotation.
const LONGEST_TEXT: usize = 200;

/// Both maps go by an object's key. They are stored apart, because agents of version 0.1 read `versions` too.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CompletedJobs {
    /// The version of the manifest that must not run again.
    pub versions: BTreeMap<String, String>,
    pub endings: BTreeMap<String, Ending>,
}

/// The condition that ended a Job.
#[derive(Clone, Debug, Deserialize, Hash, PartialEq, Serialize)]
pub struct Ending {
    /// Of the manifest. An agent of version 0.1 moves `versions` on and leaves the endings.
    version: String,
    #[serde(rename = "type")]
    kind: String,
    reason: String,
    message: String,
}

impl CompletedJobs {
    pub fn contains(&self, key: &str, version: &str) -> bool {
        self.versions.get(key).is_some_and(|noted| noted == version)
    }

    pub fn ending(&self, key: &str, version: &str) -> Option<&Ending> {
        self.endings.get(key).filter(|ending| ending.version == version)
    }

    /// Notes that this version is not to run again, and how `job` ended if it has.
    pub fn note(&mut self, key: &str, version: &str, job: &Value) {
        self.forget(key);
        self.versions.insert(key.to_owned(), version.to_owned());
        if let Some(condition) = final_condition(job) {
            let text = |field: &str| shortened(condition[field].as_str().unwrap_or_default(), LONGEST_TEXT);
            let ending = Ending {
                version: version.into(),
                kind: text("type"),
                reason: text("reason"),
                message: text("message"),
            };
            self.endings.insert(key.to_owned(), ending);
        }
    }

    pub fn forget(&mut self, key: &str) {
        self.versions.remove(key);
        self.endings.remove(key);
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.versions.retain(|key, _| is_wanted(key));
        self.endings.retain(|key, _| is_wanted(key));
    }
}

/// Whether a Job has run to its end, well or badly.
pub fn has_finished(job: &Value) -> bool {
    final_condition(job).is_some()
}

/// What the `health` hook is shown of a Job that is gone.
pub fn as_it_ended(mut manifest: Value, ending: Option<&Ending>) -> Value {
    let condition = |Ending { kind, reason, message, .. }: &Ending| json!({"type": kind, "status": "True", "reason": reason, "message": message});
    manifest["status"] = json!({"conditions": Vec::from_iter(ending.map(condition))});
    manifest
}

fn final_condition(job: &Value) -> Option<&Value> {
    let mut conditions = job["status"]["conditions"].as_array()?.iter();
    conditions.find(|it| matches!(it["type"].as_str(), Some("Complete" | "Failed")) && it["status"] == "True")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ending_speaks_only_of_the_run_that_it_ended() {
        let failed = json!({"type": "Failed", "status": "True", "reason": "DeadlineExceeded", "message": "too slow"});
        let mut jobs = CompletedJobs::default();
        jobs.note("migrate", "one", &json!({"status": {"conditions": [failed]}}));
        assert_eq!(as_it_ended(json!({}), jobs.ending("migrate", "one"))["status"]["conditions"], json!([failed]));

        // As an agent of version 0.1 would leave the record.
        jobs.versions.insert("migrate".into(), "two".into());
        assert!(jobs.contains("migrate", "two"));
        assert_eq!(jobs.ending("migrate", "two"), None);

        jobs.note("migrate", "one", &json!({"status": {"active": 1}}));
        assert!(jobs.contains("migrate", "one"));
        assert_eq!(jobs.ending("migrate", "one"), None);
    }
}
