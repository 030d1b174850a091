//! Runs game code so that neither a panic nor an endless loop takes the fuzzer with it.
//!
//! A thread cannot be stopped from outside, so one that hangs is abandoned until the process ends.
//! One that still beats stops itself: once its time is up, its next beat unwinds out of the case.

use crate::clock::Clock;
use crate::{Error, Fault, Finding, FindingKind, Oracle};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::time::Duration;

/// How often a thread's heartbeat is taken.
pub(crate) const POLL: Duration = Duration::from_millis(50);
/// Games keep large arrays on the stack, and expect as much of it as a main thread has.
const STACK_BYTES: usize = 16 << 20;

const RESTING: u64 = u64::MAX;
const DRY_RUN: usize = usize::MAX;
const NO_DEADLINE: u64 = u64::MAX;

/// What a thread unwinds with when its time is up. It is no panic of the game's.
struct Stopped;

/// Where a thread stopped.
#[derive(Clone, Debug)]
pub(crate) struct Hang {
    pub place: u64,
    /// Whether it was in a dry run. The finding's tick then counts the dry run's steps.
    pub in_dry_run: bool,
    pub finding: Finding,
}

/// What a thread is doing, and how long it may go on.
#[derive(Debug)]
pub(crate) struct Heartbeat {
    beats: AtomicU64,
    /// The place of its job in the run, or [`RESTING`].
    place: AtomicU64,
    /// An index of [`Oracle::ALL`], or [`DRY_RUN`].
    oracle: AtomicUsize,
    tick: AtomicUsize,
    pub clock: Clock,
    /// In nanoseconds on that clock, or [`NO_DEADLINE`].
    deadline: AtomicU64,
    /// Whether nobody waits for the thread any more. This alone is written from outside.
    is_unwanted: AtomicBool,
}

impl Heartbeat {
    fn new(clock: Clock) -> Self {
        Heartbeat {
            beats: 0.into(),
            place: 0.into(),
            oracle: 0.into(),
            tick: 0.into(),
            clock,
            deadline: NO_DEADLINE.into(),
            is_unwanted: false.into(),
        }
    }

    /// Sets the time on the clock at which [`Heartbeat::in_time`] gives up, and gives the one before.
    pub fn replace_deadline(&self, deadline: Option<Duration>) -> Option<Duration> {
        let nanos = deadline.and_then(|deadline| deadline.as_nanos().try_into().ok());
        let before = self.deadline.swap(nanos.unwrap_or(NO_DEADLINE), Relaxed);
        (before != NO_DEADLINE).then(|| Duration::from_nanos(before))
    }

    #[inline]
    fn must_stop(&self) -> bool {
        let deadline = self.deadline.load(Relaxed);
        self.is_unwanted.load(Relaxed)
            || deadline != NO_DEADLINE && self.clock.now() >= Duration::from_nanos(deadline)
    }

    /// Does `work` up to its first beat after the deadline, and then gives [`Error::OutOfTime`]. In a
    /// program that cannot unwind, work that has begun runs to its end.
    pub fn in_time<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        if self.must_stop() {
            return Err(Error::OutOfTime);
        }
        match panic::catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => result,
            Err(payload) if payload.is::<Stopped>() => Err(Error::OutOfTime),
            Err(payload) => panic::resume_unwind(payload),
        }
    }

    /// Shows that the thread is alive, and on its way to `tick`. If its time is up, this unwinds to
    /// [`Heartbeat::in_time`].
    #[inline]
    pub fn beat(&self, tick: usize) {
        if cfg!(panic = "unwind") && self.must_stop() {
            panic::resume_unwind(Box::new(Stopped));
        }
        self.move_to(tick);
    }

    #[inline]
    fn move_to(&self, tick: usize) {
        self.beats.store(self.beats.load(Relaxed) + 1, Relaxed);
        self.tick.store(tick, Relaxed);
    }

    /// Says that the thread waits for work, which may take any time.
    pub fn rest(&self) {
        self.place.store(RESTING, Relaxed);
    }

    pub fn begin_job(&self, place: u64) {
        self.begin_dry_run();
        self.place.store(place, Relaxed);
    }

    pub fn begin_dry_run(&self) {
        self.oracle.store(DRY_RUN, Relaxed);
        self.move_to(0);
    }

    pub fn begin_oracle(&self, oracle: Oracle) {
        self.oracle.store(oracle as usize, Relaxed);
        self.move_to(0);
    }

    /// A finding at the place that the thread has got to.
    pub fn finding(&self, kind: FindingKind) -> Finding {
        let oracle = Oracle::ALL.get(self.oracle.load(Relaxed)).unwrap_or(&Oracle::Invariants);
        Finding::new(*oracle, kind, self.tick.load(Relaxed))
    }
}

/// A thread, seen from outside. It is told to stop when this is dropped.
pub(crate) struct Watch {
    heartbeat: Arc<Heartbeat>,
    thread: std::thread::JoinHandle<()>,
    last_beats: u64,
    /// Counted in polls, so that a suspended process does not wake to find itself hung.
    still: Duration,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.heartbeat.is_unwanted.store(true, Relaxed);
    }
}

