//! The TOML form of a scenario, and its limits.

use super::{FRAME_RATES, Scenario, SeatSpec, sources};
use crate::bot::{Habit, abilities};
use crate::{Cheat, Habits, Quantiles, Role, Skill};
use retick_core::Nanos;
use retick_core::files::FileError;
use retick_core::toml_file::TomlFile;
use retick_math::{Fixed, fx};
use retick_shooter::{Buttons, Config, Level, MAX_PLAYERS, Mode, Tuning};
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, IntoDeserializer};
use std::fmt;
use std::path::Path;

const VERSION: Fixed = fx!(1);
const MAX_TEXT_CHARS: usize = 500;
const MAX_QUANTILES: usize = 101;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ScenarioFile {
    version: Fixed,
    name: Option<String>,
    description: String,
    level: LevelSource,
    lanes: bool,
    #[serde(deserialize_with = "name")]
    mode: Mode,
    players: Option<Fixed>,
    seconds: Fixed,
    matches: Fixed,
    #[serde(deserialize_with = "optional_skill")]
    skill: Option<Skill>,
    habits: Option<Habits>,
    /// The shooter reads it, as it does a tuning file.
    #[serde(rename = "tuning")]
    _tuning: IgnoredAny,
    seat: Vec<SeatSpec>,
    repeat_cheats: bool,
}

impl Default for ScenarioFile {
    fn default() -> ScenarioFile {
        ScenarioFile {
            version: VERSION,
            name: None,
            description: String::new(),
            level: LevelSource::Named("range".to_owned()),
            lanes: false,
            mode: Mode::Deathmatch,
            players: None,
            seconds: fx!(30),
            matches: fx!(20),
            skill: None,
            habits: None,
            _tuning: IgnoredAny,
            seat: Vec::new(),
            repeat_cheats: true,
        }
    }
}

/// `folder` is where the path of a level starts from.
pub(super) fn read(file: &TomlFile, folder: &Path) -> Result<Scenario, FileError> {
    let mut stored: ScenarioFile = file.parse()?;
    let check = ScenarioChecker(file);
    if stored.version != VERSION {
        return Err(file.error_in(
            "version",
            format_args!("this retick reads scenarios of version {VERSION}"),
        ));
    }
    let stem =
        || Path::new(file.name()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name = stored.name.unwrap_or_else(stem);
    for (path, text) in [("name", &name), ("description", &stored.description)] {
        if text.chars().count() > MAX_TEXT_CHARS {
            return Err(file.error_in(
                path,
                format_args!("`{path}` is longer than {MAX_TEXT_CHARS} characters"),
            ));
        }
    }
    if stored.seat.len() > MAX_PLAYERS {
        return Err(
            file.error_in("seat.10", format_args!("there are more than {MAX_PLAYERS} seats"))
        );
    }
    check.skill("skill", stored.skill)?;
    stored.habits.iter().try_for_each(|habits| check.habits(habits, &stored.seat))?;
    stored
        .seat
        .iter()
        .enumerate()
        .try_for_each(|(place, seat)| check.seat(&format!("seat.{place}"), seat))?;
    for (place, seat) in stored.seat.iter_mut().enumerate() {
        let track = seat.track.as_ref().map(|track| track.read(folder)).transpose();
        seat.track =
            track.map_err(|error| named_in(file, &format!("seat.{place}.track"), error))?;
    }
    let tuning = Tuning::from_key(file, Some("tuning"))?;
    let level = match stored.level {
        LevelSource::Inline => Level::from_key(file, Some("level"), &tuning)?,
        LevelSource::Named(name) => sources::level(&name, folder, &tuning)
            .map_err(|error| named_in(file, "level", error))?,
    };
    let seconds = check.within("seconds", stored.seconds, fx!(0.1), fx!(14400))?;
    let fewest = stored.seat.len().max(2) as i64;
    let players = stored.players.unwrap_or(Fixed::from_int(fewest));
    let seats = if stored.seat.is_empty() { vec![SeatSpec::default()] } else { stored.seat };
    let again = |seat: &SeatSpec| SeatSpec {
        cheat: seat.cheat.filter(|_| stored.repeat_cheats),
        ..seat.clone()
    };
    Ok(Scenario {
        name,
        description: stored.description,
        config: Config::new(tuning, level, stored.mode),
        players: check.whole("players", players, fewest, MAX_PLAYERS as i64)? as u8,
        duration: Nanos::from_millis((seconds * 1000).round()),
        matches: check.whole("matches", stored.matches, 1, 1_000_000)? as u32,
        skill: stored.skill.unwrap_or_default(),
        habits: stored.habits.unwrap_or_default(),
        lanes: stored.lanes,
        is_laid_in_lanes: false,
        frame_rate: None,
        swaps_sides: seats.iter().all(SeatSpec::has_plain_machine),
        later_seats: seats.iter().map(again).collect(),
        seats,
        overrides: file.parse_key(Some("tuning"))?,
        offline_twins: Default::default(),
    })
}

/// The fault of another file, which the key `path` names. If it has no line, it gets that key's.
fn named_in(file: &TomlFile, path: &str, error: FileError) -> FileError {
    if error.line.is_some() { error } else { file.error_in(path, error) }
}

struct ScenarioChecker<'a>(&'a TomlFile);

