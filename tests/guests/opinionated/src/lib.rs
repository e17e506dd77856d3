//! A policy with a say in every hook. It labels what it renders, and acts on an object's `opinion` label.

use std::fmt::Debug;

use leeway_sdk::drift::{Action, Decision};
use leeway_sdk::prelude::*;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Opinionated {
    /// The value of the label `marked`.
    mark: Option<String>,
    /// Whether to log all that it is given.
    logs: bool,
}

impl Policy for Opinionated {
    const NAME: &str = "opinionated";
}

impl Opinionated {
    fn log(&self, input: &impl Debug) {
        if self.logs {
            eprintln!("given {input:?}");
        }
    }
}

fn opinion(object: &Value) -> &str {
    object["metadata"]["labels"]["opinion"].as_str().unwrap_or_default()
}

impl Render for Opinionated {
    fn render(&self, object: &mut Document, _: &Cluster) -> Result<render::Answer> {
        self.log(object);
        assert_ne!(opinion(&object.parse()?), "trap-in-render");
        object.set("/metadata/labels/marked", self.mark.as_deref().unwrap_or("yes"))?;
        Ok(render::Verdict::Deliver.into())
    }
}

impl Drift for Opinionated {
    fn drift(&self, request: &drift::Request) -> Result<drift::Answer> {
        self.log(request);
        let live = request.live.as_ref().map(opinion);
        assert_ne!(live, Some("trap-in-drift"));
        Ok(match (live, request.previous.clone()) {
            (Some("frozen"), Some(so_far)) => {
                drift::Verdict::Decide(Decision { action: Action::Hold("Frozen".into()), ..so_far })
                    .because("it is frozen")
            }
            _ => drift::Verdict::Pass.into(),
        })
    }
}

impl Takeover for Opinionated {
    fn takeover(&self, request: &takeover::Request) -> Result<takeover::Answer> {
        self.log(request);
        Ok(match opinion(&request.live) {
            "keep-out" => takeover::Verdict::Refuse.because("it says to keep out"),
            "take-me" => takeover::Verdict::Adopt.into(),
            _ => takeover::Verdict::Pass.into(),
        })
    }
}

impl Remove for Opinionated {
    fn remove(&self, request: &remove::Request) -> Result<remove::Answer> {
        self.log(request);
        Ok(match opinion(&request.live) {
            "precious" => remove::Verdict::Hold.because("it is precious"),
            _ => remove::Verdict::Delete.into(),
        })
    }
}

leeway_sdk::export!(Opinionated: render, drift, takeover, remove);
