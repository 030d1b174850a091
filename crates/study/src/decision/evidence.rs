//! The matches of a decision so far, and how a row's figures are read from them.

use super::reading::{Reading, Series, events};
use super::stages::Stages;
use super::{Criterion, Purpose, Source, Variation};
use crate::error::ensure;
use crate::fold::sum;
use crate::{Counts, Error, Metric, Plan, Setting, Subject, Topic};
use retick_net::Model;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// One model with the settings of one point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub model: Model,
    /// The place of the point in the model's main run. Other runs may have only one.
    pub point: usize,
}

/// One point of one run, by their places: what plays on or stops as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Track {
    pub run: usize,
    pub point: usize,
}

/// The matches of one model for one purpose.
pub(super) struct Run {
    pub plan: Plan,
    pub purpose: Purpose,
    pub model: Model,
}

/// What a track has played.
#[derive(Default)]
struct Counted {
    batches: usize,
    /// By the place of the figure's key, and the player, if it is not that of all.
    series: BTreeMap<(usize, Option<usize>), Series>,
}

pub(super) struct Evidence {
    runs: Vec<Run>,
    counted: BTreeMap<Track, Counted>,
    /// The keys of the figures that rows are made of, each with whether a row reads single players'.
    keys: Vec<(String, bool)>,
    pub criteria: Vec<Criterion>,
    pub settings: Vec<Setting>,
    pub stages: Stages,
    /// How far the round trips of each batch are stretched, which is the same in every run.
    stretches: Rc<[i64]>,
    /// For each occasion, the keys of the figures that its unchanged runs gave occasion for.
    pub relevant: BTreeMap<String, BTreeSet<String>>,
}

impl Run {
    fn of(plan: Plan) -> Result<Run, Error> {
        let purpose = plan.purpose.clone();
        let purpose =
            purpose.ok_or_else(|| Error::new("it holds a run that is no part of a decision"))?;
        Ok(Run { model: plan.models[0], plan, purpose })
    }

    fn players(&self, cheats: bool) -> impl Iterator<Item = usize> {
        let seats = self.plan.seats().into_iter().enumerate();
        seats.filter(move |(_, seat)| seat.cheats == cheats).map(|(player, _)| player)
    }
}

impl Evidence {
    /// No matches yet of these runs, which have one model each.
    pub fn new<S: Subject>(plans: Vec<Plan>) -> Result<Evidence, Error> {
        let runs: Vec<Run> = plans.into_iter().map(Run::of).collect::<Result<_, _>>()?;
        let main = runs.iter().find(|run| run.purpose.is_main());
        let main = &main.ok_or_else(|| Error::new("it lacks the main run of its decision"))?.plan;
        let is_paired = |run: &Run| (run.plan.matches, run.plan.seed) == (main.matches, main.seed);
        ensure!(runs.iter().all(is_paired), "its runs did not play the same seeds");
        let criteria = Criterion::table::<S>();
        let mut keys: BTreeMap<String, bool> = BTreeMap::new();
        for criterion in &criteria {
            let Some(key) = criterion.figure() else { continue };
            *keys.entry(key.to_owned()).or_default() |=
                !matches!(criterion.source, Source::Everyone);
        }
        let stages = Stages { matches: main.matches };
        let mut stretches = vec![0; stages.batches()];
        for (batch, index) in stages.matches_of(0..stages.batches()) {
            stretches[batch] += main.stretch(main.trial(index.into()));
        }
        Ok(Evidence {
            stages,
            stretches: stretches.into(),
            runs,
            counted: BTreeMap::new(),
            keys: keys.into_iter().collect(),
            criteria,
            settings: Setting::table::<S>(),
            relevant: BTreeMap::new(),
        })
    }

    /// Adds each player's counts of one match to a batch of a track.
    pub fn add<C: Counts>(&mut self, track: Track, batch: usize, players: &[C]) {
        let counted = self.counted.entry(track).or_default();
        counted.batches = counted.batches.max(batch + 1);
        let all = sum(players);
        let each = players.iter().enumerate().map(|(player, counts)| (Some(player), counts));
        for (player, counts) in [(None, &all)].into_iter().chain(each) {
            let ratios = counts.ratios();
            for (place, (key, is_personal)) in self.keys.iter().enumerate() {
                if player.is_none() || *is_personal {
                    let found = ratios.iter().find(|(metric, _)| metric.key() == key);
                    let ratio = found.map_or([0; 2], |(_, ratio)| *ratio);
                    let series = counted.series.entry((place, player)).or_default();
                    series.resize(counted.batches, [0; 2]);
                    series[batch] = [0, 1].map(|it| series[batch][it].saturating_add(ratio[it]));
                }
            }
        }
    }

