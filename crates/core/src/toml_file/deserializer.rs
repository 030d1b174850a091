//! Hands parsed TOML to serde.
//!
//! The `toml` crate can do that too, but its error is a finished sentence. With an error type of our
//! own, serde tells us which name was unknown and which it expected, so that one can be suggested.

use crate::text;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Error as _, Visitor};
use std::fmt::Display;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub(super) struct Error {
    pub cause: String,
    /// The bytes of the innermost key or value that is at fault.
    pub span: Option<Range<usize>>,
}

impl Error {
    fn within(self, span: Range<usize>) -> Error {
        Error { span: self.span.or(Some(span)), ..self }
    }
}

impl de::Error for Error {
    fn custom<T: Display>(cause: T) -> Error {
        Error { cause: cause.to_string(), span: None }
    }

    fn unknown_field(typed: &str, known: &'static [&'static str]) -> Error {
        Error::custom(text::unknown("key", typed, known.iter().copied()))
    }

    fn unknown_variant(typed: &str, known: &'static [&'static str]) -> Error {
        Error::custom(text::unknown("name", typed, known.iter().copied()))
    }
}

pub(super) struct Value<'a>(pub &'a DeValue<'a>);

/// Deserializes a value, and places any error at it. Inlined, each type's reader would be optimised
/// again in every table that holds it.
#[inline(never)]
fn placed<'de, S: DeserializeSeed<'de>>(
    seed: S,
    value: &Spanned<DeValue<'_>>,
) -> Result<S::Value, Error> {
    seed.deserialize(Value(value.get_ref())).map_err(|error| error.within(value.span()))
}

impl<'de> de::Deserializer<'de> for Value<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let too_large = || Error::custom("the number is too large");
        match self.0 {
            DeValue::String(text) => visitor.visit_str(text),
            DeValue::Boolean(value) => visitor.visit_bool(*value),
            DeValue::Integer(integer) => {
                match i64::from_str_radix(integer.as_str(), integer.radix()) {
                    Ok(value) => visitor.visit_i64(value),
                    Err(_) => {
                        let value = u64::from_str_radix(integer.as_str(), integer.radix());
                        visitor.visit_u64(value.map_err(|_| too_large())?)
                    }
                }
            }
            DeValue::Float(float) => {
                visitor.visit_f64(float.as_str().parse().map_err(|_| too_large())?)
            }
            DeValue::Datetime(datetime) => visitor.visit_str(&datetime.to_string()),
            DeValue::Table(table) => visitor.visit_map(Entries::new(table)),
            DeValue::Array(array) => {
                let mut items = Items(array.iter());
                let value = visitor.visit_seq(&mut items)?;
                match items.0.len() {
                    0 => Ok(value),
                    extra => Err(Error::invalid_length(
                        array.len(),
                        &&*format!("{} items", array.len() - extra),
                    )),
                }
            }
        }
    }

    /// TOML has no null, so whatever is there is `Some`.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            DeValue::String(typed) => {
                let name = names.iter().find(|name| name.eq_ignore_ascii_case(typed));
                visitor.visit_enum(StrDeserializer::new(name.copied().unwrap_or(typed)))
            }
            DeValue::Table(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Entries::new(table)))
            }
            _ => Err(Error::custom(format_args!("expected one of {}", names.join(", ")))),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

struct Items<'a>(std::slice::Iter<'a, Spanned<DeValue<'a>>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.0.next().map(|item| placed(seed, item)).transpose()
    }
}

struct Entries<'a> {
    rest: <&'a DeTable<'a> as IntoIterator>::IntoIter,
    /// That of the last key.
    value: Option<&'a Spanned<DeValue<'a>>>,
}

impl<'a> Entries<'a> {
    fn new(table: &'a DeTable<'a>) -> Entries<'a> {
        Entries { rest: table.iter(), value: None }
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.value = Some(value);
        placed(seed, &Spanned::new(key.span(), DeValue::String(key.get_ref().clone()))).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        placed(seed, self.value.take().expect("serde asks for the key first"))
    }
}
