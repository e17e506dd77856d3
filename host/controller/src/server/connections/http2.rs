//! A client that speaks HTTP/2 if the server does. kube's own speaks only HTTP/1.1.

use std::error::Error;
use std::future::{Ready, ready};

use h2::Reason;
use http::Request;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_timeout::TimeoutConnector;
use hyper_util::client::legacy::Builder;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ConfigExt};
use rustls::client::Resumption;
use tower::retry::Policy;
use tower::{BoxError, ServiceBuilder};

pub fn client(config: kube::Config) -> Result<kube::Client, kube::Error> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    // Or a small request would wait until the last one of another stream is acknowledged.
    tcp.set_nodelay(true);
    let mut tls = config.rustls_client_config()?;
    // The cache of sessions takes 20 KB, and this client seldom connects twice.
    tls.resumption = Resumption::disabled();
    let mut tls = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = config.tls_server_name.clone() {
        let name = name.try_into().map_err(|error| kube::Error::Service(Box::new(error)))?;
        tls = tls.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    let mut connector = TimeoutConnector::new(tls.enable_all_versions().wrap_connector(tcp));
    connector.set_connect_timeout(config.connect_timeout);
    connector.set_write_timeout(config.write_timeout);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .retry(Resend::default())
        .service(Builder::new(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector));
    Ok(kube::Client::new(service, config.default_namespace))
}

/// Sends a request again if the server says that it did not start on it. One that shuts down or sheds a connection says
/// so of all that were on their way, and that is no outage.
#[derive(Clone, Default)]
struct Resend {
    times: u32,
}

impl Resend {
    const MOST_TIMES: u32 = 3;
}

impl<R, E: Error + 'static> Policy<Request<Body>, R, E> for Resend {
    type Future = Ready<()>;

    fn retry(&mut self, _: &mut Request<Body>, result: &mut Result<R, E>) -> Option<Ready<()>> {
        self.times += 1;
        (self.times <= Self::MOST_TIMES && was_not_processed(result.as_ref().err()?)).then(|| ready(()))
    }

    fn clone_request(&mut self, request: &Request<Body>) -> Option<Request<Body>> {
        let mut copy = Request::new(request.body().try_clone()?);
        (*copy.method_mut(), *copy.uri_mut()) = (request.method().clone(), request.uri().clone());
        *copy.headers_mut() = request.headers().clone();
        Some(copy)
    }
}

/// See RFC 9113, section 8.7.
fn was_not_processed(error: &(dyn Error + 'static)) -> bool {
    let mut causes = std::iter::successors(Some(error), |error| (*error).source());
    causes.find_map(|cause| cause.downcast_ref::<h2::Error>()).is_some_and(|error| match error.reason() {
        Some(Reason::REFUSED_STREAM) => true,
        Some(Reason::NO_ERROR) => error.is_go_away() && error.is_remote(),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use tower::ServiceExt;

    use super::*;

    #[tokio::test]
    async fn a_refused_request_is_sent_again_whole_and_one_that_may_have_been_processed_is_not() {
        for (reason, times) in [(Reason::REFUSED_STREAM, 4), (Reason::INTERNAL_ERROR, 1), (Reason::NO_ERROR, 1)] {
            let received = RefCell::new(Vec::new());
            let server = tower::service_fn(async |request: Request<Body>| {
                let (head, body) = request.into_parts();
                let body = body.collect_bytes().await.unwrap();
                received.borrow_mut().push(format!("{} {} {:?} {body:?}", head.method, head.uri, head.headers));
                Err::<(), _>(h2::Error::from(reason))
            });
            let request = Request::patch("/web").header("a", "b").body(b"blue".to_vec().into()).unwrap();
            ServiceBuilder::new().retry(Resend::default()).service(server).oneshot(request).await.unwrap_err();
            assert_eq!(received.take(), vec![r#"PATCH /web {"a": "b"} b"blue""#; times], "{reason}");
        }
    }
}