    /// Every track, played or not.
    pub fn tracks(&self) -> impl Iterator<Item = Track> {
        let runs = self.runs.iter().enumerate();
        runs.flat_map(|(run, it)| (0..it.plan.points.len()).map(move |point| Track { run, point }))
    }

    pub fn run_of(&self, track: Track) -> &Run {
        &self.runs[track.run]
    }

    /// The batches that a track has played.
    pub fn batches(&self, track: Track) -> usize {
        self.counted.get(&track).map_or(0, |it| it.batches)
    }

    /// The matches that a track has played.
    pub fn matches_of(&self, track: Track) -> u32 {
        self.stages.matches_in(self.batches(track))
    }

    /// The matches that all tracks have played.
    pub fn matches(&self) -> u64 {
        self.tracks().map(|track| u64::from(self.matches_of(track))).sum()
    }

    /// The first run that has the main occasion and changes no assumption.
    pub fn main(&self) -> &Run {
        self.runs.iter().find(|run| run.purpose.is_main()).expect("it was checked to be there")
    }

    /// The candidates.
    pub fn models(&self) -> Vec<Model> {
        self.runs.iter().filter(|run| run.purpose.is_main()).map(|run| run.model).collect()
    }

    /// The main run of one of the candidates.
    pub fn main_run_of(&self, model: Model) -> &Run {
        let run = self.runs.iter().find(|run| run.purpose.is_main() && run.model == model);
        run.expect("every candidate is from a main run")
    }

    /// A candidate at each of its points.
    pub fn entries(&self, model: Model) -> impl Iterator<Item = Entry> + use<> {
        (0..self.main_run_of(model).plan.points.len()).map(move |point| Entry { model, point })
    }

    fn tracks_under(&self, variation: Option<&Variation>, entry: Entry) -> Vec<Track> {
        let is_it = |(_, run): &(usize, &Run)| {
            run.model == entry.model && run.purpose.variation.as_ref() == variation
        };
        let track = |(run, it): (usize, &Run)| Track {
            run,
            point: entry.point.min(it.plan.points.len() - 1),
        };
        self.runs.iter().enumerate().filter(is_it).map(track).collect()
    }

    /// An entry's tracks under a variation. It has none where that changes nothing for its model.
    pub fn varied(&self, variation: &Variation, entry: Entry) -> Vec<Track> {
        self.tracks_under(Some(variation), entry)
    }

    /// The track in which an entry has an occasion with no assumption changed.
    pub fn track(&self, occasion: &str, entry: Entry) -> Option<Track> {
        let mut tracks = self.tracks_under(None, entry).into_iter();
        tracks.find(|track| self.run_of(*track).purpose.occasion == occasion)
    }

