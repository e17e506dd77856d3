//! Cluster API's two-way merge: a merge patch that sets what the manifest sets, and leaves all else alone.

mod intent;
mod patch;

use leeway_sdk::drift::{Action, Difference, Outcome};
use leeway_sdk::prelude::*;
use leeway_sdk::{merge_patch, pointer};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct TwoWay {
    /// Each is a list of literal keys.
    ignore_paths: Vec<Vec<String>>,
}

impl Policy for TwoWay {
    const NAME: &str = "two-way";

    fn check(&self) -> Result<()> {
        for path in &self.ignore_paths {
            if path.is_empty() || intent::IDENTITY.contains(&pointer_to(path).as_str()) {
                let advice = "name a field other than the object's identity, as in [spec, replicas]";
                return Err(format!("ignorePaths cannot hold {path:?}: {advice}").into());
            }
        }
        Ok(())
    }
}

fn pointer_to(path: &[String]) -> String {
    path.iter().fold(String::new(), |parent, key| pointer::child(&parent, key))
}

/// Names the ignored fields, so that `fleet` does not hold an object for them under `IfNotDrifted`.
impl Tolerate for TwoWay {
    fn tolerate(&self, tolerate::Request { desired, live, .. }: &tolerate::Request) -> Result<tolerate::Answer> {
        let enters_list = |path: &[String], object: &Value| {
            (1..path.len()).any(|end| object.pointer(&pointer_to(&path[..end])).is_some_and(Value::is_array))
        };
        let paths = self.ignore_paths.iter().filter(|path| !enters_list(path, desired) && !enters_list(path, live));
        let paths: Vec<String> = paths.map(|path| pointer_to(path)).collect();
        // The object goes on unchanged, since a patch need not mention those fields at all.
        let desired = (!paths.is_empty()).then(|| desired.clone());
        Ok(tolerate::Verdict { paths, desired, ask_again_at: None }.into())
    }
}

impl Drift for TwoWay {
    fn drift(&self, request: &drift::Request) -> Result<drift::Answer> {
        let intent = intent::of(request.desired(), &self.ignore_paths);
        let Some(live) = &request.live else {
            let mut object = patch::merged(&Value::Null, &intent);
            for field in intent::IDENTITY.into_iter().filter(|field| request.desired().pointer(field).is_some()) {
                pointer::copy(request.desired(), &mut object, field);
            }
            let has_spec_changes = object.get("spec").is_some();
            request.stamp(&mut object);
            return Ok(answer(request, vec![Difference::missing_object()], Action::Create(object), has_spec_changes));
        };

        // The server has just taken this patch. What still differs is its own doing, such as defaults inside a list.
        if request.last_write.as_ref().is_some_and(|write| write.outcome != Outcome::Refused) {
            return Ok(answer(request, Vec::new(), Action::None, false));
        }

        let mut patch = merge_patch::between(live, &patch::merged(live, &intent));
        let (differences, has_spec_changes) = (patch::differences(&patch, live), patch.get("spec").is_some());
        if differences.is_empty() && !request.needs_stamp() {
            return Ok(answer(request, differences, Action::None, false));
        }
        request.stamp(&mut patch);
        Ok(answer(request, differences, Action::MergePatch(patch), has_spec_changes))
    }
}

fn answer(request: &drift::Request, differences: Vec<Difference>, action: Action, in_spec: bool) -> drift::Answer {
    let decision = request.permitted(differences, action);
    let has_changes = !decision.differences.is_empty();
    let has_spec_changes = has_changes && in_spec;
    let answer = drift::Answer::from(drift::Verdict::Decide(decision))
        .with_details(&json!({"hasChanges": has_changes, "hasSpecChanges": has_spec_changes}));
    if has_spec_changes && request.live.is_some() { answer.because("its spec differs") } else { answer }
}

leeway_sdk::export!(TwoWay: tolerate, drift);

#[cfg(test)]
mod tests;
