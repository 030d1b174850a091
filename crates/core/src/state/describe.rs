//! Turns any serde value into a [`Value`].
//!
//! `serde_json::Value` will not do: it loses NaN and infinities, and refuses maps whose keys are
//! tuples or structs, and game states have all of these.

use super::Value;
use super::bytes::MIN_LEN;
use super::serializing::{BYTES_NAME, HISTORY_HASH, HISTORY_NAME, REGIONS_NAME};
use super::serializing::{Refused, is_byte, is_shuffled_set};
use serde::Serialize;
use serde::ser::{self, Serializer};
use std::mem::ManuallyDrop;

impl Value {
    /// Describes any serde value by its human-readable form.
    ///
    /// # Panics
    /// If the value's `Serialize` implementation returns an error.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Value {
        value.serialize(Describer::Plain).unwrap_or_else(|refused| refused.fail::<T>())
    }
}

/// The number of a `T` that [`is_byte`]. An optimised build makes one load of this.
#[inline]
pub(super) fn byte_of<T: Serialize + ?Sized>(byte: &T) -> u8 {
    // A number owns nothing, and a call to drop it would keep a loop of these from becoming a copy.
    match *ManuallyDrop::new(byte.serialize(Describer::Plain)) {
        Ok(Value::Int(number)) => number as u8,
        _ => unreachable!("a u8 is described as a number"),
    }
}

fn of_bytes(bytes: Vec<u8>) -> Value {
    if bytes.len() >= MIN_LEN { Value::Bytes(bytes) } else { Value::List(numbers(&bytes)) }
}

fn sort_by_text(items: &mut [Value]) {
    items.sort_by_cached_key(Value::to_string);
}

fn numbers(bytes: &[u8]) -> Vec<Value> {
    bytes.iter().map(|byte| Value::Int((*byte).into())).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Describer {
    Plain,
    /// For a value that is a description already: short bytes stay bytes, and a map keeps its order.
    Verbatim,
}

type Described = Result<Value, Refused>;
type Name = &'static str;

macro_rules! leaves {
    ($($method:ident: $type:ty => $variant:ident;)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Described {
            Ok(Value::$variant(value.into()))
        }
    )*};
}

impl Serializer for Describer {
    type Ok = Value;
    type Error = Refused;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    leaves! {
        serialize_bool: bool => Bool;
        serialize_i8: i8 => Int;
        serialize_i16: i16 => Int;
        serialize_i32: i32 => Int;
        serialize_i64: i64 => Int;
        serialize_i128: i128 => Int;
        serialize_u8: u8 => Int;
        serialize_u16: u16 => Int;
        serialize_u32: u32 => Int;
        serialize_u64: u64 => Int;
        serialize_f64: f64 => Float;
        serialize_char: char => Text;
        serialize_str: &str => Text;
    }

    fn serialize_u128(self, value: u128) -> Described {
        Ok(i128::try_from(value).map_or_else(|_| Value::Text(value.to_string()), Value::Int))
    }

