use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use proptest::prelude::*;
use retick_core::ecs::{EcsGame, Inputs, Now, ObjectId, Registry, Rules, Share};
use retick_core::{Game, History, PlayerId, Setup, SetupError, State, diff};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Position(i32);

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Secret(u32);

#[derive(Component)]
struct Forgotten;

/// Its hooks change the [`Secret`].
#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
#[component(on_add = count_burning, on_remove = count_burning)]
struct Burning;

fn count_burning(mut world: DeferredWorld, _: HookContext) {
    world.resource_mut::<Secret>().0 += 100;
}

/// Players walk and leave a trail; an input of 3 clears it, 4 drops a marker, 5 removes all markers.
struct Walk;

fn walk(
    mut commands: Commands,
    (now, inputs, mut secret): (Res<Now>, Res<Inputs<u8>>, ResMut<Secret>),
    mut players: Query<(Entity, &ObjectId, &mut Position, &mut History<i32>)>,
    objects: Query<(Entity, &ObjectId)>,
) {
    secret.0 += 1;
    for (entity, id, mut position, mut trail) in &mut players {
        position.0 += i32::from(inputs.0[id.0 as usize]);
        trail.push(position.0);
        match inputs.0[id.0 as usize] {
            3 => trail.clear(),
            4 => drop(commands.spawn((ObjectId(10 + now.0.0 * 2 + id.0), position.clone()))),
            5 => objects
                .iter()
                .filter(|(_, id)| id.0 >= 10)
                .for_each(|(e, _)| commands.entity(e).try_despawn()),
            95 => drop(commands.entity(entity).insert(Burning)),
            96 => commands.entity(entity).despawn(),
            97 => drop(commands.spawn(Position(0)).insert(ObjectId(9))),
            98 => drop(commands.spawn(Position(0))),
            99 => drop(commands.entity(entity).insert(Forgotten)),
            _ => {}
        }
    }
}

impl Rules for Walk {
    const NAME: &'static str = "walk";
    const RULES: u32 = 1;
    type Config = ();
    type Input = u8;
    type Event = ();

    fn build(setup: &Setup<()>, registry: &mut Registry) -> Result<(), SetupError> {
        registry
            .freeze_layout(&["trail"])
            .component::<Position>("position", Share::Everyone)
            .history::<i32>("trail", Share::Owner);
        registry.resource("secret", Share::Authority, Secret(0)).system(0, "walk", walk);
        registry.component::<Burning>("burning", Share::Everyone);
        for player in PlayerId::all(setup.players) {
            registry.world().spawn((ObjectId::from(player), Position(0), History::<i32>::new(20)));
        }
        Ok(())
    }
}

fn game() -> EcsGame<Walk> {
    EcsGame::new(&Setup::new(2, 60, 0, ())).unwrap()
}

fn ticks() -> impl Strategy<Value = Vec<[u8; 2]>> {
    prop::collection::vec([0..6u8, 0..6u8], 1..50)
}

fn play(game: &mut EcsGame<Walk>, ticks: &[[u8; 2]]) -> retick_core::ecs::WorldState {
    ticks.iter().for_each(|inputs| game.step(inputs, &mut Vec::new()));
    game.save()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_restore_undoes_any_detour(before in ticks(), detour in ticks(), after in ticks()) {
        let mut rolled = game();
        let saved = play(&mut rolled, &before);
        play(&mut rolled, &detour);
        rolled.load(&rolled.decode(&saved.to_bytes()).unwrap());
        let straight = play(&mut game(), &[before, after.clone()].concat());
        prop_assert_eq!(diff(&play(&mut rolled, &after), &straight), []);
    }

    #[test]
    fn a_delta_snapshot_equals_a_whole_one_and_keeps_secrets(before in ticks(), after in ticks()) {
        let mut server = game();
        let mut client = game();
        let viewer = PlayerId(1);
        let old = play(&mut server, &before);
        let new = play(&mut server, &after);
        let mut send = |base, read_base: Option<&_>, state| {
            let mut bytes = Vec::new();
            let mut read = client.save();
            server.write_snapshot(viewer, base, state, &mut bytes);
            client.read_snapshot(read_base, &bytes, &mut read).unwrap();
            read
        };
        let read_old = send(None, None, &old);
        let read = send(Some(&old), Some(&read_old), &new);
        prop_assert_eq!(diff(&read, &send(None, None, &new)), []);
        prop_assert_eq!(read.all::<Position>(), new.all::<Position>());
        prop_assert_eq!(read.all::<History<i32>>(), &new.all::<History<i32>>()[1..]);
        prop_assert_eq!(read.resource::<Secret>(), None);
    }

    #[test]
    fn whatever_decodes_can_be_loaded_and_saved_again(ticks in ticks(), at: prop::sample::Index, byte: u8) {
        let mut game = game();
        let mut bytes = play(&mut game, &ticks).to_bytes();
        *at.get_mut(&mut bytes) = byte;
        if let Ok(state) = game.decode(&bytes) {
            game.load(&state);
            let saved = game.save();
            prop_assert_eq!(saved.all::<Position>(), state.all::<Position>());
        }
    }
}

#[test]
fn a_restore_undoes_what_the_hooks_of_its_own_insertions_and_removals_do() {
    let mut game = game();
    let states = [play(&mut game, &[[0, 0]]), play(&mut game, &[[95, 0]])];
    assert_eq!(states[1].resource(), Some(&Secret(102)));
    for state in &states {
        game.load(state);
        assert_eq!(diff(&game.save(), state), []);
    }
}

#[test]
fn a_refresh_passes_over_a_player_whom_the_prediction_has_despawned_since() {
    let mut game = game();
    let agreed = play(&mut game, &[[1, 2]]);
    let predicted = play(&mut game, &[[1, 96]]);
    assert!(game.refresh(PlayerId(0), &agreed, &agreed));
    assert_eq!(diff(&game.save(), &predicted), []);
}

#[test]
fn a_diff_names_the_player_and_component() {
    let differences = diff(&play(&mut game(), &[[0, 1]]), &play(&mut game(), &[[0, 2]]));
    assert_eq!(differences[0].to_string(), "player 1.position: 1 vs 2");
}

#[test]
#[should_panic(expected = "Forgotten` is in the world, but is not registered")]
fn an_unregistered_component_is_an_error() {
    play(&mut game(), &[[99, 0]]);
}

#[test]
#[should_panic(expected = "an entity has no `ObjectId`")]
fn an_entity_without_an_id_is_an_error_in_an_archetype_that_was_empty() {
    play(&mut game(), &[[97, 0], [98, 0]]);
}
