//! The canonical bytes of a serde value.
//!
//! The format is postcard's, and postcard reads it back. The writer is our own for three things
//! that postcard does not do: it sorts maps and sets, so that hash order cannot reach the bytes; it writes
//! one NaN, since processors disagree on NaN bits; and it can leave out a history's entries.
//!
//! Packing a number takes most of a checksum's time. So for a fingerprint, which is never stored, the
//! same writer leaves numbers at their full width.

use super::describe::byte_of;
use super::serializing::{HISTORY_ENTRIES, HISTORY_NAME, Refused, is_byte, is_shuffled_set};
use crate::varint::write_varint;
use serde::Serialize;
use serde::ser::{self, SerializeMap, SerializeSeq, Serializer};
use std::convert::identity;

/// Collects the canonical bytes of a [`State`](crate::State).
#[derive(Debug)]
pub struct Encoder<'a> {
    out: &'a mut Vec<u8>,
    for_hash: bool,
}

impl<'a> Encoder<'a> {
    /// An encoder that appends to `out`.
    pub fn bytes(out: &'a mut Vec<u8>) -> Self {
        Encoder { out, for_hash: false }
    }

    pub(crate) fn hashed(out: &'a mut Vec<u8>) -> Self {
        Encoder { out, for_hash: true }
    }

    /// Appends one value.
    ///
    /// # Panics
    /// If the value's `Serialize` implementation returns an error.
    #[inline]
    pub fn value<T: Serialize + ?Sized>(&mut self, value: &T) {
        self.write::<PACKED, T>(value);
    }

    /// Appends one value with its numbers at their full width, which is not canonical.
    #[inline]
    pub(crate) fn unpacked<T: Serialize + ?Sized>(&mut self, value: &T) {
        self.write::<{ !PACKED }, T>(value);
    }

    #[inline]
    fn write<const PACKS: bool, T: Serialize + ?Sized>(&mut self, value: &T) {
        let writer = ByteSerializer::<PACKS> { out: self.out, for_hash: self.for_hash };
        if let Err(refused) = value.serialize(writer) {
            refused.fail::<T>()
        }
    }
}

const PACKED: bool = true;

struct ByteSerializer<'a, const PACKS: bool> {
    out: &'a mut Vec<u8>,
    for_hash: bool,
}

type Written = Result<(), Refused>;

impl<'a, const PACKS: bool> ByteSerializer<'a, PACKS> {
    #[inline]
    fn nested(&mut self) -> ByteSerializer<'_, PACKS> {
        ByteSerializer { out: self.out, for_hash: self.for_hash }
    }

    #[inline]
    fn variant(self, index: u32) -> Self {
        write_varint(index.into(), self.out);
        self
    }

    #[inline]
    fn fields(self) -> Result<StructSerializer<'a, PACKS>, Refused> {
        Ok(StructSerializer { writer: self, skips_entries: false })
    }
}

/// At full width, each type's bits are flipped by a mask of its own. An untagged 0 would otherwise have the
/// same bytes whether it is signed, unsigned or a float.
macro_rules! numbers {
    ($($method:ident: $type:ty => $unsigned:expr, $mask:literal;)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Written {
            if PACKS {
                write_varint($unsigned(value.into()), self.out);
            } else {
                self.out.extend_from_slice(&(value ^ $mask).to_le_bytes());
            }
            Ok(())
        }
    )*};
}

#[inline]
fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)).cast_unsigned()
}

impl<'a, const PACKS: bool> Serializer for ByteSerializer<'a, PACKS> {
    type Ok = ();
    type Error = Refused;
    type SerializeSeq = Items<'a, PACKS>;
    type SerializeTuple = StructSerializer<'a, PACKS>;
    type SerializeTupleStruct = StructSerializer<'a, PACKS>;
    type SerializeTupleVariant = StructSerializer<'a, PACKS>;
    type SerializeMap = Entries<'a, PACKS>;
    type SerializeStruct = StructSerializer<'a, PACKS>;
    type SerializeStructVariant = StructSerializer<'a, PACKS>;

