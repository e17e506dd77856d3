//! A running `leeway hub` or `leeway agent`.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::ops::Deref;
use std::process::Command;

use crate::{Process, eventually, free_port, show_on_failure};

/// Short, so that a restarted process soon leads, but long enough to renew on a crowded machine.
const LEASE_SECONDS: &str = "6";

pub struct Leeway {
    process: Process,
    port: u16,
}

impl Leeway {
    /// Adds a metrics address, and a short lease unless the command sets one.
    pub fn spawn(name: &str, mut command: Command) -> Self {
        let port = free_port();
        command.arg(format!("--metrics-address=127.0.0.1:{port}"));
        if !command.get_args().any(|argument| argument.to_string_lossy().starts_with("--lease-seconds")) {
            command.args(["--lease-seconds", LEASE_SECONDS]);
        }
        let process = Process::spawn(name, command);
        show_on_failure(process.log_file());
        Self { process, port }
    }

    /// The body of a page such as `/healthz`, once it is served with this status.
    #[track_caller]
    pub fn answers(&self, path: &str, status: u16) -> String {
        let fetch = || -> io::Result<String> {
            let mut stream = TcpStream::connect(("127.0.0.1", self.port))?;
            stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())?;
            let mut reply = String::new();
            stream.read_to_string(&mut reply).map(|_| reply)
        };
        let status = status.to_string();
        let has_it = |reply: &io::Result<String>| reply.as_ref().is_ok_and(|it| it.split(' ').nth(1) == Some(&status));
        let reply = eventually(&format!("{path} answers {status}"), fetch, has_it).unwrap();
        reply.split_once("\r\n\r\n").unwrap().1.to_owned()
    }

    #[track_caller]
    pub fn metrics(&self) -> String {
        self.answers("/metrics", 200)
    }

    /// [`metric_in`] a new scrape.
    #[track_caller]
    pub fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        metric_in(&self.metrics(), name, labels)
    }
}

/// The sum of the samples with this name that have all these labels, each written as `key="value"`.
pub fn metric_in(scrape: &str, name: &str, labels: &[&str]) -> f64 {
    let wanted = |line: &&str| line.split(['{', ' ']).next() == Some(name) && labels.iter().all(|l| line.contains(l));
    scrape.lines().filter(wanted).map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
}

impl Deref for Leeway {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}
