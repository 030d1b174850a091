//! What is counted on a player's machine in any game, and the figures that are made of it.

use crate::{Metric, MetricRow, Topic, Unit};
use retick_core::{Game, Nanos, PlayerId, Tick};
use retick_net::{Address, Settings, Simulation, Turn};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// The counts of one player's machine in one match, or of several added up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MachineCounts {
    /// The time until the match was over on this machine, stalls included.
    pub played_micros: i64,
    /// Its frames since its first tick.
    pub turns: i64,
    /// Those in which it could not step.
    pub stalls: i64,
    /// Those with a rollback or a replay.
    pub rollbacks: i64,
    /// Ticks simulated again in those.
    pub resimulated: i64,
    /// Inputs that it has run.
    pub inputs: i64,
    /// The time from taking an input to the end of the frame that first ran it, over all of them.
    pub input_delay_micros: i64,
    /// Bytes that it sent.
    pub bytes_up: i64,
    /// Bytes that were sent to it.
    pub bytes_down: i64,
    /// Frames whose steps were timed, since the cost of a step was given.
    #[serde(default)]
    pub timed_frames: i64,
    /// Those whose steps were not done when the next frame was due.
    #[serde(default)]
    pub late_frames: i64,
}

impl MachineCounts {
    /// Adds another machine's or another match's counts.
    pub fn add(&mut self, other: &MachineCounts) {
        // Naming every field makes the compiler ask for a new one.
        let MachineCounts {
            played_micros,
            turns,
            stalls,
            rollbacks,
            resimulated,
            inputs,
            input_delay_micros,
            bytes_up,
            bytes_down,
            timed_frames,
            late_frames,
        } = *other;
        let add = |sum: &mut i64, more: i64| *sum = sum.saturating_add(more);
        add(&mut self.played_micros, played_micros);
        add(&mut self.turns, turns);
        add(&mut self.stalls, stalls);
        add(&mut self.rollbacks, rollbacks);
        add(&mut self.resimulated, resimulated);
        add(&mut self.inputs, inputs);
        add(&mut self.input_delay_micros, input_delay_micros);
        add(&mut self.bytes_up, bytes_up);
        add(&mut self.bytes_down, bytes_down);
        add(&mut self.timed_frames, timed_frames);
        add(&mut self.late_frames, late_frames);
    }

    /// Takes what the simulated network has counted of a player so far.
    pub fn read_traffic<G: Game>(&mut self, simulation: &Simulation<G>, player: PlayerId) {
        let traffic = simulation.traffic(Address::Player(player));
        self.bytes_up = traffic.bytes_up as i64;
        self.bytes_down = traffic.bytes_down as i64;
        self.played_micros = micros(simulation.now());
    }

    /// The figures that every game has, as [`Counts::ratios`](crate::Counts::ratios) gives them.
    pub fn ratios(&self) -> impl Iterator<Item = (Metric, [i64; 2])> {
        METRICS.iter().map(|row| row.read(self))
    }
}

static METRICS: [MetricRow<MachineCounts>; 7] = [
    Metric::new(
        "input_delay",
        "Input delay",
        Unit::Millis,
        "from a key press until the end of the frame in which the player's own machine first acts on it",
    )
    .headline(Topic::Feel)
    .worth(10.0, "It is felt in every action, and costs about twice as much as the same delay on the network.")
    .counted(|it| [it.input_delay_micros, it.inputs]),
    Metric::new(
        "stalls",
        "Frames stalled",
        Unit::Percent,
        "frames in which a player's game stood still, waiting for the network",
    )
    .headline(Topic::Feel)
    .worth(1.0, "Nothing that the player does in such a frame counts.")
    .counted(|it| [it.stalls, it.turns]),
    Metric::new(
        "late_frames",
        "Frames late",
        Unit::Percent,
        "frames that were not ready in time, because their steps, at the cost that was given, or those of earlier frames took too long",
    )
    .headline(Topic::Feel)
    .worth(1.0, "A late frame stutters as a stalled one does.")
    .counted(|it: &MachineCounts| [it.late_frames, it.timed_frames])
    .only_if(|it| it.timed_frames > 0),
    Metric::new(
        "rollback_depth",
        "Rollback depth",
        Unit::Ticks,
        "ticks simulated again in a peer's rollback or a client's replay",
    )
    .counted(|it| [it.resimulated, it.rollbacks]),
    Metric::new(
        "steps_per_tick",
        "Steps per tick",
        Unit::Times,
        "game steps that a player's machine runs for each tick of play",
    )
    .about(Topic::Cost)
    .counted(|it| [it.turns - it.stalls + it.resimulated, it.turns - it.stalls]),
    Metric::new(
        "bytes_up",
        "Upload",
        Unit::BytesPerSecond,
        "payload that a player's machine sends, without UDP, IP or WebRTC headers",
    )
    .about(Topic::Cost)
    .counted(|it| [it.bytes_up, it.played_micros]),
    Metric::new(
        "bytes_down",
        "Download",
        Unit::BytesPerSecond,
        "payload that is sent to a player's machine",
    )
    .about(Topic::Cost)
    .counted(|it| [it.bytes_down, it.played_micros]),
];

