//! What the figures of one point come to, in plain words.

use crate::statistics::{MIN_EVENTS, MIN_MATCHES};
use crate::{Better, Figures, Metric, ModelResult, Report, Topic, and};

/// Below this many matches an interval is called rough.
const FEW_MATCHES: u32 = 10;

/// The sentences of a point: the headline figures, the worst-placed player and the cost.
pub(crate) fn sentences(report: &Report, point: usize) -> Vec<String> {
    let results = report.point(point);
    let matches = results[0].matches;
    if matches < MIN_MATCHES {
        return vec![format!(
            "Too few matches for an interval or a verdict: {matches}. Play {FEW_MATCHES} or more."
        )];
    }
    let headlines = || report.metrics.iter().filter(|metric| metric.ranks());
    let is_sparse = |metric: &&Metric| {
        let has_some = results.iter().any(|it| it.figures.metric(&metric.term.key).is_some());
        has_some && !results.iter().any(|it| it.figures.sound(metric).is_some())
    };
    let is_zero = |metric: &&Metric| {
        let values = || results.iter().filter_map(|it| it.figures.sound(metric));
        metric.better == Better::Lower && values().count() > 0 && values().all(|value| value == 0.0)
    };
    let ranked = headlines().filter(|metric| !is_zero(metric));
    let mut sentences: Vec<_> = ranked.filter_map(|it| ranking(report, point, it)).collect();
    let zero = and(headlines().filter(is_zero).map(|it| it.term.label.to_lowercase()));
    if !zero.is_empty() {
        sentences
            .push(format!("None under any model: {zero}. Another scenario or link may give some."));
    }
    sentences.extend(report.personal().filter_map(|metric| worst_placed(results, metric)));
    sentences.extend(score(report, results));
    sentences.extend(cost(report, results));
    let sparse = and(headlines().filter(is_sparse).map(|it| it.term.label.to_lowercase()));
    if !sparse.is_empty() {
        sentences.push(format!("Too few events (under {MIN_EVENTS}) for a verdict on: {sparse}."));
    }
    if matches < FEW_MATCHES {
        let rough = format!("an interval from {matches} matches is rough");
        sentences.push(format!("Caution: {rough}. Play {FEW_MATCHES} or more."));
    }
    sentences
}

/// What a headline figure says, if at least two models have enough events for it. A model is only
/// called ahead of those that it clearly differs from, and a tie has no best. A model without an interval
/// ties with nobody, and nor does one that is behind a model which the best clearly beats.
fn ranking(report: &Report, point: usize, metric: &Metric) -> Option<String> {
    let results = report.point(point);
    let value = |place: usize| Some((place, results[place].figures.sound(metric)?));
    let mut ranked: Vec<(usize, f64)> = (0..results.len()).filter_map(value).collect();
    ranked.sort_by(|(_, a), (_, b)| metric.harm(*a).total_cmp(&metric.harm(*b)));
    if ranked.len() < 2 {
        return None;
    }
    let [mut leaders, mut others, mut unplaced] = [const { Vec::new() }; 3];
    let mut best = None;
    for &(place, value) in &ranked {
        let ModelResult { model, figures, .. } = &results[place];
        let group = match figures.metric(metric.key()).and_then(|it| it.interval) {
            None => &mut unplaced,
            _ if report.is_clear(point, [*best.get_or_insert(place), place], metric.key()) => {
                &mut others
            }
            _ if others.is_empty() => &mut leaders,
            _ => &mut unplaced,
        };
        group.push(format!("{model} ({})", metric.unit.amount(value)));
    }
    let mut finding = match (leaders.len(), others.len()) {
        (0 | 1, 0) => {
            leaders.append(&mut unplaced);
            format!("too uncertain to rank {}", and(leaders))
        }
        (_, 0) => format!("no clear difference between {}", and(leaders)),
        (1, _) => format!("{} is best, ahead of {}", and(leaders), and(others)),
        (_, 1) => format!("{} tie, and then comes {}", and(leaders), and(others)),
        _ => format!("{} tie, and then come {}", and(leaders), and(others)),
    };
    if !unplaced.is_empty() {
        finding += &format!("; too uncertain to rank {}", and(unplaced));
    }
    let sparse = results.iter().filter(|result| result.figures.sound(metric).is_none());
    if ranked.len() < results.len() {
        finding += &format!("; too few events under {}", and(sparse.map(|it| it.model)));
    }
    Some(format!("{}: {finding}.", metric.term.label))
}

/// The player with the worst figure. All count who have any events, since the one who is worst off often
/// has the fewest.
fn worst(players: &[Figures], metric: &Metric) -> Option<(usize, f64)> {
    let value =
        |(player, figures): (usize, &Figures)| Some((player, figures.metric(metric.key())?.value));
    let values = players.iter().enumerate().filter_map(value);
    values.rev().max_by(|(_, a), (_, b)| metric.harm(*a).total_cmp(&metric.harm(*b)))
}

fn worst_placed(results: &[ModelResult], metric: &Metric) -> Option<String> {
    let entry = |result: &ModelResult| {
        result.figures.sound(metric)?;
        let (player, value) = worst(&result.players, metric)?;
        Some(format!("{} {} (player {player})", result.model, metric.unit.amount(value)))
    };
    let entries: Vec<_> = results.iter().filter_map(entry).collect();
    let label = metric.term.label.to_lowercase();
    (!entries.is_empty()).then(|| format!("Worst-placed player, {label}: {}.", entries.join(", ")))
}

/// What a player gains who has another's role with something added, such as a cheat.
fn score(report: &Report, results: &[ModelResult]) -> Option<String> {
    let metric = report.metrics.iter().find(|it| it.topic == Some(Topic::Score))?;
    let roles = &report.plan.roles;
    let mut seats = report.plan.seats().into_iter().enumerate();
    let (odd, plain) =
        seats.find_map(|(player, seat)| Some((player, usize::from(seat.plain_peer?))))?;
    let entry = |result: &ModelResult| {
        let value = |at: usize| Some(result.players.get(at)?.metric(&metric.term.key)?.value);
        Some(format!("{} {:.1} against {:.1}", result.model, value(odd)?, value(plain)?))
    };
    let entries = results.iter().map(entry).collect::<Option<Vec<_>>>()?.join(", ");
    let heading = metric.heading();
    Some(format!("{heading} of player {odd} ({}) and player {plain}: {entries}.", roles[odd]))
}

/// The cheapest and the dearest model in each cost that they differ in.
fn cost(report: &Report, results: &[ModelResult]) -> Option<String> {
    let range = |metric: &Metric| {
        let value = |it: &ModelResult| Some((it.figures.metric(&metric.term.key)?.value, it.model));
        let mut values: Vec<_> = results.iter().filter_map(value).collect();
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [(least, cheap), (most, dear)] = [values.first()?, values.last()?]
            .map(|(value, model)| (metric.unit.amount(*value), model));
        let label = metric.term.label.to_lowercase();
        (least != most).then(|| format!("{label} {least} ({cheap}) to {most} ({dear})"))
    };
    let costs = report.metrics.iter().filter(|it| it.topic == Some(Topic::Cost));
    let ranges: Vec<_> = costs.filter_map(range).collect();
    (!ranges.is_empty()).then(|| format!("Cost: {}.", ranges.join("; ")))
}
