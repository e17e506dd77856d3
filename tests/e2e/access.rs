//! The CLI reaches a cluster wherever kubectl would, and reaches the one that was meant.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::mpsc;
use std::{fs, thread};

use leeway_tests::{Fleet, Ran, User, leeway, optional_program, scratch};
use serde_json::json;

/// An HTTP proxy that tunnels to `server` alone. Returns its URL, and the request line of each tunnel.
fn proxy(server: &str) -> (String, mpsc::Receiver<String>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let (url, server) = (format!("http://{}", listener.local_addr().unwrap()), server.replace("https://", ""));
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&client).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
            sender.send(head[0].clone()).unwrap();
            let upstream = TcpStream::connect(&server).unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), upstream.try_clone().unwrap()), (upstream, client)]
            {
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    (url, requests)
}

#[test]
fn a_proxy_is_used_unless_no_proxy_covers_the_server() {
    let hub = &Fleet::shared().hub;
    let (url, requests) = proxy(&hub.url);
    let status = |no_proxy: &str| {
        let mut command = leeway();
        command.env("HTTPS_PROXY", &url).env("NO_PROXY", no_proxy).env_remove("no_proxy");
        Ran::of(command.args(["status", "--kubeconfig"]).arg(hub.kubeconfig(User::Admin))).exits(0).prints("east");
    };
    status("127.0.0.1");
    assert!(requests.try_recv().is_err());
    status("example.com");
    assert!(requests.try_recv().unwrap().starts_with("CONNECT 127.0.0.1:"));
}

#[test]
fn a_missing_file_in_the_kubeconfig_list_is_skipped() {
    let list = std::env::join_paths([scratch("empty").join("absent"), Fleet::shared().hub.kubeconfig(User::Admin)]);
    Ran::of(leeway().arg("status").env("KUBECONFIG", list.unwrap())).exits(0).prints("east");
}

#[test]
fn a_client_certificate_of_version_1_is_accepted() {
    let Some(openssl) = optional_program("openssl") else { return };
    let (hub, folder) = (&Fleet::shared().hub, scratch("certificate"));
    let run = |arguments: &str| Ran::of(Command::new(&openssl).current_dir(&folder).args(arguments.split(' ')));
    // Before 3.2, OpenSSL has no such flag, and makes version 1 when there is no extension.
    for flag in ["-x509", "-x509v1"] {
        run(&format!(
            "req {flag} -config /dev/null -newkey rsa:2048 -nodes -subj /CN=admin -keyout key -out certificate"
        ));
    }
    run("x509 -text -in certificate").prints("Version: 1");
    let mut kubeconfig = hub.kubeconfig_with(&User::Admin.token());
    let user = &mut kubeconfig["users"][0]["user"];
    (user["client-certificate"], user["client-key"]) = (json!(folder.join("certificate")), json!(folder.join("key")));
    Ran::of(leeway().args(["status", "--kubeconfig"]).arg(hub.write_kubeconfig(&kubeconfig))).exits(0).prints("east");
}

#[test]
fn diff_reads_the_cluster_that_it_names_whatever_the_current_context() {
    let fleet = Fleet::shared();
    let mut merged = fleet.hub.kubeconfig_with(&User::Admin.token());
    for (context, member) in [("west", "west"), ("prod-1", "east")] {
        let cluster = fleet.member(member).kubeconfig_with("")["clusters"][0]["cluster"].take();
        merged["clusters"].as_array_mut().unwrap().push(json!({"name": member, "cluster": cluster}));
        let entry = json!({"name": context, "context": {"cluster": member, "user": "test"}});
        merged["contexts"].as_array_mut().unwrap().push(entry);
    }
    let (name, input) = (fleet.namespace("only-on-the-hub"), scratch("input").join("fleet.json"));
    let objects =
        [fleet.member_cluster("east").get(), fleet.member_cluster("west").get(), crate::samples::namespace(&name)];
    fs::write(&input, json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()).unwrap();
    let diff = |flags: &str| {
        let mut command = leeway();
        command.args(["diff", "-f"]).arg(&input).args(flags.split(' '));
        Ran::of(command.arg("--kubeconfig").arg(fleet.hub.write_kubeconfig(&merged)))
    };
    diff("--cluster west").exits(1).prints("missing");
    diff("--cluster east").exits(2).complains("not to east but to its hub");
    diff("--cluster east --context west").exits(2).complains("but to the member west");
    diff("--cluster east --context prod-1").exits(1).prints("missing");
}
