//! Where `--watch` shows each overview: redrawn in place on a terminal, and appended on each change elsewhere.

use std::io::{self, IsTerminal, Write};

use anstream::ColorChoice;
use anstream::adapter::strip_str;
use anyhow::Result;
use jiff::Timestamp;
use unicode_width::UnicodeWidthStr;

use super::overview::Overview;
use super::{Format, text};
use crate::output::{self, RED, one_line};

const HOME: &str = "\x1b[H";
const ERASE_LINE: &str = "\x1b[K";
const ERASE_BELOW: &str = "\x1b[J";
const ERASE_ALL: &str = "\x1b[2J";
const USUAL_SIZE: Size = Size { columns: 80, rows: 24 };

#[derive(Clone, Copy)]
pub struct Size {
    pub columns: usize,
    pub rows: usize,
}

pub struct Screen {
    format: Format,
    redraws: bool,
    /// The last overview that was current.
    last: Option<Overview>,
    /// On a terminal the last frame, and elsewhere the last output without its heartbeats.
    shown: Option<String>,
    lost_since: Option<Timestamp>,
}

impl Screen {
    pub fn new(format: Format) -> Self {
        let is_terminal = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { format, redraws: is_terminal && format == Format::Text, last: None, shown: None, lost_since: None }
    }

    pub fn show(&mut self, overview: Overview) -> Result<()> {
        let was_lost = self.lost_since.take().is_some();
        if self.redraws {
            self.redraw(&text::render(&overview, Timestamp::now()))?;
            self.last = Some(overview);
            return Ok(());
        }
        if was_lost {
            output::note("the hub answers again");
        }
        let gist = self.render(&overview.clone().without_heartbeats())?;
        if was_lost || self.shown.as_ref() != Some(&gist) {
            let separator = if self.format == Format::Text && self.shown.is_some() { "---\n" } else { "" };
            anstream::stdout().write_all(format!("{separator}{}", self.render(&overview)?).as_bytes())?;
            self.shown = Some(gist);
        }
        Ok(())
    }

    pub fn show_outage(&mut self, why: &str) -> Result<()> {
        let now = Timestamp::now();
        let is_new = self.lost_since.is_none();
        let seconds = now.duration_since(*self.lost_since.get_or_insert(now)).as_secs();
        if self.redraws {
            let last = self.last.as_ref().map(|last| text::render(last, now)).unwrap_or_default();
            let banner = format!("Cannot see the hub for {seconds}s, so what follows is out of date");
            self.redraw(&format!("{RED}{banner}{RED:#}: {}\n\n{last}", one_line(why)))?;
        } else if is_new {
            output::warning(format_args!("cannot see the hub, and will keep trying: {why}"));
        }
        Ok(())
    }

    /// JSON takes one line, so that a program can read each as it comes.
    fn render(&self, overview: &Overview) -> Result<String> {
        Ok(match self.format {
            Format::Text => text::render(overview, Timestamp::now()),
            Format::Json => serde_json::to_string(overview)? + "\n",
        })
    }

    fn redraw(&mut self, text: &str) -> io::Result<()> {
        let size = terminal_size::terminal_size_of(io::stdout())
            .map_or(USUAL_SIZE, |(width, height)| Size { columns: width.0.into(), rows: height.0.into() });
        // anstream would strip the cursor's movements along with the colours.
        let frame = match anstream::AutoStream::choice(&io::stdout()) {
            ColorChoice::Never => frame(&strip_str(text).to_string(), size),
            _ => frame(text, size),
        };
        if self.shown.as_ref() != Some(&frame) {
            let clear = if self.shown.is_none() { ERASE_ALL } else { "" };
            let mut out = io::stdout().lock();
            write!(out, "{clear}{frame}")?;
            out.flush()?;
            self.shown = Some(frame);
        }
        Ok(())
    }
}

/// Draws over the last frame, and stops before the terminal would scroll the top away.
pub fn frame(text: &str, size: Size) -> String {
    // One row is for the cursor, and one for the count of what is left out.
    let mut room = size.rows.saturating_sub(2);
    let mut frame = HOME.to_owned();
    let mut lines = text.lines().peekable();
    let rows_of = |line: &str| strip_str(line).to_string().width().div_ceil(size.columns.max(1)).max(1);
    while let Some(line) = lines.next_if(|line| rows_of(line) <= room) {
        room -= rows_of(line);
        // After a line that fills its last row, erasing would take the last character too.
        let fills_row = !line.is_empty() && strip_str(line).to_string().width().is_multiple_of(size.columns);
        frame += &format!("{line}{}\n", if fills_row { "" } else { ERASE_LINE });
    }
    match lines.count() {
        0 => {}
        more => frame += &format!("… and {more} more lines{ERASE_LINE}\n"),
    }
    frame + ERASE_BELOW
}
