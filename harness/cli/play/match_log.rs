//! What is kept of a played match: its recording, its score, and each human's shots.

use super::files::{MatchFiles, MatchNamer, unwritten};
use super::local::{LocalMatch, MatchEnd};
use crate::cli::output;
use crate::human::{Human, MatchChoices, MatchResult};
use crate::page::ledger::{LedgerPage, ShotCount};
use crate::page::reels::Reels;
use crate::page::viewer::ReplayFilm;
use anyhow::Context;
use retick_compare::Match;
use retick_core::files::write_atomically;
use retick_core::text::printable;
use retick_core::{Game, PlayerId, Tick};
use retick_net::Address;
use retick_recording::{Options, Reader, Replay, Writer};
use retick_shooter::{Event, RoundView, Shooter, Team};
use std::cmp::Ordering;

pub struct MatchLog {
    conditions: MatchChoices,
    writer: Writer<Shooter, MatchFiles>,
    /// What an error of the writer is about.
    unwritten: String,
    reels: Reels,
    /// Each human's seat, and their shots.
    ledgers: Vec<(PlayerId, LedgerPage)>,
    /// By team.
    kills: [u32; 2],
}

impl MatchLog {
    pub fn new(namer: &mut MatchNamer, local: &LocalMatch) -> anyhow::Result<MatchLog> {
        let &LocalMatch { ref spec, conditions, ref seats, .. } = local;
        let files = namer.next_match(seats.len())?;
        let unwritten = unwritten(&files.path(&files.name()).unwrap_or(files.name().into()));
        let options = Options::default()
            .note("scenario", &spec.scenario.name)
            .note("model", conditions.model)
            .note("played", conditions);
        Ok(MatchLog {
            conditions,
            writer: Writer::new(&Shooter::factory(), files, &spec.setup(), &options)
                .context(unwritten.clone())?,
            unwritten,
            reels: Reels::new(conditions.model, spec.scenario.players),
            ledgers: seats.iter().map(|id| (*id, LedgerPage::default())).collect(),
            kills: [0; 2],
        })
    }

    /// Takes in the turn that `machine` has just had.
    pub fn add(&mut self, game: &Match, machine: Address) -> anyhow::Result<()> {
        self.reels.add(game, machine);
        for record in game.confirmed() {
            let written = self.writer.push(record.inputs, record.after, None);
            written.with_context(|| self.unwritten.clone())?;
            for event in record.events {
                if let Event::Kill { killer: Some(killer), .. } = event {
                    self.kills[Team::of(*killer).index()] += 1;
                }
            }
        }
        for row in game.rows() {
            if let Some((_, ledger)) = self.ledgers.iter_mut().find(|(id, _)| *id == row.shooter) {
                ledger.add(game.arena(), &self.reels, row);
            }
        }
        Ok(())
    }

    /// Ends the recording, and tells each human of their match: on their page, and in the terminal.
    pub fn finish(
        self,
        game: &Match,
        humans: &mut [Human],
        ending: &MatchEnd,
    ) -> anyhow::Result<()> {
        let rounds = RoundView::of(self.writer.state()).map(|round| round.score.map(u32::from));
        let (score, unit) = rounds.map_or((self.kills, "kills"), |score| (score, "rounds"));
        let ticks = self.writer.tick();
        let mut files = self.writer.finish_stream().context(self.unwritten.clone())?;
        files.commit().context(self.unwritten)?;
        if let Some(path) = files.path(&files.name()) {
            output::note(format_args!(
                "Recorded {ticks} ticks to {}",
                printable(&path.to_string_lossy())
            ));
        }
        let goes_on = !matches!(ending, MatchEnd::Interrupted);
        let viewer = goes_on.then(|| viewer(&files)).transpose()?;
        let tallies = game.tallies();
        for (nth, (human, (id, ledger))) in humans.iter_mut().zip(&self.ledgers).enumerate() {
            let tally = &tallies[id.index()];
            let headline = headline(ending, *id, score, unit);
            let counts = ShotCount::all(tally)?;
            let name = files.ledger_name(nth);
            let about =
                [self.conditions.to_string(), format!("you were P{}", id.0), headline.clone()];
            let page = ledger.html(game.arena(), &about, &counts)?;
            output::note(format_args!(
                "{headline} {id} had {} shots under {}.",
                tally.shots, about[0]
            ));
            for ShotCount { term, shots, .. } in &counts {
                output::note(format_args!("{shots:6} {}: {}", term.label, term.meaning));
            }
            if let Some(path) = files.path(&name) {
                write_atomically(&path, &page)?;
                output::note(format_args!(
                    "Inspect them in {}",
                    printable(&path.to_string_lossy())
                ));
            }
            let links = viewer.as_ref().map(|viewer| {
                vec![
                    ("Inspect your shots", name, page.into_bytes()),
                    ("Watch the replay", files.viewer_name(), viewer.clone().into_bytes()),
                    ("Save the recording", files.name(), files.bytes.clone()),
                ]
            });
            let was_asked = matches!(ending, MatchEnd::Restarted(_));
            human.end(
                MatchResult { headline, was_asked, counts, ..MatchResult::default() },
                links.unwrap_or_default(),
            );
        }
        Ok(())
    }
}

fn viewer(files: &MatchFiles) -> anyhow::Result<String> {
    let mut replay = Replay::new(&Shooter::factory(), Reader::new(&files.bytes[..])?)?;
    let mut viewer = ReplayFilm::new(&replay)?;
    while replay.advance()? {
        viewer.add(&replay);
    }
    Ok(viewer.html(files.name(), replay.header(), Tick(0), None)?.0)
}

fn headline(ending: &MatchEnd, player: PlayerId, score: [u32; 2], unit: &str) -> String {
    let team = Team::of(player).index();
    let ours = score[team];
    let theirs = score[1 - team];
    let how = match (ending, ours.cmp(&theirs)) {
        (MatchEnd::Played, Ordering::Greater) => "Your team won",
        (MatchEnd::Played, Ordering::Less) => "Your team lost",
        (MatchEnd::Played, Ordering::Equal) => "A draw",
        (MatchEnd::Restarted(_) | MatchEnd::Interrupted, _) => "Ended early",
        (MatchEnd::Failed(error), _) => &format!("Broken off, as {error}"),
    };
    format!("{how}: {ours} to {theirs} in {unit}.")
}
