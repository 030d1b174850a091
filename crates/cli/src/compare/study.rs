//! The flags that say what is played, and the study that they make.

use super::settings::SettingArgs;
use super::{Comparable, Lineup, Models, PlaceArgs, within};
use retick_study::setting::common::{PEER_RTT, RTT};
use retick_study::{CommandLine, Override, Study, Subject};
use std::path::PathBuf;

const MAX_PLAYERS: u8 = 10;

/// The flags that shape the result of a study of the game `G`.
#[derive(clap::Args)]
#[group(skip)]
#[command(allow_negative_numbers = true)]
pub struct StudyArgs<G: Comparable> {
    /// The game's own flags.
    #[command(flatten)]
    pub game: G,
    /// `--models`.
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(help = format!("Of {}, or all [default: {}]", Models::names(), G::DEFAULTS.models))]
    pub models: Vec<Models>,
    /// `--players`.
    #[arg(long, value_name = "N", value_parser = within(2, MAX_PLAYERS))]
    #[arg(help = format!("Players in a match, 2 to 10 [default: {}]", G::DEFAULTS.players))]
    pub players: Option<u8>,
    /// `--matches`.
    #[arg(long, value_name = "N", value_parser = within(1u32, 1_000_000))]
    #[arg(help = format!("Matches for each model and link [default: {}]", G::DEFAULTS.matches))]
    pub matches: Option<u32>,
    /// `--seconds`.
    #[arg(long, value_name = "S", value_parser = within(0.1, 14_400.0))]
    #[arg(help = format!("The longest that a match lasts [default: {}]", G::DEFAULTS.seconds))]
    pub seconds: Option<f64>,
    /// Have each pair of opponents swap sides in every other match [default: on, unless a seat cheats, or
    /// has extra lag or a frame rate]
    #[arg(long, value_name = "on|off", num_args = 0..=1, default_missing_value = "on")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub swap_sides: Option<bool>,
    /// Chooses the matches. Every model plays the same seeds
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// One model's own value of a setting of the netcode, such as rollback:input-delay=2
    #[arg(long, value_name = "MODEL:SETTING=VALUE", value_delimiter = ',')]
    pub set: Vec<Override>,

    /// Where the players and the server are.
    #[command(flatten, next_help_heading = "Link")]
    pub places: PlaceArgs,
    /// Give each player the line of this saved `ping` output or CSV of round trips. Jitter and loss come
    /// on top
    #[arg(long, value_name = "FILE", conflicts_with = "places", help_heading = "Link")]
    pub trace: Option<PathBuf>,
    /// A preset (lan, fibre, wifi, mobile, satellite), or a link file
    #[arg(long, value_name = "NAME|FILE", conflicts_with_all = ["places", "trace"], help_heading = "Link")]
    pub link: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingArgs<G::Subject>,
}

impl<G: Comparable> StudyArgs<G> {
    /// The flags that these words give. They follow the subcommand.
    pub fn parse(words: impl IntoIterator<Item = String>) -> Result<Self, clap::Error> {
        let parser = <Self as clap::Args>::augment_args(clap::Command::new("compare"));
        let matches = parser.no_binary_name(true).try_get_matches_from(words)?;
        clap::FromArgMatches::from_arg_matches(&matches)
    }

    /// Whether any flag says how far apart the players are.
    pub fn has_network(&self) -> bool {
        let has_rtt = self.settings.has(&RTT) || self.settings.has(&PEER_RTT);
        let has_places = self.places.places.is_some() || self.places.population.is_some();
        has_rtt || has_places || self.trace.is_some() || self.link.is_some()
    }

    /// Who plays, and for how long, as far as the flags say.
    pub fn lineup(&self) -> Lineup {
        Lineup { players: self.players, seconds: self.seconds, swaps_sides: self.swap_sides }
    }

    /// Reads the files that the flags name, and makes their study.
    pub fn study(&self) -> anyhow::Result<Study<G::Subject>> {
        let mut study = Study::new(self.game.subject(self.lineup())?);
        study.models = match self.models[..] {
            [] => self.game.default_models(),
            _ => self.models.iter().flat_map(Models::list).copied().collect(),
        };
        study.matches = self.matches;
        study.seed = self.seed;
        study.overrides.clone_from(&self.set);
        study.command = self.command();

        let sweep = &mut study.sweep;
        self.settings.apply(sweep);
        let population = self.places.apply(sweep, self.trace.as_deref(), self.link.as_deref())?;

        let usual = study.subject.outline().roles.len() as u8;
        let players = study.sweep.players(usual);
        if self.players.is_none() && players > usual {
            anyhow::ensure!(
                players <= MAX_PLAYERS,
                "{players} players are listed, but a match has at most {MAX_PLAYERS}"
            );
            study.subject =
                self.game.subject(Lineup { players: Some(players), ..self.lineup() })?;
        }
        if let Some(population) = population {
            study.sweep.lobbies = Some(self.places.lobbies(population, usual, self.seed)?.into());
        }
        Ok(study)
    }

    /// The flags are in a fixed order, so that every shard of a run gives the same text.
    fn command(&self) -> CommandLine {
        let mut command = CommandLine::new(format_args!("{} compare", crate::program()));
        self.game.add_flags(&mut command);
        command.set("models", &self.models);
        command.set("players", self.players);
        command.set("matches", self.matches);
        command.set("seconds", self.seconds);
        command.set("swap-sides", self.swap_sides.map(|swaps| if swaps { "on" } else { "off" }));
        command.set("seed", [self.seed]);
        command.set("set", &self.set);
        for (flag, value) in self.places.flags() {
            command.set(flag, [value]);
        }
        command.set("trace", self.trace.iter().map(|path| path.display()));
        command.set("link", self.link.iter().map(|path| path.display()));
        command
    }
}
