//! Loads, checks, limits and calls Wasm policies. No other crate names wasmtime.
//!
//! A [`Module`] is compiled once. Each call runs in a fresh instance, under [`Limits`], with nothing to reach for:
//! the WASI that guests link against is a stand-in with no access to the system behind it.

pub mod answer;
mod failure;
mod hooks;
mod limits;
mod module;
mod runtime;
mod wasi;

pub use failure::{Failure, LoadError};
pub use hooks::{Describe, Drift, Health, Hook, HookName, Remove, Render, Takeover, Tolerate};
pub use limits::{Limits, MAX_MODULE_BYTES};
pub use module::{Call, Module, Usage, digest_of};
pub use runtime::Sandbox;