impl ScenarioChecker<'_> {
    fn within(
        &self,
        path: &str,
        value: Fixed,
        low: Fixed,
        high: Fixed,
    ) -> Result<Fixed, FileError> {
        let refuse = || {
            self.0.error_in(
                path,
                format_args!("`{path}` must be from {low} to {high}, but is {value}"),
            )
        };
        Some(value).filter(|value| (low..=high).contains(value)).ok_or_else(refuse)
    }

    /// `6` and `6.0` mean the same.
    fn whole(&self, path: &str, value: Fixed, low: i64, high: i64) -> Result<i64, FileError> {
        let whole = self.within(path, value, Fixed::from_int(low), Fixed::from_int(high))?.floor();
        let refuse = || {
            self.0.error_in(path, format_args!("`{path}` must be a whole number, but is {value}"))
        };
        Some(whole).filter(|whole| Fixed::from_int(*whole) == value).ok_or_else(refuse)
    }

    /// A list in which no value is below the one before it.
    fn ascending(
        &self,
        path: &str,
        values: &[Fixed],
        low: Fixed,
        high: Fixed,
    ) -> Result<(), FileError> {
        let check = |low, (place, value): (usize, &Fixed)| {
            self.within(&format!("{path}.{place}"), *value, low, high)
        };
        values.iter().enumerate().try_fold(low, check).map(drop)
    }

    fn skill(&self, path: &str, skill: Option<Skill>) -> Result<(), FileError> {
        let mut ranges = skill.iter().flat_map(Skill::ranges);
        ranges.try_for_each(|(key, value, high)| {
            self.within(&format!("{path}.{key}"), value, fx!(0), high).map(drop)
        })
    }

    fn habits(&self, habits: &Habits, seats: &[SeatSpec]) -> Result<(), FileError> {
        if !seats.iter().any(|seat| seat.role == Role::Gunfighter) {
            let cause = "`habits` would change nothing: no seat has the role `gunfighter`";
            return Err(self.0.error_in("habits", cause));
        }
        habits.ranges().into_iter().try_for_each(|(key, habit, [low, high])| {
            let path = format!("habits.{key}");
            match habit {
                Habit::Number(value) => self.within(&path, value, low, high).map(drop),
                Habit::Distribution(Quantiles(values)) => {
                    if !(1..=MAX_QUANTILES).contains(&values.len()) {
                        let cause = format!("`{path}` must have from 1 to {MAX_QUANTILES} numbers");
                        return Err(self.0.error_in(&path, cause));
                    }
                    self.ascending(&path, values, low, high)
                }
            }
        })
    }

    fn seat(&self, path: &str, seat: &SeatSpec) -> Result<(), FileError> {
        let key = |key| format!("{path}.{key}");
        self.skill(&key("skill"), seat.skill)?;
        self.ascending(&key("strafe_seconds"), &seat.strafe_seconds, fx!(0.01), fx!(60))?;
        self.ascending(
            &key("burst_shots"),
            &seat.burst_shots.map(|shots| Fixed::from_int(shots.into())),
            fx!(1),
            fx!(1000),
        )?;
        let usual = SeatSpec::default();
        for (own, habit, is_set) in [
            ("strafe_seconds", "stride_seconds", seat.strafe_seconds != usual.strafe_seconds),
            ("always_turns", "turns", seat.always_turns != usual.always_turns),
            ("burst_shots", "burst_shots", seat.burst_shots != usual.burst_shots),
        ] {
            if is_set && seat.role == Role::Gunfighter {
                let cause = format!(
                    "`{path}.{own}` would change nothing: a gunfighter goes by `habits.{habit}`"
                );
                return Err(self.0.error_in(&key(own), cause));
            }
        }
        if (seat.role == Role::Track) != seat.track.is_some() {
            let cause = "the role `track` and the key `track`, which names its file, go together";
            return Err(self
                .0
                .error_in(&key(if seat.track.is_some() { "track" } else { "role" }), cause));
        }
        let all = abilities::keys();
        if !all.contains(seat.uses) {
            let cause = format_args!("`{path}.uses` can only have the keys {all:?}");
            return Err(self.0.error_in(&key("uses"), cause));
        }
        if seat.cheat == Some(Cheat::EarlyAbilities) && seat.uses == Buttons::NONE {
            let cause = format_args!("`{path}.uses` must name the abilities to press early");
            return Err(self.0.error_in(&key("cheat"), cause));
        }
        if let Some(rate) = seat.frame_rate {
            let [least, most] = FRAME_RATES.map(i64::from);
            self.whole(&key("frame_rate"), rate, least, most)?;
        }
        self.within(&key("cheat_ms"), seat.cheat_ms, fx!(1), fx!(2000))?;
        self.within(&key("cheat_cm"), seat.cheat_cm, fx!(1), fx!(10000))?;
        self.within(&key("extra_rtt_ms"), seat.extra_rtt_ms, fx!(0), fx!(2000)).map(drop)
    }
}