    /// The occasion itself if it has a run of its own, and otherwise the main one, which then gives it too.
    fn played_as<'a>(&self, occasion: &'a str) -> &'a str {
        let is_own =
            |run: &Run| run.purpose.variation.is_none() && run.purpose.occasion == occasion;
        if self.runs.iter().any(is_own) { occasion } else { Metric::MAIN_OCCASION }
    }

    /// The track that gives an entry an occasion under a variation. Where that was not played, it is the
    /// unchanged one.
    fn track_with(
        &self,
        occasion: &str,
        entry: Entry,
        variation: Option<&Variation>,
    ) -> Option<Track> {
        let played = self.tracks_under(variation, entry).into_iter();
        let played = Vec::from_iter(played.filter(|track| self.batches(*track) > 0));
        let find = |occasion: &str| {
            played.iter().copied().find(|track| self.run_of(*track).purpose.occasion == occasion)
        };
        let usual = self.played_as(occasion);
        find(occasion).or_else(|| find(usual)).or_else(|| self.track(usual, entry))
    }

    /// Whether a row needs a run of its own occasion, and there is none. A figure of all players needs none.
    fn is_unplayed(&self, criterion: &Criterion) -> bool {
        let occasion = self.occasion(&criterion.metric);
        !matches!(criterion.source, Source::Everyone) && self.played_as(occasion) != occasion
    }

    /// The unchanged tracks that an entry's figure in a row is made from.
    pub fn tracks_of(&self, criterion: &Criterion, entry: Entry) -> Vec<Track> {
        if self.is_unplayed(criterion) {
            return Vec::new();
        }
        let own = self.track_with(self.occasion(&criterion.metric), entry, None);
        match criterion.source {
            Source::Everyone | Source::WorstPlayer(_) | Source::WorstPlayerOrHost(..) => {
                Vec::from_iter(own)
            }
            Source::CheatersGain(_, honest) => {
                own.into_iter().chain(own.and(self.track_with(honest, entry, None))).collect()
            }
            Source::Property(_) => Vec::new(),
        }
    }

    /// The occasion that a row is read from.
    pub fn occasion(&self, metric: &Metric) -> &'static str {
        let is_of_worst_tenth = metric.topic == Some(Topic::WorstPlaced)
            && metric.occasion == Metric::MAIN_OCCASION
            && self.main().plan.population.is_some();
        if is_of_worst_tenth { Purpose::WORST_TENTH } else { metric.occasion }
    }

    /// Each variation that affects any of these models.
    pub fn variations(&self, models: &[Model]) -> Vec<&Variation> {
        let mut variations = Vec::new();
        for run in self.runs.iter().filter(|run| models.contains(&run.model)) {
            variations.extend(run.purpose.variation.as_ref().filter(|it| !variations.contains(it)));
        }
        variations
    }

    /// A run that a row is read from, if there is one. A figure that only some games have, such as one of
    /// projectiles, is a row only if the main run gave occasion for it.
    pub fn source_of(&self, criterion: &Criterion) -> Option<&Run> {
        let metric = &criterion.metric;
        let occasion = self.played_as(self.occasion(metric));
        // A row is left out with the figure that it is made from.
        let optional = criterion.figure().filter(|_| metric.occasion == Metric::MAIN_OCCASION);
        let is_relevant = |key| self.relevant.get(occasion).is_some_and(|it| it.contains(key));
        let has_occasion =
            |run: &&Run| run.purpose.variation.is_none() && run.purpose.occasion == occasion;
        let is_row = !self.is_unplayed(criterion) && optional.is_none_or(is_relevant);
        self.runs.iter().find(has_occasion).filter(|_| is_row)
    }

    /// One figure of all players, or of one, in each batch of a track.
    fn series(&self, track: Track, player: Option<usize>, key: &str) -> Option<Series> {
        let place = self.keys.iter().position(|(known, _)| known == key)?;
        self.counted.get(&track)?.series.get(&(place, player)).cloned()
    }

    /// An entry's figure in a row, unless too little was counted for one.
    pub fn reading(
        &self,
        criterion: &Criterion,
        entry: Entry,
        variation: Option<&Variation>,
    ) -> Option<Reading> {
        let metric = &criterion.metric;
        let Some(track) = self.track_with(self.occasion(metric), entry, variation) else {
            // A cheat is not played under a model that it cannot touch.
            return matches!(criterion.source, Source::CheatersGain(..)).then(Reading::default);
        };
        let run = self.run_of(track);
        let sound = |series: Series| {
            // A check shows no figure, and its own interval allows for the matches that it has left out.
            let whole_run = match run.purpose.variation {
                Some(_) => self.stages.batches(),
                None => series.len(),
            };
            let events = events(&series).saturating_mul(whole_run as i64) / series.len() as i64;
            (!metric.is_sparse(events)).then_some(series)
        };
        let of_player = |track: Track, player: usize, key: &str| {
            self.series(track, Some(player), key).filter(|it| events(it) > 0)
        };
        let of_series = |plus: Series| Reading {
            plus: Some(plus),
            stretches: self.stretches.clone(),
            ..Reading::default()
        };
        // Every player counts, however few their events: the one who is worst off often has the fewest.
        let worst = |key: &str, of_host: f64| {
            sound(self.series(track, None, key)?)?;
            let reading = |player: usize| {
                let is_host = entry.model.host().is_some_and(|host| host.index() == player);
                let constant = if is_host { of_host } else { 0.0 };
                Some(Reading { constant, ..of_series(of_player(track, player, key)?) })
            };
            let harm = |reading: &Reading| metric.harm(reading.value(metric));
            run.players(false).filter_map(reading).max_by(|a, b| harm(a).total_cmp(&harm(b)))
        };
        match criterion.source {
            Source::Everyone => sound(self.series(track, None, metric.key())?).map(of_series),
            Source::WorstPlayer(key) => worst(key, 0.0),
            Source::WorstPlayerOrHost(key, of_host) => worst(key, of_host),
            Source::CheatersGain(key, honest_occasion) => {
                let cheater = run.players(true).next()?;
                // Each cheat is compared with the honest matches that it was played beside.
                let honest =
                    self.track_with(honest_occasion, entry, run.purpose.variation.as_ref())?;
                let gain = Reading {
                    minus: Some(of_player(honest, cheater, key)?),
                    ..of_series(of_player(track, cheater, key)?)
                };
                Some(gain.first(gain.batches()))
            }
            Source::Property(level) => {
                Some(Reading { constant: level(entry.model) as f64, ..Reading::default() })
            }
        }
    }
}
