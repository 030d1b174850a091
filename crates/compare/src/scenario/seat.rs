//! One seat of a scenario.

use super::{Track, file, track};
use crate::{Cheat, Role, Skill};
use retick_math::{Fixed, fx};
use retick_shooter::Buttons;
use serde::{Deserialize, Serialize};
use std::fmt;

/// One player's bot, and what is special about their link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SeatSpec {
    /// What the bot does.
    #[serde(deserialize_with = "file::name")]
    pub role: Role,
    /// How well, if not as well as the scenario says.
    #[serde(deserialize_with = "file::optional_skill")]
    pub skill: Option<Skill>,
    /// The shortest and the longest time that it holds a strafe key.
    pub strafe_seconds: [Fixed; 2],
    /// Whether each strafe goes against the last. Otherwise three in four do.
    pub always_turns: bool,
    /// What the role [`Role::Track`] plays. Without one it stands still.
    #[serde(deserialize_with = "track::path")]
    pub track: Option<Track>,
    /// The fewest and the most shots in a burst.
    pub burst_shots: [u32; 2],
    /// Milliseconds of round trip on top of the player's link.
    pub extra_rtt_ms: Fixed,
    /// The keys of the abilities that the bot uses whenever they are ready.
    #[serde(deserialize_with = "file::name")]
    pub uses: Buttons,
    /// Whether the bot steps out of the way of the projectiles that it sees coming.
    pub dodges: bool,
    /// How the player's machine cheats, if it does.
    #[serde(deserialize_with = "file::optional_name")]
    pub cheat: Option<Cheat>,
    /// How far a stamp is backdated at most, or how long a lag switch is held.
    pub cheat_ms: Fixed,
    /// The widest miss that is falsely claimed as a hit.
    pub cheat_cm: Fixed,
    /// The frames a second of the player's machine, if not those of the scenario.
    pub frame_rate: Option<Fixed>,
}

impl Default for SeatSpec {
    fn default() -> SeatSpec {
        SeatSpec {
            role: Role::default(),
            skill: None,
            strafe_seconds: [fx!(0.2), fx!(0.6)],
            always_turns: false,
            track: None,
            burst_shots: [2, 4],
            extra_rtt_ms: Fixed::ZERO,
            uses: Buttons::NONE,
            dodges: false,
            cheat: None,
            cheat_ms: fx!(400),
            cheat_cm: fx!(50),
            frame_rate: None,
        }
    }
}

impl SeatSpec {
    /// Whether it has neither a cheat, nor extra lag, nor a frame rate of its own.
    pub(super) fn has_plain_machine(&self) -> bool {
        self.cheat.is_none() && self.extra_rtt_ms == Fixed::ZERO && self.frame_rate.is_none()
    }
}

impl fmt::Display for SeatSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", retick_core::Value::of(&self.role))?;
        if self.dodges {
            f.write_str(", dodges")?;
        }
        if self.extra_rtt_ms > Fixed::ZERO {
            write!(f, ", +{} ms", self.extra_rtt_ms)?;
        }
        if let Some(rate) = self.frame_rate {
            write!(f, ", {rate} fps")?;
        }
        if let Some(cheat) = self.cheat {
            write!(f, ", cheat: {cheat}")?;
        }
        Ok(())
    }
}
