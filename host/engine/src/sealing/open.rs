//! Opens what is sealed in a Work.

use base64::prelude::{BASE64_STANDARD, Engine};
use leeway_api::keys::fleet::MEMBER_NAMESPACE_PREFIX;
use leeway_api::work::Manifest;

use super::format::{SEALED_HASH, Sealed, WrappedKey, context};
use super::{Form, Key, KeyId, PublicKey, values};
use crate::Pool;
use crate::work::WorkView;

/// Each is needed only until the Works have been sealed to the next.
const MOST_KEYS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    /// A hub or a shard, which also serves push members.
    Hub,
    Agent,
}

/// One process's key, and those that it had before.
#[derive(Clone)]
pub struct Keyring {
    holder: Holder,
    /// The current one comes first.
    keys: Vec<Key>,
}

impl Keyring {
    pub fn new(holder: Holder, key: Key) -> Self {
        Self { holder, keys: vec![key] }
    }

    pub fn current(&self) -> &Key {
        &self.keys[0]
    }

    /// What an agent publishes.
    pub fn public(&self) -> Option<PublicKey> {
        (self.holder == Holder::Agent).then(|| self.current().public())
    }

    /// Makes this the current key, and says whether that is a change.
    pub fn adopt(&mut self, key: &Key) -> bool {
        if key == self.current() {
            return false;
        }
        self.keys.retain(|other| other != key);
        self.keys.insert(0, key.clone());
        self.keys.truncate(MOST_KEYS);
        true
    }

    /// Gives each Secret its values, and notes its form. One that cannot be opened stays sealed.
    pub fn open_secrets(&self, work: &mut WorkView) {
        let cluster = cluster_of(work);
        // As a rule, all of a Work's Secrets have the same data key.
        let mut last: Option<(WrappedKey, Option<(Key, KeyId)>)> = None;
        for object in work.objects.iter_mut().filter(|object| object.id().kind.is_secret()) {
            let mut form = Form::Clear;
            if let Some((Sealed { data_key: wrapped, values }, secret)) = Sealed::of(object) {
                last.take_if(|(known, _)| *known != wrapped);
                let (_, unwrapped) = last.get_or_insert_with(|| (wrapped.clone(), self.unwrap(&cluster, &wrapped)));
                let Some((data_key, opened_by)) = unwrapped else { continue };
                let bytes = data_key.decrypt(&context::of_values(&cluster, object.id()), &values.0);
                let Some(secret) = bytes.and_then(|bytes| values::put_back(secret, &bytes)) else { continue };
                *object = Pool::shared().object_of(&Manifest::of(&secret));
                let agent = wrapped.agent_key.as_deref().and_then(PublicKey::parse);
                form = Form::Sealed { opened_by: *opened_by, agent };
            }
            if !work.secret_forms.contains(&form) {
                work.secret_forms.push(form);
            }
        }
    }

    /// For the hub. A hash that cannot be opened counts as none, and so the Work is written again.
    pub fn open_content_hash(&self, work: &mut WorkView) {
        let Some(sealed) = work.orders.content.strip_prefix(SEALED_HASH) else { return };
        let sealed = BASE64_STANDARD.decode(sealed).unwrap_or_default();
        let context = context::of_content_hash(&cluster_of(work));
        let opened = self.keys.iter().find_map(|key| key.decrypt(&context, &sealed));
        work.orders.content = opened.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
    }

    /// The data key, and the key that opened it.
    fn unwrap(&self, cluster: &str, wrapped: &WrappedKey) -> Option<(Key, KeyId)> {
        let context = context::of_data_key(cluster);
        self.keys.iter().find_map(|key| {
            let bytes = match self.holder {
                Holder::Hub => key.decrypt(&context, &wrapped.for_hub.0)?,
                Holder::Agent => key.open(&context, &wrapped.for_agent.as_ref()?.0)?,
            };
            Some((Key::from_bytes(&bytes)?, key.id()))
        })
    }
}

/// An agent can change all of a Work but its namespace and name.
fn cluster_of(work: &WorkView) -> String {
    work.namespace().strip_prefix(MEMBER_NAMESPACE_PREFIX).unwrap_or_default().to_owned()
}
