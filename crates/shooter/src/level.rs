//! A level, as its file describes it.

use crate::Team;
use crate::collision::GRAZE;
use crate::player::PlayerTuning;
use crate::setting::{Setting, SettingError, within};
use retick_core::files::FileError;
use retick_core::toml_file::TomlFile;
use retick_math::{Aabb, Angle, Convex, Fixed, Form, Solid, Vec3, fx};
use serde::{Deserialize, Serialize};

/// Keeps every sum of two coordinates within what the geometry queries are exact for.
const MAX_COORDINATE: Fixed = fx!(250);
const MAX_PLATFORM_SPEED: Fixed = fx!(10);
const MAX_SOLIDS: usize = 4096;
const MAX_PLATFORMS: usize = 32;
const MAX_SPAWNS: usize = 64;
const MAX_NAME_BYTES: usize = 100;

/// A level. The default is the duel range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Level {
    /// What reports call it.
    #[serde(default)]
    pub name: String,
    /// The box that no player can leave. It stops neither bullets nor sight.
    pub bounds: Aabb,
    /// Floors, walls and cover.
    #[serde(default, rename = "block")]
    pub blocks: Vec<Shape>,
    /// Slopes that rise toward their yaw.
    #[serde(default, rename = "ramp")]
    pub ramps: Vec<Shape>,
    /// Flights of steps that rise toward their yaw.
    #[serde(default)]
    pub stairs: Vec<Stairs>,
    /// Blocks that move.
    #[serde(default, rename = "platform")]
    pub platforms: Vec<Platform>,
    /// A team's players take their side's spawns in this order.
    #[serde(default, rename = "spawn")]
    pub spawns: Vec<Spawn>,
    /// Where the spike can be planted.
    #[serde(default)]
    pub site: Option<Site>,
}

/// Where a block or a ramp is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Shape {
    /// The middle of its underside.
    pub position: Vec3,
    /// Width, height and depth, before it is turned.
    pub size: Vec3,
    /// Where its front faces.
    #[serde(default)]
    pub yaw: Angle,
}

/// A flight of equal steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Stairs {
    /// The middle of its underside.
    pub position: Vec3,
    /// Width, height and depth of the whole flight.
    pub size: Vec3,
    /// The direction in which it rises.
    #[serde(default)]
    pub yaw: Angle,
    /// How many steps it has.
    #[serde(deserialize_with = "Setting::read")]
    pub steps: u32,
}

/// A block that goes to and fro at a steady speed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Platform {
    /// The middle of its underside at tick 0.
    pub position: Vec3,
    /// Width, height and depth, before it is turned.
    pub size: Vec3,
    /// Where its front faces.
    #[serde(default)]
    pub yaw: Angle,
    /// From there to the far end of its way.
    pub travel: Vec3,
    /// How long one way takes.
    pub seconds: Fixed,
}

/// The two ends of a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// Where [`Team::A`] starts.
    Attack,
    /// Where [`Team::B`] starts.
    Defend,
}

/// Where a player starts a life.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Spawn {
    /// Whose it is.
    #[serde(deserialize_with = "crate::setting::name")]
    pub side: Side,
    /// The place of the feet.
    pub position: Vec3,
    /// Where the player faces.
    #[serde(default)]
    pub yaw: Angle,
}

/// The ground on which the spike can be planted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
#[non_exhaustive]
pub struct Site {
    /// Its middle, on the ground.
    pub position: Vec3,
    /// How far from there a planter's feet may be.
    pub radius: Fixed,
}

impl Site {
    /// Whether a player whose feet are at `feet` is on it.
    pub fn holds(&self, feet: Vec3) -> bool {
        self.position.distance(feet) <= self.radius
    }
}

impl Side {
    /// The side that `team` is on while `attackers` attack.
    pub fn of(team: Team, attackers: Team) -> Side {
        if team == attackers { Side::Attack } else { Side::Defend }
    }
}

impl Shape {
    /// One that is not turned.
    pub fn new(position: Vec3, size: Vec3) -> Shape {
        Shape { position, size, yaw: Angle::ZERO }
    }

    fn solid(&self, form: Form) -> Solid {
        Solid { form, base: self.position, size: self.size, yaw: self.yaw }
    }

    fn check(&self) -> Result<(), SettingError> {
        check_point("position", self.position)?;
        check_parts("size", self.size, fx!(0.01), MAX_COORDINATE * 2)?;
        check_yaw(self.yaw)
    }
}

