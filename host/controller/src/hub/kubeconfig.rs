//! Reads a member's kubeconfig. Whoever can write that Secret must not thereby run programs or read files on the hub.

use kube::config::{KubeConfigOptions, Kubeconfig};

/// Accepts only an HTTPS server with inline credentials. No message quotes the file.
pub async fn config_from(bytes: &[u8], allow_insecure: bool) -> Result<kube::Config, String> {
    let parsed = str::from_utf8(bytes).ok().and_then(|text| Kubeconfig::from_yaml(text).ok());
    let mut kubeconfig = parsed.ok_or("the kubeconfig is not valid YAML of that kind")?;
    let clusters = kubeconfig.clusters.iter().filter_map(|named| named.cluster.as_ref()).flat_map(|cluster| {
        [
            ("certificate-authority", cluster.certificate_authority.is_some()),
            ("proxy-url", cluster.proxy_url.is_some()),
            ("insecure-skip-tls-verify", cluster.insecure_skip_tls_verify == Some(true) && !allow_insecure),
            ("a server that is not https", !cluster.server.as_ref().is_some_and(|url| url.starts_with("https://"))),
        ]
    });
    let users = kubeconfig.auth_infos.iter().filter_map(|named| named.auth_info.as_ref()).flat_map(|user| {
        [
            ("exec", user.exec.is_some()),
            ("auth-provider", user.auth_provider.is_some()),
            ("tokenFile", user.token_file.is_some()),
            ("client-certificate", user.client_certificate.is_some()),
            ("client-key", user.client_key.is_some()),
        ]
    });
    if let Some((field, _)) = clusters.chain(users).find(|(_, is_used)| *is_used) {
        return Err(format!(
            "the kubeconfig uses {field}, but a member's may not run programs, name files or weaken TLS; \
             `leeway join` makes one that does not"
        ));
    }
    if let [only] = &kubeconfig.contexts[..] {
        kubeconfig.current_context = Some(only.name.clone());
    }
    let config = kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await;
    config.map_err(|_| "the kubeconfig needs a current context, with a cluster whose CA can be read".to_owned())
}