/// A time in whole microseconds, which is what counts of time are in.
#[inline]
pub fn micros(time: Nanos) -> i64 {
    time.0 / 1000
}

/// Counts the turns of one player's machine.
pub struct FrameMeter {
    /// How long after a turn its picture is on the screen.
    frame_time: Nanos,
    /// When the input of each tick was taken, for the ticks that are not final yet.
    taken: VecDeque<(Tick, Nanos)>,
    budget: Option<StepBudget>,
}

/// The processor time of a machine whose steps are not free.
///
/// It only keeps account. The simulated machine still sends its packets on time, so the harm that a
/// late frame does to the other players is not counted.
struct StepBudget {
    step_cost: Nanos,
    tick_length: Nanos,
    /// Whether the machine runs the server's step too.
    is_host: bool,
    /// The work that earlier frames have left undone.
    backlog: Nanos,
}

impl FrameMeter {
    /// The meter of `player`, whose game takes `step_cost` for one step, if that is known.
    pub fn new(
        settings: &Settings,
        player: PlayerId,
        tick_rate: u32,
        step_cost: Option<Nanos>,
    ) -> FrameMeter {
        let budget = step_cost.map(|step_cost| StepBudget {
            step_cost,
            tick_length: Nanos::per_tick(tick_rate),
            is_host: settings.model.host() == Some(player),
            backlog: Nanos::ZERO,
        });
        FrameMeter { frame_time: settings.frame_time, taken: VecDeque::new(), budget }
    }

    /// Counts a turn that began at `now`.
    #[inline]
    pub fn count(&mut self, now: Nanos, turn: &Turn, counts: &mut MachineCounts) {
        self.count_between(now, now, turn, counts);
    }

    /// Counts a turn of a machine with frames of its own: its input was given at `given`, and the
    /// first frame that shows it begins at `drawn`.
    #[inline]
    pub fn count_between(
        &mut self,
        given: Nanos,
        drawn: Nanos,
        turn: &Turn,
        counts: &mut MachineCounts,
    ) {
        self.taken.extend(turn.input_tick.map(|tick| (tick, given)));
        let stepped = turn.stepped.start.until(turn.stepped.end);
        for taken in stepped.filter_map(|tick| self.taken_at(tick)) {
            counts.inputs += 1;
            counts.input_delay_micros += micros(drawn + self.frame_time - taken);
        }
        let is_frame = turn.stalled || !turn.stepped.is_empty();
        counts.turns += i64::from(is_frame);
        counts.stalls += i64::from(turn.stalled);
        counts.rollbacks += i64::from(turn.resimulated > 0);
        counts.resimulated += i64::from(turn.resimulated);
        if let Some(budget) = self.budget.as_mut().filter(|_| is_frame) {
            let new_steps = turn.stepped.end.0 - turn.stepped.start.0;
            counts.timed_frames += 1;
            counts.late_frames += i64::from(budget.overruns(new_steps + turn.resimulated));
        }
    }

    /// When the input of a tick was taken, unless that tick has been forgotten.
    #[inline]
    pub fn taken_at(&self, tick: Tick) -> Option<Nanos> {
        let place = self.taken.binary_search_by_key(&tick, |(tick, _)| *tick).ok()?;
        Some(self.taken[place].1)
    }

    /// Forgets the ticks that a turn has made final.
    #[inline]
    pub fn forget_confirmed(&mut self, turn: &Turn) {
        while self.taken.pop_front_if(|(tick, _)| *tick < turn.confirmed.end).is_some() {}
    }
}

impl StepBudget {
    /// Whether a frame of so many steps ends after the next one is due.
    #[inline]
    fn overruns(&mut self, steps: u32) -> bool {
        let work = self.step_cost * i64::from(steps + u32::from(self.is_host));
        self.backlog = (self.backlog + work - self.tick_length).max(Nanos::ZERO);
        self.backlog > Nanos::ZERO
    }
}

#[test]
fn a_deep_rollback_makes_frames_late_until_its_work_is_made_up() {
    let millis = Nanos::from_millis;
    let mut budget = StepBudget {
        step_cost: millis(4),
        tick_length: millis(16),
        is_host: false,
        backlog: millis(0),
    };
    // Four steps just fit. Nine leave 20 ms, of which each plain frame makes up 12.
    let late = [4, 9, 1, 1, 1].map(|steps| budget.overruns(steps));
    assert_eq!(late, [false, true, true, false, false]);
}
