//! The one way that TOML files are read, so that all their errors name file, line and cause.

mod deserializer;

use crate::files::{self, FileError};
use crate::text;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use toml::de::{DeTable, DeValue};

/// The largest TOML file that is read.
pub const MAX_BYTES: u64 = 4 << 20;

/// A TOML file's name and text.
#[derive(Clone, Debug)]
pub struct TomlFile {
    name: String,
    text: String,
}

impl TomlFile {
    /// A file that is already in memory.
    pub fn new(name: impl Display, text: &str) -> Self {
        // Text that was copied from a web page has no-break spaces, which TOML takes for letters.
        let text = text::with_unix_line_ends(text).replace('\u{a0}', " ");
        TomlFile { name: name.to_string(), text }
    }

    /// Reads a file in any encoding that [`text::decode`] knows.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Ok(TomlFile::new(path.display(), &text::decode(&files::read(path, MAX_BYTES)?)))
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that spans refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Reads the file as a `T`. With `#[serde(deny_unknown_fields)]` on it, a misspelt key gets a
    /// suggestion. The names of an enum's variants take any letter case.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        self.parse_key(None)
    }

    /// [`TomlFile::parse`] for the table under one `key` at the top, or else for the whole file. A key that
    /// the file lacks is read as an empty table.
    pub fn parse_key<T: DeserializeOwned>(&self, key: Option<&str>) -> Result<T, FileError> {
        let (value, span) = self.value_of(key)?;
        if let Some(key) = key.filter(|_| !value.is_table()) {
            return Err(
                self.error_at(span, format_args!("`{key}` must be a table, as in `[{key}]`"))
            );
        }
        T::deserialize(deserializer::Value(&value))
            .map_err(|error| self.error_at(error.span.or(span), error.cause))
    }

    fn value_of(
        &self,
        key: Option<&str>,
    ) -> Result<(DeValue<'_>, Option<Range<usize>>), FileError> {
        let root = DeTable::parse(&self.text);
        let root = root.map_err(|error| self.error_at(error.span(), error.message().trim()))?;
        let root = DeValue::Table(root.into_inner());
        Ok(match key.map(|key| root.get(key)) {
            None => (root, None),
            Some(None) => (DeValue::Table(DeTable::new()), None),
            Some(Some(value)) => (value.get_ref().clone(), Some(value.span())),
        })
    }

    /// An error about the bytes at `span`, or else about the whole file.
    fn error_at(&self, span: Option<Range<usize>>, cause: impl Display) -> FileError {
        let error = FileError::new(&self.name, cause);
        let Some(span) = span else { return error };
        error.at_line(self.text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1)
    }

    /// An error about the value at a dotted path such as `spawn.2.position`, where a number is a
    /// place in an array. It names the line of as much of the path as the file has.
    pub fn error_in(&self, path: &str, cause: impl Display) -> FileError {
        let Ok((root, _)) = self.value_of(None) else { return FileError::new(&self.name, cause) };
        let mut value = &root;
        let mut span = None;
        for key in path.split('.') {
            let found = key.parse::<usize>().ok().and_then(|index| value.get(index));
            let Some(inner) = found.or_else(|| value.get(key)) else { break };
            value = inner.get_ref();
            span = Some(inner.span());
        }
        self.error_at(span, cause)
    }
}
