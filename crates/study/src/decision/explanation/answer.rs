//! The recommendation: which netcode, why, at what cost, and when another.
//!
//! Every sentence sets one candidate's figure against another's, in a row where the difference is both
//! clear and large enough to matter. So a cost cannot be offered as a strength.

use super::plain_words;
use crate::and;
use crate::decision::criterion::HOSTING;
use crate::decision::ranking::{Breach, Certainty, Ranking};
use crate::decision::table::Line;
use retick_net::{Hosting, Model};
use serde::Serialize;
use std::collections::BTreeSet;

const MAX_REASONS: usize = 3;
const MAX_COSTS: usize = 3;
const MAX_ALTERNATIVES: usize = 2;

/// The netcode to use.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Recommendation {
    /// The candidate with the fewest points, of those that are not ruled out.
    pub model: Model,
    /// The one with the next fewest, if another is left.
    pub runner_up: Option<Model>,
    /// How often it stays the winner when the matches are resampled and every exchange rate is made up
    /// to three times higher or lower, from 0 to 1.
    pub confidence: f64,
    /// Whether it is too close to call between it and the runner-up.
    pub is_tie: bool,
    /// The answer in a sentence or two.
    pub headline: String,
    /// What that netcode is, for a reader who does not know netcode.
    pub in_plain_words: String,
    /// The differences that decided it.
    pub reasons: Vec<String>,
    /// What it does worse than another candidate.
    pub costs: Vec<String>,
    /// In a tie, what would separate the two.
    pub tie_breaker: Option<String>,
    /// When to use another.
    pub alternatives: Vec<String>,
}

impl Recommendation {
    /// All of it in sentences.
    pub fn sentences(&self) -> Vec<String> {
        let reasons = self.reasons.iter().map(|reason| format!("Why: {reason}"));
        let costs = self.costs.iter().map(|cost| format!("Cost: {cost}"));
        let rest = self.tie_breaker.iter().chain(&self.alternatives).cloned();
        [self.headline.clone(), format!("{}: {}", self.model, self.in_plain_words)]
            .into_iter()
            .chain(reasons)
            .chain(costs)
            .chain(rest)
            .collect()
    }
}

#[derive(Default)]
pub(in crate::decision) struct Answer {
    pub recommendation: Option<Recommendation>,
    pub relaxations: Vec<String>,
    /// The keys of the rows that its sentences name.
    pub named_rows: BTreeSet<String>,
}

pub(in crate::decision) fn answer(ranking: &Ranking) -> Answer {
    let Some(&winner) = ranking.order.first() else {
        return Answer { relaxations: relaxations(ranking), ..Answer::default() };
    };
    let certainty = ranking.certainty(winner);
    let mut writer = Writer { ranking, winner, named_rows: BTreeSet::new() };
    let runner_up = ranking.order.get(1).copied();
    let tied = runner_up.filter(|_| certainty.is_tie);
    let recommendation = Recommendation {
        model: ranking.model(winner),
        runner_up: runner_up.map(|column| ranking.model(column)),
        confidence: certainty.confidence,
        is_tie: tied.is_some(),
        headline: writer.headline(&certainty, tied) + &unweighed(ranking),
        in_plain_words: plain_words::describe(ranking.model(winner)),
        reasons: writer.reasons(),
        costs: writer.costs(),
        tie_breaker: tied.map(|rival| writer.tie_breaker(&certainty, rival)),
        alternatives: writer.alternatives(),
    };
    Answer {
        recommendation: Some(recommendation),
        relaxations: Vec::new(),
        named_rows: writer.named_rows,
    }
}

struct Writer<'a> {
    ranking: &'a Ranking,
    winner: usize,
    named_rows: BTreeSet<String>,
}

