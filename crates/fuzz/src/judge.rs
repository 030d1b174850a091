//! Puts one case to the oracles.

use crate::case::{Case, rows_from_bytes};
use crate::erased::AnyState;
use crate::oracle::{CaseRun, Diagnosis, LeadIn, OracleStop};
use crate::process::{ChildFuzzers, RunReply, RunRequest};
use crate::target::AnyTarget;
use crate::watchdog::Heartbeat;
use crate::{Error, Fault, Finding, FindingKind, Isolation, Options, Oracle, RunCounts};
use std::sync::Arc;

const LEFT_OVER: &str = "one process played both matches, so look for state that is left over from the first, \
    or for a clock";

/// A case, and how it is put to the oracles.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    pub case: &'a Case,
    pub lead_in: LeadIn<'a>,
    /// Which oracles follow the straight run.
    pub chosen: &'a dyn Fn(Oracle) -> bool,
    pub diagnosis: Diagnosis,
}

impl<'a> Trial<'a> {
    /// A trial that plays every tick of the lead-in.
    pub fn new(case: &'a Case, chosen: &'a dyn Fn(Oracle) -> bool, diagnosis: Diagnosis) -> Self {
        Trial { case, lead_in: LeadIn::Replay, chosen, diagnosis }
    }
}

/// What one thread needs to judge the cases of one game.
pub(crate) struct Judge<'a> {
    pub target: &'a AnyTarget,
    pub options: Options,
    pub heartbeat: Arc<Heartbeat>,
    others: ChildFuzzers,
    /// The state at the end of the lead-in of the last case that failed.
    pub origin: Option<AnyState>,
}

impl<'a> Judge<'a> {
    pub fn new(target: &'a AnyTarget, options: &Options, heartbeat: Arc<Heartbeat>) -> Self {
        let others = ChildFuzzers::new(&target.name, options);
        Judge { target, options: options.clone(), heartbeat, others, origin: None }
    }

    /// Whether a case has a lead-in that a saved state can stand for.
    pub fn has_shortcut(&self, case: &Case) -> bool {
        case.conditions.from > 0 && self.target.moves_saves()
    }

    /// Whether both the game and the options allow an oracle.
    pub fn uses(&self, oracle: Oracle) -> bool {
        self.target.skipped(oracle).is_none() && self.options.oracles.contains(&oracle)
    }

    /// Runs a case straight through, and then the chosen oracles until one finds something.
    pub fn judge(&mut self, trial: Trial<'_>) -> Result<(RunCounts, Option<Finding>), Error> {
        self.heartbeat.clone().in_time(|| self.run_oracles(trial))
    }

    /// [`Judge::judge`], with so much `isolation` if the game runs in processes.
    pub fn judge_isolated(
        &mut self,
        isolation: Isolation,
        trial: Trial<'_>,
    ) -> Result<(RunCounts, Option<Finding>), Error> {
        let Some(isolate) = &self.target.isolate else {
            return self.judge(trial);
        };
        if isolation.is_whole() {
            // The other fuzzers reuse the processes of their games too.
            self.others = ChildFuzzers::new(&self.target.name, &self.options);
        }
        isolate(isolation);
        let outcome = self.judge(trial);
        isolate(Isolation::None);
        let (tally, mut finding) = outcome?;
        if let Some(finding) = finding.as_mut().filter(|finding| may_be_left_over(finding)) {
            finding.detail = Some(LEFT_OVER.to_owned());
        }
        Ok((tally, finding))
    }

    fn run_oracles(&mut self, trial: Trial<'_>) -> Result<(RunCounts, Option<Finding>), Error> {
        let Trial { case, lead_in, chosen, diagnosis } = trial;
        let mut case_run = CaseRun::new(self.target, case, diagnosis, lead_in, &self.heartbeat);
        let Options { second_process, against, .. } = &self.options;
        let asks = |oracle| self.uses(oracle) && chosen(oracle);
        case_run.is_shared = second_process.is_some() && asks(Oracle::Process)
            || against.is_some() && asks(Oracle::Against);
        case_run.tally.cases = 1;
        case_run.tally.distinct_ticks = case.window().len() as u64;
        for &oracle in Oracle::ALL {
            let outcome = match self.target.skipped(oracle) {
                _ if oracle == Oracle::Invariants => {
                    run_oracle(&mut case_run, oracle, &mut self.others, &self.heartbeat)
                }
                Some(reason) => Err(OracleStop::Skipped(reason.clone())),
                None if self.options.oracles.contains(&oracle) && !chosen(oracle) => continue,
                None if self.options.oracles.contains(&oracle) => {
                    run_oracle(&mut case_run, oracle, &mut self.others, &self.heartbeat)
                }
                None => Err(OracleStop::Skipped("it was not among the chosen oracles".to_owned())),
            };
            let count = case_run.tally.oracles.entry(oracle).or_default();
            match outcome {
                Ok(()) => count.cases += 1,
                Err(OracleStop::Skipped(reason)) => count.skipped = Some(reason),
                Err(OracleStop::Failed(error)) => return Err(error),
                Err(OracleStop::Found(finding)) => {
                    count.cases += 1;
                    self.origin = case_run.origin().cloned();
                    return Ok((case_run.tally, Some(*finding)));
                }
            }
        }
        Ok((case_run.tally, None))
    }

    /// Runs a case straight through for another process.
    pub fn answer(&mut self, question: RunRequest) -> Result<RunReply, Error> {
        let inputs = rows_from_bytes(&self.target.game.idle(), &question.inputs)
            .map_err(|error| Error::Fuzzer(format!("its inputs are of another type: {error}")))?;
        let case = Case::new(question.conditions, inputs);
        let diagnosis = question.trace.map_or(Diagnosis::Tick, Diagnosis::System);
        let mut case_run =
            CaseRun::new(self.target, &case, diagnosis, LeadIn::Replay, &self.heartbeat);
        let finding = match run_oracle(
            &mut case_run,
            Oracle::Invariants,
            &mut self.others,
            &self.heartbeat,
        ) {
            Ok(()) | Err(OracleStop::Skipped(_)) => None,
            Err(OracleStop::Found(finding)) => Some(*finding),
            Err(OracleStop::Failed(error)) => return Err(error),
        };
        let (checksums, own, trace) = case_run.into_summary();
        let trace = trace.and_then(|trace| serde_json::to_value(trace).ok());
        Ok(RunReply { checksums, own, trace, finding })
    }
}

/// Runs one oracle, up to a fault of the game's process.
fn run_oracle(
    case_run: &mut CaseRun<'_>,
    oracle: Oracle,
    others: &mut ChildFuzzers,
    heartbeat: &Heartbeat,
) -> Result<(), OracleStop> {
    Fault::catch(|| case_run.run(oracle, others)).unwrap_or_else(|it| Err(it.into_stop(heartbeat)))
}

/// Whether a second match in one process has differed from the first, with no other cause in sight.
fn may_be_left_over(finding: &Finding) -> bool {
    (finding.oracle, finding.kind) == (Oracle::Repeat, FindingKind::Desync)
        && finding.detail.is_none()
        && finding.fields.iter().all(|field| field.looks_like.is_none())
}
