//! Where scenarios, levels and tunings come from: a built-in name, or else a file.

use super::{Scenario, file};
use retick_core::files::FileError;
use retick_core::text;
use retick_core::toml_file::TomlFile;
use retick_shooter::{Level, Tuning};
use std::path::Path;

macro_rules! builtin {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../../scenarios/", $name, ".toml")))),*] };
}

const BUILTIN: &[(&str, &str)] = builtin![
    "gunfight",
    "strafe-duel",
    "jiggle",
    "corner-peek",
    "edge-peek",
    "run-for-cover",
    "wall-runner",
    "escape",
    "platform-rider",
    "smoke",
    "projectile-duel",
    "dodge",
    "one-laggy",
    "rounds",
    "cheat-backdated-stamp",
    "cheat-future-stamp",
    "cheat-false-claims",
    "cheat-extra-inputs",
    "cheat-early-abilities",
    "cheat-lag-switch",
    "cheat-host-lag-switch",
];

const TUNINGS: [(&str, &str); 4] = [
    ("tactical", include_str!("../../tunings/tactical.toml")),
    ("heavy", include_str!("../../tunings/heavy.toml")),
    ("arena", include_str!("../../tunings/arena.toml")),
    ("sniper", include_str!("../../tunings/sniper.toml")),
];

impl Scenario {
    /// The names of the scenarios that are built in.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        BUILTIN.iter().map(|(name, _)| *name)
    }

    /// The built-in scenario of that name, or else the scenario file at that path.
    pub fn builtin_or_file(name: &str) -> Result<Scenario, FileError> {
        match BUILTIN.iter().find(|(known, _)| names_builtin(name, known, Path::new(""))) {
            Some((name, text)) => Scenario::from_toml(name, text),
            None => {
                let file =
                    read_unless_misspelt(Path::new(name), "scenario", Scenario::builtin_names())?;
                file::read(&file, Path::new(name).parent().unwrap_or(Path::new("")))
            }
        }
    }

    /// Reads the text of a scenario file. Errors call it `name`.
    pub fn from_toml(name: &str, text: &str) -> Result<Scenario, FileError> {
        file::read(&TomlFile::new(name, text), Path::new(""))
    }

    /// Plays on the built-in level of that name, or else on the level file at that path.
    pub fn set_level(&mut self, name: &str) -> Result<(), FileError> {
        self.config.level = level(name, Path::new(""), &self.config.tuning)?;
        self.lanes = false;
        Ok(())
    }

    /// Lays the built-in tuning of that name, or else the tuning file at that path, over the scenario's own.
    pub fn set_tuning(&mut self, name: &Path) -> Result<(), FileError> {
        let typed = name.to_string_lossy();
        let file = match TUNINGS
            .iter()
            .find(|(known, _)| names_builtin(&typed, known, Path::new("")))
        {
            Some((name, text)) => TomlFile::new(name, text),
            None => read_unless_misspelt(name, "tuning", TUNINGS.iter().map(|(name, _)| *name))?,
        };
        self.override_tuning(&file)
    }

    /// Lays a tuning file over the scenario's own tuning.
    pub fn override_tuning(&mut self, file: &TomlFile) -> Result<(), FileError> {
        let mut merged = self.overrides.clone();
        for (section, keys) in file.parse::<toml::Table>()? {
            match (merged.get_mut(&section), keys) {
                (Some(toml::Value::Table(old)), toml::Value::Table(new)) => old.extend(new),
                (_, keys) => drop(merged.insert(section, keys)),
            }
        }
        self.config.tuning = Tuning::from_overrides(&merged.to_string(), file)?;
        self.overrides = merged;
        Ok(())
    }
}

/// A built-in name may be typed in any letter case, unless a file in `folder` is called just that.
fn names_builtin(typed: &str, known: &str, folder: &Path) -> bool {
    typed == known || typed.trim().eq_ignore_ascii_case(known) && !folder.join(typed).is_file()
}

pub(super) fn level(name: &str, folder: &Path, tuning: &Tuning) -> Result<Level, FileError> {
    let known = Level::BUILTIN.iter().find(|known| names_builtin(name, known, folder));
    match known.and_then(|known| Level::builtin(known)) {
        Some(level) => Ok(level),
        None => Level::from_file(
            &read_unless_misspelt(&folder.join(name), "level", Level::BUILTIN.iter().copied())?,
            tuning,
        ),
    }
}

/// A path that has no extension and leads nowhere was meant as one of the built-in `names`.
fn read_unless_misspelt<'a>(
    path: &Path,
    kind: &str,
    names: impl Iterator<Item = &'a str>,
) -> Result<TomlFile, FileError> {
    if path.extension().is_some() || path.exists() {
        return TomlFile::read(path);
    }
    let typed = path.file_name().unwrap_or_default().to_string_lossy();
    Err(FileError::new(
        path.display(),
        format_args!("no such file, and {}", text::unknown(kind, &typed, names)),
    ))
}
