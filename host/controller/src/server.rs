//! Talking to an API server: requests, discovery, watched copies, leases and events.

mod api;
mod catalog;
mod error;
pub(crate) mod events;
pub mod lease;
pub(crate) mod mirror;
mod raw;
mod resource;

pub use api::{Api, Endpoint, Side};
pub(crate) use catalog::{Catalog, Served, Survey};
pub use error::Error;
pub(crate) use error::is_unconvertible;
pub use raw::Raw;
pub use resource::Resource;
