//! A real OCI registry on loopback. It has no referrers API, so clients use the fallback tag.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::{Process, Ran, free_port, leeway, optional_program, scratch};

/// What [`Registry::start_with_password`] accepts.
pub const LOGIN: &str = "tester:made-up";
/// The same, with the password's bcrypt hash.
const USERS: &str = "tester:$2b$04$jTzSXPiIxgCxxh5FV3YJ0ORRiXihHWWzUCM3UqtOCs6cV8oDq2ZV6\n";

pub struct Registry {
    /// `HOST:PORT`
    pub address: String,
    folder: PathBuf,
    _process: Process,
}

pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: Vec<u8>,
}

pub struct Reply {
    pub status: u16,
    pub header: String,
    pub body: String,
}

impl Reply {
    pub fn json(status: u16, body: &Value) -> Self {
        Self { status, header: "Content-Type: application/json".into(), body: body.to_string() }
    }
}

impl Registry {
    pub fn start() -> Option<Self> {
        Self::launch(scratch("registry"), json!({}))
    }

    pub fn start_with_password() -> Option<Self> {
        let folder = scratch("registry");
        fs::write(folder.join("users"), USERS).unwrap();
        let config = json!({"auth": {"htpasswd": {"realm": "test", "path": folder.join("users")}}});
        Self::launch(folder, config)
    }

    fn launch(folder: PathBuf, mut config: Value) -> Option<Self> {
        let mut serve = Command::new(optional_program("docker-registry")?);
        let address = format!("127.0.0.1:{}", free_port());
        config["version"] = json!(0.1);
        config["storage"] = json!({"filesystem": {"rootdirectory": folder}});
        config["http"] = json!({"addr": address});
        fs::write(folder.join("registry.yml"), config.to_string()).unwrap();
        let logins = json!({"auths": {&address: {"auth": BASE64_STANDARD.encode(LOGIN)}}});
        fs::write(folder.join("config.json"), logins.to_string()).unwrap();
        serve.arg("serve").arg(folder.join("registry.yml"));
        let process = Process::spawn("registry", serve);
        process.logs("listening on");
        Some(Self { address, folder, _process: process })
    }

    /// Pushes to `REPOSITORY:TAG` with `leeway`, and returns the `oci://` address.
    pub fn push(&self, name: &str, module: &Path) -> String {
        let mut push = leeway();
        push.env("DOCKER_CONFIG", &self.folder).args(["policy", "push", &format!("{}/{name}", self.address)]);
        Ran::of(push.arg(module)).exits(0).out.trim().to_owned()
    }

    /// Where it keeps the blob or manifest with this digest. It serves the file without checking it.
    pub fn file_of(&self, digest: &str) -> PathBuf {
        let hex = digest.rsplit(':').next().unwrap();
        self.folder.join(format!("docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }

    /// The address of a server that passes on each request for which `answer`, given that address, has no reply.
    pub fn behind(&self, answer: impl Fn(&str, &Request) -> Option<Reply> + Send + 'static) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, upstream) = (listener.local_addr().unwrap().to_string(), self.address.clone());
        let own_address = address.clone();
        let serve = move |mut client: TcpStream| -> io::Result<()> {
            let request = read_request(&client)?;
            if let Some(Reply { status, header, body }) = answer(&own_address, &request) {
                let head = format!("HTTP/1.1 {status} -\r\n{header}\r\nContent-Length: {}", body.len());
                return write!(client, "{head}\r\nConnection: close\r\n\r\n{body}");
            }
            let mut registry = TcpStream::connect(&upstream)?;
            write!(registry, "{}Connection: close\r\n\r\n", request.head)?;
            registry.write_all(&request.body)?;
            io::copy(&mut registry, &mut client).map(drop)
        };
        thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(serve(client))));
        address
    }
}

fn read_request(client: &TcpStream) -> io::Result<Request> {
    let (mut reader, mut head, mut length) = (BufReader::new(client), String::new(), 0);
    loop {
        let mut line = String::new();
        reader.read_line(&mut line)?;
        if line.trim().is_empty() {
            break;
        }
        if let Some(value) = line.to_lowercase().strip_prefix("content-length:") {
            length = value.trim().parse().unwrap();
        }
        head.push_str(&line);
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    Ok(Request { head, body })
}
