//! The oracles that play a case over a simulated network.
//!
//! Input delay, stalls and late packets move inputs to other ticks, so the straight run is of no use
//! here. The simulation holds each machine against its own offline run of the confirmed inputs.

use super::mid_match::{Broken, InputOrLeave, MidMatch, MidMatchState};
use super::wire::{self, SentInput};
use super::{CaseRun, OracleStop};
use crate::case::CaseConditions;
use crate::{Error, Finding, FindingKind};
use retick_core::{
    Difference, Fogged, Game, Nanos, PlayerId, Setup, SetupError, State, Tick, diff,
};
use retick_net::link::{Chance, Link, Network};
use retick_net::{Address, Model, NetError, Settings, Simulation};

/// Peers cost by the pair, so a case is cut off at this many ticks divided by the players squared.
const PAIR_TICKS: usize = 8_000;
/// A match that takes this much longer than its ticks, in virtual time, is stuck.
const STUCK_AFTER: Nanos = Nanos::from_secs(600);

impl CaseRun<'_> {
    pub(super) fn p2p(&mut self) -> Result<(), OracleStop> {
        let conditions = &self.case.conditions;
        if conditions.players < 2 {
            return Err(OracleStop::Skipped("a match of one player has no peers".to_owned()));
        }
        let lagcomp = conditions.oracle_seed % 2 == 1;
        let by_luck = if lagcomp { Model::RollbackLagcomp } else { Model::Rollback };
        let mut settings = Settings::new(conditions.peer_model.unwrap_or(by_luck));
        settings.input_delay = conditions.link.input_delay;
        // Half of all cases have a window that may be too narrow for the link, and so they stall.
        let is_narrow = conditions.oracle_seed / 2 % 2 == 1 && settings.model.predicts();
        settings.prediction_window = is_narrow.then_some(conditions.rollback_depth as u32 + 1);
        self.play(&settings)
    }

    pub(super) fn server(&mut self) -> Result<(), OracleStop> {
        let mut game = self.target.game.make(&self.setup).map_err(Error::Setup)?;
        let mut told = game.save();
        let from = self.case.conditions.from;
        let first = self.restored(from);
        let mut bytes = Vec::new();
        game.write_snapshot(PlayerId(0), None, first, &mut bytes);
        if game.read_snapshot(None, &bytes, &mut told).is_err() {
            self.read_back(&*game, from)?;
        }
        let CaseConditions { tick_rate, oracle_seed, server_model, .. } = self.case.conditions;
        let mut settings = Settings::new(server_model.unwrap_or(Model::Rewind));
        settings.snapshot_rate = Some(tick_rate.div_ceil(1 + (oracle_seed % 4) as u32));
        settings.fog_of_war = oracle_seed / 4 % 2 == 1;
        self.play(&settings)
    }

    /// The tick of the case that is tick 0 of the network's match.
    fn first_tick(&self) -> usize {
        if self.target.moves_saves() { self.case.conditions.from } else { 0 }
    }

    /// An instance for one machine of the network's match.
    fn new_mid_match(&self, broken: Option<&Broken>) -> Result<MidMatch, SetupError> {
        let mut game = self.target.game.make(&self.setup)?;
        let mut gone = 0;
        let first = self.first_tick();
        if first > 0 {
            game.load(self.restored(first));
            gone = self.case.conditions.gone(first - 1);
        }
        let machines = self.case.conditions.machine;
        Ok(MidMatch::new(game, gone, self.target.cosmetic.clone(), machines, broken.cloned()))
    }

    fn play(&mut self, settings: &Settings) -> Result<(), OracleStop> {
        let case = self.case;
        let first = self.first_tick();
        let seats = usize::from(case.conditions.players);
        let ticks = (case.ticks() - first).min(PAIR_TICKS / (seats * seats));
        let CaseConditions { players, tick_rate, seed, .. } = case.conditions;
        let deadline = Nanos::per_tick(tick_rate) * ticks as i64 + STUCK_AFTER;
        let network = network(&case.conditions);
        // What a check reads need not be in a save, so it is only sure to hold from tick 0 on. And
        // only under ggrs does every rollback end with a new step, as a handler may expect.
        let broken = (first == 0 && settings.model.is_mesh()).then(Broken::default);
        wire::begin_match(&self.target.game);
        let mut simulation = Simulation::new(
            || self.new_mid_match(broken.as_ref()),
            &Setup::new(players, tick_rate, seed, ()),
            settings,
            &network,
        )
        .map_err(|error| self.stop(error, Tick(0)))?;
        let mut served = None;
        if settings.model.sends_snapshots() {
            served = Some(ServerStates::new(self.new_mid_match(None).map_err(Error::Setup)?));
        }
        let mut played = vec![first; seats];

        let end = Tick((ticks as u32) + settings.input_delay);
        while simulation.verified() < end {
            let reached = simulation.verified();
            self.heartbeat.beat(first + reached.0 as usize + 1);
            if simulation.now() > deadline {
                return Err(self
                    .heartbeat
                    .finding(FindingKind::Hang)
                    .saying("the match is stuck")
                    .into());
            }
            if let Address::Player(player) = simulation.due() {
                let seat = player.index();
                let tick = played[player.index()];
                let input = case
                    .inputs
                    .get(tick)
                    .map(|row| SentInput::new(row[seat].clone()))
                    .unwrap_or_default();
                // A client is not told of the others' inputs, and so could not be of their leaving.
                let left = served.is_none() && case.conditions.gone(tick) >> seat & 1 == 1;
                let input = InputOrLeave { input, left };
                let shown = simulation.seat(player).view().time;
                let turn = simulation
                    .play(player, input, shown)
                    .map_err(|error| self.stop(error, reached))?;
                played[player.index()] += usize::from(turn.input_tick.is_some());
                let stepped = turn.stepped.end.since(turn.stepped.start);
                self.tally.simulated_ticks += u64::from(stepped + turn.resimulated);
                self.tally.rollbacks += u64::from(turn.resimulated > 0);
                if let Some(cause) = broken.as_ref().and_then(|broken| broken.get()) {
                    let tick = simulation.seat(player).view().tick;
                    return Err(self.finding(FindingKind::Invariant, tick).saying(cause).into());
                }
                self.check_seat(&simulation, player, served.as_mut(), !turn.confirmed.is_empty())?;
            } else {
                let ran = simulation.serve().map_err(|error| self.stop(error, reached))?;
                self.tally.simulated_ticks += u64::from(ran.is_some());
            }
            for record in simulation.confirmed() {
                self.tally.simulated_ticks += 1;
                if let Some(served) = &mut served {
                    let server = simulation.server().expect("a server sends the snapshots");
                    let withheld = PlayerId::all(players).map(|it| server.withheld(it));
                    served.states.push((record.after.clone(), withheld.collect()));
                }
            }
        }
        Ok(())
    }

    /// A client builds its snapshots delta by delta. Each must be what a whole one would have been.
    fn check_seat(
        &self,
        simulation: &Simulation<MidMatch>,
        player: PlayerId,
        served: Option<&mut ServerStates>,
        has_news: bool,
    ) -> Result<(), OracleStop> {
        let seat = simulation.seat(player);
        let (tick, held) = seat.view().confirmed;
        let finding = || self.finding(FindingKind::Desync, tick);
        if seat.refused_packets() > 0 {
            return Err(finding()
                .saying(format!("{player} refused a packet that was not damaged"))
                .into());
        }
        let Some(ServerStates { game, states, told }) = served.filter(|_| has_news) else {
            return Ok(());
        };
        let mut bytes = Vec::new();
        let (state, withheld) = &states[tick.0 as usize];
        let withheld = withheld.get(player.index()).copied().unwrap_or_default();
        game.write_fogged_snapshot(player, None, Fogged { state, withheld }, &mut bytes);
        game.read_snapshot(None, &bytes, told)
            .map_err(|error| finding().saying(format!("a snapshot cannot be read: {error}")))?;
        if told.checksum() != held.checksum() {
            let finding = finding().with_fields(&diff(told, held));
            return Err(finding.saying(format!("in the snapshot that {player} holds")).into());
        }
        Ok(())
    }

    fn finding(&self, kind: FindingKind, tick: Tick) -> Finding {
        Finding::new(self.oracle, kind, self.first_tick() + tick.0 as usize)
    }

    fn stop(&self, error: NetError, reached: Tick) -> OracleStop {
        match error {
            NetError::Setup(error) => Error::Setup(error).into(),
            NetError::Settings(cause) => OracleStop::Skipped(cause),
            NetError::WireFormat(_) => OracleStop::Skipped(error.to_string()),
            NetError::Desync { machine, tick, differences } => {
                let offline_first = |mut difference: Difference| {
                    std::mem::swap(&mut difference.left, &mut difference.right);
                    if difference.object == "inputs" {
                        difference.field = difference.field.replacen("].input", "]", 1);
                    }
                    difference
                };
                self.finding(FindingKind::Desync, tick)
                    .with_fields(&Vec::from_iter(differences.into_iter().map(offline_first)))
                    .saying(format!("on the machine of {machine}"))
                    .into()
            }
            other => self.finding(FindingKind::Hang, reached + 1).saying(other).into(),
        }
    }
}

/// The server's states by tick, and an instance to make whole snapshots of them with.
struct ServerStates {
    game: MidMatch,
    /// Each with whom fog of war has kept out of every player's snapshot of it.
    states: Vec<(MidMatchState, Vec<u32>)>,
    told: MidMatchState,
}

impl ServerStates {
    fn new(mut game: MidMatch) -> Self {
        ServerStates { states: vec![(game.save(), Vec::new())], told: game.save(), game }
    }
}

fn network(conditions: &CaseConditions) -> Network {
    let millis = |ms: u32| Nanos::from_millis(ms.into());
    let link = conditions.link;
    let loss =
        Chance::from_percent(link.loss_percent.into()).expect("a case's loss is a percentage");
    let link = Link::symmetric(millis(link.rtt_ms)).with_jitter(millis(link.jitter_ms));
    Network::uniform(link.with_loss(loss).with_duplicates(loss))
}