/// The value of `level`.
enum LevelSource {
    /// A built-in level, or the path of a level file.
    Named(String),
    /// A table, which the shooter reads as it does a level file.
    Inline,
}

// An untagged enum would lose the line and the cause of a fault inside the table.
impl<'de> Deserialize<'de> for LevelSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<LevelSource, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = LevelSource;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the name or path of a level, or a table")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<LevelSource, E> {
                Ok(LevelSource::Named(name.to_owned()))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<LevelSource, A::Error> {
                de::Visitor::visit_map(IgnoredAny, table).map(|_| LevelSource::Inline)
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}

/// In a file, a name or several joined by `+` may have any letter case, and spaces around each.
pub(super) fn name<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    if !from.is_human_readable() {
        return T::deserialize(from);
    }
    let typed = String::deserialize(from)?.to_ascii_lowercase();
    T::deserialize(Vec::from_iter(typed.split('+').map(str::trim)).join("+").into_deserializer())
}

pub(super) fn optional_name<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent, bound = "T: Deserialize<'de>")]
    struct Named<T>(#[serde(deserialize_with = "name")] T);

    Ok(Option::deserialize(from)?.map(|Named(named)| named))
}

/// In a file, a skill is the name of a preset or a table of numbers.
pub(super) fn optional_skill<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Skill>, D::Error> {
    struct NameOrTable;

    impl<'de> de::Visitor<'de> for NameOrTable {
        type Value = Skill;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("the name of a skill, or a table")
        }

        fn visit_str<E: de::Error>(self, name: &str) -> Result<Skill, E> {
            Skill::named(name).map_err(E::custom)
        }

        fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Skill, A::Error> {
            Skill::deserialize(de::value::MapAccessDeserializer::new(table))
        }
    }

    if !deserializer.is_human_readable() {
        return Option::deserialize(deserializer);
    }
    deserializer.deserialize_any(NameOrTable).map(Some)
}
