use proptest::prelude::*;
use retick_core::codec::{self, Reader};
use retick_core::{Stamp, State, Tick, ViewTime, diff};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(i64),
    Line(i8, u128),
    Box { side: i16, label: Option<String> },
}

fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![
        Just(Shape::Dot),
        any::<i64>().prop_map(Shape::Circle),
        any::<(i8, u128)>().prop_map(|(a, b)| Shape::Line(a, b)),
        any::<(i16, Option<String>)>().prop_map(|(side, label)| Shape::Box { side, label }),
    ]
}

#[test]
fn numbers_on_both_sides_of_every_length_are_postcards() {
    for number in (0..64).flat_map(|bit| [(1u64 << bit) - 1, 1 << bit]).chain([u64::MAX]) {
        assert_eq!(number.to_bytes(), postcard::to_stdvec(&number).unwrap(), "{number}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn canonical_bytes_are_postcards(
        shapes in prop::collection::vec(shape(), 0..5),
        rest in any::<(bool, char, i128, u32, BTreeMap<u8, i32>)>(),
        float in -1e9..1e9f32,
    ) {
        let state = (shapes, rest, float, f64::from(float));
        let bytes = postcard::to_stdvec(&state).unwrap();
        prop_assert_eq!(state.checksum(), xxhash_rust::xxh3::xxh3_64(&bytes));
        prop_assert_eq!(state.checksum_and_size().1, bytes.len());
        prop_assert_eq!(state.to_bytes(), bytes);
    }

    #[test]
    fn bytes_checksum_and_diff_agree(a in shape(), b in shape()) {
        prop_assert_eq!(diff(&a, &b).is_empty(), a == b);
        prop_assert_eq!(a.checksum() == b.checksum(), a == b);
        prop_assert_eq!(a.fingerprint() == b.fingerprint(), a == b);
    }

    #[test]
    fn a_delta_turns_its_base_into_its_result(base: Vec<u8>, new: Vec<u8>) {
        let mut delta = Vec::new();
        let mut bytes = base.clone();
        codec::write_delta(&base, &new, &mut delta);
        codec::apply_delta(&mut Reader::new(&delta), &mut bytes).unwrap();
        prop_assert_eq!(bytes, new);
    }

    #[test]
    fn a_stamp_names_the_view_it_was_made_from(age in 0..200u32, span in 0..50u32, fraction: u8) {
        let tick = Tick(1000);
        let view = ViewTime::between(tick.back(age + span), tick.back(age), fraction);
        prop_assert_eq!(view.stamp(tick).view(tick), view);
    }
}

#[test]
fn a_stamp_cannot_name_the_future_or_the_far_past() {
    assert_eq!(ViewTime::at(Tick(1001)).stamp(Tick(1000)), Stamp::NOW);
    assert_eq!(
        ViewTime::at(Tick(3)).stamp(Tick(1000)),
        Stamp { from_age: 255, to_age: 255, fraction: 0 }
    );
}

#[test]
#[allow(clippy::disallowed_types)]
fn hash_order_and_nan_bits_do_not_reach_the_bytes() {
    let map =
        || (0..300).map(|key| ((key, -key), key)).collect::<std::collections::HashMap<_, _>>();
    assert_eq!(map().to_bytes(), map().to_bytes());
    assert_eq!(map().describe(), map().describe());
    assert_eq!((map(), f32::NAN).fingerprint(), (map(), -f32::NAN).fingerprint());
    assert_eq!(f32::NAN.to_bytes(), (-f32::NAN).to_bytes());
    assert_eq!(diff(&0.0f32, &-0.0).len(), 1);
}

#[test]
fn every_bit_of_every_number_reaches_the_fingerprint() {
    let state =
        |[a, b, c, d, e, f]: [u64; 6]| (a as u16, b as i16, c as u32, d as i32, e, f as i64);
    let mut seen = std::collections::BTreeSet::from([state([0; 6]).fingerprint()]);
    for (place, bits) in [16, 16, 32, 32, 64, 64].into_iter().enumerate() {
        for bit in 0..bits {
            let numbers = std::array::from_fn(|at| u64::from(at == place) << bit);
            assert!(seen.insert(state(numbers).fingerprint()), "bit {bit} of number {place}");
        }
    }
    assert_ne!(
        (vec![1u32], vec![0u32; 0]).fingerprint(),
        (vec![0u32; 0], vec![1u32]).fingerprint()
    );
}

#[test]
fn an_untagged_number_of_another_kind_has_another_fingerprint() {
    let narrow = [0u32.fingerprint(), 0i32.fingerprint(), 0f32.fingerprint()];
    let wide = [0u64.fingerprint(), 0i64.fingerprint(), 0f64.fingerprint()];
    assert_eq!(std::collections::BTreeSet::from_iter([narrow, wide].concat()).len(), 6);
}

#[test]
fn a_diff_names_object_field_and_both_values() {
    let state =
        |side| BTreeMap::from([("crate", vec![Shape::Dot, Shape::Box { side, label: None }])]);
    assert_eq!(diff(&state(1), &state(2))[0].to_string(), "crate[1].Box.side: 1 vs 2");
}

#[test]
fn a_diff_shows_what_the_readable_form_hides() {
    assert_eq!(diff(&Some(()), &None)[0].to_string(), "bytes[0]: 1 vs 0");
}

#[test]
#[allow(clippy::disallowed_types)]
fn a_hash_set_is_sorted_unless_its_hasher_is_fixed() {
    use std::collections::HashSet;
    use std::hash::{BuildHasherDefault, DefaultHasher};
    let pairs = || (0..100u8).map(|n| (n, n));
    let sets = [(); 2].map(|()| HashSet::<(u8, u8)>::from_iter(pairs()));
    assert_eq!(sets[0].to_bytes(), Vec::from_iter(pairs()).to_bytes());
    assert_eq!(sets[0].describe(), sets[1].describe());

    let fixed = HashSet::<_, BuildHasherDefault<DefaultHasher>>::from_iter(pairs());
    assert_eq!(fixed.to_bytes(), Vec::from_iter(fixed.iter().copied()).to_bytes());
}

#[test]
#[allow(clippy::disallowed_types, dead_code)]
fn a_state_that_is_only_debug_has_named_fields() {
    use retick_core::ByDebug;
    use std::collections::{HashMap, HashSet};
    #[derive(Clone, Debug)]
    enum Pose {
        Run { since: u8 },
        Fall { since: u8 },
    }
    #[derive(Clone, Debug)]
    struct Hero {
        name: &'static str,
        at: Option<(f32, f32)>,
        pose: Pose,
        seen: HashSet<u8>,
        bag: HashMap<(u8, char), u8>,
    }
    let hero = || Hero {
        name: "a \"}, b: (",
        at: Some((0.0, 1.5)),
        pose: Pose::Run { since: 1 },
        seen: (0..50).collect(),
        bag: (0..50).map(|n| ((n, '\''), n)).collect(),
    };
    let differences = |other| {
        Vec::from_iter(diff(&ByDebug(hero()), &ByDebug(other)).iter().map(ToString::to_string))
    };
    assert_eq!(differences(hero()), [""; 0]);
    assert_eq!(differences(Hero { at: Some((-0.0, 1.5)), ..hero() }), ["at[0]: 0.0 vs -0.0"]);
    let fallen = Hero { pose: Pose::Fall { since: 1 }, ..hero() };
    assert_eq!(differences(fallen), ["pose.(type): Run vs Fall"]);
}

#[test]
fn a_state_that_is_only_hash_has_numbered_fields() {
    let states = [-3, 4].map(|speed: i32| retick_core::ByHash((true, speed)));
    assert_eq!(diff(&states[0], &states[1])[0].to_string(), "state[1]: -3 vs 4");
}
