//! A game as the network oracles play it: from the middle of a match, with players who leave, and
//! without its cosmetic fields.
//!
//! That a player has left travels with their input. So each peer learns of it when its link lets it,
//! has predicted the player as present until then, and rolls back, as with ggrs's own disconnect.

use super::wire::SentInput;
use crate::case::MachineConditions;
use crate::cosmetic::Cosmetic;
use crate::erased::{AnyEvent, AnyGame, AnyInput, AnyState};
use retick_core::codec::DecodeError;
use retick_core::{
    Encoder, Fogged, Game, Input, Machine, Outlook, PlayerId, Request, Requester, Requests, Saved,
    Stamp, State, StepContext, Value, Wanted,
};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct InputOrLeave {
    pub input: SentInput,
    pub left: bool,
}

impl Input for InputOrLeave {
    fn stamp(&self) -> Option<Stamp> {
        self.input.stamp()
    }

    fn with_stamp(self, stamp: Stamp) -> Self {
        InputOrLeave { input: self.input.with_stamp(stamp), ..self }
    }

    fn without_fire(self) -> Self {
        InputOrLeave { input: self.input.without_fire(), ..self }
    }

    fn presses_beyond(&self, other: &Self) -> bool {
        self.input.presses_beyond(&other.input)
    }
}

#[derive(Clone)]
pub(super) struct MidMatchState {
    state: AnyState,
    gone: u32,
    cosmetic: Cosmetic,
}

impl State for MidMatchState {
    fn encode(&self, encoder: &mut Encoder<'_>) {
        self.state.encode(encoder);
    }

    fn describe(&self) -> Value {
        self.cosmetic.describe(&self.state)
    }

    /// All the machines of a simulated match run this build.
    fn checksum(&self) -> u64 {
        self.cosmetic.fingerprint(&self.state)
    }
}

/// Where the machines of a match leave the first invariant that one of them finds broken.
pub(super) type Broken = Rc<OnceCell<String>>;

pub(super) struct MidMatch {
    game: Box<dyn AnyGame>,
    /// Nobody comes back, whatever a model puts in place of a late input.
    gone: u32,
    cosmetic: Cosmetic,
    machines: MachineConditions,
    /// If this is set, the game checks itself after each frame.
    broken: Option<Broken>,
    inputs: Vec<AnyInput>,
    /// What `gone` is once each request of a list is done.
    gone_by_place: Vec<u32>,
}

impl MidMatch {
    /// `game` as it is now, in a match that the players whose bits are set in `gone` have left.
    pub fn new(
        game: Box<dyn AnyGame>,
        gone: u32,
        cosmetic: Cosmetic,
        machines: MachineConditions,
        broken: Option<Broken>,
    ) -> Self {
        MidMatch {
            game,
            gone,
            cosmetic,
            machines,
            broken,
            inputs: Vec::new(),
            gone_by_place: Vec::new(),
        }
    }

    fn wrap(&self, state: AnyState) -> MidMatchState {
        MidMatchState { state, gone: self.gone, cosmetic: self.cosmetic.clone() }
    }

    /// Puts the game's own inputs of a step into `self.inputs`, and gives the machine that it sees.
    fn take_step(&mut self, sent: &[InputOrLeave], machine: Machine) -> Machine {
        self.inputs.clear();
        for (seat, sent) in sent.iter().enumerate() {
            self.gone |= u32::from(sent.left) << seat;
            self.inputs.push(sent.input.get());
        }
        let settings = self.machines.of_player(machine.local).settings;
        without(machine.with_settings(settings), sent.len() as u8, self.gone | machine.disconnected)
    }
}

