//! Drives the built `leeway` binary, with no API server.

mod authoring;
mod base;
mod base_output;
mod base_removals;
mod bundled;
mod cases;
mod cel;
mod crds;
mod diff;
mod gitops;
mod guarantees;
mod health;
mod input;
mod loading;
mod picking;
mod registry;
mod released;
mod render;
mod replay;
mod sandbox;
mod signing;
mod support;
mod trees;
mod wrap;
