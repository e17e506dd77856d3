//! One watch request, and its events.
//!
//! kube's reader keeps a buffer as large as the largest event. A hub has thousands of watches, and most are idle.

use std::sync::Arc;

use http::StatusCode;
use http_body_util::BodyExt;
use kube::client::Body;
use kube::core::Status;
use serde::Deserialize;

use super::api::refusal;
use super::cache::Scope;
use super::{Api, Error, Raw};

pub(super) struct Watch {
    body: Body,
    /// What has arrived of the next events.
    buffer: Vec<u8>,
    /// How much of that has been searched for the end of a line.
    searched: usize,
    _client: Arc<kube::Client>,
}

pub(super) enum Event {
    Changed(Raw),
    Deleted(Raw),
    /// It has only a resource version.
    Bookmark(Raw),
}

/// Why a watch has no further event.
pub(super) enum End {
    /// By the server, or by a load balancer. If the server itself is gone, the next watch does not start.
    Closed,
    /// The server asks to be tried again later.
    Busy,
    Failed(Error),
}

impl Watch {
    /// The server closes it after about `seconds`.
    pub async fn open(api: &Api, scope: &Scope, resource_version: &str, seconds: u32) -> Result<Self, End> {
        let failed = |error| End::Failed(Error::from_kube(error, false));
        let version = super::resource::escape(resource_version);
        let uri = format!(
            "{}&watch=true&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={version}",
            scope.uri()
        );
        let request =
            http::Request::get(uri).body(Body::empty()).map_err(|error| failed(kube::Error::HttpError(error)))?;
        let client = api.connections().for_watch().map_err(failed)?;
        let (head, body) = client.send(request).await.map_err(failed)?.into_parts();
        if !head.status.is_success() {
            return Err(refusal(head.status, &body.collect_bytes().await.map_err(failed)?).into());
        }
        Ok(Self { body, buffer: Vec::new(), searched: 0, _client: client })
    }

    pub async fn next(&mut self) -> Result<Event, End> {
        loop {
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[self.searched..]) {
                let rest = self.buffer.split_off(std::mem::take(&mut self.searched) + at + 1);
                return parse(&std::mem::replace(&mut self.buffer, rest));
            }
            self.searched = self.buffer.len();
            // An event that is cut short comes again when the watch is resumed.
            let Some(Ok(frame)) = self.body.frame().await else { return Err(End::Closed) };
            self.buffer.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
        }
    }
}

fn parse(line: &[u8]) -> Result<Event, End> {
    #[derive(Deserialize)]
    #[serde(tag = "type", content = "object", rename_all = "UPPERCASE")]
    enum Line {
        Added(Raw),
        Modified(Raw),
        Deleted(Raw),
        Bookmark(Raw),
        Error(Box<Status>),
    }
    match serde_json::from_slice(line).map_err(|error| End::Failed(Error::unreadable(error)))? {
        Line::Added(raw) | Line::Modified(raw) => Ok(Event::Changed(raw)),
        Line::Deleted(raw) => Ok(Event::Deleted(raw)),
        Line::Bookmark(raw) => Ok(Event::Bookmark(raw)),
        Line::Error(status) => Err((*status).into()),
    }
}

impl From<Status> for End {
    fn from(status: Status) -> Self {
        if status.code == StatusCode::TOO_MANY_REQUESTS {
            return Self::Busy;
        }
        Self::Failed(Error::from_status(&status, false))
    }
}
