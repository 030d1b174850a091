//! The results and the ledger as CSV.

use super::plan::Unit;
use super::report::{Figures, Outcome, Report};
use anyhow::Context;
use retick_compare::{Cause, METRICS, Row};
use retick_core::files::Replacement;
use retick_net::Model;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// One shot. A target and zone are empty for a miss, and a tick for a shot that did not go off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShotLine {
    point: usize,
    model: Model,
    r#match: u32,
    shooter: u8,
    outcome: retick_compare::Outcome,
    cause: Option<Cause>,
    aimed_at: Option<u8>,
    seen_tick: Option<u32>,
    seen_target: Option<u8>,
    seen_zone: Option<retick_shooter::Zone>,
    final_tick: Option<u32>,
    final_target: Option<u8>,
    final_zone: Option<retick_shooter::Zone>,
    damage: u32,
}

/// The file of all shots, written as they come.
pub struct Ledger {
    path: PathBuf,
    writer: csv::Writer<Replacement>,
}

impl Ledger {
    pub fn create(path: &Path) -> anyhow::Result<Ledger> {
        Ok(Ledger { path: path.to_owned(), writer: csv::Writer::from_writer(super::create(path)?) })
    }

    pub fn append(&mut self, shots: &[ShotLine]) -> anyhow::Result<()> {
        shots
            .iter()
            .try_for_each(|shot| self.writer.serialize(shot))
            .with_context(|| self.path.display().to_string())
    }

    pub fn finish(self) -> anyhow::Result<()> {
        let file = self.writer.into_inner().map_err(|error| error.into_error());
        super::commit(file.with_context(|| self.path.display().to_string())?, &self.path, &[])
    }
}

impl ShotLine {
    pub fn new(unit: Unit, model: Model, row: &Row) -> ShotLine {
        let seen = row.seen.as_ref().and_then(|seen| seen.shot.hit);
        let last = row.last.as_ref().and_then(|last| last.shot.hit);
        ShotLine {
            point: unit.point,
            model,
            r#match: unit.index + 1,
            shooter: row.shooter.0,
            outcome: row.outcome,
            cause: row.cause,
            aimed_at: row.seen.as_ref().and_then(|seen| seen.aimed_at).map(|player| player.0),
            seen_tick: row.seen.as_ref().map(|seen| seen.shot.tick.0),
            seen_target: seen.map(|hit| hit.target.0),
            seen_zone: seen.map(|hit| hit.zone),
            final_tick: row.last.as_ref().map(|last| last.shot.tick.0),
            final_target: last.map(|hit| hit.target.0),
            final_zone: last.map(|hit| hit.zone),
            damage: row.last.as_ref().map_or(0, |last| last.damage),
        }
    }
}

/// One line for each model and point, and one more for each player where the report has them.
pub fn results(report: &Report) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (place, outcome) in report.results.iter().enumerate() {
        let players = outcome
            .players
            .iter()
            .enumerate()
            .map(|(player, figures)| (Value::from(player), figures));
        for (player, figures) in [(Value::from("all"), &outcome.figures)].into_iter().chain(players)
        {
            let is_first = place == 0 && player.is_string();
            let fields = fields(report, outcome, player, figures)?;
            if is_first {
                writer.write_record(fields.iter().map(|(name, _)| name))?;
            }
            writer.write_record(fields.iter().map(|(_, value)| cell(value)))?;
        }
    }
    Ok(writer.into_inner()?)
}

fn fields(
    report: &Report,
    outcome: &Outcome,
    player: Value,
    figures: &Figures,
) -> anyhow::Result<Vec<(String, Value)>> {
    let object = |value: Value| value.as_object().cloned().unwrap_or_default().into_iter();
    let lead = serde_json::json!({
        "scenario": report.plan.scenario,
        "model": outcome.model,
        "point": outcome.point,
        "player": player,
        "matches": outcome.matches,
        "simulated_seconds": outcome.simulated_seconds,
    });
    let mut fields: Vec<_> =
        object(lead).chain(object(serde_json::to_value(&outcome.settings)?)).collect();
    fields.extend(
        object(serde_json::to_value(&figures.counts)?).filter(|(_, value)| value.is_number()),
    );
    for cause in Cause::ALL {
        let count = figures.counts.causes.get(cause).copied().unwrap_or(0);
        fields.push((format!("cause_{}", cause.label().replace(' ', "_")), count.into()));
    }
    for (metric, estimate) in METRICS.iter().zip(&figures.metrics.0) {
        let end =
            |end: usize| estimate.and_then(|estimate| estimate.interval).map(|ends| ends[end]);
        let parts =
            [("value", estimate.map(|estimate| estimate.value)), ("low", end(0)), ("high", end(1))];
        fields
            .extend(parts.map(|(part, number)| (format!("{}_{part}", metric.key), number.into())));
    }
    Ok(fields)
}

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text)
            if text.trim_start().starts_with(['=', '+', '-', '@'])
                || text.starts_with(['\t', '\r']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
