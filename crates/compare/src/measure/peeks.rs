//! Peeker's advantage: what happens when a moving player and a standing one come into sight.
//!
//! It reads the sight that each picture has worked out already. All counts go to the peeker.

use super::micros;
use crate::{Picture, ShotRow, Tally};
use retick_core::{Nanos, PlayerId, ViewTime};
use retick_math::{Fixed, fx};
use retick_shooter::{Event, MAX_PLAYERS, Team};

/// A peek begins only after both were alive, and out of each other's sight, for this long.
const QUIET: Nanos = Nanos::from_millis(500);
/// Slower than this, in metres a second, a player is standing.
const STANDING_SPEED: Fixed = fx!(0.1);

/// What one of the two has done in a peek.
#[derive(Clone, Copy)]
struct PeekSide {
    player: PlayerId,
    /// When their picture first showed the other, and their own moment in it, in 256ths of a tick.
    first_sight: Option<(Nanos, i64)>,
    /// In 256ths of a tick.
    first_shot: Option<i64>,
}

#[derive(Clone, Copy)]
struct Peek {
    peeker: PeekSide,
    holder: PeekSide,
    /// Whether the peeker stopped without seeing, or the holder set off before both had seen. Whatever
    /// shows one to the other later is no part of this swing, so it gives no lead.
    is_broken_off: bool,
}

impl Peek {
    fn new(peeker: PlayerId, holder: PlayerId) -> Peek {
        let part = |player| PeekSide { player, first_sight: None, first_shot: None };
        Peek { peeker: part(peeker), holder: part(holder), is_broken_off: false }
    }

    fn part(&mut self, player: PlayerId) -> Option<&mut PeekSide> {
        [&mut self.peeker, &mut self.holder].into_iter().find(|part| part.player == player)
    }
}

/// Two enemies.
#[derive(Clone, Copy, Default)]
struct EnemyPair {
    /// The last time that either picture showed the other, or one of them dead.
    last_contact: Nanos,
    /// Their latest meeting, if it was a peek and neither has respawned since.
    peek: Option<Peek>,
}

pub(crate) struct PeekMeter {
    tick_length: Nanos,
    players: usize,
    /// By [`PeekMeter::place`].
    pairs: Vec<EnemyPair>,
    /// As in each player's own last picture.
    moving: [bool; MAX_PLAYERS],
    lives: [u16; MAX_PLAYERS],
}

impl PeekMeter {
    pub fn new(players: u8, tick_rate: u32) -> PeekMeter {
        let players = usize::from(players);
        PeekMeter {
            tick_length: Nanos::per_tick(tick_rate),
            players,
            pairs: vec![EnemyPair::default(); players * players],
            moving: [false; MAX_PLAYERS],
            lives: [0; MAX_PLAYERS],
        }
    }

    fn place(&self, a: PlayerId, b: PlayerId) -> usize {
        a.min(b).index() * self.players + a.max(b).index()
    }

    /// Takes a picture that was drawn at `now`, on the clock of the whole match.
    pub fn watch(&mut self, now: Nanos, picture: &Picture, tallies: &mut [Tally]) {
        let me = picture.player;
        let status = picture.me.status;
        let moving = picture.me.velocity.length_squared() > STANDING_SPEED * STANDING_SPEED;
        self.moving[me.index()] = moving;
        let respawned = std::mem::replace(&mut self.lives[me.index()], status.life) != status.life;

        for (enemy, pose) in picture.scene.players().filter(|(p, _)| Team::of(*p) != Team::of(me)) {
            let place = self.place(me, enemy);
            let sees = picture.visible.contains(enemy);
            let pair = &mut self.pairs[place];
            if respawned {
                pair.peek = None;
            } else if sees && now - pair.last_contact >= QUIET {
                pair.peek = match (moving, self.moving[enemy.index()]) {
                    (true, false) => Some(Peek::new(me, enemy)),
                    (false, true) => Some(Peek::new(enemy, me)),
                    _ => None,
                };
            }
            if sees || !status.alive || !pose.alive {
                pair.last_contact = pair.last_contact.max(now);
            }
            let Some(peek) = pair.peek.as_mut() else { continue };
            peek.is_broken_off |= match peek.peeker.player == me {
                true => !moving && !sees && peek.peeker.first_sight.is_none(),
                false => moving,
            };
            if !sees || peek.is_broken_off {
                continue;
            }
            let Some(part) = peek.part(me).filter(|part| part.first_sight.is_none()) else {
                continue;
            };
            let own_moment = ViewTime::at(picture.tick).subticks() - i64::from(picture.early);
            part.first_sight = Some((now, own_moment));
            if let (Some((peeker, peekers_moment)), Some((holder, holders_moment))) =
                (peek.peeker.first_sight, peek.holder.first_sight)
            {
                let tally = &mut tallies[peek.peeker.player.index()];
                tally.peeks_seen += 1;
                tally.peek_sight_micros += micros(holder - peeker);
                tally.peek_sight_subticks += holders_moment - peekers_moment;
            }
        }
    }

    /// A voided shot counts at the tick that it was meant for. Otherwise the holders who were
    /// furthest behind, and so dead by then, would be left out.
    pub fn count_row(&mut self, row: &ShotRow, tallies: &mut [Tally]) {
        for peek in self.pairs.iter_mut().filter_map(|pair| pair.peek.as_mut()) {
            let is_first = |part: &&mut PeekSide| {
                part.first_shot.is_none()
                    && part
                        .first_sight
                        .is_some_and(|(_, seen)| seen <= ViewTime::at(row.tick()).subticks())
            };
            let Some(part) = peek.part(row.shooter).filter(is_first) else { continue };
            part.first_shot = Some(row.subticks());
            if let (Some(peeker), Some(holder)) = (peek.peeker.first_shot, peek.holder.first_shot) {
                let tally = &mut tallies[peek.peeker.player.index()];
                tally.peeks_fought += 1;
                tally.peek_shot_micros +=
                    micros(self.tick_length * (holder - peeker) / ViewTime::SUBTICKS);
            }
        }
    }

    /// Takes the events of a confirmed tick.
    pub fn count_kills(&self, events: &[Event], tallies: &mut [Tally]) {
        for event in events {
            if let Event::Kill { killer: Some(killer), victim, .. } = *event
                && let Some(Peek { peeker, .. }) = self.pairs[self.place(killer, victim)].peek
            {
                let tally = &mut tallies[peeker.player.index()];
                tally.peek_kills += i64::from(killer == peeker.player);
                tally.peek_deaths += i64::from(victim == peeker.player);
            }
        }
    }
}
