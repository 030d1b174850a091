//! Splits the text of `{:?}` or of a type's name at its top level.

/// The bytes that a mark begins with, and those that open or close a bracket or a quote.
const IS_NOTABLE: [bool; 256] = {
    let mut table = [false; 256];
    let mut bytes: &[u8] = br#",:()[]{}<>"'\"#;
    while let [byte, rest @ ..] = bytes {
        table[*byte as usize] = true;
        bytes = rest;
    }
    table
};

/// The text before and after the first `mark` that is outside brackets and quotes. A mark begins with
/// a comma, a colon or a bracket.
pub(super) fn split<'a>(text: &'a str, mark: &str) -> (&'a str, Option<&'a str>) {
    let (bytes, mark) = (text.as_bytes(), mark.as_bytes());
    debug_assert!(IS_NOTABLE[mark[0] as usize]);
    let mut depth = 0;
    let mut quote = None;
    let mut at = 0;
    while at < bytes.len() {
        let byte = bytes[at];
        if IS_NOTABLE[byte as usize] {
            match (quote, byte) {
                (Some(_), b'\\') => at += 1,
                (Some(open), _) => quote = quote.filter(|_| byte != open),
                _ if depth == 0 && byte == mark[0] && bytes[at..].starts_with(mark) => {
                    return (&text[..at], Some(&text[at + mark.len()..]));
                }
                (None, b'"' | b'\'') => quote = Some(byte),
                (None, b'(' | b'[' | b'{' | b'<') => depth += 1,
                (None, b')' | b']' | b'}' | b'>') => depth -= 1,
                _ => {}
            }
        }
        at += 1;
    }
    (text, None)
}
