//! A state that is known by what `{:?}` prints.

use super::brackets::split;
use super::{Encoder, State, Value};
use std::borrow::Borrow;
use std::fmt::{Debug, Write};

/// A [`State`] made of a type that is only `Clone + Debug`. Its fields are read from its `{:?}` text,
/// with maps and sets sorted.
#[derive(Clone, Debug)]
pub struct ByDebug<T>(pub T);

impl<T: Clone + Debug + 'static> State for ByDebug<T> {
    fn encode(&self, encoder: &mut Encoder<'_>) {
        encode(&self.0, encoder);
    }

    fn describe(&self) -> Value {
        Value::of_debug(&self.0)
    }
}

impl<T> From<T> for ByDebug<T> {
    fn from(state: T) -> Self {
        ByDebug(state)
    }
}

impl<T> Borrow<T> for ByDebug<T> {
    fn borrow(&self) -> &T {
        &self.0
    }
}

impl Value {
    /// The field that holds the name in front of a brace, since that may be a variant's.
    pub const TYPE_FIELD: &str = "(type)";

    /// Describes a value by its `{:?}` text. What is not in the derived form stays text.
    pub fn of_debug<T: Debug + ?Sized>(value: &T) -> Value {
        parse(&printed(&value))
    }
}

fn encode(state: &dyn Debug, encoder: &mut Encoder<'_>) {
    let text = printed(state);
    // A struct's brace follows its name. Any other may open a map or a set, which needs sorting.
    let is_named = |(at, _)| text[..at].trim_end().ends_with(char::is_alphanumeric);
    if text.match_indices('{').all(is_named) {
        encoder.value(&text);
    } else {
        encoder.value(&parse(&text).to_string());
    }
}

fn printed(value: &dyn Debug) -> String {
    let mut text = String::with_capacity(1000);
    write!(text, "{value:?}").expect("a `Debug` implementation returned an error");
    text
}

fn parse(text: &str) -> Value {
    compound(text).unwrap_or_else(|| match text {
        "None" => Value::Nothing,
        "true" | "false" => Value::Bool(text == "true"),
        _ => number(text).unwrap_or_else(|| Value::Text(text.to_owned())),
    })
}

/// Only a number that prints the same again, so that no two texts become one value.
fn number(text: &str) -> Option<Value> {
    let number = text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float)).ok()?;
    (is_short_decimal(text) || number.to_string() == text).then_some(number)
}

/// Whether it is sure to be how an `f64` prints. Decimals of up to 15 digits are all different ones,
/// and those below 0.0001 print with an exponent.
fn is_short_decimal(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let whole = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (whole, [b'.', fraction @ ..]) = unsigned.split_at(whole) else { return false };
    unsigned.len() <= 16
        && fraction.iter().all(u8::is_ascii_digit)
        && matches!(fraction, [b'0'] | [.., b'1'..=b'9'])
        && match whole {
            [b'0'] => !fraction.starts_with(b"0000"),
            _ => matches!(whole, [b'1'..=b'9', ..]),
        }
}

fn compound(text: &str) -> Option<Value> {
    let (open, close) = match text.bytes().last()? {
        b')' => ("(", ")"),
        b']' => ("[", "]"),
        b'}' => ("{", "}"),
        _ => return None,
    };
    let (name, rest) = split(text, open);
    let (inner, Some("")) = split(rest?, close) else { return None };
    let name = name.trim();
    let mut rest = Some(inner.trim());
    let mut parts = Vec::new();
    while let Some((part, after)) = rest.filter(|it| !it.is_empty()).map(|it| split(it, ", ")) {
        parts.push(part);
        rest = after;
    }
    let field = |part: &&str| {
        let (key, value) = split(part, ": ");
        (key.to_owned(), value.map_or(Value::Nothing, parse))
    };
    let list = |parts: &[&str]| Value::List(parts.iter().map(|part| parse(part)).collect());
    Some(match (name, open, &parts[..]) {
        ("", "{", _) => {
            let mut entries: Vec<_> = parts.iter().map(field).collect();
            entries.sort_by_cached_key(|(key, _)| (key.parse::<i128>().ok(), key.clone()));
            Value::Record(entries)
        }
        (_, "{", _) => {
            let name = (Value::TYPE_FIELD.to_owned(), Value::Text(name.to_owned()));
            Value::Record(parts.iter().map(field).chain([name]).collect())
        }
        ("", ..) => list(&parts),
        ("Some", _, [only]) if !only.ends_with("None") => parse(only),
        (.., [only]) => Value::Record(vec![(name.to_owned(), parse(only))]),
        _ => Value::Record(vec![(name.to_owned(), list(&parts))]),
    })
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig {
        cases: 5000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn a_number_is_only_read_from_the_text_that_it_prints_as(
        text in "-?(0|[0-9]{0,9})\\.0{0,5}[0-9]{0,12}",
    ) {
        let prints_so = text.parse::<f64>().is_ok_and(|float| format!("{float:?}") == text);
        assert_eq!(number(&text).is_some(), prints_so, "{text}");
    }
}
