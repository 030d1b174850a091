//! The straight run of a case, and the comparison of any other run with it.

use super::instance::{Instance, Purpose};
use crate::blame::{StepTrace, blame};
use crate::case::Case;
use crate::erased::{AnyEvent, AnySetup, AnyState};
use crate::process::ChildFuzzers;
use crate::target::AnyTarget;
use crate::watchdog::{Heartbeat, catch};
use crate::{Error, Finding, FindingKind, Oracle, RunCounts};
use retick_core::{Saved, Value, Wanted};
use std::collections::BTreeMap;

/// The straight run keeps its states for this many ticks before its end, and else only their hashes.
const KEPT_TICKS: usize = 2_048;

/// How an instance gets through the lead-in of a case.
#[derive(Clone, Copy)]
pub(crate) enum LeadIn<'a> {
    /// It plays every tick. This is what a case means.
    Replay,
    /// The straight run plays, and the oracles load its state. That is the same for a sound game, so
    /// what it finds must be found again by playing.
    Load,
    /// Even the straight run loads this.
    From(&'a AnyState),
}

/// How much is found out about a difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Diagnosis {
    /// Only that there is one, which is all that shrinking needs.
    Tick,
    /// Its fields.
    Fields,
    /// Also its system, by tracing every step that leads to this tick.
    System(usize),
}

/// Why an oracle did not pass.
pub(crate) enum OracleStop {
    Found(Box<Finding>),
    Skipped(String),
    Failed(Error),
}

impl From<Finding> for OracleStop {
    fn from(finding: Finding) -> Self {
        OracleStop::Found(Box::new(finding))
    }
}

impl From<Error> for OracleStop {
    fn from(error: Error) -> Self {
        OracleStop::Failed(error)
    }
}

/// A tick of the straight run.
pub(super) struct Expected {
    pub state: Option<AnyState>,
    /// See [`CaseRun::hash`].
    pub hash: u64,
    /// The game's own checksum.
    pub own: Option<u128>,
    events: Vec<AnyEvent>,
}

/// One case before the oracles.
pub(crate) struct CaseRun<'a> {
    pub(super) target: &'a AnyTarget,
    pub(super) case: &'a Case,
    pub(super) setup: AnySetup,
    pub(super) diagnosis: Diagnosis,
    lead_in: LeadIn<'a>,
    /// Whether the straight run is compared with that of another process.
    pub is_shared: bool,
    pub(super) heartbeat: &'a Heartbeat,
    pub(super) oracle: Oracle,
    /// By tick, from the end of the lead-in to the end of the case.
    pub(super) straight: Vec<Expected>,
    /// The straight run's step to the tick of [`Diagnosis::System`].
    pub(super) trace: Option<StepTrace>,
    /// For each mechanic, the ticks with it that [`Oracle::Resimulate`] will run again.
    pub(super) active: BTreeMap<&'static str, u64>,
    pub tally: RunCounts,
}

impl<'a> CaseRun<'a> {
    pub fn new(
        target: &'a AnyTarget,
        case: &'a Case,
        diagnosis: Diagnosis,
        lead_in: LeadIn<'a>,
        heartbeat: &'a Heartbeat,
    ) -> Self {
        CaseRun {
            target,
            case,
            setup: target.game.setup(&case.conditions),
            diagnosis,
            lead_in,
            is_shared: true,
            heartbeat,
            oracle: Oracle::Invariants,
            straight: Vec::new(),
            trace: None,
            active: BTreeMap::new(),
            tally: RunCounts::default(),
        }
    }

