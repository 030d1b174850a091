//! What a recording says before its first tick.

use super::limits::{MAX_CHUNK_TICKS, MAX_DIFFERENCES, MAX_NOTES};
use super::tree::{self, TreeReader, TreeWriter};
use super::{ReplayError, WriteError, inputs};
use retick_core::codec::{self, DecodeError};
use retick_core::{Difference, Factory, Game, Setup, Tick, Value};

/// The most play that a killed writer loses.
const CHUNK_SECONDS: u32 = 5;

/// How a match is recorded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Names and texts that say where the match came from. They must not depend on the time or the
    /// machine, or equal matches would give unequal files.
    pub notes: Vec<(String, String)>,
    /// Whether to keep the state after each system of each tick.
    pub detail: bool,
    /// The ticks in a chunk, or `None` for five seconds' worth. Every second chunk has a keyframe.
    pub chunk_ticks: Option<u32>,
    /// The recording that is being made again, and the bytes of its settings as this build reads them.
    /// They are kept as they were written, so that a key that the game has gained since does not change
    /// the file.
    original: Option<Box<(Header, Vec<u8>)>>,
}

impl PartialEq for Options {
    fn eq(&self, other: &Self) -> bool {
        (&self.notes, self.detail, self.chunk_ticks)
            == (&other.notes, other.detail, other.chunk_ticks)
    }
}

impl Eq for Options {}

impl Options {
    /// With one more note, such as `model` = `rewind`.
    pub fn note(mut self, name: impl Into<String>, text: impl ToString) -> Self {
        self.notes.push((name.into(), text.to_string()));
        self
    }

    /// With or without the state after each system.
    pub fn detail(self, detail: bool) -> Self {
        Options { detail, ..self }
    }

    /// With chunks of this many ticks.
    pub fn chunk_ticks(self, ticks: u32) -> Self {
        Options { chunk_ticks: Some(ticks), ..self }
    }
}

/// The set-up of a recorded match, in a form that needs no game to be read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Header {
    /// The [`Factory::name`] of the writer.
    pub game: String,
    /// The [`Factory::rules`] of the writer.
    pub rules: u32,
    /// How many seats there are, at least one.
    pub players: u8,
    /// Steps per second, at least one.
    pub tick_rate: u32,
    /// The root of every random draw.
    pub seed: u64,
    /// The game's own settings, described.
    pub config: Value,
    /// An idle input, and what each of its bits stands for.
    pub input_layout: Value,
    /// See [`Options::notes`].
    pub notes: Vec<(String, String)>,
    /// See [`Options::detail`].
    pub detail: bool,
    /// Whether the file is an input log. Its checksums are then the [game's own](Game::own_checksum),
    /// and it has no states, events, settings or input layout.
    pub is_log: bool,
    pub(super) chunk_ticks: u32,
    pub(super) config_bytes: Vec<u8>,
}

impl Header {
    pub(super) fn of<G: Game>(
        factory: &Factory<G>,
        setup: &Setup<G::Config>,
        options: &Options,
    ) -> Self {
        let identity = (factory.name().to_owned(), factory.rules());
        let header = Header::new(identity, setup, inputs::layout::<G::Input>(), options);
        let original = options.original.as_deref().filter(|(old, read_as)| {
            (&old.game, old.rules, read_as) == (&header.game, header.rules, &header.config_bytes)
        });
        match original {
            Some((old, _)) => Header {
                config: old.config.clone(),
                config_bytes: old.config_bytes.clone(),
                ..header
            },
            None => header,
        }
    }

    pub(super) fn new(
        (game, rules): (String, u32),
        setup: &Setup<impl serde::Serialize>,
        input_layout: Value,
        options: &Options,
    ) -> Self {
        let chunk_ticks =
            options.chunk_ticks.unwrap_or(setup.tick_rate.saturating_mul(CHUNK_SECONDS));
        Header {
            game,
            rules,
            players: setup.players,
            tick_rate: setup.tick_rate,
            seed: setup.seed,
            config: Value::of(&setup.config),
            input_layout,
            notes: options.notes.clone(),
            detail: options.detail,
            is_log: false,
            chunk_ticks: chunk_ticks.clamp(1, MAX_CHUNK_TICKS as u32),
            config_bytes: codec::to_bytes(&setup.config),
        }
    }

    /// The options that record a match as this one was recorded. `config` is its settings, as read.
    pub(super) fn options(&self, config: &impl serde::Serialize) -> Options {
        let chunk_ticks = Some(self.chunk_ticks);
        let original = Some(Box::new((self.clone(), codec::to_bytes(config))));
        Options { notes: self.notes.clone(), detail: self.detail, chunk_ticks, original }
    }

    /// Whether the bytes of an input mean to the game of `factory` what they meant to the writer.
    /// An input log does not say, and is trusted.
    pub fn has_inputs_of<G: Game>(&self, factory: &Factory<G>) -> bool {
        self.game == factory.name()
            && (self.is_log || self.input_layout == inputs::layout::<G::Input>())
    }

    /// The fields of a recorded input as raw numbers, for a build that has other inputs. It is
    /// `None` unless each bit of an input belongs to one field.
    pub fn raw_input(&self, bytes: &[u8]) -> Option<Value> {
        inputs::raw_fields(&self.input_layout, bytes)
    }

