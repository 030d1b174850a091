//! A saved world.

use retick_core::codec::{DecodeError, Reader};
use retick_core::{Encoder, State, Value};
use serde::Serialize;
use std::any::Any;
use std::rc::Rc;

/// A copy of one component or resource.
pub(super) trait Part: Any {
    fn write(&self, encoder: &mut Encoder<'_>);
    fn show(&self) -> Value;
}

impl<T: Serialize + 'static> Part for T {
    fn write(&self, encoder: &mut Encoder<'_>) {
        encoder.value(self);
    }

    fn show(&self) -> Value {
        Value::of(self)
    }
}

/// For each registered type in order, the value if there is one.
pub(super) type Parts = Vec<Option<Rc<dyn Part>>>;

pub(super) type ReadPart = fn(&mut Reader<'_>) -> Result<Rc<dyn Part>, DecodeError>;

/// The names of the registered types.
#[derive(Default)]
pub(super) struct Names {
    pub components: Vec<String>,
    pub resources: Vec<String>,
}

/// Everything that was named in [`Saved`](super::Saved), as it was at one tick.
#[derive(Clone)]
pub struct WorldCopy {
    /// The number that the next entity gets.
    pub(super) next_number: u32,
    /// In the order of their numbers.
    pub(super) entities: Vec<(u32, Parts)>,
    pub(super) resources: Parts,
    pub(super) names: Rc<Names>,
}

fn write_parts(parts: &Parts, encoder: &mut Encoder<'_>) {
    for part in parts {
        encoder.value(&part.is_some());
        part.iter().for_each(|part| (**part).write(encoder));
    }
}

pub(super) fn read_parts(
    readers: &[ReadPart],
    reader: &mut Reader<'_>,
) -> Result<Parts, DecodeError> {
    readers.iter().map(|read| reader.value::<bool>()?.then(|| read(reader)).transpose()).collect()
}

fn show_parts(parts: &Parts, names: &[String]) -> Value {
    let named = |(name, part): (&String, &Option<Rc<dyn Part>>)| {
        Some((name.clone(), (**part.as_ref()?).show()))
    };
    Value::Record(names.iter().zip(parts).filter_map(named).collect())
}

/// One entity's values, to be put in the order of their bytes.
#[derive(Clone)]
pub(super) struct Content(pub Parts);

impl State for Content {
    fn encode(&self, encoder: &mut Encoder<'_>) {
        write_parts(&self.0, encoder);
    }

    fn describe(&self) -> Value {
        Value::List(self.0.iter().flatten().map(|part| (**part).show()).collect())
    }
}

impl State for WorldCopy {
    fn encode(&self, encoder: &mut Encoder<'_>) {
        encoder.value(&(self.next_number, self.entities.len() as u64));
        for (number, parts) in &self.entities {
            encoder.value(number);
            write_parts(parts, encoder);
        }
        write_parts(&self.resources, encoder);
    }

    fn describe(&self) -> Value {
        let entity = |(number, parts): &(u32, Parts)| {
            (format!("entity {number}"), show_parts(parts, &self.names.components))
        };
        let world = [
            ("resources".to_owned(), show_parts(&self.resources, &self.names.resources)),
            ("entities spawned".to_owned(), Value::of(&self.next_number)),
        ];
        Value::Record(self.entities.iter().map(entity).chain(world).collect())
    }
}
