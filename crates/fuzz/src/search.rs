//! Runs numbered cases on several threads, with the outcome of running them one after the other.
//!
//! A case is queued when the one [`LAG`] places before it has been surveyed, and knows the corpus as it
//! then is. So no thread's speed can reach a case, and none waits for another's oracles.

use crate::clock::Clock;
use crate::guide::{CAMPAIGN, CaseJob, Corpus, Origin, SeenFeatures, seeds};
use crate::report::{counted, grouped};
use crate::target::AnyTarget;
use crate::watchdog::{Hang, Heartbeat, POLL, Watch, catch, lost_thread, watched};
use crate::{Error, Failure, Finding, Options, Progress, Report};
use retick_core::Random;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// How many cases can be drawn at once.
const LAG: u64 = 12;
/// One case in this many starts at tick 0 all the same, and so tries another set-up.
const CASES_PER_START: u64 = 4;
/// A failure is told without waiting for the cases before it, once the run is this old.
const TELL_AT_ONCE_AFTER: Duration = Duration::from_secs(10);

/// A job, with its place in the order of the run.
#[derive(Clone)]
struct QueuedJob {
    place: u64,
    job: CaseJob,
    /// A run that starts within a campaign surveys the cases before its own, for what they teach.
    is_judged: bool,
}

enum WorkerMessage {
    Surveyed(SeenFeatures),
    Judged(Box<Result<Report, Error>>),
}

/// Decides the jobs: first the seeds, and then the cases.
struct Scheduler<'a> {
    options: &'a Options,
    seeds: VecDeque<Origin>,
    seed_count: u64,
    first_case: u64,
    /// The next places to be queued and to be learnt from.
    queued: u64,
    learnt: u64,
    waiting: BTreeMap<u64, SeenFeatures>,
    /// What the seeds taught, which each campaign starts from.
    seeded: Corpus,
    campaign: Corpus,
    /// What all campaigns taught, if that is to be kept.
    whole: Option<Corpus>,
}

impl<'a> Scheduler<'a> {
    fn new(options: &'a Options, seeds: VecDeque<Origin>) -> Self {
        let start = options.cases.start;
        let is_kept = options.corpus.is_some() && !options.blind;
        Scheduler {
            options,
            seed_count: seeds.len() as u64,
            seeds,
            first_case: if options.blind { start } else { start - start % CAMPAIGN },
            queued: 0,
            learnt: 0,
            waiting: BTreeMap::new(),
            seeded: Corpus::default(),
            campaign: Corpus::default(),
            whole: is_kept.then(Corpus::default),
        }
    }

    fn places(&self) -> u64 {
        (self.options.cases.end - self.first_case).saturating_add(self.seed_count)
    }

    /// The number of the case at `place`, unless a seed is there.
    fn case_at(&self, place: u64) -> Option<u64> {
        Some(self.first_case + place.checked_sub(self.seed_count)?)
    }

    /// The outcome of the job at `place`, with the number of its case.
    fn numbered(&self, place: u64, outcome: Result<Report, Error>) -> Result<Report, Error> {
        let mut report = outcome?;
        report.failure.iter_mut().for_each(|failure| failure.case = self.case_at(place));
        Ok(report)
    }

    /// The next job, if all that it must know has been learnt.
    fn next_job(&mut self) -> Option<QueuedJob> {
        let place = self.queued;
        let start = self.options.cases.start;
        let (job, is_judged) = match self.case_at(place) {
            None => {
                let origin = self.seeds.pop_front()?;
                let known = self.seeded.known.clone();
                (CaseJob { number: u64::MAX - place, origin, known }, start == 0)
            }
            Some(_) if place == self.places() => return None,
            Some(_) if self.learnt < self.seed_count || place >= self.learnt + LAG => return None,
            Some(number) => {
                let corpus = if number % CAMPAIGN < LAG { &self.seeded } else { &self.campaign };
                let mut random = Random::keyed(&[self.options.seed, number, CAMPAIGN]);
                let origin = match (random.below(CASES_PER_START), corpus.pick(&mut random)) {
                    (1.., Some((playthrough, tick))) => Origin::Branch(playthrough, tick),
                    _ => Origin::Start,
                };
                (CaseJob { number, origin, known: corpus.known.clone() }, number >= start)
            }
        };
        self.queued += 1;
        Some(QueuedJob { place, job, is_judged })
    }

