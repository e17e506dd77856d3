//! Leeway with stock KubeFleet on the other side of the Work, and swapped in for either half of a running fleet.
//!
//! `just interop` runs these. `KUBEFLEET_BIN` names a folder with `hubagent`, `memberagent` and `crds/`.

mod our_agent;
mod our_hub;
mod shop;
mod stock;
