use crate::play::*;

const LEVEL: &str = "\
bounds = { min = [-9, 0, -9], max = [9, 5, 9] }
[[block]]
position = [0, 0, 0]
size = [2, 2, 2]
[[spawn]]
side = 'attack'
position = [0, 0, 5]
[[spawn]]
side = 'defend'
position = [0, 0, -5]
";

#[test]
fn names_take_any_letter_case() {
    let tuning = |name| Tuning::from_toml("t.toml", &format!("projectile.compensation = '{name}'"));
    assert_eq!(tuning("TimeLine").unwrap(), tuning("timeline").unwrap());
    assert_ne!(tuning("TimeLine").unwrap(), tuning("Catch-Up").unwrap());
    let level = |text: &str| Level::from_toml("l.toml", text).unwrap();
    assert_eq!(level(&LEVEL.replace("attack", "Attack")), level(LEVEL));
}

#[test]
fn a_bad_tuning_names_file_line_and_cause() {
    let texts = [
        "[rifle]\ndamge = 50",
        "\n[rifel]",
        "[movement]\ntop_speed = 'fast'",
        "[movement]\n\ntop_speed = 500",
        "[movement]\ngravity = nan",
        "[movement]\ngravity = -inf",
        "[movement]\ngravity = 1e300",
        "[movement]\ngravity = 9,8",
        "[rifle]\nmagazine = 2.5",
        "[rifle]\ndamage = -1",
        "[rifle]\nmagazine = 0",
        "[rifle]\nspread = 0",
        "[rifle]\npattern = []",
        "[rifle]\npattern = [\n{ yaw = 0, pitch = 0 },\n{ yaw = 0, pitch = 90 },\n]",
        "rewind.cap = -1",
        "[player]\nheight = 1",
        "rifle = 3",
        "rifle = [3]",
    ];
    let errors = texts.map(|text| Tuning::from_toml("t.toml", text).unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn a_bad_level_names_file_line_and_cause() {
    let platform =
        |keys| format!("[[platform]]\nposition = [3, 0, 5]\nsize = [1, 1, 1]\n{keys}\n[[block]]");
    let changes = [
        ("size", "sise"),
        ("size = [2, 2, 2]", ""),
        ("[2, 2, 2]", "[2, 2]"),
        ("[2, 2, 2]", "[2, 2, 2, 2]"),
        ("[2, 2, 2]", "[2, 0, 2]"),
        ("[2, 2, 2]", "[2, nan, 2]"),
        ("[2, 2, 2]", "true"),
        ("[0, 0, 0]", "[0, 0, 1e9]"),
        ("[0, 0, -5]", "[0, 0, -1.2]"),
        ("[0, 0, -5]", "[0, 4, -5]"),
        ("'defend'", "'defense'"),
        ("'defend'", "'attack'"),
        ("[9, 5, 9]", "[9, 1, 9]"),
        ("[[block]]", "[block]"),
        ("[[block]]", &platform("travel = [-6, 0, 0]\nseconds = 2")),
        ("[[block]]", &platform("travel = [0, 4, 0]\nseconds = 0")),
        ("[[block]]", "[[stairs]]\nsteps = 0"),
        (LEVEL, ""),
    ];
    let read = |(old, new)| Level::from_toml("l.toml", &LEVEL.replacen(old, new, 1));
    insta::assert_snapshot!(changes.map(|change| read(change).unwrap_err().to_string()).join("\n"));
}

#[test]
fn numbers_mean_the_same_however_they_are_written() {
    let read = |text: &str| Tuning::from_toml("t.toml", text).unwrap();
    for six in ["6", "6.0", "0.6e1", "+6", "'6'"] {
        let tuning = read(&format!("movement.gravity = {six}\nrifle.magazine = {six}"));
        assert_eq!((tuning.movement.gravity, tuning.rifle.magazine), (fx!(6), 6));
    }
    // 0.1 × 2²⁰ = 104,857.6
    assert_eq!(read("movement.gravity = 0.1").movement.gravity.to_bits(), 104_858);
    assert_eq!(read("movement.braking = 20.48\nrifle.leg_multiplier = 0.85"), Tuning::default());
}

#[test]
fn every_built_in_level_seats_ten_and_survives_json_and_postcard() {
    for name in Level::BUILTIN {
        let level = Level::builtin(name).unwrap();
        let config = Config::new(Tuning::default(), level, Mode::Rounds);
        let json = serde_json::to_string(&config).unwrap();
        let bytes = postcard::to_stdvec(&config).unwrap();
        assert_eq!(serde_json::from_str::<Config>(&json).unwrap(), config);
        assert_eq!(postcard::from_bytes::<Config>(&bytes).unwrap(), config);
        let mut play = Play::new(Setup::new(10, 60, SEED, config));
        assert!(PlayerId::all(10).all(|player| play.ticks(1).view(player).grounded));
        assert_eq!(play.sees(P0, P1), *name == "range");
    }
}

#[test]
fn a_set_up_is_checked_again_since_it_may_come_from_any_file() {
    let refusal = |players, hz, change: fn(&mut Config)| {
        let mut config = Config::default();
        change(&mut config);
        Shooter::new(&Setup::new(players, hz, SEED, config)).err().unwrap().to_string()
    };
    let refusals = [
        refusal(1, 60, |_| {}),
        refusal(11, 60, |_| {}),
        refusal(2, 0, |_| {}),
        refusal(2, 241, |_| {}),
        refusal(2, 60, |config| config.tuning.rifle.pattern.clear()),
        refusal(2, 60, |config| config.level.blocks[0].size.x = Fixed::MIN),
        refusal(2, 60, |config| config.level.blocks = vec![config.level.blocks[0]; 5000]),
        refusal(10, 60, |config| config.level.spawns.truncate(6)),
    ];
    insta::assert_snapshot!(refusals.join("\n"));
}