impl Stairs {
    fn shape(&self) -> Shape {
        Shape { position: self.position, size: self.size, yaw: self.yaw }
    }

    fn solids(&self) -> impl Iterator<Item = Solid> {
        let steps = i64::from(self.steps);
        let forward = Vec3::from_yaw(self.yaw);
        // Each step reaches to the front, so that no seam runs through the flight.
        (0..steps).map(move |step| {
            let height = self.size.y.scale(step + 1, steps);
            let depth = self.size.z.scale(steps - step, steps);
            let base = self.position + forward * ((self.size.z - depth) / 2);
            Solid {
                form: Form::Block,
                base,
                size: Vec3::new(self.size.x, height, depth),
                yaw: self.yaw,
            }
        })
    }

    fn check(&self) -> Result<(), SettingError> {
        self.shape().check()?;
        within("steps", Fixed::from_int(self.steps.into()), fx!(1), fx!(100))
    }
}

impl Platform {
    /// Its shape at tick 0.
    pub fn solid(&self) -> Solid {
        self.shape().solid(Form::Block)
    }

    /// The box around everywhere that `volume` goes when it moves with the platform.
    pub(crate) fn reach(&self, volume: &Convex) -> Aabb {
        let start = volume.bounds();
        start.union(&Aabb { min: start.min + self.travel, max: start.max + self.travel })
    }

    fn shape(&self) -> Shape {
        Shape { position: self.position, size: self.size, yaw: self.yaw }
    }

    fn check(&self) -> Result<(), SettingError> {
        self.shape().check()?;
        check_point("travel", self.travel)?;
        let quickest = (self.travel.length() / MAX_PLATFORM_SPEED).max(fx!(0.1));
        within("seconds", self.seconds, quickest, fx!(3600))
    }
}

impl Default for Level {
    fn default() -> Level {
        Level::builtin("range").expect("the range is built in")
    }
}

impl Level {
    /// The names of the levels that are built in.
    pub const BUILTIN: &[&str] = &["range", "corner", "site"];

    /// The built-in level called `name`.
    pub fn builtin(name: &str) -> Option<Level> {
        Some(
            Level::from_toml(name, Level::builtin_toml(name)?).expect("built-in levels are tested"),
        )
    }