    numbers! {
        serialize_u16: u16 => identity::<u64>, 0x6a09;
        serialize_u32: u32 => identity::<u64>, 0x6a09_e667;
        serialize_u64: u64 => identity::<u64>, 0x6a09_e667_f3bc_c908;
        serialize_i16: i16 => zigzag, 0x3c6e;
        serialize_i32: i32 => zigzag, 0x3c6e_f372;
        serialize_i64: i64 => zigzag, 0x3c6e_f372_fe94_f82b;
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_u8(self, value: u8) -> Written {
        self.out.push(value);
        Ok(())
    }

    #[inline]
    fn serialize_i8(self, value: i8) -> Written {
        self.serialize_u8(value.cast_unsigned())
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Written {
        self.serialize_u8(value.into())
    }

    fn serialize_u128(self, mut value: u128) -> Written {
        while value >= 0x80 {
            self.out.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.serialize_u8(value as u8)
    }

    fn serialize_i128(self, value: i128) -> Written {
        self.serialize_u128(((value << 1) ^ (value >> 127)).cast_unsigned())
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Written {
        let bits = if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() };
        self.out.extend_from_slice(&bits.to_le_bytes());
        Ok(())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Written {
        let bits = if value.is_nan() { 0x7ff8_0000_0000_0000 } else { value.to_bits() };
        self.out.extend_from_slice(&bits.to_le_bytes());
        Ok(())
    }

    fn serialize_char(self, value: char) -> Written {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Written {
        self.serialize_bytes(value.as_bytes())
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        write_varint(value.len() as u64, self.out);
        self.out.extend_from_slice(value);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Written {
        self.serialize_u8(0)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self.variant(1))
    }

    #[inline]
    fn serialize_unit(self) -> Written {
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: &'static str) -> Written {
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, index: u32, _: &'static str) -> Written {
        self.variant(index);
        Ok(())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Written {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        _: &'static str,
        value: &T,
    ) -> Written {
        value.serialize(self.variant(index))
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Items<'a, PACKS>, Refused> {
        let unsized_from = len.is_none().then_some(self.out.len());
        if let Some(len) = len {
            write_varint(len as u64, self.out);
        }
        Ok(Items { writer: self, unsized_from, count: 0 })
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let mut items = items.into_iter();
        if is_shuffled_set::<I>() {
            let mut set = self.serialize_map(None)?;
            items.try_for_each(|item| set.serialize_key(&item))?;
            return set.end();
        }
        let (least, most) = items.size_hint();
        if is_byte::<I::Item>() && most == Some(least) {
            write_varint(least as u64, self.out);
            self.out.extend(items.map(|item| byte_of(&item)));
            return Ok(());
        }
        let mut sequence = self.serialize_seq(most.filter(|most| *most == least))?;
        items.try_for_each(|item| sequence.serialize_element(&item))?;
        sequence.end()
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<StructSerializer<'a, PACKS>, Refused> {
        self.fields()
    }

    #[inline]
    fn serialize_tuple_struct(
        self,
        _: &'static str,
        _: usize,
    ) -> Result<StructSerializer<'a, PACKS>, Refused> {
        self.fields()
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        _: &'static str,
        _: usize,
    ) -> Result<StructSerializer<'a, PACKS>, Refused> {
        self.variant(index).fields()
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Entries<'a, PACKS>, Refused> {
        Ok(Entries { writer: self, entries: Vec::new() })
    }

    #[inline]
    fn serialize_struct(
        self,
        name: &'static str,
        _: usize,
    ) -> Result<StructSerializer<'a, PACKS>, Refused> {
        Ok(StructSerializer { skips_entries: name == HISTORY_NAME && self.for_hash, writer: self })
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        _: &'static str,
        _: usize,
    ) -> Result<StructSerializer<'a, PACKS>, Refused> {
        self.variant(index).fields()
    }
}

/// The parts of a tuple or struct, one after the other.
struct StructSerializer<'a, const PACKS: bool> {
    writer: ByteSerializer<'a, PACKS>,
    skips_entries: bool,
}

macro_rules! fields {
    ($($trait:ident::$method:ident($($name:ident)?);)*) => {$(
        impl<const PACKS: bool> ser::$trait for StructSerializer<'_, PACKS> {
            type Ok = ();
            type Error = Refused;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Written {
                $(if self.skips_entries && $name == HISTORY_ENTRIES {
                    return Ok(());
                })?
                value.serialize(self.writer.nested())
            }

            #[inline]
            fn end(self) -> Written {
                Ok(())
            }
        }
    )*};
}

fields! {
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(name);
    SerializeStructVariant::serialize_field(name);
}

/// A sequence. Where its length was not known at the start, it is put in front at the end.
struct Items<'a, const PACKS: bool> {
    writer: ByteSerializer<'a, PACKS>,
    unsized_from: Option<usize>,
    count: u64,
}

impl<const PACKS: bool> SerializeSeq for Items<'_, PACKS> {
    type Ok = ();
    type Error = Refused;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.count += 1;
        value.serialize(self.writer.nested())
    }

    #[inline]
    fn end(self) -> Written {
        if let Some(start) = self.unsized_from {
            let items = self.writer.out.split_off(start);
            write_varint(self.count, self.writer.out);
            self.writer.out.extend(items);
        }
        Ok(())
    }
}

/// A map, held back until it can be written in the order of its keys' bytes.
struct Entries<'a, const PACKS: bool> {
    writer: ByteSerializer<'a, PACKS>,
    entries: Vec<Vec<u8>>,
}

impl<const PACKS: bool> SerializeMap for Entries<'_, PACKS> {
    type Ok = ();
    type Error = Refused;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        self.entries.push(Vec::new());
        self.serialize_value(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        let out =
            self.entries.last_mut().ok_or_else(|| ser::Error::custom("a value with no key"))?;
        value.serialize(ByteSerializer::<PACKS> { out, for_hash: self.writer.for_hash })
    }

    fn end(mut self) -> Written {
        self.entries.sort_unstable();
        write_varint(self.entries.len() as u64, self.writer.out);
        self.writer.out.extend(self.entries.concat());
        Ok(())
    }
}
