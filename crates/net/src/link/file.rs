//! Link files: a [`Network`] in TOML.

use super::{Chance, Direction, Link, Network};
use crate::capture::{self, Capture};
use retick_core::files::FileError;
use retick_core::toml_file::TomlFile;
use retick_core::{Nanos, PlayerId};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const VERSION: i64 = 1;
/// The longest delay, jitter, burst or spike.
const MAX_DELAY_MS: f64 = 600_000.0;
/// The latest time in a match at which an outage or a spike can be placed: a day.
const MAX_TIME_MS: f64 = 86_400_000.0;
/// Every packet is checked against every outage and spike of its direction.
const MAX_INCIDENTS: usize = 256;
/// Enough for a capture of its own for ten players and all their pairs.
const MAX_CAPTURES: usize = 64;

/// Read first, so that a later version is not refused for its new keys.
#[derive(Deserialize)]
struct Versioned {
    version: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: Option<i64>,
    default: Option<Entry>,
    #[serde(default)]
    player: BTreeMap<String, Entry>,
    #[serde(default)]
    pair: BTreeMap<String, Entry>,
}

/// A link's table, or its `up` or `down` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of link settings")]
struct Entry {
    preset: Option<String>,
    capture: Option<String>,
    rtt_ms: Option<f64>,
    extra_rtt_ms: Option<f64>,
    delay_ms: Option<f64>,
    jitter_ms: Option<f64>,
    loss_percent: Option<f64>,
    burst_ms: Option<f64>,
    reorder_percent: Option<f64>,
    reorder_delay_ms: Option<f64>,
    duplicate_percent: Option<f64>,
    #[serde(default)]
    outages: Vec<Incident>,
    #[serde(default)]
    spikes: Vec<Incident>,
    up: Option<Box<Entry>>,
    down: Option<Box<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `from_ms` and `to_ms`")]
struct Incident {
    from_ms: f64,
    to_ms: f64,
    every_ms: Option<f64>,
    extra_ms: Option<f64>,
}

impl Network {
    /// Reads a link file. The paths of its captures start from the file's folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Network, FileError> {
        let path = path.as_ref();
        Loader::load(&TomlFile::read(path)?, path.parent().unwrap_or(Path::new("")))
    }

    /// Reads the text of a link file. `name` is for messages, and the paths of captures start from
    /// `folder`.
    pub fn from_toml(name: &str, text: &str, folder: &Path) -> Result<Network, FileError> {
        Loader::load(&TomlFile::new(name, text), folder)
    }

    /// The preset of that name for all players, or else the link file at that path.
    pub fn preset_or_file(name: impl AsRef<Path>) -> Result<Network, FileError> {
        let path = name.as_ref();
        let is_bare_word = path.extension().is_none() && path.components().count() <= 1;
        match Link::preset(&path.to_string_lossy()) {
            Ok(link) => Ok(Network::uniform(link)),
            Err(unknown) if is_bare_word && !path.exists() => {
                Err(FileError::new(path.display(), format!("no such file, and {unknown}")))
            }
            Err(_) => Network::read(path),
        }
    }
}

struct Loader<'a> {
    folder: &'a Path,
    captures: BTreeMap<PathBuf, Arc<Capture>>,
}

/// A table of the file, which errors are placed in.
struct Place<'a> {
    file: &'a TomlFile,
    path: String,
}

impl<'a> Place<'a> {
    fn inner(&self, key: &str) -> Place<'a> {
        Place { file: self.file, path: format!("{}.{key}", self.path) }
    }

    fn error(&self, cause: impl std::fmt::Display) -> FileError {
        self.file.error_in(&self.path, format!("`{}`: {cause}", self.path))
    }

    fn time(&self, key: &str, millis: f64, max_millis: f64) -> Result<Nanos, FileError> {
        if (0.0..=max_millis).contains(&millis) {
            Ok(capture::nanos(millis, Nanos::from_millis(1)))
        } else {
            Err(self.inner(key).error(format!("{millis:?} is not from 0 to {max_millis} ms")))
        }
    }

    fn delay(&self, key: &str, millis: Option<f64>) -> Result<Option<Nanos>, FileError> {
        millis.map(|millis| self.time(key, millis, MAX_DELAY_MS)).transpose()
    }

    fn chance(&self, key: &str, percent: Option<f64>) -> Result<Option<Chance>, FileError> {
        percent.map(Chance::from_percent).transpose().map_err(|error| self.inner(key).error(error))
    }

    fn refuse(&self, key: &str, is_set: bool, cause: &str) -> Result<(), FileError> {
        if is_set { Err(self.inner(key).error(cause)) } else { Ok(()) }
    }
}

