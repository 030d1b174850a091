//! Plays the matches of a study on several threads, and hands them back in order.

use super::args::OutputArgs;
use super::csv::ShotLine;
use super::plan::{Plan, Study, Unit};
use anyhow::{Context, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use retick_compare::{Match, Tally};
use retick_core::recording::{Options, Writer};
use retick_net::Model;
use retick_shooter::Shooter;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// What is kept of one unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Played {
    pub unit: u64,
    /// For each model, for each player.
    pub tallies: Vec<Vec<Tally>>,
    /// Only if the ledger is being written.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shots: Vec<ShotLine>,
}

impl Played {
    /// Checks that a unit which was read from a file has the shape of the plan.
    pub fn check(&self, plan: &Plan) -> anyhow::Result<()> {
        let whole = self.tallies.len() == plan.models.len()
            && self.tallies.iter().all(|players| players.len() == usize::from(plan.players));
        ensure!(
            self.unit < plan.unit_count() && whole,
            "match {} does not fit the plan",
            self.unit
        );
        Ok(())
    }
}

/// Plays a unit's matches side by side.
pub fn play(
    study: &Study,
    unit: Unit,
    output: &OutputArgs,
    progress: &ProgressBar,
) -> anyhow::Result<Played> {
    let one = |&model: &Model| {
        let played = play_match(study, unit, model, output);
        progress.inc(1);
        played.with_context(|| {
            format!("match {} of {model} on {}", unit.index + 1, study.plan.points[unit.point].link)
        })
    };
    // Collected whole first, so that the error that is reported does not depend on the threads.
    let matches: Vec<_> = study.plan.models.par_iter().map(one).collect();
    let (tallies, shots): (_, Vec<_>) = matches.into_iter().collect::<anyhow::Result<_>>()?;
    Ok(Played { unit: unit.number, tallies, shots: shots.concat() })
}

fn play_match(
    study: &Study,
    unit: Unit,
    model: Model,
    output: &OutputArgs,
) -> anyhow::Result<(Vec<Tally>, Vec<ShotLine>)> {
    let mut game = Match::new(&study.spec(unit, model))?;
    let start = |folder: &Path| {
        let point = &study.plan.points[unit.point];
        let options =
            Options::default().note("model", model).note("scenario", &study.plan.scenario);
        let options = options
            .note("link", &point.link)
            .note("netcode", point.netcode())
            .detail(output.record_detail);
        Writer::<Shooter>::create(
            &folder.join(file_name(&study.plan, unit, model)),
            game.setup(),
            &options,
        )
    };
    let mut writer = output.record.as_deref().map(start).transpose()?;
    let mut shots = Vec::new();
    while !game.is_over() {
        game.turn()?;
        if let Some(writer) = &mut writer {
            game.confirmed().try_for_each(|(record, checksum)| {
                writer.push(record.inputs, record.after, Some(checksum))
            })?;
        }
        if output.ledger.is_some() {
            shots.extend(game.rows().iter().map(|row| ShotLine::new(unit, model, row)));
        }
    }
    writer.map(Writer::finish).transpose()?;
    Ok((game.tallies(), shots))
}

/// `rewind-007.rtk`, or in a sweep `point2-rewind-007.rtk`.
fn file_name(plan: &Plan, unit: Unit, model: Model) -> String {
    let point = if plan.points.len() > 1 { format!("point{}-", unit.point) } else { String::new() };
    format!("{point}{model}-{:03}.rtk", unit.index + 1)
}
