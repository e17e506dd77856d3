//! Leeway against real API servers. Tests named `main_path…` also run on KubeFleet's own CRDs.

mod chart;
mod crashes;
mod crds;
mod decisions;
mod delivery;
mod join;
mod members;
mod overview;
mod policies;
mod removal;
mod rollout;
mod samples;
mod secrets;
mod watching;
