//! Recordings of policy calls, for `leeway policy replay`: one JSON object per line, in files of a capped total size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use leeway_engine::policy::CallReport;
use leeway_sandbox::HookName;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The version of the line format. Every later release must still read it.
pub const FORMAT: u32 = 1;
/// The oldest file goes when a new one starts, so this share of the recording is lost at a time.
const FILES: usize = 8;

/// One line of a recording.
#[derive(Debug, Deserialize, Serialize)]
pub struct RecordedCall {
    pub format: u32,
    pub policy: String,
    pub digest: String,
    pub hook: HookName,
    /// As the policy saw it, with masks in place of Secret values.
    pub request: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Value>,
    /// Why there is no answer, or why the host refused it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

pub struct Recorder {
    folder: PathBuf,
    bytes_per_file: usize,
    current: Mutex<Option<(File, usize)>>,
}

impl Recorder {
    pub fn new(folder: &Path, total_bytes: usize) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        Ok(Self { folder: folder.to_owned(), bytes_per_file: total_bytes / FILES, current: Mutex::new(None) })
    }

    pub(super) fn record(&self, report: &CallReport) -> io::Result<()> {
        let Some((request, answer)) = report.exchange.clone() else { return Ok(()) };
        let mut line = serde_json::to_vec(&RecordedCall {
            format: FORMAT,
            policy: report.policy.to_owned(),
            digest: report.digest.to_owned(),
            hook: report.hook,
            request: serde_json::from_slice(request)?,
            answer,
            failure: report.failure.map(ToString::to_string),
        })?;
        line.push(b'\n');
        if line.len() > self.bytes_per_file {
            return Err(io::Error::other("the call is larger than an eighth of --record-limit-mib"));
        }
        let mut current = self.current.lock();
        let (file, written) = match &mut *current {
            Some(open) if open.1 + line.len() <= self.bytes_per_file => open,
            full => full.insert((self.next_file()?, 0)),
        };
        *written += line.len();
        file.write_all(&line)
    }

    fn next_file(&self) -> io::Result<File> {
        let existing = files_in(&self.folder)?;
        existing.iter().rev().skip(FILES - 1).try_for_each(fs::remove_file)?;
        let name = format!("calls-{}.jsonl", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.9f"));
        File::options().write(true).create_new(true).mode(0o600).open(self.folder.join(name))
    }
}

/// The recordings in a folder, oldest first.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_recording = |name: &str| name.starts_with("calls-") && name.ends_with(".jsonl");
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|path| path.file_name().is_some_and(|name| is_recording(&name.to_string_lossy())));
    files.sort();
    Ok(files)
}
