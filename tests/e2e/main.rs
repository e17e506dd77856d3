//! Leeway against real API servers. Tests named `main_path…` also run on KubeFleet's own CRDs.

mod access;
mod accidents;
mod availability;
mod changes;
mod chart;
mod crashes;
mod crds;
mod data;
mod decisions;
mod delivery;
mod harm;
mod isolation;
mod join;
mod members;
mod overview;
mod policies;
mod removal;
mod revisions;
mod rollout;
mod samples;
mod secrets;
mod selection;
mod upgrade;
mod warnings;
mod watching;