impl Loader<'_> {
    fn load(file: &TomlFile, folder: &Path) -> Result<Network, FileError> {
        if let Some(version) =
            file.parse::<Versioned>()?.version.filter(|version| *version != VERSION)
        {
            let cause = format!(
                "this is version {version} of link files, but retick reads version {VERSION}"
            );
            return Err(file.error_in("version", cause));
        }
        let document: Document = file.parse()?;
        let default = document.default.ok_or_else(|| {
            FileError::new(
                file.name(),
                "a link file needs a `[default]` table, such as one with `rtt_ms = 60`",
            )
        })?;
        let mut loader = Loader { folder, captures: BTreeMap::new() };
        let mut network =
            Network::uniform(loader.link(&default, &Place { file, path: "default".into() })?);

        let mut named = BTreeSet::new();
        let mut name_once = |a: PlayerId, b: PlayerId, place: &Place<'_>| {
            named
                .insert((a.min(b), a.max(b)))
                .then_some(())
                .ok_or_else(|| place.error("this link is set twice"))
        };
        for (key, entry) in &document.player {
            let place = Place { file, path: format!("player.{key}") };
            let player = player(key)
                .ok_or_else(|| place.error("expected a player's number, as in `[player.0]`"))?;
            name_once(player, player, &place)?;
            network = network.with_player(player, loader.link(entry, &place)?);
        }
        for (key, entry) in &document.pair {
            let place = Place { file, path: format!("pair.{key}") };
            let pair = key.split_once('-').and_then(|(a, b)| player(a).zip(player(b)));
            let (a, b) = pair.filter(|(a, b)| a != b).ok_or_else(|| {
                place.error("expected the numbers of two different players, as in `[pair.0-1]`")
            })?;
            name_once(a, b, &place)?;
            network = network.with_pair(a, b, loader.link(entry, &place)?);
        }
        Ok(network)
    }

    fn link(&mut self, entry: &Entry, place: &Place<'_>) -> Result<Link, FileError> {
        let cause = "this is for `up` and `down`; a whole link has `rtt_ms`";
        place.refuse("delay_ms", entry.delay_ms.is_some(), cause)?;
        let Link { up, down } = self.base(entry, place)?;
        let one_way = |way: Direction, key: &str, own: Option<&Entry>| {
            let way = apply(way, entry, place)?;
            match own {
                Some(own) => apply_own(way, own, &place.inner(key)),
                None => Ok(way),
            }
        };
        let link = Link {
            up: one_way(up, "up", entry.up.as_deref())?,
            down: one_way(down, "down", entry.down.as_deref())?,
        };
        let bursts = [Some(entry), entry.up.as_deref(), entry.down.as_deref()];
        let has_bursts = bursts.into_iter().flatten().any(|entry| entry.burst_ms > Some(0.0));
        let has_loss = link.up.loss.max(link.down.loss) > Chance::NEVER;
        place.refuse(
            "burst_ms",
            has_bursts && !has_loss,
            "bursts need a `loss_percent` above 0",
        )?;
        Ok(link)
    }

    /// The link that the other settings change: a preset, a capture, or a round trip.
    fn base(&mut self, entry: &Entry, place: &Place<'_>) -> Result<Link, FileError> {
        let rtt = place.delay("rtt_ms", entry.rtt_ms)?;
        let extra_rtt = place.delay("extra_rtt_ms", entry.extra_rtt_ms)?;
        if let Some(path) = &entry.capture {
            place.refuse(
                "preset",
                entry.preset.is_some(),
                "give a preset or a capture, not both",
            )?;
            place.refuse(
                "rtt_ms",
                rtt.is_some(),
                "a capture has its own; add to it with `extra_rtt_ms`",
            )?;
            let capture = self.capture(path, &place.inner("capture"))?;
            return Ok(Link::from_capture(capture).with_rtt(extra_rtt.unwrap_or_default()));
        }
        place.refuse(
            "extra_rtt_ms",
            extra_rtt.is_some(),
            "this adds to a capture; use `rtt_ms`",
        )?;
        let has_delay =
            |way: &Option<Box<Entry>>| way.as_ref().is_some_and(|way| way.delay_ms.is_some());
        let link = match &entry.preset {
            Some(name) => Link::preset(name).map_err(|error| place.inner("preset").error(error))?,
            None if rtt.is_some() || (has_delay(&entry.up) && has_delay(&entry.down)) => {
                Link::default()
            }
            None => {
                let cause =
                    "a link needs `rtt_ms`, `preset`, `capture`, or `delay_ms` for `up` and `down`";
                return Err(place.error(cause));
            }
        };
        Ok(if let Some(rtt) = rtt { link.with_rtt(rtt) } else { link })
    }

    fn capture(&mut self, path: &str, place: &Place<'_>) -> Result<Arc<Capture>, FileError> {
        // A file that was written on Windows must work elsewhere too.
        let path = self.folder.join(path.replace('\\', "/"));
        if let Some(capture) = self.captures.get(&path) {
            return Ok(Arc::clone(capture));
        }
        if self.captures.len() == MAX_CAPTURES {
            return Err(place.error(format!("more than the limit of {MAX_CAPTURES} captures")));
        }
        let capture = Arc::new(Capture::read(&path).map_err(|error| place.error(error))?);
        Ok(Arc::clone(self.captures.entry(path).or_insert(capture)))
    }
}

