//! A saved world.

use super::column::{self, Column, TypedColumn};
use super::delta::Codec;
use super::object::OtherPlayers;
use super::{ObjectId, Rollback, Share};
use crate::codec::{DecodeError, Reader};
use crate::{Encoder, State, Tick, Value};
use std::any::TypeId;
use std::fmt;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

pub(super) struct ColumnInfo {
    pub type_id: TypeId,
    pub name: &'static str,
    pub share: Share,
    pub is_resource: bool,
    /// Whether it is written after the others, under its name, and only if it has rows.
    pub is_sparse: bool,
    pub codec: Box<dyn Codec>,
    /// Set if its rows say where a player is.
    pub fog: Option<Fog>,
}

/// Copies a column without the rows that locate the players whose bits are set, if it has any such.
pub(super) type Fog = Box<dyn Fn(&dyn Column, u32) -> Option<Box<dyn Column>> + Send + Sync>;

/// What all states of one game have in common.
pub(super) struct Layout {
    pub players: u8,
    pub columns: Vec<ColumnInfo>,
    #[expect(clippy::disallowed_types, reason = "it is never iterated")]
    places: std::collections::HashMap<TypeId, usize, BuildHasherDefault<TypeHasher>>,
}

impl Layout {
    pub fn new(players: u8, columns: Vec<ColumnInfo>) -> Layout {
        let places = columns.iter().map(|info| info.type_id).zip(0..).collect();
        Layout { players, columns, places }
    }
}

/// A `TypeId` is a hash already.
#[derive(Default)]
struct TypeHasher(u64);

impl Hasher for TypeHasher {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, byte| hash.rotate_left(8) ^ u64::from(*byte));
    }

    #[inline]
    fn write_u64(&mut self, hash: u64) {
        self.0 ^= hash;
    }
}

/// Everything that was registered, as it was at one tick.
pub struct WorldState {
    pub(super) tick: Tick,
    /// Sorted.
    pub(super) objects: Vec<ObjectId>,
    pub(super) columns: Vec<Box<dyn Column>>,
    pub(super) layout: Arc<Layout>,
}

impl WorldState {
    /// How many steps led to this state.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// How many seats the match has.
    pub fn players(&self) -> u8 {
        self.layout.players
    }

    /// One object's component.
    pub fn get<T: Rollback>(&self, id: impl Into<ObjectId>) -> Option<&T> {
        self.rows::<T>()?.get(id.into())
    }

    /// Every component of a type, in the order of the objects' ids.
    pub fn all<T: Rollback>(&self) -> &[(ObjectId, T)] {
        self.rows::<T>().map_or(&[], |saved| &saved.rows)
    }

    /// A resource. A snapshot lacks those that are not shared, and any state lacks one that is
    /// outside a [frozen layout](super::Registry::freeze_layout) and has its initial value.
    pub fn resource<T: Rollback>(&self) -> Option<&T> {
        self.all().first().map(|(_, value)| value)
    }

    /// One object's component, for setting up a test.
    pub fn get_mut<T: Rollback>(&mut self, id: impl Into<ObjectId>) -> Option<&mut T> {
        let id = id.into();
        let place = self.place_of::<T>()?;
        let rows = &mut TypedColumn::of_mut(&mut *self.columns[place]).rows;
        rows.iter_mut().find(|row| row.0 == id).map(|(_, value)| value)
    }

    /// Whether every component and resource is `==` in both.
    pub(super) fn equals(&self, other: &WorldState) -> bool {
        let mut columns = self.columns.iter().zip(&other.columns).zip(&self.layout.columns);
        (self.tick, &self.objects) == (other.tick, &other.objects)
            && columns.all(|((own, theirs), info)| {
                info.codec.agrees([&**own, &**theirs], OtherPlayers::NOBODY)
            })
    }

    fn place_of<T: Rollback>(&self) -> Option<usize> {
        self.layout.places.get(&TypeId::of::<T>()).copied()
    }

    fn rows<T: Rollback>(&self) -> Option<&TypedColumn<T>> {
        Some(TypedColumn::of(&*self.columns[self.place_of::<T>()?]))
    }

    /// Fills this empty state with the one that canonical bytes hold.
    pub(super) fn decode(&mut self, bytes: &[u8]) -> Result<(), DecodeError> {
        let mut reader = Reader::new(bytes);
        (self.tick, self.objects) = reader.value()?;
        for sparse in [false, true] {
            let columns = self.columns.iter_mut().zip(&self.layout.columns);
            for (column, info) in columns.filter(|(_, info)| info.is_sparse == sparse) {
                if sparse {
                    let mut ahead = reader.clone();
                    if !ahead.value::<String>().is_ok_and(|name| name == info.name) {
                        continue;
                    }
                    reader = ahead;
                }
                info.codec
                    .decode(&mut **column, &mut reader)
                    .map_err(|cause| DecodeError::new(format!("{}: {cause}", info.name)))?;
            }
        }
        reader.finish()?;
        self.validate()
    }

    /// Checks what look-ups and loading rely on, for a state that came from outside.
    pub(super) fn validate(&self) -> Result<(), DecodeError> {
        if !self.objects.is_sorted_by(|a, b| a < b) {
            return Err(DecodeError::new("the objects are out of order"));
        }
        for (column, info) in self.columns.iter().zip(&self.layout.columns) {
            if !column.belongs_to(if info.is_resource { &[ObjectId::WORLD] } else { &self.objects })
            {
                return Err(DecodeError::new(format!(
                    "{} is on an object that does not exist",
                    info.name
                )));
            }
        }
        Ok(())
    }
}

impl State for WorldState {
    fn encode(&self, encoder: &mut Encoder<'_>) {
        encoder.value(&(self.tick, &self.objects));
        let columns = || self.columns.iter().zip(&self.layout.columns);
        columns().filter(|(_, info)| !info.is_sparse).for_each(|(rows, _)| rows.encode(encoder));
        for (rows, info) in columns().filter(|(rows, info)| info.is_sparse && !rows.is_empty()) {
            encoder.value(info.name);
            rows.encode(encoder);
        }
    }

    fn describe(&self) -> Value {
        let object = |&id: &ObjectId| {
            let name = match id {
                ObjectId::WORLD => "world".to_owned(),
                ObjectId(id) if id < self.layout.players.into() => format!("player {id}"),
                ObjectId(id) => format!("object {id}"),
            };
            let names = self.layout.columns.iter().map(|info| info.name);
            (name, column::describe(id, &self.columns, names))
        };
        let objects = self.objects.iter().chain([&ObjectId::WORLD]).map(object);
        Value::Record(
            [("tick".to_owned(), Value::of(&self.tick))].into_iter().chain(objects).collect(),
        )
    }
}

impl Clone for WorldState {
    fn clone(&self) -> Self {
        WorldState {
            tick: self.tick,
            objects: self.objects.clone(),
            columns: self.columns.clone(),
            layout: self.layout.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        if !Arc::ptr_eq(&self.layout, &source.layout) {
            *self = source.clone();
            return;
        }
        self.tick = source.tick;
        self.objects.clone_from(&source.objects);
        self.columns.clone_from(&source.columns);
    }
}

impl fmt::Debug for WorldState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.describe())
    }
}