    /// Goes by the shortest decimal, so that `0.1f32` reads 0.1 and not 0.10000000149.
    fn serialize_f32(self, value: f32) -> Described {
        Ok(Value::Float(value.to_string().parse().unwrap_or(value.into())))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Described {
        Ok(match self {
            Describer::Plain => of_bytes(bytes.to_vec()),
            Describer::Verbatim => Value::Bytes(bytes.to_vec()),
        })
    }

    fn serialize_none(self) -> Described {
        Ok(Value::Nothing)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Described {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Described {
        Ok(Value::Nothing)
    }

    fn serialize_unit_struct(self, name: Name) -> Described {
        self.serialize_str(name)
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Described {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Described {
        let is_described = matches!(name, BYTES_NAME | REGIONS_NAME);
        value.serialize(if is_described { Describer::Verbatim } else { self })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Described {
        Ok(tagged(Some(variant), value.serialize(self)?))
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Parts, Refused> {
        Ok(Parts::of(len.unwrap_or(0)))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Described {
        if is_byte::<I::Item>() && !is_shuffled_set::<I>() {
            return Ok(of_bytes(items.into_iter().map(|item| byte_of(&item)).collect()));
        }
        let items = items.into_iter();
        let mut described = Vec::with_capacity(items.size_hint().0);
        for item in items {
            described.push(item.serialize(self)?);
        }
        if is_shuffled_set::<I>() {
            sort_by_text(&mut described);
        }
        Ok(Value::List(described))
    }

    fn serialize_tuple(self, len: usize) -> Result<Parts, Refused> {
        Ok(Parts::of(len))
    }

    fn serialize_tuple_struct(self, _: Name, len: usize) -> Result<Parts, Refused> {
        Ok(Parts::of(len))
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        len: usize,
    ) -> Result<Parts, Refused> {
        Ok(Parts { variant: Some(variant), ..Parts::of(len) })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts, Refused> {
        Ok(Parts { keeps_order: self == Describer::Verbatim, ..Parts::default() })
    }

    fn serialize_struct(self, name: Name, len: usize) -> Result<Parts, Refused> {
        Ok(Parts { is_history: name == HISTORY_NAME, ..Parts::of(len) })
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        len: usize,
    ) -> Result<Parts, Refused> {
        Ok(Parts { variant: Some(variant), ..Parts::of(len) })
    }
}

fn tagged(variant: Option<Name>, value: Value) -> Value {
    match variant {
        Some(variant) => Value::Record(vec![(variant.to_owned(), value)]),
        None => value,
    }
}

/// The parts of any compound value.
#[derive(Default)]
struct Parts {
    variant: Option<Name>,
    is_history: bool,
    keeps_order: bool,
    /// How many are to come, as far as that is known.
    len: usize,
    fields: Vec<(String, Value)>,
    values: Vec<Value>,
    /// The items of a list, for as long as all of them are bytes.
    bytes: Vec<u8>,
}

impl Parts {
    fn of(len: usize) -> Parts {
        Parts { len, ..Parts::default() }
    }

    #[inline]
    fn push_item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Refused> {
        if is_byte::<T>() && self.values.is_empty() {
            self.bytes.push(byte_of(item));
            return Ok(());
        }
        if self.values.is_empty() {
            self.begin_values();
        }
        self.values.push(item.serialize(Describer::Plain)?);
        Ok(())
    }

    fn begin_values(&mut self) {
        self.values = numbers(&std::mem::take(&mut self.bytes));
        self.values.reserve(self.len.saturating_sub(self.values.len()));
    }

    fn push_field(&mut self, name: Name, value: Value) {
        if self.fields.is_empty() {
            self.fields = Vec::with_capacity(self.len);
        }
        self.fields.push((name.to_owned(), value));
    }

    fn into_list(self) -> Value {
        if self.values.is_empty() { of_bytes(self.bytes) } else { Value::List(self.values) }
    }
}

macro_rules! lists {
    ($($trait:ident::$method:ident;)*) => {$(
        impl ser::$trait for Parts {
            type Ok = Value;
            type Error = Refused;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Refused> {
                self.push_item(value)
            }

            fn end(self) -> Described {
                Ok(tagged(self.variant, self.into_list()))
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element;
    SerializeTuple::serialize_element;
    SerializeTupleStruct::serialize_field;
    SerializeTupleVariant::serialize_field;
}

macro_rules! records {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Parts {
            type Ok = Value;
            type Error = Refused;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Result<(), Refused> {
                // A history's hash follows from its entries, so it would only be noise in a diff.
                if self.is_history && name == HISTORY_HASH {
                    return Ok(());
                }
                self.push_field(name, value.serialize(Describer::Plain)?);
                Ok(())
            }

            fn end(self) -> Described {
                Ok(tagged(self.variant, Value::Record(self.fields)))
            }
        }
    )*};
}

records!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Parts {
    type Ok = Value;
    type Error = Refused;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Refused> {
        let name = match key.serialize(Describer::Plain)? {
            Value::Text(text) => text,
            other => other.to_string(),
        };
        self.fields.push((name, Value::Nothing));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Refused> {
        let (_, own) =
            self.fields.last_mut().ok_or_else(|| ser::Error::custom("a value with no key"))?;
        *own = value.serialize(Describer::Plain)?;
        Ok(())
    }

    fn end(self) -> Described {
        let mut entries = self.fields;
        if !self.keeps_order {
            entries.sort_by(|(a, _), (b, _)| (a.parse::<i128>().ok(), a).cmp(&(b.parse().ok(), b)));
        }
        Ok(Value::Record(entries))
    }
}
