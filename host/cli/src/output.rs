//! Messages on standard error, colours, and YAML.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

pub fn error(message: impl Display) {
    say(RED.bold(), "error", message);
}

pub fn warning(message: impl Display) {
    say(YELLOW.bold(), "warning", message);
}

pub fn note(message: impl Display) {
    say(BOLD, "note", message);
}

fn say(style: Style, label: &str, message: impl Display) {
    let lines: Vec<String> = message.to_string().lines().map(one_line).collect();
    anstream::eprintln!("{style}{label}:{style:#} {}", lines.join("\n  "));
}

/// Text from a user, a cluster or a policy, with nothing in it that could end a line or steer a terminal.
pub fn one_line(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().collect() } else { c.to_string() }).collect()
}

/// One YAML document, without a leading `---`.
pub fn yaml(value: &impl Serialize) -> anyhow::Result<String> {
    // Folding a long line would make it harder to search for, and to compare.
    Ok(serde_saphyr::to_string_with_options(value, serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX })?)
}

/// Standard output without its line buffer, which would search all that is written for newlines.
pub fn unbuffered_stdout() -> std::io::Result<std::fs::File> {
    use std::os::fd::AsFd;
    Ok(std::io::stdout().as_fd().try_clone_to_owned()?.into())
}
