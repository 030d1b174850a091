//! Turns a state into features, which are coarse enough to run out, and fine enough to show progress.
//!
//! The like fields of all objects count as one: `players[].x`. Its features are the size of each
//! value, how many there are, and how many tie, since a tie is what lets an order matter. Each two
//! neighbouring fields also count together, which makes a place of `x` and `y`.

use retick_core::{State, Value, bytes};
use std::collections::BTreeMap;

/// A field with more values than this, as a map of tiles has, gives features for the first alone.
const MAX_VALUES: usize = 16;
/// A list this short may be a vector.
const MAX_VECTOR: usize = 4;
/// A field has at most this many features.
const CLASSES: u64 = 16_384;
/// The larger of two neighbouring numbers is told apart by this many bits after its first.
const CELL_BITS: u32 = 3;
/// Numbers from here up are likely hashes, and are all alike.
const HUGE: f64 = (1 << 24) as f64;

/// What is mixed into a field's id, for what is derived from it.
const ITEM: u64 = 1;
const COUNT: u64 = 2;
const TIES: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Feature {
    pub field: u64,
    pub class: u16,
}

#[derive(Clone, Copy)]
struct Leaf {
    field: u64,
    exact: u64,
    class: u16,
    is_pair: bool,
}

/// One state, flattened and sorted by field.
pub(super) struct FlatState {
    leaves: Vec<Leaf>,
    detail: Detail,
    /// How many pairs [`Detail::Summary`] has left out.
    skipped_pairs: usize,
}

/// What will be asked of a [`FlatState`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// Only which fields have changed. That needs no classes and no pairs, which take most of the time.
    Summary,
    Features,
}

/// For each field in order, a hash of all its values.
pub(super) type FieldHashes = Vec<(u64, u64)>;

pub(super) fn mix(a: u64, b: u64) -> u64 {
    let mixed = (a.rotate_left(23) ^ b).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 29
}

fn hash(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Whether the digits of a key number an object, as in `player 1`, and are no part of a name. Those of
/// `(unnamed at 0x14)` tell one gap from another.
fn is_numbered(key: &str) -> bool {
    !key.starts_with('(') && (!key.starts_with(char::is_alphabetic) || key.contains(' '))
}

fn key_id(field: u64, key: &str) -> u64 {
    let numbered = is_numbered(key);
    mix(field, hash(key.bytes().filter(|byte| !(numbered && matches!(byte, b'0'..=b'9' | b'-')))))
}

/// The places of a state that is a tuple, or a list of numbers, are different fields.
fn item_id(field: u64, index: usize, item: &Value) -> u64 {
    let by_place = field == 0 && !matches!(item, Value::Record(_));
    mix(field, ITEM + if by_place { 8 + 8 * index as u64 } else { 0 })
}

/// Whole numbers are told apart up to twice `1 << bits`, and larger ones by their first bits.
fn size_class(number: f64, bits: u32) -> u16 {
    let size = number.abs().min(HUGE);
    let class = match size {
        0.0 => 0,
        ..1.0 => 1 + u64::from(size > 0.1),
        _ => 3 + ((size.floor().to_bits() - 1f64.to_bits()) >> (52 - bits)),
    };
    class as u16 * 2 + u16::from(number < 0.0)
}

/// The cell of a grid that two numbers lie in. The grid is the coarser the larger they are, and 0 has a
/// line of its own, so that a flag beside a large number still counts.
fn cell(pair: [f64; 2]) -> u64 {
    let [a, b] = pair.map(|number| number.abs().min(HUGE).ceil() as u64);
    let shift = a.max(b).max(1).ilog2().saturating_sub(CELL_BITS);
    let line = |size: u64, number: f64| size.div_ceil(1 << shift) * 2 + u64::from(number < 0.0);
    mix(mix(shift.into(), line(a, pair[0])), line(b, pair[1]))
}

/// What stands for a byte string in its features. The rest of it counts only in its hash.
fn first_numbers(bytes: &[u8]) -> Value {
    Value::List(bytes.iter().take(bytes::MIN_LEN).map(Value::of).collect())
}

impl FlatState {
    pub fn of(state: &Value, detail: Detail) -> FlatState {
        let mut look = FlatState { leaves: Vec::with_capacity(128), detail, skipped_pairs: 0 };
        look.walk(state, 0);
        look.leaves.sort_by_key(|leaf| leaf.field);
        look
    }

    pub fn size(&self) -> usize {
        self.leaves.len() + self.skipped_pairs
    }

    /// Returns a number for a value that has no parts.
    fn walk(&mut self, value: &Value, field: u64) -> Option<f64> {
        let is_classed = self.detail == Detail::Features;
        let class_of = |number| if is_classed { size_class(number, 4) } else { 0 };
        let number = |number: f64, exact| (exact, class_of(number), number);
        let (exact, class, size) = match value {
            Value::List(items) if !items.is_empty() => {
                let parts = items.iter().enumerate().map(|(at, it)| (item_id(field, at, it), it));
                self.walk_parts(parts, items.len() <= MAX_VECTOR || field == 0);
                return None;
            }
            Value::Record(fields) if !fields.is_empty() => {
                self.walk_parts(fields.iter().map(|(key, it)| (key_id(field, key), it)), true);
                return None;
            }
            Value::Bytes(bytes) if !bytes.is_empty() => {
                self.walk(&first_numbers(bytes), field);
                (bytes.checksum(), 0, 0.0)
            }
            Value::Bool(value) => number(u8::from(*value).into(), (*value).into()),
            // Converting all 128 bits is a slow call, and every number beyond 64 is huge alike.
            Value::Int(value) => {
                let narrow = (*value).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                number(narrow as f64, *value as u64)
            }
            Value::Float(value) => {
                number(*value, if value.is_nan() { u64::MAX } else { value.to_bits() })
            }
            // Fixed-point numbers print themselves.
            Value::Text(text) => match text.parse::<f64>() {
                Ok(value) if value.is_finite() => number(value, value.to_bits()),
                _ => {
                    let exact = mix(0, hash(text.bytes()));
                    (exact, (exact % 256) as u16, (exact % 16) as f64)
                }
            },
            _ => (u64::MAX, u16::MAX, 0.0),
        };
        self.leaves.push(Leaf { field, exact, class, is_pair: false });
        Some(size)
    }

    fn walk_parts<'a>(&mut self, parts: impl Iterator<Item = (u64, &'a Value)>, in_pairs: bool) {
        let mut last = None;
        for (field, part) in parts {
            let Some(size) = self.walk(part, field).filter(|_| in_pairs) else { continue };
            let Some((neighbour, its_size)) = last.replace((field, size)) else { continue };
            if self.detail == Detail::Summary {
                self.skipped_pairs += 1;
                continue;
            }
            let exact = cell([its_size, size]);
            let field = mix(neighbour, field);
            let class = (exact % CLASSES) as u16;
            self.leaves.push(Leaf { field, exact, class, is_pair: true });
        }
    }

    fn fields(&self) -> impl Iterator<Item = &[Leaf]> {
        self.leaves.chunk_by(|a, b| a.field == b.field)
    }

    pub fn summary(&self) -> FieldHashes {
        let all = |leaves: &[Leaf]| leaves.iter().fold(0, |all, leaf| mix(all, leaf.exact));
        let own = self.fields().filter(|leaves| !leaves[0].is_pair);
        own.map(|leaves| (leaves[0].field, all(leaves))).collect()
    }

    pub fn features(&self, mut found: impl FnMut(Feature)) {
        for leaves in self.fields() {
            let field = leaves[0].field;
            let first = &leaves[..leaves.len().min(MAX_VALUES)];
            first.iter().for_each(|leaf| found(Feature { field, class: leaf.class }));
            if leaves[0].is_pair {
                continue;
            }
            found(Feature { field: mix(field, COUNT), class: size_class(leaves.len() as f64, 2) });
            let ties = |(at, leaf): &(usize, &Leaf)| {
                leaf.exact != 0 && first[..*at].iter().any(|other| other.exact == leaf.exact)
            };
            let class = first.iter().enumerate().filter(ties).count() as u16;
            found(Feature { field: mix(field, TIES), class });
        }
    }
}

