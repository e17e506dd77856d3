//! Turns inputs into decisions, with no network. The CLI prints those decisions, and the controller carries them out.
//!
//! ```text
//! select, overrides, policies ─▶ Revision ─┐
//! members ──────────── pick ───▶ Schedule ─┼─▶ plan ─▶ Work ─▶ judge ─▶ apply, removal
//! render ──────────────────────────────────┘
//! ```

pub mod apply;
pub mod budget;
mod byproducts;
pub mod census;
mod cluster;
pub mod confinement;
pub mod controls;
pub mod envelope;
pub mod fields;
mod grants;
pub mod history;
pub mod inventory;
pub mod jobs;
pub mod judge;
pub mod kinds;
mod member;
pub mod mirror;
mod object;
pub mod ownership;
pub mod pack;
pub mod pick;
pub mod plan;
pub mod policy;
pub mod removal;
pub mod render;
pub mod revision;
pub mod rollout;
pub mod sealing;
pub mod secrets;
pub mod select;
pub mod snapshots;
pub mod status_copy;
pub mod strip;
pub mod summary;
pub mod validate;
pub mod volumes;
pub mod warnings;
pub mod work;

pub use cluster::{Cluster, Labels, label_selector_fits};
pub use member::Member;
pub use object::{Object, Pool, id_of};
