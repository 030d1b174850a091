//! The last seconds of a match, as each player's screen and the confirmed timeline had them.

use super::film;
use retick_compare::Match;
use retick_core::{Nanos, PlayerId, Tick, ViewTime};
use retick_math::Fixed;
use retick_net::{Address, Model};
use retick_shooter::Scene;
use std::collections::VecDeque;

/// A shot has its row in the ledger well within this time, on the slowest link that the flags allow.
const KEPT_SECONDS: u32 = 10;

/// One frame of a screen, or one confirmed tick.
pub struct Still {
    /// When it was drawn, in the simulator's time.
    pub now: Nanos,
    /// The present of the machine that drew it.
    pub tick: Tick,
    pub scene: Scene,
    pub frame: film::FilmRow,
}

/// What one player's machine has lately drawn, and traced its shots against.
#[derive(Default)]
pub struct ScreenReel {
    pub stills: VecDeque<Still>,
    /// By the tick of an input: the moment of the picture that it was chosen on.
    stamps: VecDeque<(Tick, ViewTime)>,
    /// By tick: the hitboxes that the machine's own bullets met, without smoothing.
    hitboxes: VecDeque<(Tick, Scene)>,
}

/// The latest frames of each player's screen, and of the confirmed timeline.
pub struct Reels {
    pub model: Model,
    /// By seat.
    pub screens: Vec<ScreenReel>,
    pub confirmed: VecDeque<Still>,
}

impl Reels {
    pub fn new(model: Model, players: u8) -> Reels {
        let screens = PlayerId::all(players).map(|_| ScreenReel::default()).collect();
        Reels { model, screens, confirmed: VecDeque::new() }
    }

    /// Takes what the turn of `machine` has drawn and confirmed.
    pub fn add(&mut self, game: &Match, machine: Address) {
        let arena = game.arena();
        let now = game.simulation().now();
        let kept = (KEPT_SECONDS * arena.tick_rate()) as usize;
        if let Address::Player(id) = machine {
            self.screens[id.index()].add(game, id, self.model, kept);
        }
        for record in game.confirmed() {
            let scene = Scene::of(record.before);
            let frame = film::frame(arena, record.before, &scene);
            push(&mut self.confirmed, kept, Still { now, tick: record.tick, scene, frame });
        }
    }

    /// Everyone at a moment of the confirmed timeline.
    pub fn confirmed_at(&self, view: ViewTime) -> Option<Scene> {
        let still = |tick| self.confirmed.iter().find(|still| still.tick == tick);
        Some(Scene::between(&still(view.from)?.scene, &still(view.to)?.scene, view.fraction))
    }
}

impl ScreenReel {
    fn add(&mut self, game: &Match, id: PlayerId, model: Model, kept: usize) {
        let player = game.player(id);
        let seat = game.simulation().seat(id);
        let turn = game.last_turn();
        let picture = player.picture();
        let still = Still {
            now: game.simulation().now(),
            tick: picture.tick,
            scene: picture.scene,
            frame: film::shown(game.arena(), seat.view().present, picture),
        };
        push(&mut self.stills, kept, still);

        let aimed_on = player.aimed_on().filter(|(tick, ..)| turn.input_tick == Some(*tick));
        if let Some((tick, shown, _)) = aimed_on {
            push(&mut self.stamps, kept, (tick, shown));
        }
        if model.shows_present() {
            let stepped = turn.stepped.start.until(turn.stepped.end);
            for record in stepped.filter_map(|tick| seat.record(tick)) {
                push(&mut self.hitboxes, kept, (record.tick, Scene::of(record.before)));
            }
        } else if let Some((tick, _, known)) = aimed_on {
            push(&mut self.hitboxes, kept, (tick, *known));
        }
    }

    /// The place among the stills of the last one that was drawn before `tick` was stepped.
    pub fn before(&self, tick: Tick) -> Option<usize> {
        self.stills.iter().rposition(|still| still.tick <= tick)
    }

    /// The hitboxes that the machine's own bullets met in `tick`.
    pub fn hitboxes_at(&self, tick: Tick) -> Option<Scene> {
        self.hitboxes.iter().rfind(|(kept, _)| *kept <= tick).map(|(_, scene)| *scene)
    }

    /// The frame on which the input for `tick` was chosen, and the place of the still at or before it.
    /// A browser draws between two stills, some way behind the newest.
    pub fn stamped(&self, tick: Tick) -> Option<(usize, film::FilmRow)> {
        let (_, shown) = self.stamps.iter().rfind(|(kept, _)| *kept == tick)?;
        let moment = shown.subticks();
        let is_past = |still: &Still| still.tick <= tick && still.scene.moment.0 <= moment;
        let place = self.stills.iter().rposition(is_past)?;
        let older = &self.stills[place];
        let mut frame = older.frame.clone();
        let elapsed = moment - older.scene.moment.0;
        if let Some(newer) = self.stills.get(place + 1).filter(|_| elapsed > 0) {
            let whole = (newer.scene.moment.0 - older.scene.moment.0).max(elapsed);
            let share = Fixed::ratio(elapsed, whole);
            let mut scene = older.scene;
            scene.moment.0 = moment;
            for (pose, later) in scene.poses_mut().iter_mut().zip(newer.scene.poses()) {
                if pose.leads_to(later) {
                    pose.position = pose.position.lerp(later.position, share);
                }
            }
            film::move_players(&mut frame, &scene);
        }
        Some((place, frame))
    }
}

fn push<T>(reel: &mut VecDeque<T>, kept: usize, item: T) {
    if reel.len() == kept {
        reel.pop_front();
    }
    reel.push_back(item);
}
