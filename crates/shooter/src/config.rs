//! Everything that holds for a whole match.

use crate::Level;
use crate::setting::Fault;
use crate::tuning::*;
use retick_core::files::FileError;
use retick_core::toml_file::TomlFile;
use serde::{Deserialize, Serialize};

/// The settings of a match. The default is a deathmatch on the duel range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// Every number in the rules.
    pub tuning: Tuning,
    /// Where it is played.
    pub level: Level,
    /// What is played for.
    pub mode: Mode,
}

impl Config {
    /// A config from its three parts.
    pub fn new(tuning: Tuning, level: Level, mode: Mode) -> Config {
        Config { tuning, level, mode }
    }
}

/// What a match is played for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// The dead respawn, and the match never ends.
    #[default]
    Deathmatch,
    /// One life a round, with a spike to plant and defuse.
    Rounds,
}

macro_rules! sections {
    ($($name:ident: $type:ty,)*) => {
        /// Every number in the rules. Lengths are in metres, times in seconds, angles in degrees.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table")]
        #[non_exhaustive]
        pub struct Tuning {$(
            #[doc = concat!("The table `[", stringify!($name), "]`.")]
            #[serde(deserialize_with = "crate::setting::table")]
            pub $name: $type,
        )*}

        impl Tuning {
            fn check_ranges(&self) -> Result<(), Fault> {
                $(self.$name.check_ranges().map_err(|fault| fault.under(stringify!($name)))?;)*
                Ok(())
            }
        }
    };
}

sections! {
    player: PlayerTuning,
    movement: MovementTuning,
    rifle: RifleTuning,
    rewind: RewindTuning,
    teleport: TeleportTuning,
    recall: RecallTuning,
    wall_run: WallRunTuning,
    nearsight: NearsightTuning,
    dark_cover: DarkCoverTuning,
    deathmatch: DeathmatchTuning,
    rounds: RoundsTuning,
    spike: SpikeTuning,
}

impl Tuning {
    /// The defaults, with what the TOML `text` overrides. Errors call the file `name`.
    pub fn from_toml(name: &str, text: &str) -> Result<Tuning, FileError> {
        Tuning::from_file(&TomlFile::new(name, text))
    }

    /// The defaults, with what `file` overrides.
    #[doc(hidden)]
    pub fn from_file(file: &TomlFile) -> Result<Tuning, FileError> {
        file.parse::<Tuning>()?.checked_in(file, "")
    }

    /// Checks a tuning that was read as the table `table` of a larger file.
    #[doc(hidden)]
    pub fn checked_in(self, file: &TomlFile, table: &str) -> Result<Tuning, FileError> {
        let place = |fault: Fault| if table.is_empty() { fault } else { fault.under(table) };
        self.check().map_err(|fault| place(fault).in_file(file))?;
        Ok(self)
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        self.check_ranges()?;
        self.player.check_proportions().map_err(|fault| fault.under("player"))?;
        self.rifle.check_pattern().map_err(|fault| fault.under("rifle"))
    }
}