    /// Runs one oracle. [`Oracle::Invariants`] comes first, since the others compare with it.
    pub fn run(&mut self, oracle: Oracle, others: &mut ChildFuzzers) -> Result<(), OracleStop> {
        self.oracle = oracle;
        self.heartbeat.begin_oracle(oracle);
        let outcome = catch(|| match oracle {
            Oracle::Invariants => self.run_straight(),
            Oracle::Repeat => self.repeat(),
            Oracle::Resimulate => self.resimulate(),
            Oracle::Mispredict => self.mispredict(),
            Oracle::Fresh => self.fresh(),
            Oracle::RoundTrip => self.round_trip(),
            Oracle::Machine => self.machine(),
            Oracle::SystemOrder => self.system_order(),
            Oracle::P2p => self.p2p(),
            Oracle::Server => self.server(),
            Oracle::Process => self.remote(&mut others.second),
            Oracle::Against => self.remote(&mut others.against),
            Oracle::Checksum => self.checksum(),
        });
        outcome.unwrap_or_else(|panic| {
            Err(self.heartbeat.finding(FindingKind::Panic).saying(panic).into())
        })
    }

    /// What another process tells of its straight run.
    pub fn into_summary(self) -> (Vec<u64>, Vec<Option<u128>>, Option<StepTrace>) {
        let (checksums, own) = self.straight.iter().map(|it| (it.hash, it.own)).unzip();
        (checksums, own, self.trace)
    }

    /// The state at the end of the lead-in, if the straight run got there.
    pub fn origin(&self) -> Option<&AnyState> {
        self.straight.first()?.state.as_ref()
    }

    /// What states are compared by. Another process may run another build, and needs the checksum.
    #[inline]
    pub(super) fn hash(&self, state: &AnyState) -> u64 {
        let cosmetic = &self.target.cosmetic;
        if self.is_shared { cosmetic.checksum(state) } else { cosmetic.fingerprint(state) }
    }

    #[inline]
    pub(super) fn expected(&self, tick: usize) -> &Expected {
        &self.straight[tick - self.case.conditions.from]
    }

    /// The straight run's state at a tick with a restore.
    pub(super) fn restored(&self, tick: usize) -> &AnyState {
        self.expected(tick).state.as_ref().expect("the state is kept wherever there is a restore")
    }

    fn run_straight(&mut self) -> Result<(), OracleStop> {
        let window = self.case.window();
        let mut instance = self.start()?;
        instance.is_checked = true;
        let own_checksum = self.target.skipped(Oracle::Checksum).is_none();
        for tick in window.start..=window.end {
            if tick > window.start {
                self.step(&mut instance, tick - 1)?;
            }
            let activity = self.diagnosis == Diagnosis::Fields && self.is_resimulated(tick);
            let wanted = Wanted { own_checksum, activity, ..Wanted::default() };
            instance.save(Purpose::Record, None, wanted);
        }
        self.run_queue(&mut instance)?;
        self.tally.notes.extend(self.target.game.notes(&*instance.game));
        Ok(())
    }

    /// Takes the next tick of the straight run, with the events and the trace of the step to it.
    pub(super) fn record(
        &mut self,
        tick: usize,
        saved: Saved<AnyState>,
        events: Vec<AnyEvent>,
        trace: Option<StepTrace>,
    ) {
        let Saved { state, own_checksum: own, mut activity, .. } = saved;
        activity.sort_unstable();
        activity.dedup();
        activity.iter().for_each(|name| *self.active.entry(name).or_default() += 1);
        let is_traced = trace.is_some();
        if is_traced {
            self.trace = trace;
        }
        let hash = self.hash(&state);
        let is_kept = is_traced || self.case.ticks() - tick < KEPT_TICKS || self.restores_at(tick);
        self.straight.push(Expected { state: is_kept.then_some(state), hash, own, events });
    }

    /// A new instance at tick 0.
    pub(super) fn new_instance(&self) -> Result<Instance, Error> {
        Ok(Instance::new(self.target.game.make(&self.setup)?))
    }

    /// A new instance, on its way to the end of the lead-in.
    pub(super) fn start(&mut self) -> Result<Instance, OracleStop> {
        let instance = self.new_instance()?;
        self.lead_in(instance)
    }

