//! Reads what `leeway hub --record` wrote.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use leeway_controller::telemetry::recording::{self, FORMAT, RecordedCall};
use serde::Deserialize;

use crate::output;

/// Visits the calls in a file, or in a folder's files, oldest first. Only one is in memory at a time.
pub fn each_call(path: &Path, mut visit: impl FnMut(RecordedCall) -> Result<()>) -> Result<()> {
    let files = if path.is_dir() { recording::files_in(path) } else { Ok(vec![path.to_owned()]) };
    for file in files.with_context(|| path.display().to_string())? {
        let mut reader = BufReader::new(File::open(&file).with_context(|| file.display().to_string())?);
        let mut line = Vec::new();
        for number in 1.. {
            let place = || format!("{}:{number}", file.display());
            line.clear();
            if reader.read_until(b'\n', &mut line).with_context(place)? == 0 {
                break;
            }
            match parse(&line) {
                Err(error) if !line.ends_with(b"\n") && error.downcast_ref().is_some_and(serde_json::Error::is_eof) => {
                    output::note(format_args!("{}: the last call is only half written, and is passed over", place()));
                    // A hub that is still running may add the rest.
                    break;
                }
                call => call.and_then(&mut visit).with_context(place)?,
            }
        }
    }
    Ok(())
}

fn parse(line: &[u8]) -> Result<RecordedCall> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    const NOT_A_CALL: &str = "this is not a recorded call";
    let Versioned { format } = serde_json::from_slice(line).context(NOT_A_CALL)?;
    ensure!(format <= FORMAT, "a later Leeway recorded this, in format {format}; replay it with that one");
    serde_json::from_slice(line).context(NOT_A_CALL)
}
