//! Results go to stdout, and notes and progress to stderr. Nothing here panics on a closed pipe, as
//! `println!` would, and nothing that is printed here can steer a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use retick_core::text::printable;
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};

/// Prints a result and ends the line. A reader that has had enough, as `head` has, is no error: the
/// command goes on, so that its exit code still tells what it found.
pub fn print(text: impl Display) -> io::Result<()> {
    match writeln!(io::stdout().lock(), "{}", harmless(text)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Prints a result as indented JSON.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print(serde_json::to_string_pretty(value)?)
}

/// Prints a remark that is not part of the result.
pub fn note(text: impl Display) {
    // A remark that nobody can read is no reason to stop.
    let _ = writeln!(io::stderr().lock(), "{}", harmless(text));
}

/// The text with an escape for each character that could steer a terminal, but for the ends of its
/// lines. The escapes are JSON's, so JSON keeps its meaning.
pub(crate) fn harmless(text: impl Display) -> String {
    let text = text.to_string();
    if text.split('\n').all(|line| printable(line) == line) {
        return text;
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let mut buffer = [0; 4];
        let alone = &*character.encode_utf8(&mut buffer);
        if character == '\n' || printable(alone) == alone {
            safe.push(character);
        } else {
            safe += &format!("\\u{:04x}", u32::from(character));
        }
    }
    safe
}

/// A bar that counts up to `total` of `unit`. It draws only when stderr is a terminal.
pub fn progress(total: u64, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:32} {pos}/{len} {msg}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(total).with_style(style).with_message(unit)
}
