//! The points of a sweep: one link and one tuning of the netcode each.

use super::args::Args;
use anyhow::ensure;
use retick_core::Nanos;
use retick_net::capture::Capture;
use retick_net::link::{Chance, Link, Network};
use retick_net::{Model, RewindBy, Settings};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub const MAX_POINTS: usize = 10_000;
const DEFAULT_RTT_MS: f64 = 80.0;

/// What is set at one point. `None` is automatic, or is not known of a capture or link file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The link in words.
    pub link: String,
    /// The median, for a capture or link file.
    pub rtt_ms: f64,
    pub jitter_ms: Option<f64>,
    pub loss_percent: Option<f64>,
    pub tick_rate: u32,
    pub snapshot_rate: Option<u32>,
    pub input_delay: u32,
    pub prediction_window: Option<u32>,
    pub interpolation_ms: Option<f64>,
    pub smoothing_ms: f64,
    pub rewind_cap_ms: Option<f64>,
    pub rewind_by: RewindBy,
}

pub fn nanos(millis: f64) -> Nanos {
    Nanos((millis * 1e6).round() as i64)
}

impl Point {
    pub fn settings(&self, model: Model) -> Settings {
        let mut settings = Settings::new(model);
        settings.input_delay = self.input_delay;
        settings.prediction_window = self.prediction_window;
        settings.snapshot_rate = self.snapshot_rate;
        settings.interpolation = self.interpolation_ms.map(nanos);
        settings.rewind_by = self.rewind_by;
        settings
    }

    /// The netcode's tuning in words.
    pub fn netcode(&self) -> String {
        let parts = [
            Some(format!("{} Hz", self.tick_rate)),
            self.snapshot_rate.map(|rate| format!("snapshots at {rate} Hz")),
            Some(format!("input delay {} ticks", self.input_delay)),
            self.prediction_window.map(|ticks| format!("prediction window {ticks} ticks")),
            Some(
                self.interpolation_ms
                    .map_or("adaptive interpolation".into(), |ms| format!("interpolation {ms} ms")),
            ),
            Some(format!("smoothing {} ms", self.smoothing_ms)),
            self.rewind_cap_ms.map(|ms| format!("rewind cap {ms} ms")),
            (self.rewind_by != RewindBy::Stamp).then(|| format!("rewind by {}", self.rewind_by)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

type Linked = (Point, Network);

/// Every combination of the listed values with its network, and the names of the fields that vary.
/// The flag that comes first in the help varies slowest.
pub fn sweep(args: &Args) -> anyhow::Result<(Vec<Linked>, Vec<String>)> {
    let (link, netcode) = (&args.link, &args.netcode);
    let capture = link.trace.as_ref().map(Capture::read).transpose()?.map(Arc::new);
    let file = link.link.as_ref().map(Network::preset_or_file).transpose()?;
    let synthetic = (capture.is_none() && file.is_none()).then_some(0.0);
    let mut sweep = Sweep {
        varied: Vec::new(),
        points: vec![Point {
            link: String::new(),
            rtt_ms: DEFAULT_RTT_MS,
            jitter_ms: synthetic,
            loss_percent: synthetic,
            tick_rate: 60,
            snapshot_rate: None,
            input_delay: 0,
            prediction_window: None,
            interpolation_ms: None,
            smoothing_ms: retick_compare::Screen::DEFAULT_SMOOTHING.as_millis_f64(),
            rewind_cap_ms: None,
            rewind_by: RewindBy::Stamp,
        }],
    };
    macro_rules! vary {
        ($($field:ident: $values:expr;)*) => {
            $(sweep.vary(stringify!($field), &$values, |point, value| point.$field = value.into())?;)*
        };
    }
    vary! {
        rtt_ms: link.rtt;
        jitter_ms: link.jitter;
        loss_percent: link.loss;
        tick_rate: netcode.tick_rate;
        input_delay: netcode.input_delay;
        prediction_window: netcode.prediction_window;
        snapshot_rate: netcode.snapshot_rate;
        interpolation_ms: netcode.interpolation;
        smoothing_ms: netcode.smoothing;
        rewind_cap_ms: netcode.rewind_cap;
        rewind_by: netcode.rewind_by;
    }
    let with_network = |mut point: Point| {
        let chance = |percent: Option<f64>| Chance::from_percent(percent.unwrap_or(0.0));
        let base = capture
            .clone()
            .map_or_else(|| Link::symmetric(nanos(point.rtt_ms)), Link::from_capture);
        let flagged = base
            .with_jitter(nanos(point.jitter_ms.unwrap_or(0.0)))
            .with_loss(chance(point.loss_percent)?)
            .with_burst(nanos(link.burst.unwrap_or(0.0)))
            .with_reorder(chance(link.reorder)?)
            .with_duplicates(chance(link.duplicate)?);
        let network = file.clone().unwrap_or_else(|| Network::uniform(flagged));
        point.link = network.to_string();
        if synthetic.is_none() {
            point.rtt_ms = network.default_link().typical_rtt().as_millis_f64();
        }
        anyhow::Ok((point, network))
    };
    Ok((sweep.points.into_iter().map(with_network).collect::<Result<_, _>>()?, sweep.varied))
}

struct Sweep {
    points: Vec<Point>,
    varied: Vec<String>,
}

impl Sweep {
    fn vary<T: Copy>(
        &mut self,
        field: &str,
        values: &[T],
        set: impl Fn(&mut Point, T),
    ) -> anyhow::Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let count = self.points.len().saturating_mul(values.len());
        ensure!(
            count <= MAX_POINTS,
            "the lists make {count} or more combinations, and the limit is {MAX_POINTS}"
        );
        let with = |point: &Point, value: &T| {
            let mut point = point.clone();
            set(&mut point, *value);
            point
        };
        self.points = self
            .points
            .iter()
            .flat_map(|point| values.iter().map(|value| with(point, value)))
            .collect();
        self.varied.extend((values.len() > 1).then(|| field.to_owned()));
        Ok(())
    }
}
