//! What a shard prints, and how all shards make one report.

use crate::error::ensure;
use crate::sealed::checksum;
use crate::{
    Error, Fold, Named, Part, Plan, Played, Report, Sealed, Shard, Subject, checkpoint, in_order,
};
use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

/// A report of a shard's own matches, and those matches.
pub struct ShardReport<'a, S: Subject> {
    /// The figures of these matches alone.
    pub report: &'a Report,
    /// Which part of the run it is.
    pub shard: Shard,
    /// The matches.
    pub played: &'a [Played<S>],
}

impl<S: Subject> Serialize for ShardReport<'_, S> {
    fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
        #[derive(Serialize)]
        struct Written<'a, T> {
            #[serde(flatten)]
            report: &'a Report,
            shard: Shard,
            plan_checksum: String,
            played: Vec<Sealed<T>>,
        }

        let ShardReport { report, shard, played } = *self;
        let plan_checksum =
            checksum(serde_json::to_value(&report.plan).map_err(To::Error::custom)?);
        let played = played.iter().map(Sealed).collect();
        Written { report, shard, plan_checksum, played }.serialize(serializer)
    }
}

/// What is read back of it. The figures are made anew from the matches.
#[derive(Deserialize)]
#[serde(bound = "")]
struct Stored<S: Subject> {
    schema: u32,
    plan: Value,
    plan_checksum: Option<String>,
    results: Vec<Map<String, Value>>,
    shard: Option<Shard>,
    #[serde(default)]
    played: Vec<Sealed<Played<S>>>,
}

/// The finished matches of one run, as they were stored.
pub struct Finished<S: Subject> {
    /// What the run plays.
    pub plan: Plan,
    /// In the order of their numbers.
    pub trials: Vec<Played<S>>,
}

impl<S: Subject> Finished<S> {
    /// A whole run, from what each of its shards printed.
    pub fn from_shards(texts: &[Named]) -> Result<Self, Error> {
        let mut parts = Vec::new();
        for (file, text) in texts {
            let (shard, run, results) = read(text).map_err(|it| it.within(file))?;
            parts.push(Part { file, shard, run, results });
        }
        let whole = in_order(parts)?.into_iter().reduce(|mut whole: Self, part| {
            whole.trials.extend(part.trials);
            whole
        });
        whole.ok_or_else(|| Error::new("there is nothing to merge"))
    }

    /// The runs of a checkpoint, as far as they have come. `compare` keeps one there, and `decide`
    /// and `compare --tune` keep several.
    pub fn from_checkpoint((file, text): &Named) -> Result<Vec<Self>, Error> {
        checkpoint::read(text).map_err(|it| it.within(file))
    }

    /// The figures of these matches.
    pub fn report(&self) -> Report {
        let mut fold = Fold::new::<S>(self.plan.clone());
        for played in &self.trials {
            fold.add(played.trial, &played.tallies);
        }
        fold.finish()
    }
}

fn read<S: Subject>(text: &str) -> Result<(Shard, Value, Finished<S>), Error> {
    let stored: Stored<S> = serde_json::from_str(text)?;
    let found = stored.schema;
    let known = Report::SCHEMA;
    ensure!(found == known, "it has schema {found}, and this retick reads {known}");
    let shard = stored.shard.ok_or_else(|| {
        Error::new("it is a whole run, not a shard: only runs with --shard can be merged")
    })?;
    let is_sealed = stored.plan_checksum.is_some();
    let is_intact = stored.plan_checksum.is_none_or(|sum| sum == checksum(stored.plan.clone()));
    ensure!(is_intact, "it is damaged: its plan does not have its checksum");
    let plan = Plan::deserialize(&stored.plan)?;
    plan.check()?;
    let trials: Vec<_> = stored.played.into_iter().map(|Sealed(played)| played).collect();
    let is_whole = trials.iter().map(|played| played.trial).eq(shard.part_of(plan.trial_count()));
    ensure!(is_whole, "it does not hold the matches of shard {shard}");
    trials.iter().try_for_each(|played| played.check(&plan))?;
    let finished = Finished { plan, trials };
    if !is_sealed {
        check_sums(&finished.report(), &stored.results)?;
    }
    Ok((shard, stored.plan, finished))
}

/// A shard without checksums still has its own sums to hold its matches against.
fn check_sums(report: &Report, stored: &[Map<String, Value>]) -> Result<(), Error> {
    for (outcome, stored) in report.results.iter().zip(stored) {
        for (key, sum) in &outcome.figures.counts {
            let model = outcome.model;
            ensure!(
                stored.get(key).is_none_or(|stored| stored == sum),
                "it is damaged: its matches of {model} do not add up to its `{key}`"
            );
        }
    }
    Ok(())
}
