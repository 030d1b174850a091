//! A bot's eyes and hand: it sees late, tracks what it saw, and never holds quite still.

use super::{Skill, draw};
use crate::Picture;
use retick_core::{PlayerId, Random};
use retick_math::{Angle, Fixed, Vec3, fx};
use retick_shooter::{Arena, Look, Pose};
use std::collections::VecDeque;

/// A target's speed is judged over this many seconds.
const MOTION_SECONDS: Fixed = fx!(0.05);
/// The aim wanders to a new error in this many seconds.
const WANDER_SECONDS: Fixed = fx!(0.15);

struct Target {
    player: PlayerId,
    /// From the feet to the point that is aimed at.
    height: Fixed,
    /// Where it was drawn on each frame, the newest first, for as far back as the bot looks.
    track: VecDeque<Pose>,
}

pub(super) struct Aim {
    arena: Arena,
    skill: Skill,
    reaction_frames: usize,
    motion_frames: usize,
    wander_frames: u32,
    random: Random,
    target: Option<Target>,
    /// The error that the aim is leaving and the one that it is going to, as yaw and pitch.
    errors: [[Angle; 2]; 2],
    frame: u32,
}

impl Aim {
    pub fn new(arena: &Arena, skill: Skill, random: Random) -> Aim {
        Aim {
            arena: arena.clone(),
            skill,
            reaction_frames: arena.ticks(skill.reaction) as usize,
            motion_frames: arena.ticks(MOTION_SECONDS).max(1) as usize,
            wander_frames: arena.ticks(WANDER_SECONDS).max(1),
            random,
            target: None,
            errors: Default::default(),
            frame: 0,
        }
    }

    /// Looks at a frame, and returns where to point once the bot has reacted to an enemy.
    pub fn update(&mut self, picture: &Picture) -> Option<Look> {
        self.watch(picture);
        let [yaw_error, pitch_error] = self.wander();
        let toward = self.expected()? - picture.me.eye;
        let (recoil, control) = (picture.me.recoil, self.skill.recoil_control);
        Some(Look::new(
            toward.yaw() + yaw_error - recoil.yaw * control,
            toward.pitch() + pitch_error - recoil.pitch * control,
        ))
    }

    /// Stays on a target for as long as it can be seen, and then takes the nearest enemy.
    fn watch(&mut self, picture: &Picture) {
        let enemies = || picture.enemies().filter(|(_, pose)| pose.is_tangible());
        let kept = self.target.as_ref().and_then(|target| {
            enemies()
                .find(|(player, pose)| *player == target.player && target.track[0].leads_to(pose))
        });
        let nearest = || {
            enemies().min_by_key(|(_, pose)| (pose.position - picture.me.position).length_squared())
        };
        if kept.is_none() {
            self.target = None;
        }
        let Some((player, pose)) = kept.or_else(nearest) else { return };
        let target = self.target.get_or_insert_with(|| {
            let [head, chest, _] = self
                .arena
                .tuning()
                .player
                .hitboxes(Vec3::ZERO)
                .map(|(_, hitbox)| hitbox.centre().y);
            let height = if draw(&mut self.random, fx!(0), fx!(1)) < self.skill.head_share {
                head
            } else {
                chest
            };
            Target { player, height, track: VecDeque::new() }
        });
        target.track.truncate(self.reaction_frames + self.motion_frames);
        target.track.push_front(*pose);
    }

    /// Where the target is in the picture now, if it has kept the speed that it had a reaction time
    /// ago. So a steady target is tracked without trailing, and a turn is answered late.
    fn expected(&self) -> Option<Vec3> {
        let Target { track, height, .. } = self.target.as_ref()?;
        let (seen, earlier) = (track.get(self.reaction_frames)?.position, track.back()?.position);
        let watched = (track.len() - 1 - self.reaction_frames).max(1);
        Some(
            seen + (seen - earlier) * self.reaction_frames as i64 / watched as i64
                + Vec3::up(*height),
        )
    }

    fn wander(&mut self) -> [Angle; 2] {
        let along = self.frame % self.wander_frames;
        self.frame = self.frame.wrapping_add(1);
        if along == 0 {
            let next =
                [(); 2].map(|()| self.skill.aim_error * draw(&mut self.random, fx!(-1), fx!(1)));
            self.errors = [self.errors[1], next];
        }
        let [from, to] = self.errors;
        [0, 1].map(|axis| {
            from[axis].lerp(to[axis], Fixed::ratio(along.into(), self.wander_frames.into()))
        })
    }
}
