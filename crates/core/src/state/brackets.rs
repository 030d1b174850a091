//! Splits the text of `{:?}` or of a type's name at its top level.

/// The text before and after the first `mark` that is outside brackets and quotes.
pub(super) fn split<'a>(text: &'a str, mark: &str) -> (&'a str, Option<&'a str>) {
    let first = mark.bytes().next();
    let is_mark = |at: usize, byte| Some(byte) == first && text[at..].starts_with(mark);
    let mut depth = 0;
    let mut quote = None;
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (Some(_), _) if escaped => escaped = false,
            (Some(_), b'\\') => escaped = true,
            (Some(open), _) => quote = quote.filter(|_| byte != open),
            _ if depth == 0 && is_mark(at, byte) => {
                return (&text[..at], Some(&text[at + mark.len()..]));
            }
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'(' | b'[' | b'{' | b'<') => depth += 1,
            (None, b')' | b']' | b'}' | b'>') => depth -= 1,
            _ => {}
        }
    }
    (text, None)
}
