//! Plays a match, and keeps what happened in it.

use retick_compare::{Cause, Match, MatchSpec, Picture, ShotRow, Tally};
use retick_core::{PlayerId, Tick};
use retick_net::Address;
use retick_shooter::{Ability, Event, Input, PlayerView, RoundEvent};

/// A match, as the confirmed timeline has it.
#[derive(Default)]
pub struct Story {
    pub rows: Vec<ShotRow>,
    pub tally: Tally,
    pub events: Vec<(Tick, Event)>,
    /// Player 0 and player 1 at each tick.
    pub views: Vec<[PlayerView; 2]>,
}

impl Story {
    pub fn of(spec: &MatchSpec) -> Story {
        Story::with(spec, |_| None, |_, _| ())
    }

    /// `script` may take the place of any bot, and `watch` is called after each player's turn.
    pub fn with(
        spec: &MatchSpec,
        mut script: impl FnMut(&Picture) -> Option<Input>,
        mut watch: impl FnMut(&Match, PlayerId),
    ) -> Story {
        let mut game = Match::new(spec).unwrap();
        let mut story = Story::default();
        while !game.is_over() {
            if let Address::Player(player) = game.simulation().due() {
                let picture = game.player(player).picture();
                game.turn_with(script(picture).map(|input| (input, picture.time))).unwrap();
                watch(&game, player);
            } else {
                game.turn().unwrap();
            }
            story.rows.extend_from_slice(game.rows());
            for record in game.confirmed() {
                story.events.extend(record.events.iter().map(|event| (record.tick, *event)));
                let view = |p| PlayerView::of(game.arena(), record.before, PlayerId(p)).unwrap();
                story.views.push([view(0), view(1)]);
            }
        }
        story.tally = game.tallies().iter().sum();
        story
    }

    pub fn count(&self, is: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|(_, event)| is(event)).count()
    }

    pub fn uses(&self, ability: Ability) -> usize {
        self.count(|event| matches!(event, Event::Ability { which, .. } if *which == ability))
    }

    pub fn kills(&self) -> usize {
        self.count(|event| matches!(event, Event::Kill { .. }))
    }

    pub fn round_events(&self) -> Vec<RoundEvent> {
        let of_round = |(_, event): &(Tick, Event)| match event {
            Event::Round { what, .. } => Some(*what),
            _ => None,
        };
        self.events.iter().filter_map(of_round).collect()
    }

    #[track_caller]
    pub fn assert_adds_up(&self, what: impl std::fmt::Display) {
        let unexplained = self.rows.iter().find(|row| row.cause == Some(Cause::Unexplained));
        assert_eq!(unexplained, None, "{what}");
        assert_eq!(self.tally.damage, self.tally.health_lost, "{what}");
    }
}
