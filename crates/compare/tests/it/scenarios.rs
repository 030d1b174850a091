//! Scenario files.

use retick_compare::Scenario;
use retick_core::toml_file::TomlFile;

#[test]
fn every_builtin_scenario_reads_and_has_its_files_name() {
    for name in Scenario::builtin_names() {
        let scenario = Scenario::builtin_or_file(name).unwrap();
        assert!(scenario.name == name && !scenario.description.is_empty());
    }
}

#[test]
fn a_bad_scenario_is_refused_with_its_line_and_cause() {
    for (text, words) in [
        ("\nplayrs = 2", "s.toml:2: unknown key `playrs`; did you mean `players`?"),
        ("\nplayers = 11", "s.toml:2: `players` must be from 2 to 10"),
        ("players = 2.5", "s.toml:1: `players` must be a whole number"),
        ("seconds = nan", "s.toml:1:"),
        ("version = 2", "s.toml:1: this retick reads scenarios of version 1"),
        (
            "\nlevel = 'rnage'",
            "s.toml:2: rnage: no such file, and unknown level `rnage`; did you mean `range`?",
        ),
        ("skill = 'expret'", "s.toml:1: unknown skill `expret`; did you mean `expert`?"),
        (
            "[[seat]]\n[[seat]]\nskill = { reaction = -1 }",
            "s.toml:3: `seat.1.skill.reaction` must be from 0 to 2",
        ),
        (
            "[[seat]]\nstrafe_seconds = [2, 1]",
            "s.toml:2: `seat.0.strafe_seconds.1` must be from 2 to 60",
        ),
        ("level = 3", "s.toml:1: invalid type: integer `3`, expected the name or path of a level"),
        ("[level]\nbonds = 1", "s.toml:2: unknown key `bonds`; did you mean `bounds`?"),
        (
            "[level]\nbounds = { min = [0, 0, 0], max = [9, 9, 9] }\n\
             [[level.spawn]]\nside = 'attack'\nposition = [20, 0, 0]",
            "s.toml:5: `level.spawn.0.position` puts a player outside the bounds",
        ),
        ("[[seat]]\ncheat = 'lagswitch'", "s.toml:2: unknown name `lagswitch`; did you mean"),
        ("[[seat]]\ncheat_ms = 0", "s.toml:2: `seat.0.cheat_ms` must be from 1 to 2000"),
        ("[[seat]]\nuses = 'fire'", "s.toml:2: `seat.0.uses` can only have the keys teleport+"),
        ("[[seat]]\ncheat = 'early-abilities'", "s.toml:2: `seat.0.uses` must name the abilities"),
        ("[tuning.rifle]\nrange = 0", "s.toml:2: `tuning.rifle.range` must be from"),
    ] {
        let error = Scenario::from_toml("s.toml", text).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_tuning_file_is_laid_over_the_scenarios_own() {
    let mut scenario =
        Scenario::from_toml("s.toml", "[tuning.rifle]\ndamage = 7\nmagazine = 9").unwrap();
    scenario
        .override_tuning(&TomlFile::new("t.toml", "[rifle]\nmagazine = 3\ninterval = 0.3"))
        .unwrap();
    let whole =
        Scenario::from_toml("s.toml", "[tuning.rifle]\ndamage = 7\nmagazine = 3\ninterval = 0.3")
            .unwrap();
    assert_eq!(scenario.config, whole.config);
}

#[test]
fn a_tuning_file_is_checked_together_with_the_scenarios_own() {
    let eye_in = |text| {
        let mut scenario = Scenario::from_toml("s.toml", text).unwrap();
        let laid = scenario.override_tuning(&TomlFile::new("t.toml", "\nplayer.eye_height = 2"));
        laid.map(|()| scenario.config.tuning.player.eye_height.to_string())
    };
    assert_eq!(eye_in("tuning.player.height = 3").unwrap().parse(), Ok(2.0));
    let refusal = eye_in("").unwrap_err();
    assert!(refusal.line == Some(2) && refusal.to_string().contains("t.toml"), "{refusal}");
}

#[test]
fn a_tuning_that_is_no_table_is_refused_as_that() {
    for text in ["\n[[tuning]]\nrifle.damage = 3", "\ntuning = 5"] {
        let refusal = Scenario::from_toml("s.toml", text).unwrap_err();
        assert_eq!(refusal.line, Some(2));
        assert!(refusal.to_string().contains("`tuning` must be a table"), "{refusal}");
    }
}

#[test]
fn an_inline_level_is_the_level_of_its_file() {
    let inline = format!("[level]\n{}", retick_shooter::Level::builtin_toml("corner").unwrap());
    let read = |text: &str| Scenario::from_toml("s.toml", text).unwrap();
    assert_eq!(read(&inline), read("level = 'corner'"));
}

#[test]
fn seats_that_differ_in_role_link_or_cheat_are_told_apart() {
    for (seat, words) in [
        ("role = 'duelist'", "duelist"),
        ("role = 'holder'", "holder"),
        ("extra_rtt_ms = 40", "duelist, +40 ms"),
        ("cheat = 'lag-switch'", "duelist, cheat: lag-switch"),
    ] {
        let scenario =
            Scenario::from_toml("s.toml", &format!("[[seat]]\n[[seat]]\n{seat}")).unwrap();
        assert_eq!(scenario.seats().last().unwrap().to_string(), words);
        assert_eq!(scenario.has_equal_seats(), words == "duelist");
    }
}

#[test]
fn a_name_may_have_any_letter_case_and_spaces_around_it() {
    let read = |text: &str| Scenario::from_toml("s.toml", text).unwrap();
    let typed = "level = 'Corner'\nmode = 'Rounds'\nskill = 'Expert'\n[[seat]]\nrole = ' Duelist'\n\
                 uses = 'Teleport + recall'\ncheat = 'Lag-Switch'";
    assert_eq!(read(typed), read(&typed.to_lowercase().replace(" + ", "+").replace("' ", "'")));
    assert_eq!(Scenario::builtin_or_file("Corner-Peek").unwrap().name, "corner-peek");
}
