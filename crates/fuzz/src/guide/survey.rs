//! Plays a case once to see what it shows: its features, where to aim, and what its inputs did.

use super::dry_run::{DryRun, DryRunEnd, MAX_STRIDE, stride};
use super::features::{self, Detail, Feature, FieldHashes, differing};
use super::{CaseJob, FeatureSet, Origin};
use crate::case::{Case, MAX_AIMS};
use crate::{Coverage, Error, FieldChange};
use retick_core::Value;
use retick_core::text::printable;
use std::collections::BTreeMap;

/// A long case is looked at about this often, or every [`MAX_STRIDE`] ticks.
const LOOKS: usize = 512;
/// A blind search learns nothing from its looks. It takes only enough for its [`PROBES`], with a
/// stride between these two.
const BLIND_STRIDES: [usize; 2] = [7, 31];
/// A case is held against one with idle players at about this many ticks.
const PROBES: usize = 4;

#[derive(Default)]
pub(crate) struct Survey {
    /// Each with the first tick that had it.
    pub features: Vec<(Feature, usize)>,
    pub coverage: Coverage,
    pub note: Option<String>,
    changes: BTreeMap<u64, FieldChange>,
    /// The ticks at which a field first changed, each with whether the run had seen nothing like it.
    firsts: Vec<(bool, usize)>,
    /// Ticks, each with its fingerprint and its fields.
    probes: Vec<(usize, u64, FieldHashes)>,
}

/// Surveys `case`, and aims its rollbacks unless the search is `blind`. `names` is a cache.
pub(crate) fn survey(
    case: &mut Case,
    job: &CaseJob,
    blind: bool,
    dry_run: &mut DryRun<'_>,
    names: &mut BTreeMap<u64, String>,
) -> Result<Survey, Error> {
    let mut survey = Survey::default();
    let watched = survey.watch(case, job, blind, dry_run, names);
    DryRunEnd::ignore_game(watched.and_then(|()| survey.probe(case, dry_run)))?;

    // What changes late in a case is what changes seldom.
    let latest = |new| survey.firsts.iter().rev().filter(move |(is_new, _)| *is_new == new);
    let aims = latest(true).chain(latest(false)).filter(|_| !blind);
    case.conditions.aims = aims.take(MAX_AIMS).map(|(_, tick)| *tick).collect();

    let named = survey.changes.iter().filter_map(|(id, change)| Some((names.get(id)?, *change)));
    for (name, change) in named.filter(|(name, _)| !name.ends_with(Value::TYPE_FIELD)) {
        let most = survey.coverage.fields.entry(name.clone()).or_insert(change);
        *most = change.max(*most);
    }
    survey.coverage.deepest_tick = case.ticks() as u64;
    survey.coverage.cases_with_disconnect = u64::from(!case.conditions.leaves.is_empty());
    Ok(survey)
}

impl Survey {
    fn watch(
        &mut self,
        case: &Case,
        job: &CaseJob,
        blind: bool,
        dry_run: &mut DryRun<'_>,
        names: &mut BTreeMap<u64, String>,
    ) -> Result<(), DryRunEnd> {
        let window = case.window();
        let mut game = dry_run.arrive(&case.conditions, &case.inputs)?;
        let least_stride = match (blind, BLIND_STRIDES) {
            (true, [least, most]) => (window.len() / PROBES).clamp(least, most),
            (false, _) => (window.len() / LOOKS).clamp(1, MAX_STRIDE),
        };
        let detail = if blind { Detail::Summary } else { Detail::Features };
        let mut tick = window.start;
        let mut seen = (!blind).then(FeatureSet::default);
        let mut last = None;
        loop {
            let (state, value, look) = dry_run.look(&mut *game, detail)?;
            let summary = look.summary();
            let mut is_new = false;
            if let Some(seen) = &mut seen {
                look.features(|feature| {
                    if seen.insert(feature) {
                        self.features.push((feature, tick));
                        is_new |= !job.known.contains(feature);
                    }
                });
            }
            if self.note_changes(last.as_ref(), &summary) {
                self.firsts.push((is_new, tick));
            }
            if summary.iter().any(|(field, _)| !names.contains_key(field)) {
                features::name(&value, 0, "", names);
            }
            if (tick - window.start) * PROBES >= (self.probes.len() + 1) * window.len() {
                self.probes.push((
                    tick,
                    dry_run.target.cosmetic.fingerprint(&state),
                    summary.clone(),
                ));
            }
            if let (Origin::Seed(playthrough), None) = (&job.origin, &self.note)
                && dry_run.call(|| playthrough.differs(tick, &*game, &state))?
            {
                let file = printable(&playthrough.source);
                self.note = Some(format!(
                    "{file}: this build plays the recording differently, from tick {tick} at the latest"
                ));
            }
            if tick == window.end {
                return Ok(());
            }
            let next = window.end.min(tick + stride(&look).max(least_stride));
            for tick in tick..next {
                dry_run.step(&mut *game, &case.conditions, tick, &case.inputs[tick])?;
            }
            tick = next;
            last = Some(summary);
        }
    }

    /// Returns whether a field changed for the first time.
    fn note_changes(&mut self, last: Option<&FieldHashes>, now: &FieldHashes) -> bool {
        let Some(last) = last else {
            self.changes.extend(now.iter().map(|(field, _)| (*field, FieldChange::Never)));
            return false;
        };
        let changed = differing(last, now).map(|id| self.changes.insert(id, FieldChange::ByItself));
        changed.filter(|before| *before != Some(FieldChange::ByItself)).count() > 0
    }

    /// Plays the case again with idle players.
    fn probe(&mut self, case: &Case, dry_run: &mut DryRun<'_>) -> Result<(), DryRunEnd> {
        let idle = vec![dry_run.target.game.idle(); case.conditions.players.into()];
        let mut game = dry_run.arrive(&case.conditions, &case.inputs)?;
        let mut at = case.window().start;
        for (end, fingerprint, summary) in &self.probes {
            for tick in std::mem::replace(&mut at, *end)..*end {
                dry_run.step(&mut *game, &case.conditions, tick, &idle)?;
            }
            let (state, _, look) = dry_run.look(&mut *game, Detail::Summary)?;
            if dry_run.target.cosmetic.fingerprint(&state) != *fingerprint {
                self.coverage.cases_with_effect = 1;
                for field in differing(summary, &look.summary()) {
                    self.changes.entry(field).and_modify(|change| *change = FieldChange::ByInput);
                }
            }
        }
        Ok(())
    }
}
