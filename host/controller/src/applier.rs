//! Makes one member hold what its Works say, and keeps it so by watching.
//!
//! A reconcile of a Work is cheap, because each object remembers what it was last judged on. So any change simply wakes
//! the Works that it concerns, and only the objects that changed cost a policy call or a request.
//!
//! Imports run one way: [`reconcile`], then [`waves`], [`object`], [`removal`] and [`status`], then [`context`] and
//! [`state`], then the rest.

mod config;
mod connection;
mod context;
mod detach;
mod inspect;
mod interest;
mod judging;
mod ledger;
mod live;
mod object;
mod policies;
mod reader;
mod reconcile;
mod released;
mod removal;
mod secret_values;
mod shadow;
mod state;
mod status;
mod volume_owners;
mod watches;
mod waves;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

pub use config::Config;
pub(crate) use connection::Connection;
pub use inspect::Inspector;
use leeway_engine::Cluster;
pub(crate) use live::hash;
use parking_lot::Mutex;

use crate::keys::Keys;
use crate::server::Error;
use reconcile::Memory;
use state::State;

/// Works handled at once. The member's client bounds the requests.
const WORKERS: usize = 8;

pub(crate) struct Applier {
    pub state: State,
    /// By Work. A reconcile takes its Work's out, and puts it back.
    memories: Mutex<HashMap<String, Memory>>,
}

impl Applier {
    pub fn new(config: Config, keys: Keys, member: Arc<Connection>, cluster: Cluster) -> Arc<Self> {
        Arc::new(Self { state: State::new(config, keys, member, cluster), memories: Mutex::default() })
    }

    /// Never returns.
    pub async fn run(self: Arc<Self>) {
        let state = &self.state;
        let follow_local_policies = async {
            let Some(mut policies) = state.config.local_policies.clone() else { return };
            while policies.changed().await.is_ok() {
                state.interest.wake_all();
            }
        };
        let _membership = state.member.watch_membership();
        let namespace = state.config.namespace();
        tokio::join!(
            detach::run(&state.member, &namespace),
            state.volume_owners.watch_snapshots(),
            state.interest.queue.run(WORKERS, |name| self.clone().reconcile(name)),
            follow_local_policies
        );
    }

    async fn reconcile(self: Arc<Self>, name: String) -> Result<(), Error> {
        let state = &self.state;
        // Without the whole list of Works, another Work's objects would look abandoned.
        if !state.works.is_current() {
            return Ok(());
        }
        let memory = self.memories.lock().remove(&name);
        let Some(work) = state.works.get(&state.config.namespace(), &name) else { return Ok(()) };
        let work = state.open_rest(work);
        let mut memory =
            memory.filter(|memory| memory.is_of(&work)).unwrap_or_else(|| Memory::new(&work, &state.config.name));
        let result = reconcile::run(state, &work, &mut memory).await;
        self.memories.lock().insert(name, memory);
        result
    }
}
