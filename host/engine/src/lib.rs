//! Turns inputs into decisions, with no network. The CLI prints those decisions, and the controller carries them out.
//!
//! ```text
//! Inventory ── select ──┐
//! Clusters ──── pick ───┼─▶ render ─▶ pack ─▶ rollout ─▶ Work ─▶ judge ─▶ ownership, removal
//! overrides, Policies ──┘
//! ```

pub mod availability;
mod byproducts;
mod cluster;
pub mod envelope;
pub mod fields;
pub mod inventory;
pub mod judge;
pub mod kinds;
mod object;
pub mod ownership;
pub mod pack;
pub mod pick;
pub mod policy;
pub mod removal;
pub mod render;
pub mod rollout;
pub mod secrets;
pub mod select;
pub mod strip;
pub mod validate;
pub mod volumes;
pub mod warnings;

pub use cluster::{Cluster, Labels, label_selector_fits};
pub use object::{Object, Pool, id_of};
