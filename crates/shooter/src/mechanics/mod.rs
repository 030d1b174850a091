//! The mechanics, one module each, and the order of a tick.

use crate::rules::Builder;

/// The parts of a tick, in order. Within one, systems run in the order of the list below.
#[derive(Clone, Copy)]
pub(crate) enum Phase {
    /// The state is still the one that the tick steps from.
    Remember,
    /// Inputs become controls, and rules take away what a player may not do.
    Control,
    /// Shots go off before anything moves, since the shooter aimed at the state as it is.
    Fire,
    /// From here on the platforms are where the next tick has them.
    Carry,
    /// All damage lands at once, so two players can kill each other.
    Damage,
    /// Abilities that act before movement.
    Act,
    Move,
    /// Whatever needs the tick's final positions.
    React,
    /// The game mode judges the tick, and starts new lives.
    Judge,
    Report,
}

#[cfg(test)]
mod example;

macro_rules! mechanics {
    ($($name:ident,)*) => {
        $(pub(crate) mod $name;)*
        pub(crate) const ALL: &[fn(&mut Builder)] = &[$($name::register),*];
    };
}

mechanics! {
    rewind,
    controls,
    rifle,
    platforms,
    health,
    teleport,
    wall_run,
    movement,
    recall,
    nearsight,
    dark_cover,
    deathmatch,
    rounds,
    spike,
}