    /// Learns from the next case in order, if it has been surveyed.
    fn learn(&mut self) -> bool {
        let Some(seen_features) = self.waiting.remove(&self.learnt) else { return false };
        match self.case_at(self.learnt) {
            None => self.seeded.add(&seen_features),
            Some(number) => {
                if number % CAMPAIGN == 0 {
                    self.campaign = self.seeded.clone();
                }
                self.campaign.add(&seen_features);
            }
        }
        self.whole.iter_mut().for_each(|whole| whole.add(&seen_features));
        self.learnt += 1;
        true
    }
}

/// The jobs that no thread has taken yet.
struct JobQueue {
    jobs: Mutex<Receiver<QueuedJob>>,
    /// No job from this place on is wanted any more.
    end: AtomicU64,
}

impl JobQueue {
    fn take(&self) -> Option<QueuedJob> {
        self.jobs.lock().ok()?.recv().ok().filter(|queued| queued.place < self.end.load(Relaxed))
    }

    fn end_at(&self, end: u64) {
        self.end.fetch_min(end, Relaxed);
    }
}

/// Runs the cases of `options` up to the first that fails, which is not yet shrunk. `clock` reads zero
/// at the start of the run.
pub(crate) fn search(
    target: &Arc<AnyTarget>,
    options: &Options,
    clock: &Clock,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Report, Error> {
    let mut report = target.empty_report();
    let seeds = seeds::read(target, options)?;
    if options.cases.is_empty() {
        return Ok(report);
    }
    report.tally.notes.extend(seeds.notes);
    let seeds =
        seeds.playthroughs.into_iter().map(|playthrough| Origin::Seed(Arc::new(playthrough)));
    let mut scheduler = Scheduler::new(options, seeds.collect());

    let (jobs, queue) = mpsc::channel();
    let (sender, messages) = mpsc::channel();
    let queue = Arc::new(JobQueue { jobs: Mutex::new(queue), end: u64::MAX.into() });
    let mut watches = (0..options.jobs.max(1))
        .map(|_| {
            spawn_worker(target.clone(), options.clone(), clock, queue.clone(), sender.clone())
        })
        .collect::<Result<Vec<_>, _>>()?;
    drop(sender);

    let mut running = BTreeMap::new();
    let mut finished = BTreeMap::<u64, Result<Report, Error>>::new();
    let mut first_hang: Option<Hang> = None;
    let mut next = 0;
    let mut polled = Instant::now();
    'run: while next < scheduler.places() {
        loop {
            if let Some(queued) = scheduler.next_job() {
                running.insert(queued.place, queued.job.clone());
                jobs.send(queued).map_err(|_| lost_thread())?;
            } else if !scheduler.learn() {
                break;
            }
        }
        match messages.recv_timeout(POLL) {
            Ok((place, WorkerMessage::Surveyed(seen_features))) => {
                drop(scheduler.waiting.insert(place, seen_features))
            }
            Ok((place, WorkerMessage::Judged(outcome))) => {
                running.remove(&place);
                finished.insert(place, scheduler.numbered(place, *outcome));
            }
            Err(RecvTimeoutError::Disconnected) => return Err(lost_thread()),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if polled.elapsed() >= POLL {
            polled = Instant::now();
            // Only the first hang in order can count, so the others are not looked into.
            let hangs = watches.iter_mut().filter_map(|watch| watch.poll(options.hang_after));
            first_hang = hangs.min_by_key(|hang| hang.place);
            first_hang.iter().for_each(|hang| queue.end_at(hang.place + 1));
            let judging = watches.iter().find_map(|watch| watch.judging(next));
            let elapsed = clock.now();
            progress(Progress::Searching { elapsed, cases: report.tally.cases, judging });
            let waiting = finished.values().find_map(|it| it.as_ref().ok()?.failure.as_ref());
            if let Some(failure) = waiting.filter(|_| elapsed >= TELL_AT_ONCE_AFTER) {
                progress(Progress::Found(failure));
            }
        }
        // What a later case has found counts, even if the time ends before its turn.
        let is_late = finished.values().any(|it| matches!(it, Err(Error::OutOfTime)));
        if let Some(hang) = first_hang.take_if(|hang| hang.place == next || is_late)
            && let Some(job) = running.remove(&hang.place)
        {
            let place = hang.place;
            finished.insert(place, scheduler.numbered(place, hung(target, options, &job, hang)));
        }
        while let Some(outcome) = finished.remove(&next) {
            if matches!(outcome, Err(Error::OutOfTime)) {
                if let Some(later) = finished.into_values().find(ends_run) {
                    report.extend(later?);
                }
                break 'run;
            }
            report.extend(outcome?);
            let cases = report.tally.cases;
            progress(Progress::Searching { elapsed: clock.now(), cases, judging: None });
            next += 1;
            if report.failure.is_some() {
                break 'run;
            }
        }
    }
    queue.end_at(0);
    if report.failure.is_some() {
        // The corpus stays as it was, so that the same command fails again.
        return Ok(report);
    }
    if report.tally.cases + report.tally.seeds == 0 {
        return Err(Error::OutOfTime);
    }
    if next < scheduler.seed_count {
        let all = counted(scheduler.seed_count, "stored case");
        report.tally.notes.insert(format!("the time ran out after {} of {all}", grouped(next)));
        // A new corpus would lose the rest.
        return Ok(report);
    }
    if let (Some(whole), Some(folder)) = (&scheduler.whole, &options.corpus) {
        let corpus = seeds::keep(target, whole);
        if options.writes_corpus {
            corpus.write_into(folder, &target.name)?;
        } else {
            report.corpus = Some(corpus);
        }
    }
    Ok(report)
}

/// Whether a job's outcome is a finding, or an error other than a lack of time.
fn ends_run(outcome: &Result<Report, Error>) -> bool {
    match outcome {
        Ok(report) => report.failure.is_some(),
        Err(error) => *error != Error::OutOfTime,
    }
}

fn spawn_worker(
    target: Arc<AnyTarget>,
    options: Options,
    clock: &Clock,
    queue: Arc<JobQueue>,
    messages: Sender<(u64, WorkerMessage)>,
) -> Result<Watch, Error> {
    let work = move |heartbeat: Arc<Heartbeat>| {
        heartbeat.replace_deadline(options.time);
        let mut runner = None;
        heartbeat.rest();
        while let Some(QueuedJob { place, job, is_judged }) = queue.take() {
            heartbeat.begin_job(place);
            // Nobody listens once the run has ended.
            let tell = |what| drop(messages.send((place, what)));
            let try_case = || {
                runner.get_or_insert_with(|| target.runner(&options, heartbeat.clone())).try_case(
                    &job,
                    is_judged,
                    &|seen_features| tell(WorkerMessage::Surveyed(seen_features)),
                )
            };
            let outcome = catch(try_case).map_err(Error::Fuzzer).flatten();
            if !outcome.as_ref().is_ok_and(|report| report.failure.is_none()) {
                queue.end_at(place + 1);
            }
            heartbeat.rest();
            tell(WorkerMessage::Judged(Box::new(outcome)));
        }
    };
    Watch::spawn(clock.clone(), Box::new(work))
}

/// The report of a job whose thread never came back.
fn hung(
    target: &Arc<AnyTarget>,
    options: &Options,
    job: &CaseJob,
    hang: Hang,
) -> Result<Report, Error> {
    let draw = |finding: Option<Finding>| -> Result<Failure, Error> {
        let own = target.clone();
        let own_options = options.clone();
        let job = job.clone();
        let hang = hang.clone();
        let draw =
            move |heartbeat| own.runner(&own_options, heartbeat).hung_case(&job, hang, finding);
        watched(options.hang_after, draw)?
            .map_err(|_| Error::Fuzzer("drawing a case does not end".to_owned()))
    };
    let mut failure = draw(None)?;
    // A dry run only knows its own steps. The oracles can say which of them hangs, and at what tick.
    if hang.in_dry_run {
        let own = target.clone();
        let own_options = options.clone();
        let repro = failure.repro.clone();
        let rerun = move |heartbeat| own.runner(&own_options, heartbeat).rerun(&repro);
        if let Err(finding) = watched(options.hang_after, rerun)? {
            failure = draw(Some(finding))?;
        }
    }
    let mut report = target.empty_report();
    report.tally.cases = 1;
    report.tally.distinct_ticks = failure.repro.ticks().into();
    report.tally.oracles.entry(failure.finding.oracle).or_default().cases = 1;
    report.failure = Some(failure);
    Ok(report)
}
