//! What a picture takes back: places and deaths.

use super::millimetres;
use crate::{Picture, Tally};
use retick_math::Vec3;
use retick_shooter::{MAX_PLAYERS, Pose};

#[derive(Default)]
pub(crate) struct Surprises {
    /// As in the last picture.
    poses: [Option<Pose>; MAX_PLAYERS],
}

impl Surprises {
    pub fn count(&mut self, picture: &Picture, tally: &mut Tally) {
        for (player, pose) in picture.scene.players() {
            let before = self.poses[player.index()].replace(*pose);
            if let Some(before) = before.filter(|before| before.life == pose.life) {
                tally.kills_shown += i64::from(before.alive && !pose.alive);
                tally.kills_taken_back += i64::from(!before.alive && pose.alive);
            }

            let correction = picture.corrections[player.index()];
            let length = if correction == Vec3::ZERO { 0 } else { millimetres(correction) };
            let (count, sum) = if player == picture.player {
                (&mut tally.own_corrections, &mut tally.own_correction_millimetres)
            } else {
                (&mut tally.other_corrections, &mut tally.other_correction_millimetres)
            };
            *count += i64::from(length > 0);
            *sum += length;
        }
    }
}