    /// The set-up for the game of `factory`. If its settings have been laid out anew since, they
    /// are taken by name, and those that the recording lacks get what serde gives them.
    pub fn setup<G: Game>(&self, factory: &Factory<G>) -> Result<Setup<G::Config>, ReplayError> {
        let game = &self.game;
        let own = factory.name();
        if *game != own {
            let hint = if self.is_log { ": name its command with --exec" } else { "" };
            return Err(ReplayError::Unplayable(format!(
                "it is a recording of `{game}`, not of `{own}`, and only that game's own build \
                 can play it{hint}"
            )));
        }
        let exact = codec::from_bytes::<G::Config>(&self.config_bytes).ok();
        let config = match exact.filter(|config| Value::of(config) == self.config) {
            Some(config) => config,
            None => by_name(&self.config).map_err(|cause| {
                ReplayError::Unplayable(format!("its settings do not fit this build: {cause}"))
            })?,
        };
        Ok(Setup::new(self.players, self.tick_rate, self.seed, config))
    }

    /// This build's game at tick 0 of the recorded set-up.
    pub fn new_game<G: Game>(&self, factory: &Factory<G>) -> Result<G, ReplayError> {
        factory.make(&self.setup(factory)?).map_err(|cause| {
            ReplayError::Unplayable(format!("this build refuses its set-up: {cause}"))
        })
    }

    /// The same, unless this build could not hold that game to the file's checksums.
    pub(super) fn new_game_to_verify<G: Game>(
        &self,
        factory: &Factory<G>,
    ) -> Result<G, ReplayError> {
        let mut game = self.new_game(factory)?;
        if self.is_log {
            let state = game.save();
            if game.own_checksum(&state).is_none() {
                let cause =
                    "the game reports no checksum with its saves, to compare with the log's";
                return Err(ReplayError::Unplayable(cause.to_owned()));
            }
        }
        Ok(game)
    }

    /// What differs in all that decides how a match plays. Notes and detail do not.
    pub fn diff(&self, other: &Header) -> Vec<Difference> {
        let describe = |header: &Header| {
            let fields = [
                ("game", Value::of(&header.game)),
                ("rules", Value::of(&header.rules)),
                ("players", Value::of(&header.players)),
                ("tick_rate", Value::of(&header.tick_rate)),
                ("seed", Value::of(&header.seed)),
                ("is_log", Value::of(&header.is_log)),
                ("config", header.config.clone()),
                ("input_layout", header.input_layout.clone()),
            ];
            Value::Record(fields.map(|(name, value)| (name.to_owned(), value)).into())
        };
        describe(self).diff_at_most(&describe(other), MAX_DIFFERENCES)
    }

    /// Refuses a step from `tick` that the file has no place for.
    pub(super) fn admit(
        &self,
        tick: Tick,
        inputs: usize,
        disconnected: u32,
    ) -> Result<(), WriteError> {
        let players = self.players;
        let cause = if inputs != usize::from(players) {
            format!("{inputs} inputs for {players} players")
        } else if disconnected.checked_shr(players.into()).unwrap_or(0) != 0 {
            "a player who has no seat has left".to_owned()
        } else if tick == Tick(u32::MAX) {
            format!("it has more than {tick} ticks")
        } else {
            return Ok(());
        };
        Err(WriteError::Unfit(cause))
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, WriteError> {
        if self.players == 0 || self.tick_rate == 0 {
            return Err(WriteError::Unfit("a match needs a player and a tick rate".to_owned()));
        }
        WriteError::check("notes", self.notes.len(), MAX_NOTES)?;
        let mut tree = TreeWriter::default();
        tree.name(&self.game)?;
        codec::write(&(self.rules, self.players, self.tick_rate, self.seed), &mut tree.out);
        codec::write(&(self.detail, self.chunk_ticks, self.notes.len()), &mut tree.out);
        for (name, text) in &self.notes {
            tree.name(name)?;
            codec::write(text, &mut tree.out);
        }
        tree::write_block(&self.config_bytes, &mut tree.out);
        tree.value(&self.config)?;
        tree.value(&self.input_layout)?;
        Ok(tree.out)
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut tree = TreeReader::new(bytes);
        let game = tree.name()?.to_owned();
        let (rules, players, tick_rate, seed, detail) = tree.bytes.value()?;
        let chunk_ticks = tree.bytes.count(MAX_CHUNK_TICKS)? as u32;
        if players == 0 || tick_rate == 0 || chunk_ticks == 0 {
            return Err(DecodeError::new("the players, tick rate or chunk length is 0"));
        }
        let notes = (0..tree.bytes.count(MAX_NOTES)?)
            .map(|_| Ok((tree.name()?.to_owned(), tree.bytes.value()?)))
            .collect::<Result<_, DecodeError>>()?;
        let config_bytes = tree::block(&mut tree.bytes)?.to_vec();
        let config = tree.value()?;
        let input_layout = tree.value()?;
        tree.bytes.finish()?;
        Ok(Header {
            game,
            rules,
            players,
            tick_rate,
            seed,
            config,
            input_layout,
            notes,
            detail,
            is_log: false,
            chunk_ticks,
            config_bytes,
        })
    }
}

/// Reads a description as a user's settings file is read.
fn by_name<C: serde::de::DeserializeOwned>(config: &Value) -> Result<C, String> {
    // TOML has no way to write the settings of a game that had none, and now has an `Option`.
    if *config == Value::Nothing {
        let nothing = serde::de::value::UnitDeserializer::<serde::de::value::Error>::new();
        return C::deserialize(nothing).map_err(|error| error.to_string());
    }
    let table = toml::Value::try_from(config).map_err(|error| error.to_string())?;
    table.try_into().map_err(|error| error.message().to_owned())
}
