use proptest::prelude::*;
use retick_math::{Angle, Fixed, ParseFixedError, Vec3, fx, vec3};

const STEP: f64 = 1.0 / 1_048_576.0;

/// Numbers of every size up to 2^`bits` steps, small ones as often as large ones.
fn number(bits: u32) -> impl Strategy<Value = Fixed> {
    (any::<i64>(), 63 - bits..64).prop_map(|(raw, shift)| Fixed::from_bits(raw >> shift))
}

fn steps_off(got: Fixed, exact: f64) -> f64 {
    (got.to_f64() - exact).abs() / STEP
}

proptest! {
    #![proptest_config(crate::seeded(4000))]

    #[test]
    fn products_and_quotients_are_within_half_a_step(a in number(30), b in number(30)) {
        prop_assert!(steps_off(a * b, a.to_f64() * b.to_f64()) <= 0.501);
        prop_assert!(b == Fixed::ZERO || steps_off(a / b, a.to_f64() / b.to_f64()) <= 0.6);
        prop_assert_eq!((-a * b, -a / 3), (-(a * b), -(a / 3)));
    }

    #[test]
    fn roots_are_within_a_step(a in number(62)) {
        prop_assert!(steps_off(a.abs().sqrt(), a.to_f64().abs().sqrt()) < 1.001);
    }

    #[test]
    fn exp_is_within_a_step_and_a_part_in_a_trillion(a in number(25)) {
        let exact = a.to_f64().exp().min(Fixed::MAX.to_f64());
        prop_assert!(steps_off(a.exp(), exact) <= 1.0 + exact * 1e-12 / STEP);
    }

    #[test]
    fn sine_and_cosine_are_within_a_step(degrees in number(32)) {
        let (sin, cos) = Angle::from_degrees(degrees).sin_cos();
        let radians = degrees.to_f64().to_radians();
        prop_assert!(steps_off(sin, radians.sin()) <= 1.0 && steps_off(cos, radians.cos()) <= 1.0);
    }

    #[test]
    fn atan2_is_within_a_step(y in number(40), x in number(40)) {
        let exact = y.to_f64().atan2(x.to_f64()).to_degrees();
        prop_assert!(steps_off(Angle::atan2(y, x).degrees(), exact) <= 1.0);
    }

    #[test]
    fn unit_vectors_are_within_two_steps(x in number(31), y in number(31), z in number(31)) {
        let vector = Vec3::new(x, y, z);
        prop_assume!(vector != Vec3::ZERO);
        let length = vector.to_f64().iter().map(|part| part * part).sum::<f64>().sqrt();
        prop_assert!(steps_off(vector.length(), length) < 1.001);
        for (got, part) in vector.normalize_or_zero().to_array().into_iter().zip(vector.to_f64()) {
            prop_assert!(steps_off(got, part / length) <= 2.0);
        }
    }

    #[test]
    fn aiming_at_a_point_150_m_away_is_within_a_millimetre(yaw in 0.0..6.3, pitch in -1.5..1.5_f64) {
        let level = 150.0 * pitch.cos();
        let point = Vec3::from_f64([level * f64::sin(yaw), 150.0 * pitch.sin(), -level * yaw.cos()]);
        let reached = Vec3::from_yaw_pitch(point.yaw(), point.pitch()) * fx!(150);
        prop_assert!(reached.distance(point) < fx!(0.001));
    }

    #[test]
    fn every_number_survives_text_and_bytes(a in number(63)) {
        prop_assert_eq!(a.to_string().parse(), Ok(a));
        prop_assert_eq!(serde_json::from_str::<Fixed>(&serde_json::to_string(&a)?)?, a);
        prop_assert_eq!(postcard::from_bytes::<i64>(&postcard::to_stdvec(&a)?)?, a.to_bits());
    }

    #[test]
    fn decimals_parse_to_the_nearest_step(text in "-?[0-9]{1,4}\\.[0-9]{1,30}") {
        prop_assert!(steps_off(text.parse()?, text.parse()?) <= 0.500_01);
    }

    #[test]
    fn overflow_wraps_and_nothing_panics(a in number(63), b in number(63)) {
        prop_assert_eq!(a + b - b, a);
        let vector = Vec3::new(a, b, a * b);
        let angle = Angle::atan2(a, b) + Angle::from_degrees(a / b).wrapped();
        std::hint::black_box((a.exp(), a.sqrt(), angle.sin_cos(), vector.normalize_or_zero()));
    }
}

#[test]
fn the_edges_are_defined() {
    assert_eq!(Fixed::MAX + Fixed::EPSILON, Fixed::MIN);
    assert_eq!([fx!(2), fx!(0), fx!(-2)].map(|a| a / 0), [Fixed::MAX, Fixed::ZERO, Fixed::MIN]);
    assert_eq!(Fixed::MIN / -1, Fixed::MIN);
    assert_eq!(Fixed::MIN.to_string().parse(), Ok(Fixed::MIN));
    assert_eq!(Vec3::ZERO.normalize_or_zero(), Vec3::ZERO);
    assert_eq!(Vec3::from_yaw(Angle::QUARTER_TURN), Vec3::X);
    assert_eq!(Vec3::from_yaw(Angle::ZERO).right(), Vec3::X);
}

#[test]
fn text_is_short_and_strict() {
    assert_eq!(format!("{} {:>7.2} {:.1}", fx!(0.35), fx!(-1.006), fx!(-0.01)), "0.35   -1.01 0.0");
    for bad in ["", "-", ".", "1.2.3", "1e3", "nan", " 1"] {
        assert_eq!(Fixed::parse(bad), Err(ParseFixedError::Malformed), "{bad:?}");
    }
    assert_eq!(Fixed::parse("9000000000000"), Err(ParseFixedError::TooLarge));
    assert_eq!(serde_json::from_str::<Vec3>(r#"[6, 6.0, "6"]"#).unwrap(), vec3!(6, 6, 6));
    assert!(serde_json::from_str::<Vec3>("[1, 2, 3, 4]").is_err());
}
