//! A member may scale a workload up, to a limit, but not down.

use leeway_sdk::prelude::*;
use leeway_sdk::tolerate::{Answer, Request, Verdict};

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct ScaleUp {
    most: u64,
}

impl Policy for ScaleUp {
    const NAME: &str = "scale-up";
}

impl Tolerate for ScaleUp {
    fn tolerate(&self, Request { desired, live, .. }: &Request) -> Result<Answer> {
        let [wanted, current] = [desired, live].map(|object| object["spec"]["replicas"].as_u64().unwrap_or(1));
        Ok(if current > wanted && current <= self.most {
            Verdict::leave(["/spec/replicas"]).because("scaling up is allowed")
        } else {
            Verdict::default().into()
        })
    }
}

leeway_sdk::export!(ScaleUp: tolerate);
