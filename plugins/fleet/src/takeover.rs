//! The `takeover` hook: KubeFleet's decision table for an object that is not ours.

use leeway_sdk::WhenToTakeOver;
use leeway_sdk::prelude::*;
use leeway_sdk::takeover::{Request, Verdict};

use crate::Fleet;

impl Takeover for Fleet {
    fn takeover(&self, Request { strategy, owners, differences, .. }: &Request) -> Result<takeover::Answer> {
        Ok(if strategy.when_to_take_over == WhenToTakeOver::Never {
            Verdict::Leave.because("it was there first, and whenToTakeOver is Never")
        } else if let Some(owner) = owners.iter().find(|owner| owner.placement) {
            Verdict::Refuse.because(format!("the Work {} placed it first", owner.name))
        } else if let Some(owner) = owners.first().filter(|_| !strategy.allow_co_ownership) {
            Verdict::Refuse.because(format!("{} {} owns it, and allowCoOwnership is false", owner.kind, owner.name))
        } else if strategy.when_to_take_over == WhenToTakeOver::IfNoDiff && !differences.is_empty() {
            Verdict::Refuse.because("it differs from the manifest, and whenToTakeOver is IfNoDiff")
        } else {
            Verdict::Adopt.into()
        })
    }
}
