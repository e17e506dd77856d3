//! What came of one manifest. It holds no Secret value.

use leeway_api::condition::shortened;
use leeway_api::drift::Record;
use leeway_api::work::{Identifier, MOST_DIFFERENCES, ObservedStatus, PatchDetail};
use leeway_sandbox::answer::{Difference, Readiness};

use crate::Object;
use crate::judge::Assessed;

const LONGEST_VALUE: usize = 1024;
/// Leaves room in the Work's own condition for the object's name and a count.
const LONGEST_HEALTH_MESSAGE: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub state: State,
    pub message: String,
    /// Why an applied object is available or not.
    pub health_message: String,
    /// The first of them, with long values cut.
    pub differences: Vec<PatchDetail>,
    pub omitted_differences: usize,
    pub record: Record,
    /// The object's UID, if it is ours. Its differences are then drift.
    pub owned: Option<String>,
    /// The live object's.
    pub generation: Option<i64>,
    /// The kind's plural, once that is known.
    pub resource: String,
    /// Each Shadow policy that would decide otherwise, and how.
    pub shadowed: Vec<(String, String)>,
    /// The live object's, if it is applied and the Work asks for it.
    pub status: Option<ObservedStatus>,
    /// See [`Redactor::withholds`](crate::mirror::Redactor::withholds).
    pub is_status_withheld: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// Progressing until [`Report::set_health`] is called.
    Applied(Readiness),
    /// Under `ReportDiff`. It is degraded if the dry run was refused.
    Compared { degraded: bool },
    /// With the condition's reason.
    Failed(String),
}

impl Report {
    pub fn new(state: State, message: impl Into<String>) -> Self {
        Self {
            state,
            message: message.into(),
            health_message: String::new(),
            differences: Vec::new(),
            omitted_differences: 0,
            record: Record::default(),
            owned: None,
            generation: None,
            resource: String::new(),
            shadowed: Vec::new(),
            status: None,
            is_status_withheld: false,
        }
    }

    pub fn failed(reason: &str, message: impl ToString) -> Self {
        Self::new(State::Failed(reason.to_owned()), message.to_string())
    }

    /// Takes in what the `health` chain says of an applied object, and what it would say with each Shadow policy.
    pub fn set_health(&mut self, enforced: &Assessed, shadows: &[(String, Assessed)]) {
        let State::Applied(readiness) = &mut self.state else { return };
        *readiness = enforced.readiness;
        self.health_message = shortened(&enforced.message(), LONGEST_HEALTH_MESSAGE);
        for (policy, tried) in shadows {
            // An object counts once for each policy.
            let is_counted = self.shadowed.iter().any(|(other, _)| other == policy);
            if tried.readiness == enforced.readiness || is_counted {
                continue;
            }
            let mut change = format!("would call it {}, not {}", tried.readiness.name(), enforced.readiness.name());
            if !tried.reasons.is_empty() {
                change = format!("{change}: {}", tried.message());
            }
            self.shadowed.push((policy.clone(), change));
        }
    }

    pub fn with_differences(mut self, differences: &[Difference]) -> Self {
        let cut = |value: &Option<String>| value.as_deref().map(|text| shortened(text, LONGEST_VALUE));
        let detail = |Difference { path, value_in_hub, value_in_member }: &Difference| PatchDetail {
            path: shortened(path, LONGEST_VALUE),
            value_in_hub: cut(value_in_hub),
            value_in_member: cut(value_in_member),
        };
        self.differences = differences.iter().take(MOST_DIFFERENCES).map(detail).collect();
        self.omitted_differences = differences.len() - self.differences.len();
        self
    }
}

pub fn identifier(ordinal: usize, object: &Object, resource: &str) -> Identifier {
    let id = object.id();
    Identifier {
        ordinal: ordinal as i64,
        group: id.kind.group.clone(),
        version: object.version().to_owned(),
        kind: id.kind.name.clone(),
        resource: resource.to_owned(),
        namespace: id.namespace.clone(),
        name: id.name.clone(),
    }
}
