//! A policy with only `health`. It gives the verdict in an object's `gate` label, and passes if there is none.

use leeway_sdk::health::{Request, Verdict};
use leeway_sdk::prelude::*;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Gate {
    /// Before this time, in seconds since the Unix epoch, nothing with the label is ready.
    opens_at: u64,
}

impl Policy for Gate {
    const NAME: &str = "gate";
}

impl Health for Gate {
    fn health(&self, Request { live, now, previous, .. }: &Request) -> Result<health::Answer> {
        let Some(label) = live["metadata"]["labels"]["gate"].as_str() else { return Ok(Verdict::Pass.into()) };
        Ok(match label {
            _ if *now < self.opens_at => Verdict::Progressing.because("it is too early").ask_again_at(self.opens_at),
            "open" => Verdict::Ready.because(format!("the gate is open, and it was {previous:?}")),
            "shut" => Verdict::Progressing.because("the gate is shut"),
            "broken" => Verdict::Failed.because("the gate is broken"),
            "mute" => Verdict::Failed.into(),
            "tell" => Verdict::Progressing.because(live["data"].to_string()),
            other => panic!("there is no gate {other}"),
        })
    }
}

leeway_sdk::export!(Gate: health);
