//! Trades the `identitytoken` of a Docker login for an access token, by OAuth 2's refresh grant. `oci-client` cannot.

use anyhow::{Context, Result, ensure};
use http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use oci_client::{Reference, RegistryOperation};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;
use reqwest::redirect::Policy;
use serde::Deserialize;

use super::{PATIENCE, is_loopback, is_on_this_machine, origin_of};

const MOST_ANSWER_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
struct Answer {
    access_token: String,
}

pub async fn exchange(reference: &Reference, identity_token: &str, operation: RegistryOperation) -> Result<String> {
    // A redirect would carry the token to an address that was not checked.
    let client = reqwest::Client::builder().timeout(PATIENCE).redirect(Policy::none()).build()?;
    let greeting = client.get(format!("{}/v2/", origin_of(reference))).send().await?;
    let mut challenges = greeting.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
    let (realm, service) = challenges.find_map(token_service).context("the registry names no token service")?;
    ensure!(may_get_token(&realm, reference), "the registry's token service does not use TLS");

    let actions = if operation == RegistryOperation::Push { "pull,push" } else { "pull" };
    let fields = [
        ("grant_type", "refresh_token"),
        ("client_id", "leeway"),
        ("service", &service),
        ("scope", &format!("repository:{}:{actions}", reference.repository())),
        ("refresh_token", identity_token),
    ];
    let form = fields.map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC))).join("&");
    let request = client.post(realm).header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form);
    let mut response = request.send().await?;
    // The body is never quoted, since it may repeat a token.
    ensure!(response.status().is_success(), "the token service answered {}", response.status());
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        ensure!(body.len() <= MOST_ANSWER_BYTES, "the token service's answer is too long");
    }
    let token = serde_json::from_slice::<Answer>(&body).ok().map(|answer| answer.access_token);
    // `oci-client` panics on a token that cannot go into a header.
    token
        .filter(|token| token.bytes().all(|it| it.is_ascii_graphic()))
        .context("the token service gave no access_token")
}

/// The realm and the service of a Bearer challenge.
fn token_service(header: &str) -> Option<(Url, String)> {
    let challenges = http_auth::parse_challenges(header).ok()?;
    let bearer = challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))?;
    let parameter = |name: &str| {
        bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_unescaped())
    };
    Some((parameter("realm")?.parse().ok()?, parameter("service").unwrap_or_default()))
}

fn may_get_token(realm: &Url, reference: &Reference) -> bool {
    realm.scheme() == "https" || (is_on_this_machine(reference) && realm.host_str().is_some_and(is_loopback))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_leaves_this_machine_only_over_tls() {
        let may = |realm: &str, reference: &str| may_get_token(&realm.parse().unwrap(), &reference.parse().unwrap());
        assert!(may("https://auth.example.com/token", "r.example.com/policy"));
        assert!(may("http://127.0.0.1:1/token", "localhost:2/policy"));
        assert!(!may("http://auth.example.com/token", "localhost:2/policy"));
        assert!(!may("http://127.0.0.1:1/token", "r.example.com/policy"));
    }
}