    pub(super) fn lead_in(&mut self, mut instance: Instance) -> Result<Instance, OracleStop> {
        let from = self.case.conditions.from;
        let saved = match self.lead_in {
            // A load would hide what a new instance does otherwise, such as its hash order.
            _ if self.oracle == Oracle::Repeat => None,
            LeadIn::Replay => None,
            LeadIn::Load => self.origin(),
            LeadIn::From(state) => Some(state),
        };
        match saved {
            Some(state) => instance.restore(from, state.clone()),
            None => (0..from).try_for_each(|tick| self.step(&mut instance, tick))?,
        }
        instance.end_frame();
        Ok(instance)
    }

    /// Queues the step from `tick` with its true inputs, which is final.
    #[inline]
    pub(super) fn step(&mut self, instance: &mut Instance, tick: usize) -> Result<(), OracleStop> {
        let case = self.case;
        self.step_on(
            case.conditions.machine(tick).with_unconfirmed(0),
            instance,
            &case.inputs[tick],
        )
    }

    /// [`CaseRun::step`], and a comparison of its outcome.
    #[inline]
    pub(super) fn advance(
        &mut self,
        instance: &mut Instance,
        tick: usize,
    ) -> Result<(), OracleStop> {
        self.step(instance, tick)?;
        self.compare(instance, None);
        Ok(())
    }

    /// Compares a save of `tick`, and the events of the step to it, with the straight run.
    #[inline]
    pub(super) fn compare_saved(
        &self,
        tick: usize,
        saved: &Saved<AnyState>,
        events: &[AnyEvent],
        trace: Option<&StepTrace>,
    ) -> Result<(), OracleStop> {
        let expected = self.expected(tick);
        if self.hash(&saved.state) != expected.hash {
            return Err(self.desync(tick, &saved.state, trace).into());
        }
        // The straight run may have loaded the end of the lead-in, and then has no events for it.
        if tick > self.case.conditions.from && events != expected.events {
            let describe = |events: &[AnyEvent]| {
                Value::List(events.iter().map(|event| event.to_value()).collect())
            };
            let events = [&expected.events[..], events].map(describe);
            return Err(self.beside_the_state(tick, "events", events).into());
        }
        self.compare_own(tick, saved.own_checksum)
    }

    /// Compares the game's own checksum of a state that is the straight run's.
    pub(super) fn compare_own(&self, tick: usize, actual: Option<u128>) -> Result<(), OracleStop> {
        match (self.expected(tick).own, actual) {
            (Some(expected), Some(actual)) if expected != actual => {
                let both = [expected, actual].map(|own| Value::Text(format!("{own:#x}")));
                let cause = "the states are equal, and the game's own checksums of them are not";
                Err(self.beside_the_state(tick, "checksum", both).saying(cause).into())
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn beside_the_state(&self, tick: usize, name: &str, values: [Value; 2]) -> Finding {
        let [expected, actual] = values.map(|value| Value::Record(vec![(name.to_owned(), value)]));
        Finding::new(self.oracle, FindingKind::Desync, tick).with_fields(&expected.diff(&actual))
    }

    /// The finding for a state that is not the straight run's at `tick`.
    #[cold]
    pub(super) fn desync(
        &self,
        tick: usize,
        actual: &AnyState,
        trace: Option<&StepTrace>,
    ) -> Finding {
        let mut finding = Finding::new(self.oracle, FindingKind::Desync, tick);
        if self.diagnosis == Diagnosis::Tick {
            return finding;
        }
        let cosmetic = &self.target.cosmetic;
        if let Some(expected) = &self.expected(tick).state {
            finding = finding.with_fields(&cosmetic.diff(expected, actual));
        }
        if let (Some(straight), Some(trace)) = (&self.trace, trace) {
            finding = blame(finding, straight, trace);
        }
        let has_changed = |saved: &Expected| {
            saved.state.as_ref().is_some_and(|state| self.hash(state) != saved.hash)
        };
        if self.straight.iter().any(has_changed) {
            return finding
                .saying("a save changed after it was made: it shares memory with the game");
        }
        finding
    }
}