/// The fields that one of two summaries lacks, or has with other values.
pub(super) fn differing<'a>(
    a: &'a FieldHashes,
    b: &'a FieldHashes,
) -> impl Iterator<Item = u64> + 'a {
    let only =
        |a: &'a FieldHashes, b: &'a FieldHashes| a.iter().filter(|it| b.binary_search(it).is_err());
    only(a, b).chain(only(b, a)).map(|(field, _)| *field)
}

/// Adds the name of each field of `value`, which is the field `field` with the name `path`.
pub(super) fn name(value: &Value, field: u64, path: &str, names: &mut BTreeMap<u64, String>) {
    match value {
        Value::List(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                let id = item_id(field, index, item);
                let place = if id == mix(field, ITEM) { String::new() } else { index.to_string() };
                name(item, id, &format!("{path}[{place}]"), names);
            }
        }
        Value::Record(fields) if !fields.is_empty() => {
            for (key, part) in fields {
                let mut shown = String::new();
                for letter in key.chars() {
                    match letter {
                        '0'..='9' | '-' if is_numbered(key) && shown.ends_with('*') => {}
                        '0'..='9' | '-' if is_numbered(key) => shown.push('*'),
                        _ => shown.push(letter),
                    }
                }
                let dot = if path.is_empty() { "" } else { "." };
                name(part, key_id(field, key), &format!("{path}{dot}{shown}"), names);
            }
        }
        _ => {
            let is_name = |first: char| first.is_alphabetic() || matches!(first, '_' | '(');
            let own = || if path.starts_with(is_name) { "" } else { "state" };
            let shown = || format!("{}{path}", own());
            names.entry(field).or_insert_with(shown);
            match value {
                // With a name of their own, its first numbers would seem to speak for all of them.
                Value::Bytes(bytes) if bytes.len() > bytes::MIN_LEN => {
                    for index in 0..bytes::MIN_LEN {
                        names.entry(item_id(field, index, &Value::Int(0))).or_insert_with(shown);
                    }
                }
                Value::Bytes(bytes) => name(&first_numbers(bytes), field, path, names),
                _ => {}
            }
        }
    }
}
