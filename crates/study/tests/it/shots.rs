//! The counts and the setting of the synthetic subjects.

use retick_study::setting::{Scope, Values};
use retick_study::{Counts, Metric, Setting, Topic, Unit};
use serde::{Deserialize, Serialize};

pub const WIND: Setting = Setting {
    key: "wind",
    flag: "wind",
    label: "wind",
    scope: Scope::Game,
    values: Values::Number("m/s", [0.0, 100.0]),
    ..Setting::PLAIN
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shots {
    pub shots: i64,
    pub misses: i64,
    pub wait_micros: i64,
}

impl Counts for Shots {
    fn add(&mut self, other: &Shots) {
        self.shots += other.shots;
        self.misses += other.misses;
        self.wait_micros += other.wait_micros;
    }

    fn ticks(&self) -> i64 {
        self.shots
    }

    fn ratios(&self) -> Vec<(Metric, [i64; 2])> {
        let misses = Metric::new("misses", "Misses", Unit::Percent, "").about(Topic::Shooter);
        let wait = Metric::new("wait", "Wait", Unit::Millis, "").about(Topic::Shooter);
        vec![
            (misses.worth(1.0, ""), [self.misses, self.shots]),
            (wait.worth(10.0, ""), [self.wait_micros, self.shots]),
        ]
    }
}
