//! Finds the system in which two runs of one step parted.

use crate::Finding;
use retick_core::{Difference, Value};
use std::collections::BTreeMap;

/// One step, as the states that it went through.
#[derive(Clone, Debug)]
pub(crate) struct StepTrace {
    pub before: Value,
    /// Each system's name, and the state that it left.
    pub systems: Vec<(String, Value)>,
    pub after: Value,
}

/// Adds to `finding` the fields in which two traces end differently, and where that began.
pub(crate) fn blame(finding: Finding, expected: &StepTrace, actual: &StepTrace) -> Finding {
    let mut fields = expected.after.diff(&actual.after);
    if fields.is_empty() {
        return finding;
    }
    let restored = expected.before.diff(&actual.before);
    if promote(&mut fields, &restored) {
        return finding
            .with_fields(&fields)
            .saying("the field was already wrong after the load, before this tick ran");
    }

    let names =
        |trace: &StepTrace| Vec::from_iter(trace.systems.iter().map(|(name, _)| name.clone()));
    let system = if names(expected) == names(actual) {
        let stages = expected.systems.iter().zip(&actual.systems);
        let mut parted = stages.map(|((name, left), (_, right))| (name, left.diff(right)));
        parted
            .find(|(_, differences)| promote(&mut fields, differences))
            .map(|(name, _)| name.clone())
    } else {
        earliest_parting([expected, actual], &fields).map(|parting| {
            promote(&mut fields, &parting.fields);
            parting.systems.join(" and ")
        })
    };
    Finding { system, ..finding.with_fields(&fields) }
}

/// Moves those of `fields` that are among `early` to the front, and says whether there were any.
fn promote(fields: &mut [Difference], early: &[Difference]) -> bool {
    let is_early = |field: &Difference| is_among(field, early);
    fields.sort_by_cached_key(|field| !is_early(field));
    fields.first().is_some_and(is_early)
}

/// Where some fields first differed between two orders of the systems.
struct Parting<'a> {
    /// How far the expected run had come, in systems.
    place: usize,
    /// Those that wrote the fields since they were last known to agree, sorted.
    systems: Vec<&'a str>,
    fields: Vec<Difference>,
}

/// Finds those of `fields` that went wrong first. The others may only have followed from them.
fn earliest_parting<'a>(traces: [&'a StepTrace; 2], fields: &[Difference]) -> Option<Parting<'a>> {
    let changes = Vec::from_iter(traces.into_iter().flat_map(changes));
    let mut by_writers = BTreeMap::<Vec<&str>, Vec<Difference>>::new();
    for field in fields {
        let writers = changes.iter().filter(|(_, changed)| is_among(field, changed));
        by_writers
            .entry(sorted_set(writers.map(|(name, _)| *name).collect()))
            .or_default()
            .push(field.clone());
    }
    let partings = by_writers.into_iter().filter_map(|(names, own)| parting(traces, &names, own));
    partings.min_by_key(|parting| parting.place)
}

/// Each system's name, and what it changed.
fn changes(trace: &StepTrace) -> impl Iterator<Item = (&str, Vec<Difference>)> {
    let befores = [&trace.before].into_iter().chain(trace.systems.iter().map(|(_, state)| state));
    befores.zip(&trace.systems).map(|(before, (name, after))| (name.as_str(), before.diff(after)))
}

/// Two orders may have no point in common at which whole states can be compared. But `fields` can be,
/// wherever the same of their `writers` have run in both.
fn parting<'a>(
    traces: [&'a StepTrace; 2],
    writers: &[&str],
    mut fields: Vec<Difference>,
) -> Option<Parting<'a>> {
    let [expected, actual] = traces.map(|trace| {
        let stages = trace.systems.iter().enumerate();
        Vec::from_iter(stages.filter(|(_, (name, _))| writers.contains(&name.as_str())))
    });
    let names = |stages: &[(usize, &'a (String, Value))]| {
        let mut names = Vec::from_iter(stages.iter().map(|(_, (name, _))| name.as_str()));
        names.sort_unstable();
        names
    };
    let mut agreed = 0;
    for (last, ((place, (_, left)), (_, (_, right)))) in expected.iter().zip(&actual).enumerate() {
        let systems = names(&expected[agreed..=last]);
        if systems != names(&actual[agreed..=last]) {
            continue;
        }
        let differences = left.diff(right);
        if fields.iter().any(|field| is_among(field, &differences)) {
            fields.retain(|field| is_among(field, &differences));
            return Some(Parting { place: *place, systems: sorted_set(systems), fields });
        }
        agreed = last + 1;
    }
    // Some writer ran in only one of the two.
    let rest = [&expected[agreed..], &actual[agreed..]].concat();
    let place = rest.iter().map(|(place, _)| *place).max()?;
    Some(Parting { place, systems: sorted_set(names(&rest)), fields })
}

fn sorted_set(mut names: Vec<&str>) -> Vec<&str> {
    names.sort_unstable();
    names.dedup();
    names
}

fn is_among(field: &Difference, others: &[Difference]) -> bool {
    others.iter().any(|other| field.overlaps(other))
}
