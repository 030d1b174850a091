use super::*;
use proptest::prelude::*;
use retick_core::{State, Value};
use retick_recording::WriteError;

fn pedal() -> impl Strategy<Value = Pedal> {
    any::<(i16, Option<u8>)>().prop_map(|(push, horn)| Pedal { push, horn })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::seeded() })]

    #[test]
    fn a_replay_gives_back_the_match_and_writes_the_same_bytes(
        inputs in prop::collection::vec([pedal(), pedal()], 0..60),
        chunk_ticks in 1..25u32,
        detail: bool,
    ) {
        let options = options().chunk_ticks(chunk_ticks).detail(detail);
        let bytes = record_with::<Carts>(&setup(), &options, &inputs);

        let mut game = <Carts>::new(&setup()).unwrap();
        let mut replay = replay::<Carts>(&bytes);
        let mut anew =
            Writer::new(&<Carts>::factory(), Vec::new(), replay.setup(), &replay.options()).unwrap();
        for inputs in &inputs {
            let mut events = Vec::new();
            game.step(inputs, &mut events);
            prop_assert!(replay.advance().unwrap());
            prop_assert_eq!((replay.inputs(), replay.state()), (&inputs[..], &game.race));
            prop_assert_eq!(replay.reader().checksum(), game.race.checksum());
            prop_assert_eq!(replay.events(), &events);
            prop_assert_eq!(Value::List(replay.reader().events().to_vec()), Value::of(&events));
            anew.push(replay.inputs(), replay.state(), None).unwrap();
        }
        prop_assert!(!replay.advance().unwrap());
        prop_assert_eq!(replay.mismatch(), None);
        prop_assert_eq!(anew.finish_stream().unwrap(), bytes);
    }
}

#[test]
fn seeking_in_any_order_reaches_what_playing_does() {
    let bytes = record::<Carts>(false);
    let mut replay = replay::<Carts>(&bytes);
    let mut played = vec![(replay.state().clone(), Vec::new())];
    while replay.advance().unwrap() {
        played.push((replay.state().clone(), replay.inputs().to_vec()));
    }
    for tick in (0..=TICKS).map(|tick| tick * 17 % (TICKS + 1)) {
        assert!(replay.seek(Tick(tick)).unwrap());
        assert_eq!((replay.state().clone(), replay.inputs().to_vec()), played[tick as usize]);
        assert_eq!(replay.mismatch(), None);
    }
    assert!(!replay.seek(Tick(TICKS + 1)).unwrap());
    assert_eq!(replay.tick(), Tick(TICKS));
}

#[test]
fn seeking_does_not_simulate_what_it_passes() {
    let bytes = record::<Carts>(false);
    let mut replay = replay::<Carts<3>>(&bytes);
    replay.seek(Tick(30)).unwrap();
    assert_eq!((replay.state().carts[1].place, replay.mismatch()), (90, None));
}

#[test]
fn the_authoritys_state_is_recorded_even_if_it_is_wrong() {
    let mut authority = Carts::<12>::new(&setup()).unwrap();
    let mut writer = Writer::new(&<Carts>::factory(), Vec::new(), &setup(), &options()).unwrap();
    for inputs in (0..TICKS).map(pedals) {
        authority.step(&inputs, &mut Vec::new());
        writer.push(&inputs, &authority.race, None).unwrap();
    }
    assert_eq!(writer.finish_stream().unwrap(), record::<Carts<12>>(false));
}

#[test]
fn a_chunk_that_grows_heavy_ends_early() {
    let setup = Setup::new(255, 60, 0, Track { length: 1000 });
    let honking = (0..400).map(|_| [Pedal { push: 1, horn: Some(1) }; 255]);
    let bytes = record_with::<Carts>(&setup, &options().chunk_ticks(4096), honking);
    assert_eq!(read_through(&bytes).unwrap(), Tick(400));
}

#[test]
fn a_writer_refuses_what_a_reader_would() {
    let refusal = |options: Options| {
        Writer::new(&<Carts>::factory(), Vec::new(), &setup(), &options).err().unwrap().to_string()
    };
    assert!(refusal(options().note("n".repeat(1025), "")).contains("limit of 1024"));
    assert!(refusal((0..64).fold(options(), |it, _| it.note("n", ""))).contains("limit of 64"));
    assert!(refusal(options().note("n", "x".repeat(40 << 20))).contains("in one chunk"));

    let mut writer = Writer::new(&<Carts>::factory(), Vec::new(), &setup(), &options()).unwrap();
    assert!(matches!(writer.play(&[Pedal::default()]), Err(WriteError::Unfit(_))));
}
