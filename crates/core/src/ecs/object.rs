//! Which object is which, on every machine and after every restore.

use crate::PlayerId;
use bevy_ecs::component::Component;
use serde::{Deserialize, Serialize};

/// The lasting identity of an entity. Player `p` is object `p`, and no two objects share an id.
#[derive(
    Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// The owner of all resources.
    pub const WORLD: ObjectId = ObjectId(u32::MAX);
}

impl From<PlayerId> for ObjectId {
    fn from(player: PlayerId) -> Self {
        ObjectId(player.0.into())
    }
}

/// The players whom a viewer does not predict.
#[derive(Clone, Copy)]
pub(super) struct OtherPlayers {
    pub viewer: PlayerId,
    pub players: u8,
}

impl OtherPlayers {
    pub const NOBODY: OtherPlayers = OtherPlayers { viewer: PlayerId(0), players: 0 };

    #[inline]
    pub fn contains(self, id: ObjectId) -> bool {
        id.0 < self.players.into() && id.0 != u32::from(self.viewer.0)
    }
}
