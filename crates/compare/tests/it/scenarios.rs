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
