//! Everything that holds for a whole match.

use crate::setting::SettingError;
use crate::{ClaimRules, Level};
use retick_core::files::FileError;
use retick_core::toml_file::TomlFile;
use serde::{Deserialize, Serialize};

/// The settings of a match. The default is a deathmatch on the duel range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// Every number in the rules.
    pub tuning: Tuning,
    /// Where it is played.
    pub level: Level,
    /// What is played for.
    pub mode: Mode,
    /// Whether a player who spawns or recalls into another steps aside. It is on in every new
    /// config, and off in a stored one that lacks it.
    #[serde(default)]
    pub steps_aside: bool,
    /// If set, a hitscan bullet hits only what its shooter's input claims.
    pub claims: Option<ClaimRules>,
}

impl Default for Config {
    fn default() -> Config {
        Config::new(Tuning::default(), Level::default(), Mode::default())
    }
}

impl Config {
    /// A config from its three parts.
    pub fn new(tuning: Tuning, level: Level, mode: Mode) -> Config {
        Config { tuning, level, mode, steps_aside: true, claims: None }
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
    ($($(#[$when:meta])? $name:ident: $($path:ident)::+,)*) => {
        /// The sections of a [`Tuning`].
        pub mod tuning {
            $($(#[$when])? pub use crate::$($path)::+;)*
        }

        /// Every number in the rules. Lengths are in metres, times in seconds, angles in degrees.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table")]
        #[non_exhaustive]
        pub struct Tuning {$(
            #[doc = concat!("The table `[", stringify!($name), "]`.")]
            #[serde(deserialize_with = "crate::setting::table")]
            $(#[$when])?
            pub $name: crate::$($path)::+,
        )*}

        impl Tuning {
            fn check_ranges(&self) -> Result<(), SettingError> {
                $($(#[$when])? self.$name.check_ranges().map_err(|fault| fault.under(stringify!($name)))?;)*
                Ok(())
            }
        }
    };
}

sections! {
    player: player::PlayerTuning,
    movement: mechanics::movement::MovementTuning,
    rifle: mechanics::rifle::RifleTuning,
    rewind: mechanics::rewind::RewindTuning,
    teleport: mechanics::teleport::TeleportTuning,
    recall: mechanics::recall::RecallTuning,
    wall_run: mechanics::wall_run::WallRunTuning,
    nearsight: mechanics::nearsight::NearsightTuning,
    dark_cover: mechanics::dark_cover::DarkCoverTuning,
    deathmatch: mechanics::deathmatch::DeathmatchTuning,
    rounds: mechanics::rounds::RoundsTuning,
    spike: mechanics::spike::SpikeTuning,
    projectile: mechanics::projectile::ProjectileTuning,
    #[cfg(test)]
    regeneration: mechanics::example::RegenerationTuning,
}

impl Tuning {
    /// The defaults, with what the TOML `text` overrides. Errors call the file `name`.
    ///
    /// ```
    /// let tuning = retick_shooter::Tuning::from_toml("mine.toml", "player.health = 150")?;
    /// assert_eq!(tuning.player.health, 150);
    /// # Ok::<(), retick_core::files::FileError>(())
    /// ```
    pub fn from_toml(name: &str, text: &str) -> Result<Tuning, FileError> {
        Tuning::from_file(&TomlFile::new(name, text))
    }

    /// The defaults, with what `file` overrides.
    pub fn from_file(file: &TomlFile) -> Result<Tuning, FileError> {
        Tuning::from_key(file, None)
    }

    /// The same for the table under `key`, if the tuning is a part of a larger file.
    pub fn from_key(file: &TomlFile, key: Option<&str>) -> Result<Tuning, FileError> {
        let tuning: Tuning = file.parse_key(key)?;
        tuning.check().map_err(|fault| fault.in_file(file, key))?;
        Ok(tuning)
    }

    /// The defaults with the TOML `merged`, which holds `file` laid over an earlier tuning. A fault that
    /// only the two together have is that file's.
    pub fn from_overrides(merged: &str, file: &TomlFile) -> Result<Tuning, FileError> {
        // Read alone, a wrong key or type still has its line.
        file.parse::<Tuning>()?;
        let tuning: Tuning = TomlFile::new(file.name(), merged).parse()?;
        tuning.check().map_err(|fault| fault.in_file(file, None))?;
        Ok(tuning)
    }

    pub(crate) fn check(&self) -> Result<(), SettingError> {
        self.check_ranges()?;
        self.player.check_proportions().map_err(|fault| fault.under("player"))?;
        self.rifle.check_pattern().map_err(|fault| fault.under("rifle"))
    }
}