fn unwrapped(Fogged { state: saved, withheld }: Fogged<'_, MidMatchState>) -> Fogged<'_, AnyState> {
    Fogged { state: &saved.state, withheld }
}

impl Game for MidMatch {
    type Config = ();
    type Input = InputOrLeave;
    type State = MidMatchState;
    type Event = AnyEvent;

    fn step(&mut self, inputs: &[Self::Input], events: &mut Vec<AnyEvent>) {
        self.step_with(inputs, StepContext::new(events));
    }

    fn step_with(
        &mut self,
        inputs: &[Self::Input],
        context: StepContext<'_, AnyEvent, Self::State>,
    ) {
        let machine = self.take_step(inputs, context.machine);
        self.game.step(&self.inputs, machine, Some(context.events));
    }

    /// A machine's list is one turn, so it never loads a save of the same list.
    fn fulfil(
        &mut self,
        requests: &Requests<Self::Input>,
        requester: &mut dyn Requester<Self::State, AnyEvent>,
    ) {
        self.gone_by_place.clear();
        let mut draws = 0;
        let mut follows_frame = false;
        for request in requests.iter() {
            match request {
                Request::Advance { inputs, machine, .. } => {
                    draws = self.machines.of_player(machine.local).draws;
                    let machine = self.take_step(inputs, machine);
                    let inputs = &self.inputs;
                    self.game.queue(Request::Advance { inputs, machine, is_traced: false });
                }
                Request::Save { cell, wanted } => {
                    let check = follows_frame && self.broken.is_some();
                    self.game.queue(Request::Save { cell, wanted: Wanted { check, ..wanted } });
                }
                Request::Load { cell } => {
                    self.gone = requester.cell(cell).gone;
                    self.game.queue(Request::Load { cell });
                }
                Request::EndFrame { .. } => self.game.queue(Request::EndFrame { draws }),
            }
            follows_frame = matches!(request, Request::EndFrame { .. });
            self.gone_by_place.push(self.gone);
        }
        let MidMatch { game, gone_by_place, cosmetic, broken, .. } = self;
        let broken = broken.as_deref();
        game.fulfil(&mut Wrapping { requester, gone_by_place, cosmetic, broken });
    }

    fn predict(previous: Self::Input) -> Self::Input {
        InputOrLeave { input: previous.input.predict(), ..previous }
    }

    fn save(&mut self) -> Self::State {
        let state = self.game.save();
        self.wrap(state)
    }

    fn save_into(&mut self, saved: &mut Self::State) {
        self.game.save_into(&mut saved.state);
        saved.gone = self.gone;
    }

    fn load(&mut self, saved: &Self::State) {
        self.game.load(&saved.state);
        self.gone = saved.gone;
    }

    fn decode(&self, bytes: &[u8]) -> Result<Self::State, DecodeError> {
        Ok(self.wrap(self.game.decode(bytes)?))
    }

    fn write_snapshot(
        &mut self,
        viewer: PlayerId,
        base: Option<&Self::State>,
        saved: &Self::State,
        out: &mut Vec<u8>,
    ) {
        self.game.write_snapshot(viewer, base.map(|base| &base.state), &saved.state, out);
    }

    fn withheld(&self, outlook: &Outlook<'_, Self::State>) -> u32 {
        let &Outlook { viewer, state: saved, lookahead, last, .. } = outlook;
        self.game.withheld(&Outlook::new(viewer, &saved.state, lookahead, last.map(unwrapped)))
    }

    fn write_fogged_snapshot(
        &mut self,
        viewer: PlayerId,
        base: Option<Fogged<'_, Self::State>>,
        snapshot: Fogged<'_, Self::State>,
        out: &mut Vec<u8>,
    ) {
        self.game.write_fogged_snapshot(viewer, base.map(unwrapped), unwrapped(snapshot), out);
    }

    fn fogged_event(
        &self,
        viewer: PlayerId,
        snapshot: Fogged<'_, Self::State>,
        event: &AnyEvent,
    ) -> Option<AnyEvent> {
        self.game.fogged_event(viewer, unwrapped(snapshot), event)
    }

    fn read_snapshot(
        &mut self,
        base: Option<&Self::State>,
        bytes: &[u8],
        saved: &mut Self::State,
    ) -> Result<(), DecodeError> {
        self.game.read_snapshot(base.map(|base| &base.state), bytes, &mut saved.state)
    }

    fn refresh(&mut self, viewer: PlayerId, predicted: &Self::State, told: &Self::State) -> bool {
        self.game.refresh(viewer, &predicted.state, &told.state)
    }
}

/// Passes the game's answers on as those of its [`MidMatch`].
struct Wrapping<'a> {
    requester: &'a mut dyn Requester<MidMatchState, AnyEvent>,
    gone_by_place: &'a [u32],
    cosmetic: &'a Cosmetic,
    broken: Option<&'a OnceCell<String>>,
}

impl Requester<AnyState, AnyEvent> for Wrapping<'_> {
    fn begin(&mut self, place: usize) {
        self.requester.begin(place);
    }

    fn cell(&self, cell: usize) -> &AnyState {
        &self.requester.cell(cell).state
    }

    fn spare(&mut self) -> Option<AnyState> {
        self.requester.spare().map(|spare| spare.state)
    }

    fn events(&mut self, place: usize) -> &mut Vec<AnyEvent> {
        self.requester.events(place)
    }

    fn saved(&mut self, place: usize, saved: Saved<AnyState>) -> ControlFlow<()> {
        if let (Some(first), Some(cause)) = (self.broken, &saved.broken) {
            first.get_or_init(|| cause.clone());
        }
        let gone = self.gone_by_place[place];
        let cosmetic = self.cosmetic.clone();
        self.requester.saved(place, saved.map(|state| MidMatchState { state, gone, cosmetic }))
    }
}

/// `machine` in a match of `players`, once those of `gone` have left. No game sees its own player
/// among them.
pub(super) fn without(machine: Machine, players: u8, gone: u32) -> Machine {
    let mut next = machine.with_disconnected(gone);
    next.predicted &= !gone;
    if gone == 0 || machine.local.is_none() {
        return next;
    }
    let locals = machine.locals(players).fold(0, |bits, player| bits | 1 << player.0);
    if locals & !gone != 0 {
        return next.with_locals(locals & !gone);
    }
    let mut unseated = Machine::new(None, next.predicted).with_disconnected(gone);
    unseated.unconfirmed = machine.unconfirmed;
    unseated.with_settings(machine.settings)
}