impl<'a> Writer<'a> {
    fn rivals(&self) -> &'a [usize] {
        &self.ranking.order[1..]
    }

    /// The rows in which `better` beats `worse`, by the most points first.
    fn advantages(&self, better: usize, worse: usize) -> Vec<&'a Line> {
        let weighed = self.ranking.table.weighed(&self.ranking.order);
        let mut lines = Vec::from_iter(weighed.filter(|line| line.beats(better, worse)));
        let gap = |line: &Line| line.gap(better, worse).unwrap_or(0.0);
        lines.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
        lines
    }

    /// The name of a row within a sentence.
    fn name(&mut self, line: &Line) -> String {
        self.named_rows.insert(line.metric().key().to_owned());
        line.metric().term.label.to_lowercase()
    }

    /// `Hits behind cover: 0.7%, against 5.3% under rewind and listen.`
    fn comparison(&mut self, line: &Line, own: usize, others: &[usize]) -> String {
        self.name(line);
        let mut groups: Vec<(String, Vec<String>)> = Vec::new();
        for &other in others {
            let figure = amount(line, other);
            let remark = if self.ranking.order.contains(&other) { "" } else { " (ruled out)" };
            let model = format!("{}{remark}", self.ranking.model(other));
            match groups.iter_mut().find(|(known, _)| *known == figure) {
                Some((_, models)) => models.push(model),
                None => groups.push((figure, vec![model])),
            }
        }
        let against =
            and(groups.iter().map(|(figure, models)| format!("{figure} under {}", and(models))));
        format!("{}: {}, against {against}.", line.metric().term.label, amount(line, own))
    }

    fn headline(&self, certainty: &Certainty, tied: Option<usize>) -> String {
        let model = self.ranking.model(self.winner);
        let confidence = format!("{:.0}%", certainty.confidence * 100.0);
        match tied {
            _ if self.rivals().is_empty() => {
                format!("Use {model}, the only candidate that is left.")
            }
            Some(rival) => format!(
                "Too close to call: use {model} or {}. Confidence in the first: {confidence}.",
                self.ranking.model(rival)
            ),
            None => format!("Use {model}, with a confidence of {confidence}."),
        }
    }

    /// For each rival in turn, the row that it loses most points in.
    fn reasons(&mut self) -> Vec<String> {
        let mut rows: Vec<(&Line, Vec<usize>)> = Vec::new();
        let largest = self
            .rivals()
            .iter()
            .filter_map(|&rival| Some((*self.advantages(self.winner, rival).first()?, rival)));
        let others_of_runner_up = self.rivals().iter().take(1).flat_map(|&rival| {
            self.advantages(self.winner, rival).into_iter().skip(1).map(move |line| (line, rival))
        });
        for (line, rival) in largest.chain(others_of_runner_up) {
            match rows.iter_mut().find(|(known, _)| std::ptr::eq(*known, line)) {
                Some((_, rivals)) => rivals.push(rival),
                None => rows.push((line, vec![rival])),
            }
        }
        rows.truncate(MAX_REASONS);
        rows.iter().map(|(line, rivals)| self.comparison(line, self.winner, rivals)).collect()
    }

    /// The rows that it gives up most points in, each against the best rival there. Where no rival is ahead,
    /// a candidate that is ruled out shows what the user's rule costs, after the other rows. What must be hosted
    /// is always among them.
    fn costs(&mut self) -> Vec<String> {
        let winner = self.winner;
        let all = Vec::from_iter(self.ranking.columns());
        let mut costs: Vec<(&Line, usize, f64)> = Vec::new();
        for line in &self.ranking.table.lines {
            let best_of = |columns: &[usize]| {
                let ahead = columns.iter().filter(|&&other| line.beats(other, winner));
                let gaps = ahead.filter_map(|&other| Some((other, line.gap(other, winner)?)));
                gaps.reduce(|best, next| if next.1 > best.1 { next } else { best })
            };
            let best = best_of(self.rivals()).or_else(|| best_of(&all));
            costs.extend(best.map(|(other, gap)| (line, other, gap)));
        }
        let is_hosting = |line: &Line| line.metric().key() == HOSTING;
        let rank = |line, other| (is_hosting(line), self.rivals().contains(&other));
        costs.sort_by(|a, b| rank(b.0, b.1).cmp(&rank(a.0, a.1)).then(b.2.total_cmp(&a.2)));
        costs.truncate(MAX_COSTS);
        costs.iter().map(|&(line, other, _)| self.comparison(line, winner, &[other])).collect()
    }

    fn tie_breaker(&mut self, certainty: &Certainty, rival: usize) -> String {
        let mut flags = Vec::new();
        for (better, worse) in [(self.winner, rival), (rival, self.winner)] {
            if let Some(line) = self.advantages(better, worse).first() {
                self.name(line);
                let model = self.ranking.model(better);
                flags.push(format!("--prefer {}=3 favours {model}", line.metric().key()));
            }
        }
        let more = "More --matches may separate them.";
        match (flags.is_empty(), certainty.needs_more_matches) {
            (true, true) => {
                format!("No row clearly parts the two, so build the simpler one. {more}")
            }
            (true, false) => "No row clearly parts the two, so build the simpler one.".to_owned(),
            (false, true) => format!("Say what matters more to you: {}. {more}", and(flags)),
            (false, false) => format!("Say what matters more to you: {}.", and(flags)),
        }
    }

    /// The runner-up, and the best that needs no hosting. Where those are one, the next rival that has an
    /// advantage of its own.
    fn alternatives(&mut self) -> Vec<String> {
        let needs_hosting =
            |column: usize| self.ranking.model(column).hosting() != Hosting::Nothing;
        let unhosted = self.rivals().iter().copied().find(|&rival| !needs_hosting(rival));
        let unhosted = unhosted.filter(|_| needs_hosting(self.winner));
        let mut chosen: Vec<(usize, &Line)> = Vec::new();
        for &rival in self.rivals() {
            let is_hosting = |line: &&Line| line.metric().key() == HOSTING;
            let is_new =
                |line: &&Line| chosen.iter().all(|(_, known)| !std::ptr::eq(*known, *line));
            let advantages = self.advantages(rival, self.winner);
            let advantage = match unhosted {
                Some(column) if column == rival => advantages.into_iter().find(is_hosting),
                _ => advantages.into_iter().filter(|line| !is_hosting(line)).find(is_new),
            };
            let is_reserved = unhosted.is_some_and(|column| {
                column != rival && chosen.iter().all(|(known, _)| *known != column)
            });
            let room = MAX_ALTERNATIVES - usize::from(is_reserved);
            chosen.extend(advantage.filter(|_| chosen.len() < room).map(|line| (rival, line)));
        }
        chosen.into_iter().map(|(rival, advantage)| self.alternative(rival, advantage)).collect()
    }

    fn alternative(&mut self, rival: usize, advantage: &Line) -> String {
        let winner = self.winner;
        let name = self.name(advantage);
        let condition = match advantage.metric().key() {
            HOSTING => "you cannot host anything".to_owned(),
            _ => format!(
                "you care most about \"{name}\": {}, against {}",
                amount(advantage, rival),
                amount(advantage, winner)
            ),
        };
        let price = self.advantages(winner, rival).first().map(|line| {
            let name = self.name(line);
            format!(
                " It pays for that in \"{name}\": {}, against {}.",
                amount(line, rival),
                amount(line, winner)
            )
        });
        format!(
            "Use {} instead if {condition}.{}",
            self.ranking.model(rival),
            price.unwrap_or_default()
        )
    }
}

