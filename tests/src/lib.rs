//! Real API servers on loopback, with `leeway` running against them.
//!
//! ```no_run
//! use leeway_tests::Fleet;
//! use serde_json::json;
//!
//! let fleet = Fleet::shared();
//! let shop = fleet.namespace("shop");
//! fleet.hub.apply_in(&shop, "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {colour: blue}}");
//! fleet.place(&shop, json!({})).reaches("Available", "True");
//!
//! let copy = fleet.member("east").object("ConfigMap", format!("{shop}/web"));
//! copy.patch(json!({"data": {"colour": "red"}}));
//! copy.becomes("/data/colour", "blue");
//! ```
//!
//! Everything panics when it fails, except the methods named `try_`. Cargo does not rebuild another package's binary
//! for one test target, so run `just test --test e2e FILTER`, which first runs
//! `cargo build --workspace --bins --examples`.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `KUBEBUILDER_ASSETS` | The folder of etcd, kube-apiserver, kubectl and kube-controller-manager |
//! | `LEEWAY_BIN` | The binary under test, instead of the one that Cargo built |
//! | `LEEWAY_CRDS` | A folder of CRDs to install on hubs, instead of `leeway crds` |
//! | `LEEWAY_NO_SKIP` | Fail a test that lacks an optional program, instead of skipping it |

mod cluster;
mod cosign;
mod fleet;
mod leeway;
mod object;
mod process;
mod programs;
pub mod registry;
pub mod stock;
mod wait;

pub use cluster::{Cluster, ClusterOptions, Controllers, Refusal, User, documents};
pub use cosign::{Cosign, SigningKey, bundle_of};
pub use fleet::{Fleet, FleetBuilder, HUB_NAMESPACE};
pub use leeway::{Leeway, metric_in};
pub use object::{Object, condition};
pub use process::{Process, free_port, scratch, unique};
pub use programs::{Ran, asset, checkout, guest, has_controllers, leeway, leeway_at, optional_program};
pub use wait::{consistently, eventually, eventually_eq, show_on_failure};
