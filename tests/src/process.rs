//! Child processes, ports and folders, none of which outlives the test run.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};

use crate::eventually;

/// Destructors run neither for statics nor on a signal, but pipes close however a process ends. So every child joins
/// one process group, which a shell kills when its standard input closes.
struct Reaper {
    group_leader: Child,
    _shell: Child,
    folder: PathBuf,
}

static REAPER: LazyLock<Reaper> = LazyLock::new(|| {
    let folder = tempfile::Builder::new().prefix("leeway-test-").tempdir().unwrap().keep();
    let waiting = |command: &mut Command| {
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let group_leader = waiting(&mut Command::new("cat"));
    let script = r#"read -r _; kill -s KILL -- "-$1"; rm -rf "$2" || { sleep 1; rm -rf "$2"; }"#;
    let _shell =
        waiting(Command::new("sh").args(["-c", script, "reaper", &group_leader.id().to_string()]).arg(&folder));
    Reaper { group_leader, _shell, folder }
});

/// The prefix, with a number that no other call gets.
pub fn unique(prefix: &str) -> String {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    format!("{prefix}-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// A new empty folder.
pub fn scratch(name: &str) -> PathBuf {
    let folder = REAPER.folder.join(unique(name));
    fs::create_dir(&folder).unwrap();
    folder
}

/// A loopback port below the ephemeral range, so that no outgoing connection takes it while its server is down.
pub fn free_port() -> u16 {
    // Holding the port above it keeps other test runs away.
    static CLAIMS: Mutex<Vec<TcpListener>> = Mutex::new(Vec::new());
    let bind = |port: u16| TcpListener::bind(("127.0.0.1", port)).ok();
    let mut pairs = (20_000..32_000).step_by(2);
    let (port, claim) =
        pairs.find_map(|port| bind(port + 1).and_then(|claim| bind(port).map(|_| (port, claim)))).unwrap();
    CLAIMS.lock().push(claim);
    port
}

/// A program whose output goes to a log. It can be stopped and started again, and is killed when dropped.
pub struct Process {
    command: Mutex<Command>,
    child: Mutex<Option<Child>>,
    log: PathBuf,
}

impl Process {
    pub fn spawn(name: &str, mut command: Command) -> Self {
        let log = REAPER.folder.join(format!("{}.log", unique(name)));
        let file = File::options().create(true).append(true).open(&log).unwrap();
        command.process_group(REAPER.group_leader.id().cast_signed());
        command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file);
        let process = Self { command: command.into(), child: None.into(), log };
        process.start();
        process
    }

    /// Starts it again with the same arguments, killing it first if it still runs.
    pub fn start(&self) {
        self.kill();
        let mut command = self.command.lock();
        *self.child.lock() = Some(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")));
    }

    /// Sends SIGKILL and waits.
    pub fn kill(&self) {
        if let Some(mut child) = self.child.lock().take() {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }

    /// Sends SIGTERM and waits.
    #[track_caller]
    pub fn terminate(&self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.exits()
    }

    /// Sends SIGSTOP. To its peers it then looks like a machine that has hung.
    pub fn freeze(&self) {
        self.signal(Signal::STOP);
    }

    pub fn thaw(&self) {
        self.signal(Signal::CONT);
    }

    /// Waits for it to end by itself.
    #[track_caller]
    pub fn exits(&self) -> ExitStatus {
        eventually("the process exits", || self.exit_status(), Option::is_some).unwrap()
    }

    pub fn is_running(&self) -> bool {
        self.child.lock().as_mut().is_some_and(|child| child.try_wait().unwrap().is_none())
    }

    pub fn id(&self) -> u32 {
        self.child.lock().as_ref().expect("the process was killed").id()
    }

    /// The output of all its runs.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    pub fn log_file(&self) -> &Path {
        &self.log
    }

    /// Waits for this text in the log.
    #[track_caller]
    pub fn logs(&self, text: &str) {
        eventually(&format!("{} has {text:?}", self.log.display()), || self.log().contains(text), |found| *found);
    }

    fn exit_status(&self) -> Option<ExitStatus> {
        self.child.lock().as_mut().expect("the process was killed").try_wait().unwrap()
    }

    fn signal(&self, signal: Signal) {
        assert!(self.is_running(), "the process has ended:\n{}", self.log());
        kill_process(Pid::from_raw(self.id().cast_signed()).unwrap(), signal).unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
