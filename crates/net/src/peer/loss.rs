//! When a peer gives another up, and how it takes up the match again. What the survivors tell each
//! other is in [`roster`](super::roster).

use super::roster::{Halt, Roster, bit};
use super::{Peer, RESEND_INTERVAL, wire};
use crate::{Address, NetError, Packet};
use ggrs::GgrsRequest;
use retick_core::{Game, Input, Machine, Nanos, PlayerId};

/// How often a halted peer repeats itself.
const HALT_INTERVAL: Nanos = Nanos::from_millis(50);

/// What a peer keeps if [`Settings::drop_after`](crate::Settings::drop_after) is set.
pub(super) struct Loss<I> {
    pub roster: Roster<I>,
    drop_after: Nanos,
    /// The players who have said that they leave, and that they have given this peer up.
    leaving: u32,
    disowning: u32,
    /// The players who have shown that they lack this peer's halt.
    owed: u32,
    next_halt: Nanos,
}

impl<I: Input> Loss<I> {
    pub fn new(roster: Roster<I>, drop_after: Nanos, now: Nanos) -> Self {
        Loss { roster, drop_after, leaving: 0, disowning: 0, owed: 0, next_halt: now }
    }

    /// Whether a sender is out of the match. It will be told so.
    pub fn turns_away(&mut self, from: PlayerId) -> bool {
        self.owed |= self.roster.lost() & bit(from);
        self.roster.lost() & bit(from) != 0
    }
}

impl<G: Game> Peer<G> {
    /// The players that this peer has given up: bit `p` stands for player `p`.
    pub fn lost(&self) -> u32 {
        self.loss.as_ref().map_or(0, |loss| loss.roster.lost())
    }

    /// Gives up a player who has said that they leave, without waiting for their silence. It does
    /// nothing unless [`Settings::drop_after`](crate::Settings::drop_after) is set.
    pub fn let_go(&mut self, player: PlayerId) {
        if let Some(loss) = &mut self.loss
            && player.index() < self.last_heard.len()
        {
            loss.leaving |= bit(player);
        }
    }

    /// The players who leave, have been silent for `patience`, or talk but have held the match up
    /// for twice that.
    fn suspects(&self, loss: &Loss<G::Input>, now: Nanos, patience: Nanos) -> u32 {
        let heard = (0..).map(PlayerId).zip(&self.last_heard);
        let silent = heard.filter(|(_, heard)| now - **heard > patience);
        let holding_up = match now - self.last_advanced > patience * 2 {
            true if loss.roster.is_halted() => loss.roster.awaited(),
            true => self.session.holding_up(),
            false => 0,
        };
        loss.leaving | holding_up | silent.map(|(player, _)| bit(player)).sum::<u32>()
    }

    fn give_up(&mut self, now: Nanos, players: u32) {
        if let Some(loss) = &mut self.loss
            && loss.roster.give_up(players)
        {
            // The new round is progress: nobody has held it up yet.
            (loss.next_halt, self.last_advanced) = (now, now);
        }
    }

    /// Takes in another peer's halt. `None` refuses it.
    pub(super) fn accept_halt(
        &mut self,
        now: Nanos,
        from: PlayerId,
        halt: Halt<G::Input>,
    ) -> Option<()> {
        if halt.lost & bit(self.me) != 0 {
            self.loss.as_mut()?.disowning |= bit(from);
            return Some(());
        }
        let loss = self.loss.as_ref()?;
        let accused = halt.lost & !loss.roster.lost();
        (halt.lost != 0 && accused & !(loss.roster.others() & !bit(from)) == 0).then_some(())?;
        // Nobody is dropped on hearsay. An accuser who stays alone falls silent, and is dropped.
        if accused & !self.suspects(loss, now, loss.drop_after / 2) != 0 {
            return Some(());
        }
        self.give_up(now, accused);
        let loss = self.loss.as_mut()?;
        if halt.lost == loss.roster.lost() {
            if loss.roster.is_halted() {
                loss.roster.keep(from, halt).then_some(())?;
            } else if !halt.is_answer {
                loss.owed |= bit(from);
            }
        }
        self.last_heard[from.index()] = now;
        Some(())
    }

    /// A turn's share of all this. Returns how many ticks it simulated again.
    pub(super) fn mind_losses(&mut self, now: Nanos) -> Result<u32, NetError> {
        let Some(loss) = &self.loss else { return Ok(0) };
        let others = loss.roster.others();
        if others != 0 && others & !loss.disowning == 0 {
            return Err(NetError::Dropped { player: self.me });
        }
        // A process that was itself held up first gives the others' packets time to come in.
        let is_waiting = loss.roster.is_halted() || now - self.last_advanced > RESEND_INTERVAL;
        let lost =
            if is_waiting { self.suspects(loss, now, loss.drop_after) } else { loss.leaving };
        self.give_up(now, lost);
        self.send_halts(now);
        if self.loss.as_mut().is_some_and(|loss| loss.roster.agree()) {
            return self.resume(now);
        }
        Ok(0)
    }

    fn send_halts(&mut self, now: Nanos) {
        let Some(loss) = self.loss.as_mut().filter(|loss| now >= loss.next_halt) else { return };
        let to = if loss.roster.is_halted() { !bit(self.me) } else { loss.owed };
        let Some(halt) = loss.roster.own_halt().filter(|_| to != 0) else { return };
        let bytes = wire::seal_halt(self.me, halt);
        for player in PlayerId::all(self.last_heard.len() as u8).filter(|p| to & bit(*p) != 0) {
            self.outbox.push(Packet { to: Address::Player(player), bytes: bytes.clone() });
        }
        (loss.owed, loss.next_halt) = (0, now + HALT_INTERVAL);
    }

    /// Opens a session of the survivors at the agreed tick, and gives it this peer's inputs since.
    /// So the present stays where it was, and no survivor loses an input.
    fn resume(&mut self, now: Nanos) -> Result<u32, NetError> {
        let Some(Loss { roster, .. }) = &self.loss else { return Ok(0) };
        let (agreed, present) = (roster.final_until(), self.timeline.present());
        self.timeline.roll_back(self.confirmed);
        self.feed.rolled_back(self.confirmed);
        let (mut open_inputs, players) = (roster.open_inputs(), self.last_heard.len());
        for tick in self.confirmed.until(present) {
            let (inputs, predicted) = match roster.final_inputs(tick) {
                Some(inputs) => (inputs.to_vec(), 0),
                // A new session repeats its idle opening, until it hears better.
                None => {
                    let mut inputs = vec![G::Input::default(); players];
                    inputs[self.me.index()] =
                        open_inputs.next().expect("it gave an input for each tick");
                    (inputs, roster.others())
                }
            };
            let machine = Machine::new(Some(self.me), predicted);
            self.feed.simulated(tick, self.timeline.step(machine, inputs));
        }

        let (mut session, mut requests) =
            self.session.successor(roster.lost(), agreed, &self.settings)?;
        for input in roster.open_inputs() {
            requests.extend(session.advance(input)?);
        }
        session.take_replies(true, |_, _| {});
        drop(open_inputs);
        self.sync.forget(roster.lost());
        self.session = session;
        requests.retain(|request| matches!(request, GgrsRequest::SaveGameState { .. }));
        self.fulfil(requests);
        (self.last_advanced, self.last_sent) = (now, now - RESEND_INTERVAL);
        Ok(present.since(self.confirmed))
    }
}
