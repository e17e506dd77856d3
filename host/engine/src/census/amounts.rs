//! CPU and memory, in the Kubernetes scheduler's units.

use std::iter::Sum;
use std::ops::Add;

use leeway_sdk::Quantity;
use serde::Deserialize;

/// The most that Kubernetes counts of anything. Any user can write a Pod that asks for more, so sums stop here.
const MOST: u64 = i64::MAX.unsigned_abs();

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amounts {
    pub millicores: u64,
    pub bytes: u64,
}

impl Amounts {
    pub fn max(self, other: Self) -> Self {
        self.combine(other, u64::max)
    }

    pub fn saturating_sub(self, other: Self) -> Self {
        self.combine(other, u64::saturating_sub)
    }

    /// By the resource's name, as quantities.
    pub fn quantities(self) -> [(&'static str, String); 2] {
        let shortest = |text: String| text.parse::<Quantity>().map_or(text, |quantity| quantity.to_string());
        [("cpu", shortest(format!("{}m", self.millicores))), ("memory", shortest(self.bytes.to_string()))]
    }

    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self { millicores: operation(self.millicores, other.millicores), bytes: operation(self.bytes, other.bytes) }
    }
}

impl Add for Amounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, |left, right| left.saturating_add(right).min(MOST))
    }
}

impl Sum for Amounts {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

/// A list of resources as an API server writes it.
#[derive(Default, Deserialize)]
pub struct ResourceList {
    cpu: Option<String>,
    memory: Option<String>,
}

impl ResourceList {
    pub fn amounts(&self) -> Amounts {
        self.or(Amounts::default())
    }

    /// Its amounts, with those of `fallback` for the resources that it does not name.
    pub fn or(&self, fallback: Amounts) -> Amounts {
        Amounts {
            millicores: self.cpu.as_deref().map_or(fallback.millicores, millicores),
            bytes: self.memory.as_deref().map_or(fallback.bytes, bytes),
        }
    }
}

/// The server stores whole millicores. A quantity of its own fails to parse only by being too large.
fn millicores(text: &str) -> u64 {
    text.parse().map_or(MOST, |cores: Quantity| MOST.min((cores.as_f64() * 1000.0).round() as u64))
}

fn bytes(text: &str) -> u64 {
    let Ok(quantity) = text.parse::<Quantity>() else { return MOST };
    quantity.as_i64().unwrap_or(quantity.as_f64().ceil() as i64).try_into().unwrap_or(0)
}
