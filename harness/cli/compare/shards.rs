//! What a shard prints, and how `retick merge` makes one report of all shards.

use super::html::Scout;
use super::plan::Plan;
use super::report::{Fold, Report};
use super::work::Played;
use crate::cli::shard::{Named, Part, Shard, in_order};
use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

/// A report of a shard's own matches, and those matches.
#[derive(Serialize)]
pub struct ShardReport<'a> {
    #[serde(flatten)]
    pub report: &'a Report,
    pub shard: Shard,
    pub played: &'a [Played],
}

/// What is read back of it. The figures are made anew from the matches.
#[derive(Deserialize)]
struct Stored {
    schema: u32,
    plan: Plan,
    shard: Option<Shard>,
    #[serde(default)]
    played: Vec<Played>,
}

pub fn merge(texts: &[Named]) -> anyhow::Result<(Report, Scout)> {
    let parts = texts.iter().map(|(file, text)| read(file, text).with_context(|| file.clone()));
    let shards = in_order(parts.collect::<anyhow::Result<_>>()?)?;
    let mut fold = Fold::new(shards[0].plan.clone());
    let mut scout = Scout::default();
    for shard in &shards {
        for played in &shard.played {
            let unit = shard.plan.unit(played.unit);
            fold.add(unit.point, &played.tallies);
            scout.add(&shard.plan, unit, &played.tallies);
        }
    }
    Ok((fold.finish(), scout))
}

fn read<'a>(file: &'a str, text: &str) -> anyhow::Result<Part<'a, Stored>> {
    let stored: Stored = serde_json::from_str(text)?;
    ensure!(
        stored.schema == Report::SCHEMA,
        "it has schema {}, and this retick reads {}",
        stored.schema,
        Report::SCHEMA
    );
    let shard = stored
        .shard
        .context("it is a whole run, not a shard: only runs with --shard can be merged")?;
    stored.plan.check()?;
    let is_whole =
        stored.played.iter().map(|played| played.unit).eq(shard.part_of(stored.plan.unit_count()));
    ensure!(is_whole, "it does not hold the matches of shard {shard}");
    stored.played.iter().try_for_each(|played| played.check(&stored.plan))?;
    Ok(Part { file, shard, run: serde_json::to_value(&stored.plan)?, results: stored })
}