/// A sentence to follow the headline, if some rows could not be weighed.
fn unweighed(ranking: &Ranking) -> String {
    let rows = ranking.table.lines.len();
    match rows - ranking.table.weighed(&ranking.order).count() {
        0 => String::new(),
        lacking => format!(" That leaves out {lacking} of {rows} rows, for too few events."),
    }
}

fn amount(line: &Line, column: usize) -> String {
    line.value(column).map(|value| line.metric().unit.amount(value)).unwrap_or_default()
}

/// For each of the smallest sets of rules that stand in a candidate's way, the best candidate without them.
fn relaxations(ranking: &Ranking) -> Vec<String> {
    let rules = |column: usize| Vec::from_iter(ranking.breaches[column].iter().map(|it| &it.rule));
    let fewest = ranking.breaches.iter().map(Vec::len).min().unwrap_or(0);
    let mut sentences = vec!["Every candidate is ruled out.".to_owned()];
    let mut relaxed = Vec::new();
    for column in ranking.table.ranked(&ranking.columns()) {
        if rules(column).len() == fewest && !relaxed.contains(&rules(column)) {
            let reasons = ranking.breaches[column].iter().map(|Breach { reason, .. }| reason);
            let model = ranking.model(column);
            let rules_broken = and(rules(column));
            let cure = if ranking.breaches[column].iter().any(|breach| breach.lacks_data) {
                format!("Play more --matches, or drop {rules_broken},")
            } else {
                format!("Relax {rules_broken}")
            };
            sentences.push(format!("{cure} to allow {model}: {}.", and(reasons)));
            relaxed.push(rules(column));
        }
    }
    sentences
}