fn player(number: &str) -> Option<PlayerId> {
    number.trim().parse().ok().map(PlayerId)
}

/// Applies an `up` or `down` table.
fn apply_own(way: Direction, own: &Entry, place: &Place<'_>) -> Result<Direction, FileError> {
    for (key, is_set) in [
        ("preset", own.preset.is_some()),
        ("capture", own.capture.is_some()),
        ("extra_rtt_ms", own.extra_rtt_ms.is_some()),
        ("up", own.up.is_some()),
        ("down", own.down.is_some()),
    ] {
        place.refuse(key, is_set, "this is for the whole link, not for one direction")?;
    }
    place.refuse("rtt_ms", own.rtt_ms.is_some(), "one direction has `delay_ms`")?;
    let cause = "a capture has its own; add to it with `extra_rtt_ms`";
    place.refuse("delay_ms", own.delay_ms.is_some() && way.capture.is_some(), cause)?;
    apply(way, own, place)
}

/// Applies the settings that a link and a direction have in common.
fn apply(way: Direction, entry: &Entry, place: &Place<'_>) -> Result<Direction, FileError> {
    let mut way = Direction {
        delay: place.delay("delay_ms", entry.delay_ms)?.unwrap_or(way.delay),
        jitter: place.delay("jitter_ms", entry.jitter_ms)?.unwrap_or(way.jitter),
        loss: place.chance("loss_percent", entry.loss_percent)?.unwrap_or(way.loss),
        burst: place.delay("burst_ms", entry.burst_ms)?.unwrap_or(way.burst),
        reorder: place.chance("reorder_percent", entry.reorder_percent)?.unwrap_or(way.reorder),
        reorder_delay: place
            .delay("reorder_delay_ms", entry.reorder_delay_ms)?
            .unwrap_or(way.reorder_delay),
        duplicates: place
            .chance("duplicate_percent", entry.duplicate_percent)?
            .unwrap_or(way.duplicates),
        ..way
    };
    if way.incidents.len() + entry.outages.len() + entry.spikes.len() > MAX_INCIDENTS {
        return Err(
            place.error(format!("more than the limit of {MAX_INCIDENTS} outages and spikes"))
        );
    }
    for (index, outage) in entry.outages.iter().enumerate() {
        let place = place.inner(&format!("outages.{index}"));
        place.refuse("extra_ms", outage.extra_ms.is_some(), "this is for `spikes`")?;
        let (from, to, period) = outage.times(&place)?;
        way = way.with_outage_every(from, to, period);
    }
    for (index, spike) in entry.spikes.iter().enumerate() {
        let place = place.inner(&format!("spikes.{index}"));
        let extra = place.delay("extra_ms", spike.extra_ms)?;
        let extra = extra.ok_or_else(|| place.error("a spike needs `extra_ms`"))?;
        let (from, to, period) = spike.times(&place)?;
        way = way.with_spike_every(from, to, extra, period);
    }
    Ok(way)
}

impl Incident {
    fn times(&self, place: &Place<'_>) -> Result<(Nanos, Nanos, Nanos), FileError> {
        let from = place.time("from_ms", self.from_ms, MAX_TIME_MS)?;
        let to = place.time("to_ms", self.to_ms, MAX_TIME_MS)?;
        let period = place.time("every_ms", self.every_ms.unwrap_or(0.0), MAX_TIME_MS)?;
        place.refuse("to_ms", to <= from, "must be after `from_ms`")?;
        let never_ends = self.every_ms.is_some() && period <= to - from;
        place.refuse("every_ms", never_ends, "must be longer than the span that it repeats")?;
        Ok((from, to, period))
    }
}