    /// The file of the built-in level called `name`, to start a new level from.
    pub fn builtin_toml(name: &str) -> Option<&'static str> {
        match name {
            "range" => Some(include_str!("../levels/range.toml")),
            "corner" => Some(include_str!("../levels/corner.toml")),
            "site" => Some(include_str!("../levels/site.toml")),
            _ => None,
        }
    }

    /// Reads the TOML `text`, for players of the default size. Errors call the file `name`.
    pub fn from_toml(name: &str, text: &str) -> Result<Level, FileError> {
        Level::from_file(&TomlFile::new(name, text), &crate::Tuning::default())
    }

    /// Reads `file`, and checks that players of the size in `tuning` fit its spawns.
    pub fn from_file(file: &TomlFile, tuning: &crate::Tuning) -> Result<Level, FileError> {
        Level::from_key(file, None, tuning)
    }

    /// The same for the table under `key`, if the level is a part of a larger file.
    pub fn from_key(
        file: &TomlFile,
        key: Option<&str>,
        tuning: &crate::Tuning,
    ) -> Result<Level, FileError> {
        let level: Level = file.parse_key(key)?;
        level.check(&tuning.player).map_err(|fault| fault.in_file(file, key))?;
        Ok(level)
    }

    /// Everything that does not move, as convex solids.
    pub fn solids(&self) -> impl Iterator<Item = Solid> {
        self.named_solids().map(|(_, _, solid)| solid)
    }

    /// The spawns of one side, in order.
    pub fn spawns_of(&self, side: Side) -> impl Iterator<Item = &Spawn> {
        self.spawns.iter().filter(move |spawn| spawn.side == side)
    }

    /// Where the feet of a player can be without leaving the bounds.
    pub(crate) fn room(&self, player: &PlayerTuning) -> Aabb {
        let rim = Vec3::new(player.radius, Fixed::ZERO, player.radius);
        Aabb { min: self.bounds.min + rim, max: self.bounds.max - rim.with_y(player.height) }
    }

    fn named_solids(&self) -> impl Iterator<Item = (&'static str, usize, Solid)> {
        let blocks =
            self.blocks.iter().enumerate().map(|(n, s)| ("block", n, s.solid(Form::Block)));
        let ramps = self.ramps.iter().enumerate().map(|(n, s)| ("ramp", n, s.solid(Form::Ramp)));
        let flights = self.stairs.iter().enumerate();
        let steps = flights.flat_map(|(n, flight)| flight.solids().map(move |s| ("stairs", n, s)));
        blocks.chain(ramps).chain(steps)
    }

    pub(crate) fn check(&self, player: &PlayerTuning) -> Result<(), SettingError> {
        if self.name.len() > MAX_NAME_BYTES || self.name.contains(char::is_control) {
            let cause = format!("must be one line of at most {MAX_NAME_BYTES} bytes");
            return Err(SettingError::new("name", cause));
        }
        check_point("bounds.min", self.bounds.min)?;
        check_point("bounds.max", self.bounds.max)?;
        let room = self.room(player);
        if !room.contains(room.min) {
            return Err(SettingError::new(
                "bounds",
                "must leave room for a player between min and max",
            ));
        }
        check_each("block", &self.blocks, MAX_SOLIDS, Shape::check)?;
        check_each("ramp", &self.ramps, MAX_SOLIDS, Shape::check)?;
        check_each("stairs", &self.stairs, MAX_SOLIDS, Stairs::check)?;
        check_each("platform", &self.platforms, MAX_PLATFORMS, Platform::check)?;
        if let Some((table, index, _)) = self.named_solids().nth(MAX_SOLIDS) {
            let cause = format!("is over the limit of {MAX_SOLIDS} blocks, ramps and steps");
            return Err(SettingError::new(format_args!("{table}.{index}"), cause));
        }
        if let Some(site) = &self.site {
            check_point("site.position", site.position)?;
            within("site.radius", site.radius, fx!(0.1), MAX_COORDINATE)?;
            if !self.bounds.contains(site.position) {
                return Err(SettingError::new("site.position", "is outside the bounds"));
            }
        }
        self.check_spawns(player)
    }

    fn check_spawns(&self, player: &PlayerTuning) -> Result<(), SettingError> {
        let hull = |solid: Solid| solid.hull(player.radius, player.height);
        let hulls: Vec<_> = self.named_solids().map(|(table, n, s)| (table, n, hull(s))).collect();
        let ways: Vec<_> = self.platforms.iter().map(|p| p.reach(&hull(p.solid()))).collect();
        check_each("spawn", &self.spawns, MAX_SPAWNS, |spawn| {
            let feet = spawn.position;
            let refuse = |cause: String| Err(SettingError::new("position", cause));
            if !self.room(player).contains(feet) {
                return refuse("puts a player outside the bounds".to_owned());
            }
            if let Some((table, n, _)) = hulls.iter().find(|(.., hull)| hull.holds(feet, GRAZE)) {
                return refuse(format!("puts a player inside `{table}.{n}`"));
            }
            if let Some(n) = ways.iter().position(|way| way.contains(feet)) {
                return refuse(format!("puts a player in the way of `platform.{n}`"));
            }
            check_yaw(spawn.yaw)
        })?;
        if [Side::Attack, Side::Defend].iter().any(|&side| self.spawns_of(side).next().is_none()) {
            return Err(SettingError::new(
                "spawn",
                "needs an entry for each side, `attack` and `defend`",
            ));
        }
        Ok(())
    }
}

fn check_each<T>(
    table: &str,
    entries: &[T],
    most: usize,
    check: impl Fn(&T) -> Result<(), SettingError>,
) -> Result<(), SettingError> {
    if entries.len() > most {
        let cause = format_args!("is over the limit of {most} entries");
        return Err(SettingError::new(format_args!("{table}.{most}"), cause));
    }
    entries.iter().enumerate().try_for_each(|(index, entry)| {
        check(entry).map_err(|fault| fault.under(format_args!("{table}.{index}")))
    })
}

fn check_parts(key: &str, vector: Vec3, min: Fixed, max: Fixed) -> Result<(), SettingError> {
    vector.to_array().into_iter().try_for_each(|part| within(key, part, min, max))
}

fn check_point(key: &str, point: Vec3) -> Result<(), SettingError> {
    check_parts(key, point, -MAX_COORDINATE, MAX_COORDINATE)
}

fn check_yaw(yaw: Angle) -> Result<(), SettingError> {
    within("yaw", yaw.degrees(), fx!(-360), fx!(360))
}
