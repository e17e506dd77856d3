//! Talking to an API server: requests, discovery, watch caches, leases and events.

mod api;
pub mod cache;
mod catalog;
mod connections;
mod endpoint;
mod error;
pub(crate) mod events;
pub mod lease;
mod raw;
mod resource;
#[cfg(test)]
pub(crate) mod scripted;
mod watch;

pub use api::{Api, Side};
pub(crate) use catalog::{Catalog, Served, Survey};
pub use endpoint::Endpoint;
pub use error::Error;
pub(crate) use error::is_unconvertible;
pub use raw::Raw;
pub use resource::Resource;
