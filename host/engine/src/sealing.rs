//! Keeps Secrets' values out of Works.
//!
//! Each write of a Work has a new data key, which encrypts the values and is itself encrypted twice:
//!
//! ```text
//! values ◀── data key ◀─┬─ the hub's key, for the hub and its push members
//!                       └─ a pull agent's public key
//! ```
//!
//! A Work is sealed as it is written and opened as it is read, so the planner and the applier see whole Secrets. And
//! since the hub can open what it sealed, a new key needs no render and no rollout.

mod format;
mod keys;
mod open;
mod protection;
mod seal;
#[cfg(test)]
mod tests;
pub mod values;

pub use format::{is_sealed, size_in_work, with_values_of};
pub use keys::{Key, KeyId, PublicKey};
pub use open::{Holder, Keyring};
pub use protection::{Form, Protection, Shortfall, needs_resealing};
pub use seal::{SealError, Sealer};