/// A job is boxed, and so is its result. Threads and channels are slow to compile for each type.
type Job<T> = Box<dyn FnOnce(Arc<Heartbeat>) -> T + Send>;
type AnyResult = Result<Box<dyn Any + Send>, Error>;

impl Watch {
    pub fn spawn(clock: Clock, job: Job<()>) -> Result<Watch, Error> {
        let heartbeat = Arc::new(Heartbeat::new(clock));
        let own = heartbeat.clone();
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || job(own))
            .map_err(|error| Error::Fuzzer(format!("cannot start a thread: {error}")))?;
        Ok(Watch { heartbeat, thread, last_beats: 0, still: Duration::ZERO })
    }

    /// The oracle and the tick that the thread is at, if it is judging the job at `place`.
    pub fn judging(&self, place: u64) -> Option<(Oracle, u32)> {
        let oracle = Oracle::ALL.get(self.heartbeat.oracle.load(Relaxed))?;
        let tick = self.heartbeat.tick.load(Relaxed) as u32;
        (self.heartbeat.place.load(Relaxed) == place).then_some((*oracle, tick))
    }

    /// To be called every [`POLL`].
    pub fn poll(&mut self, limit: Duration) -> Option<Hang> {
        let Heartbeat { beats, place, oracle, .. } = &*self.heartbeat;
        let beats = beats.load(Relaxed);
        let place = place.load(Relaxed);
        let moved = beats != self.last_beats || place == RESTING || self.thread.is_finished();
        self.still = if moved { Duration::ZERO } else { self.still + POLL };
        self.last_beats = beats;
        (self.still > limit).then(|| Hang {
            place,
            in_dry_run: oracle.load(Relaxed) == DRY_RUN,
            finding: self
                .heartbeat
                .finding(FindingKind::Hang)
                .saying(format!("no progress for {limit:?}")),
        })
    }
}

/// Runs `job` on a thread of its own, and gives its result, or the hang that it ran into.
pub(crate) fn watched<T: Send + 'static>(
    limit: Duration,
    job: impl FnOnce(Arc<Heartbeat>) -> Result<T, Error> + Send + 'static,
) -> Result<Result<T, Finding>, Error> {
    watched_on(Clock::default(), limit, job, || {})
}

/// [`watched`] for a job that sets deadlines on `clock`. It calls `waiting` every [`POLL`].
pub(crate) fn watched_on<T: Send + 'static>(
    clock: Clock,
    limit: Duration,
    job: impl FnOnce(Arc<Heartbeat>) -> Result<T, Error> + Send + 'static,
    mut waiting: impl FnMut(),
) -> Result<Result<T, Finding>, Error> {
    let job: Job<AnyResult> = Box::new(|heartbeat| Ok(Box::new(job(heartbeat)?)));
    let result = watched_boxed(clock, limit, job, &mut waiting)?;
    Ok(result.map(|any| *any.downcast().expect("the result is the job's")))
}

fn watched_boxed(
    clock: Clock,
    limit: Duration,
    job: Job<AnyResult>,
    waiting: &mut dyn FnMut(),
) -> Result<Result<Box<dyn Any + Send>, Finding>, Error> {
    let (sender, receiver) = mpsc::channel();
    let answer = move |heartbeat| {
        let _ = sender.send(catch(|| job(heartbeat)).map_err(Error::Fuzzer).flatten());
    };
    let mut watch = Watch::spawn(clock, Box::new(answer))?;
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(result) => return result.map(Ok),
            Err(RecvTimeoutError::Disconnected) => return Err(lost_thread()),
            Err(RecvTimeoutError::Timeout) => {
                if let Some(hang) = watch.poll(limit) {
                    return Ok(Err(hang.finding));
                }
                waiting();
            }
        }
    }
}

pub(crate) fn lost_thread() -> Error {
    Error::Fuzzer("a thread ended without an answer".to_owned())
}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `work`, and turns a panic into its message and place. Nothing is printed, while panics on
/// other threads are printed as before. A [`Fault`] is no panic, and passes through.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let outer = begin_catching();
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let message = end_catching(outer);
    result.map_err(|payload| message_of(payload, message))
}

/// Returns whether this thread was catching already.
fn begin_catching() -> bool {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !CATCHING.get() {
                return previous(info);
            }
            let place = info.location().map(|place| format!(" (at {place})")).unwrap_or_default();
            CAUGHT.set(Some(format!("{}{place}", info.payload_as_str().unwrap_or("a panic"))));
        }));
    });
    CATCHING.replace(true)
}

fn end_catching(outer: bool) -> Option<String> {
    CATCHING.set(outer);
    CAUGHT.take()
}

fn message_of(payload: Box<dyn Any + Send>, caught: Option<String>) -> String {
    if payload.is::<Stopped>() || payload.is::<Fault>() {
        panic::resume_unwind(payload);
    }
    caught.unwrap_or_else(|| "a panic on another thread".to_owned())
}
