//! Lag compensation's memory: everyone's hitboxes, every tick.

use super::Phase;
use crate::charges::FIRST_MADE_OBJECT;
use crate::rules::Builder;
use crate::setting::settings;
use crate::{Body, MAX_PLAYERS, Pose, Scene, Status};
use bevy_ecs::prelude::*;
use retick_core::History;
use retick_core::ecs::{Now, ObjectId, Share};
use retick_math::Fixed;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

settings! {
    /// Lag compensation.
    RewindTuning {
        /// How long hitboxes are kept, but never for more than 255 ticks.
        window: Fixed = 1, in 0..=10;
        /// How far back a shot may be traced. Without it, the whole window.
        cap: Option<Fixed> = (None), in 0..=10;
        /// Whether a teleport or recall saves a target from a shot aimed at where they were before.
        escapes: bool = false;
        /// Whether a player can still fire after death, as long as their picture shows them alive.
        dead_shooters: bool = false;
    }
}

/// The object that holds the history. Clients have the object but not the history, so they record
/// nothing.
const ARCHIVE: ObjectId = ObjectId(FIRST_MADE_OBJECT.0 - 1);

/// Everyone's pose at one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Poses {
    pub seats: [Pose; MAX_PLAYERS],
    pub count: usize,
}

impl Serialize for Poses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.seats[..self.count].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Poses {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Poses, D::Error> {
        let read = Vec::<Pose>::deserialize(deserializer)?;
        let mut poses = Poses { count: read.len(), ..Poses::default() };
        let seats = poses.seats.get_mut(..read.len());
        seats.ok_or_else(|| de::Error::custom("more poses than seats"))?.copy_from_slice(&read);
        Ok(poses)
    }
}

/// The scene of the state that this tick steps from.
#[derive(Resource, Default)]
pub(crate) struct Present(pub Scene);

pub(super) fn register(game: &mut Builder) {
    let past = History::<Poses>::new(game.arena.rewind_window() + 1);
    game.registry.history::<Poses>("hitboxes", Share::Authority).unsaved(Present::default());
    game.registry.world().spawn((ARCHIVE, past));
    game.system(Phase::Remember, "record hitboxes", record);
}

fn record(
    now: Res<Now>,
    players: Query<(&ObjectId, &Body, &Status)>,
    mut present: ResMut<Present>,
    mut archive: Query<&mut History<Poses>>,
) {
    present.0 = Scene::gather(now.0, players.iter());
    archive.iter_mut().for_each(|mut past| past.push(present.0.poses));
}
