//! The connections to one API server.
//!
//! Over HTTP/1.1 each watch and each request in flight is a connection with 50 KB of buffers, or about 30 for a push
//! member. So watches share HTTP/2 connections, and so do the requests to a push member. Those to any other server do
//! not, since a lease is renewed there and must not wait for a stream.

mod http2;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::Side;
use super::events::Recorders;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// A server may allow as few as 100 streams. hyper would then queue the next watch, and not connect again.
pub(super) const WATCHES_PER_CLIENT: usize = 64;

/// Makes a client, which has connections of its own.
pub(super) type Connect = Box<dyn Fn() -> Result<kube::Client, kube::Error> + Send + Sync>;

pub(super) struct Connections {
    for_requests: Connect,
    /// With none, watches go as other requests do.
    for_watches: Option<Connect>,
    clients: Mutex<Clients>,
    pub recorders: Recorders,
}

struct Clients {
    requests: kube::Client,
    /// Each open watch holds a reference to its client.
    watches: Vec<Arc<kube::Client>>,
    since: Instant,
}

impl Connections {
    pub fn to(mut config: kube::Config, side: Side) -> Result<Self, kube::Error> {
        config.connect_timeout = Some(CONNECT_DEADLINE);
        // kube would also retry one broken aggregated API until the deadline, which looks like a server that is gone.
        config.default_retry = false;
        // Only kube's own client goes through a proxy, and each new client would run a credential plugin again.
        let auth = &config.auth_info;
        let can_multiplex = config.proxy_url.is_none() && auth.exec.is_none() && auth.auth_provider.is_none();
        let by = |client: fn(kube::Config) -> Result<kube::Client, kube::Error>| -> Connect {
            let config = config.clone();
            Box::new(move || client(config.clone()))
        };
        match side {
            _ if !can_multiplex => Self::new(by(kube::Client::try_from), None),
            Side::Hub | Side::Member => Self::new(by(kube::Client::try_from), Some(by(http2::client))),
            Side::PushMember => Self::new(by(http2::client), Some(by(http2::client))),
        }
    }

    pub fn new(for_requests: Connect, for_watches: Option<Connect>) -> Result<Self, kube::Error> {
        let clients = Mutex::new(Clients::new(for_requests()?));
        Ok(Self { for_requests, for_watches, clients, recorders: Recorders::default() })
    }

    pub fn for_request(&self) -> kube::Client {
        self.clients.lock().requests.clone()
    }

    /// Hold it for as long as the watch is open.
    pub fn for_watch(&self) -> Result<Arc<kube::Client>, kube::Error> {
        let mut clients = self.clients.lock();
        let Some(connect) = &self.for_watches else { return Ok(clients.requests.clone().into()) };
        match clients.watches.iter().find(|client| Arc::strong_count(client) <= WATCHES_PER_CLIENT) {
            Some(client) => Ok(client.clone()),
            None => Ok(clients.watches.push_mut(connect()?.into()).clone()),
        }
    }

    /// Whatever dropped one connection, such as a NAT, has probably dropped the others too. Later requests get new ones.
    pub fn renew(&self) {
        let mut clients = self.clients.lock();
        if clients.since.elapsed() >= CONNECT_DEADLINE
            && let Ok(fresh) = (self.for_requests)()
        {
            *clients = Clients::new(fresh);
            self.recorders.clear();
        } else {
            // A new watch would join the connection that has just gone silent.
            clients.watches.clear();
        }
    }
}

impl Clients {
    fn new(requests: kube::Client) -> Self {
        Self { requests, watches: Vec::new(), since: Instant::now() }
    }
}
