//! Carries out the engine's decisions against API servers.
//!
//! ```text
//! hub:    placements, overrides, policies, objects ─▶ hub::placement ─▶ Works
//! agent:  Works ─▶ applier ─▶ the member's objects, and the Works' status
//! ```
//!
//! The agent is one piece of code. It runs in the member as `leeway agent`, or in the hub once for each push member.

pub mod agent;
mod applier;
pub mod hub;
mod keys;
pub mod modules;
pub mod oci;
mod queue;
pub mod server;
pub mod signing;
mod supervisor;
pub mod telemetry;
mod work;

pub use applier::Inspector;
