//! The oracles that compare with a straight run in another process.

use super::{CaseRun, Diagnosis, OracleStop};
use crate::blame::blame;
use crate::case::{CaseConditions, rows_to_bytes};
use crate::process::{ChildFuzzer, RunRequest};
use crate::trace_json::through_json;
use crate::{Finding, FindingKind};

impl CaseRun<'_> {
    pub(super) fn remote(&mut self, other: &mut ChildFuzzer) -> Result<(), OracleStop> {
        let trace = match self.diagnosis {
            Diagnosis::System(tick) => Some(tick),
            Diagnosis::Tick | Diagnosis::Fields => None,
        };
        // A straight run has no use for another machine, and an older binary knows of none.
        let conditions =
            CaseConditions { machine: Default::default(), ..self.case.conditions.clone() };
        let inputs = rows_to_bytes(&self.case.inputs);
        let answer = other.ask(&RunRequest { conditions, inputs, trace }, self.heartbeat)?;
        self.tally.simulated_ticks +=
            (self.case.conditions.from + answer.checksums.len()).saturating_sub(1) as u64;

        let from = self.case.conditions.from;
        let mut pairs = self.straight.iter().zip(&answer.checksums);
        if let Some(place) = pairs.position(|(own, theirs)| own.hash != *theirs) {
            let tick = from + place;
            let finding = Finding::new(self.oracle, FindingKind::Desync, tick);
            return Err(match (&self.trace, answer.trace()) {
                (Some(own), Some(theirs)) if trace == Some(tick) => {
                    blame(finding, &through_json(own), &theirs).into()
                }
                _ => finding.into(),
            });
        }
        for (tick, own) in (from..=self.case.ticks()).zip(&answer.own) {
            self.compare_own(tick, *own)?;
        }
        match answer.finding {
            Some(finding) => Err(Finding { oracle: self.oracle, ..finding }.into()),
            None if answer.checksums.len() == self.straight.len() => Ok(()),
            None => Err(other.error("it answered for a case of another length").into()),
        }
    }
}
