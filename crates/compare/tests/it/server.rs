//! The shooter's server has no referee in a study, so here it is held against an offline run.

use crate::scene::{builtin_for, rough};
use retick_compare::Match;
use retick_core::{Game, State};
use retick_net::Model;
use retick_shooter::Shooter;

#[test]
fn a_server_plays_each_tick_as_an_offline_run_of_its_inputs_does() {
    for &model in Model::ALL.iter().filter(|model| model.sends_snapshots()) {
        let mut spec = builtin_for("rounds", 8, model, rough(90));
        spec.settings.fog_of_war = true;
        let mut game = Match::new(&spec).unwrap();
        let mut offline = Shooter::new(game.setup()).unwrap();
        let mut ticks = 0;
        while !game.is_over() {
            game.turn().unwrap();
            for record in game.confirmed() {
                let mut events = Vec::new();
                offline.step(record.inputs, &mut events);
                assert_eq!((record.tick.0, record.events), (ticks, &events[..]), "{model}");
                assert_eq!(record.after.checksum(), offline.save().checksum(), "{model}");
                ticks += 1;
            }
        }
        assert_eq!(ticks, spec.ticks());
    }
}
