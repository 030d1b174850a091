//! Text that comes from users: decoding it, printing it safely, and guessing what was meant.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// Decodes a text file as UTF-8, or as the UTF-16 that its byte order mark names. The letters of an
/// old code page each become U+FFFD, and the ASCII around them stays.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The text with `\n` for the line ends of Windows and of old Macs.
pub fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// What to add to a message that quotes text which [`decode`] could not read. It is empty otherwise.
pub fn garbled_note(message: &str) -> &'static str {
    if message.contains(char::REPLACEMENT_CHARACTER) {
        " (\u{fffd} stands for a letter that was saved in an old code page: save the file as UTF-8)"
    } else {
        ""
    }
}

/// The text with every character that could steer a terminal written as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    text.chars()
        .map(|c| if steers(c) { c.escape_default().collect() } else { String::from(c) })
        .collect()
}

/// The one of `names` that `typed` most likely meant, if any is close.
pub fn suggest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 80;
    let typed: String = typed.chars().take(LONGEST_COMPARED).flat_map(char::to_lowercase).collect();
    let distance = |name: &str| match strsim::damerau_levenshtein(&typed, name) {
        edits if edits <= name.len().div_ceil(3) => Some(edits),
        edits => (typed.len() >= 3 && name.contains(&typed)).then_some(edits),
    };
    names.into_iter().filter_map(|name| Some((distance(name)?, name))).min().map(|(_, name)| name)
}

/// The message for a name that is not one of `names`: "unknown model `rewnd`; did you mean ...".
pub fn unknown<'a>(kind: &str, typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.into_iter().collect();
    let hint = suggest(typed, names.iter().copied())
        .map_or(".".to_owned(), |name| format!("; did you mean `{name}`?"));
    format!("unknown {kind} `{}`{hint} The choices are {}", printable(typed), names.join(", "))
}

/// `text` as one word of a POSIX shell and, unless it has a character that they read differently, of
/// PowerShell and cmd too.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./,:=".contains(c))
    {
        return text.into();
    }
    // cmd knows no single quotes.
    if !text.contains(['"', '$', '`', '!', '%']) && !text.contains(r"\\") && !text.ends_with('\\') {
        return format!("\"{text}\"").into();
    }
    // No path or argument can hold the one thing that it refuses, a NUL.
    shlex::try_quote(text).unwrap_or(text.into())
}

/// Names with their counts, such as `hit 3, kill 1`.
pub fn counts(counts: &BTreeMap<impl AsRef<str>, impl std::fmt::Display>) -> String {
    let entry = |(name, count): (&_, _)| format!("{} {count}", printable(AsRef::as_ref(name)));
    let entries: Vec<_> = counts.iter().map(entry).collect();
    if entries.is_empty() { "none".to_owned() } else { entries.join(", ") }
}
