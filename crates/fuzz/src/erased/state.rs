//! A saved game of any type.

use super::{downcast, downcast_mut};
use retick_core::{Encoder, Game, Requester, Requests, Saved, State, Value};
use std::any::Any;
use std::ops::ControlFlow;

/// A [`State`] that hides its type.
pub struct AnyState(Box<dyn TypedState>);

/// A box is only empty while a save is written over its old state. That spares the save an
/// allocation.
struct Slot<S>(Option<S>);

const FILLED: &str = "a box is filled again before it is handed on";

impl<S> Slot<S> {
    fn state(&self) -> &S {
        self.0.as_ref().expect(FILLED)
    }
}

impl AnyState {
    /// `state`, in a box.
    pub fn new(state: impl State) -> AnyState {
        AnyState(Box::new(Slot(Some(state))))
    }

    /// The state as its own type.
    ///
    /// # Panics
    /// If it has another.
    pub fn get<S: State>(&self) -> &S {
        downcast::<Slot<S>>(&*self.0).state()
    }

    pub(super) fn get_mut<S: State>(&mut self) -> &mut S {
        self.slot().as_mut().expect(FILLED)
    }

    fn slot<S: State>(&mut self) -> &mut Option<S> {
        &mut downcast_mut::<Slot<S>>(&mut *self.0).0
    }
}

impl Clone for AnyState {
    fn clone(&self) -> Self {
        self.0.duplicate()
    }
}

impl State for AnyState {
    fn encode(&self, encoder: &mut Encoder<'_>) {
        self.0.encode(encoder);
    }

    fn describe(&self) -> Value {
        self.0.describe()
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn checksum(&self) -> u64 {
        self.0.checksum()
    }

    fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }
}

trait TypedState: Any {
    fn duplicate(&self) -> AnyState;
    fn encode(&self, encoder: &mut Encoder<'_>);
    fn describe(&self) -> Value;
    fn to_bytes(&self) -> Vec<u8>;
    fn checksum(&self) -> u64;
    fn fingerprint(&self) -> u64;
}

impl<S: State> TypedState for Slot<S> {
    fn duplicate(&self) -> AnyState {
        AnyState::new(self.state().clone())
    }

    fn encode(&self, encoder: &mut Encoder<'_>) {
        self.state().encode(encoder);
    }

    fn describe(&self) -> Value {
        self.state().describe()
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.state().to_bytes()
    }

    fn checksum(&self) -> u64 {
        self.state().checksum()
    }

    fn fingerprint(&self) -> u64 {
        self.state().fingerprint()
    }
}

/// [`Game::fulfil`] for a requester that keeps [`AnyState`]s, and what `wrap` makes of the events.
pub fn fulfil_boxed<G: Game, E>(
    game: &mut G,
    requests: &Requests<G::Input>,
    requester: &mut dyn Requester<AnyState, E>,
    wrap: fn(G::Event) -> E,
) {
    let mut boxing = Boxing { requester, emptied: None, events: Vec::new(), place: 0, wrap };
    game.fulfil(requests, &mut boxing);
    boxing.pass_events();
}

struct Boxing<'a, Own, Wrapped> {
    requester: &'a mut dyn Requester<AnyState, Wrapped>,
    /// The box of the spare state that the game has taken.
    emptied: Option<AnyState>,
    /// What the advance at `place` has appended.
    events: Vec<Own>,
    place: usize,
    wrap: fn(Own) -> Wrapped,
}

impl<Own, Wrapped> Boxing<'_, Own, Wrapped> {
    fn pass_events(&mut self) {
        if !self.events.is_empty() {
            self.requester.events(self.place).extend(self.events.drain(..).map(self.wrap));
        }
    }
}

impl<S: State, Own, Wrapped> Requester<S, Own> for Boxing<'_, Own, Wrapped> {
    fn begin(&mut self, place: usize) {
        self.requester.begin(place);
    }

    fn cell(&self, cell: usize) -> &S {
        self.requester.cell(cell).get()
    }

    fn spare(&mut self) -> Option<S> {
        self.emptied.insert(self.requester.spare()?).slot().take()
    }

    fn events(&mut self, place: usize) -> &mut Vec<Own> {
        self.pass_events();
        self.place = place;
        &mut self.events
    }

    fn traced(&mut self, place: usize, systems: Vec<(String, S)>) {
        let mut boxed = Vec::new();
        for (name, state) in systems {
            boxed.push((name, AnyState::new(state)));
        }
        self.requester.traced(place, boxed);
    }

    fn saved(&mut self, place: usize, saved: Saved<S>) -> ControlFlow<()> {
        self.pass_events();
        let boxed = saved.map(|state| match self.emptied.take() {
            Some(mut boxed) => {
                *boxed.slot() = Some(state);
                boxed
            }
            None => AnyState::new(state),
        });
        self.requester.saved(place, boxed)
    }
}
