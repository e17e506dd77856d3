//! Drawing over earlier output on a terminal.

use std::io::{self, IsTerminal, Write};

use anstream::ColorChoice;
use anstream::adapter::strip_str;
use unicode_width::UnicodeWidthStr;

pub const ERASE_ALL: &str = "\x1b[2J";
const HOME: &str = "\x1b[H";
const ERASE_LINE: &str = "\x1b[K";
const ERASE_BELOW: &str = "\x1b[J";
const USUAL_SIZE: Size = Size { columns: 80, rows: 24 };

#[derive(Clone, Copy)]
pub struct Size {
    pub columns: usize,
    pub rows: usize,
}

impl Size {
    pub fn of_stdout() -> Self {
        terminal_size::terminal_size_of(io::stdout())
            .map_or(USUAL_SIZE, |(width, height)| Self { columns: width.0.into(), rows: height.0.into() })
    }

    fn rows_of(self, line: &str) -> usize {
        strip_str(line).to_string().width().div_ceil(self.columns.max(1)).max(1)
    }
}

/// Lines that are redrawn on a terminal. Elsewhere, each is printed when it is new.
#[derive(Default)]
pub struct Progress {
    shown: Vec<String>,
}

impl Progress {
    pub fn show(&mut self, lines: Vec<String>) -> io::Result<()> {
        if lines == self.shown {
            return Ok(());
        }
        if is_interactive() {
            write(&in_place(&self.shown, &lines, Size::of_stdout()))?;
        } else {
            for line in lines.iter().filter(|line| !self.shown.contains(line)) {
                writeln!(io::stdout(), "{line}")?;
            }
        }
        self.shown = lines;
        Ok(())
    }
}

pub fn is_interactive() -> bool {
    io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// The text without its colours if the user wants none. anstream would strip the cursor's movements along with them.
pub fn coloured(text: &str) -> String {
    match anstream::AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => strip_str(text).to_string(),
        _ => text.to_owned(),
    }
}

pub fn write(drawing: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(drawing.as_bytes())?;
    out.flush()
}

/// Draws over the `earlier` lines, which the cursor is just below, and leaves the rest of the screen as it is.
pub fn in_place(earlier: &[String], lines: &[String], size: Size) -> String {
    let up = match earlier.iter().map(|line| size.rows_of(line)).sum() {
        0_usize => String::new(),
        rows => format!("\x1b[{rows}A"),
    };
    format!("{up}{ERASE_BELOW}{}", lines.iter().map(|line| coloured(line) + "\n").collect::<String>())
}

/// Draws over the whole screen, and stops before the terminal would scroll the top away.
pub fn frame(text: &str, size: Size) -> String {
    // One row is for the cursor, and one for the count of what is left out.
    let mut room = size.rows.saturating_sub(2);
    let mut frame = HOME.to_owned();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next_if(|line| size.rows_of(line) <= room) {
        room -= size.rows_of(line);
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
