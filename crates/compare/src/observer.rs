//! What the shooter brings to the match loop: its bots and cheats, and the ledger of their shots.

use crate::cheat::{Cheater, TurnInput};
use crate::measure::{FogMeter, HostMeter, PeekMeter, ScoreMeter, ends_match};
use crate::{Ledger, MatchSpec, Player, ShotRow, Tally};
use retick_core::ecs::WorldState;
use retick_core::{PlayerId, Tick, ViewTime};
use retick_net::{Served, Simulation, Turn};
use retick_shooter::{Arena, Input, Shooter};
use retick_study::Observer;

pub(crate) struct ShotObserver {
    pub players: Vec<Player>,
    pub cheaters: Vec<Option<Cheater>>,
    /// The input and shown moment that take the place of a bot's in the next turn.
    pub human: Option<(Input, ViewTime)>,
    /// The input of the turn that is being played, and the moment that its player was really shown.
    given: (Input, ViewTime),
    ledger: Ledger,
    score: ScoreMeter,
    peeks: PeekMeter,
    fog: FogMeter,
    host: Option<HostMeter>,
    end: Tick,
    pub last_turn: Turn,
    /// Those that the last turn settled.
    pub rows: Vec<ShotRow>,
    pub tallies: Vec<Tally>,
}

impl ShotObserver {
    pub fn new(spec: &MatchSpec, arena: &Arena, simulation: &Simulation<Shooter>) -> ShotObserver {
        let count = spec.scenario.players;
        let ids = || PlayerId::all(count);
        ShotObserver {
            players: ids().map(|id| Player::new(spec, arena, id, simulation.seat(id))).collect(),
            cheaters: ids().map(|id| Cheater::new(arena, id, spec.scenario.seat(id))).collect(),
            human: None,
            given: Default::default(),
            ledger: Ledger::new(arena.clone(), &spec.settings, count),
            score: ScoreMeter::new(arena),
            peeks: PeekMeter::new(count, spec.tick_rate),
            fog: FogMeter::new(arena, spec),
            host: HostMeter::new(spec),
            end: Tick(spec.ticks()),
            last_turn: Turn::default(),
            rows: Vec::new(),
            tallies: vec![Tally::default(); count.into()],
        }
    }

    /// Makes the first tick that no machine has run yet the match's last.
    pub fn stop(&mut self, verified: Tick) {
        let presents = self.players.iter().map(|player| player.picture().tick);
        self.end = self.end.min(presents.fold(verified, Tick::max) + 1);
    }

    fn count_confirmed(&mut self, simulation: &Simulation<Shooter>, served: Option<Served>) {
        for record in simulation.confirmed() {
            self.ledger.confirm(&record, served);
            self.fog.confirm(&record);
            if record.tick >= self.end {
                continue;
            }
            if ends_match(record.events) {
                self.end = record.tick + 1;
            }
            self.score.count_tick(&record, served, &mut self.tallies);
            self.peeks.count_kills(record.events, &mut self.tallies);
            if record.tick + 1 == self.end {
                self.count_machines(simulation);
            }
        }
    }

    /// Takes what each machine, the network and the server have counted, at the match's end.
    fn count_machines(&mut self, simulation: &Simulation<Shooter>) {
        for ((id, tally), player) in (0..).map(PlayerId).zip(&mut self.tallies).zip(&self.players) {
            tally.add(player.tally());
            tally.machine.read_traffic(simulation, id);
            if let Some(refusals) = simulation.refusals(id) {
                tally.served_ticks = tally.ticks;
                tally.served_micros = tally.machine.played_micros;
                tally.refused_stamps = refusals.stamps as i64;
                tally.refused_inputs = refusals.early_inputs as i64;
                tally.refused_packets = refusals.packets as i64;
            }
        }
        if let Some(host) = &self.host {
            host.count(&mut self.tallies);
        }
    }

    fn count_settled_shots(&mut self) {
        self.rows.clear();
        self.ledger.settle(&mut self.rows);
        self.rows.retain(|row| row.tick() < self.end);
        for row in &mut self.rows {
            // A projectile that lands after the match has its verdict, but takes nobody's health.
            if let Some(last) = row.last.as_mut().filter(|last| last.shot.landed_at() >= self.end) {
                last.damage = 0;
            }
            row.count(&mut self.tallies[row.shooter.index()]);
            self.score.count_row(row, &mut self.tallies[row.shooter.index()]);
            self.peeks.count_row(row, &mut self.tallies);
        }
        self.score.forget_before(self.ledger.settled());
    }
}

impl Observer<Shooter> for ShotObserver {
    fn input(&mut self, id: PlayerId, simulation: &mut Simulation<Shooter>) -> (Input, ViewTime) {
        let player = &mut self.players[id.index()];
        let honest = TurnInput::honest(self.human.unwrap_or_else(|| player.bot_input()));
        let TurnInput { input, shown, claimed } = match &mut self.cheaters[id.index()] {
            Some(cheater) => cheater.before_turn(honest, player, simulation),
            None => honest,
        };
        self.given = (input, shown);
        (input, claimed)
    }

    fn claim(&self, id: PlayerId, state: &WorldState, input: Input) -> Input {
        let near_miss = self.cheaters[id.index()].as_ref().and_then(Cheater::claimed_miss);
        self.players[id.index()].claim_within(state, input, self.given.1, near_miss)
    }

    fn played(&mut self, id: PlayerId, turn: Turn, simulation: &mut Simulation<Shooter>) {
        if let Some(cheater) = &mut self.cheaters[id.index()] {
            cheater.after_turn(simulation);
        }
        let player = &mut self.players[id.index()];
        let (input, shown) = self.given;
        player.after_turn(simulation.seat(id), input, shown, &turn);
        self.ledger.add(id, player.predictions().iter().cloned(), player.reported_until());
        if player.picture().tick < self.end {
            for (after, frame) in player.frames() {
                let now = simulation.now() + after;
                self.peeks.watch(now, frame, &mut self.tallies);
                self.fog.watch(now, simulation, frame, &mut self.tallies[id.index()]);
            }
            if let Some(host) = &mut self.host {
                host.watch(player.picture());
            }
        }
        self.last_turn = turn;
    }

    fn turn_ended(&mut self, simulation: &Simulation<Shooter>, served: Option<Served>) {
        self.count_confirmed(simulation, served);
        self.count_settled_shots();
    }

    fn end(&self) -> Tick {
        self.end
    }

    fn is_settled(&self) -> bool {
        self.ledger.settled() > self.end + self.ledger.max_shift()
    }
}
