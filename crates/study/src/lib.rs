//! Compares network models on any game, and knows neither the shooter nor the command line.
//!
//! A [`Study`] is a plain value: a [`Subject`] that plays one match, the models, a [`Sweep`] of
//! links and settings, and seeds. Every model plays every seed, so differences are paired. Running
//! it gives a [`Report`] of figures with intervals, which is the same for any number of threads and
//! of [`Shard`]s. A [`GameSubject`] is a subject for any game, with no more glue. A [`decision`] is
//! made from several studies.
//!
//! Two kinds of table say what can be set and what is measured. A [`Setting`] is one row, and so is a
//! [`Metric`]. Every match of every game is played by one [`MatchLoop`].

mod advice;
mod checkpoint;
mod command_line;
pub mod decision;
mod error;
mod fold;
mod game;
mod links;
mod lobbies;
mod machine;
mod match_loop;
mod merge;
mod metric;
mod plan;
mod point;
mod preference;
mod record;
mod report;
mod run;
mod schedule;
mod sealed;
pub mod setting;
mod shard;
mod shareable;
mod statistics;
mod study;
mod subject;
mod sweep;
mod threads;
mod tune;
mod unit;
mod verdict;
mod words;

pub use checkpoint::CHECKPOINT_MAGIC;
pub use command_line::CommandLine;
pub use error::Error;
pub use fold::Fold;
pub use game::{EventLine, GameCounts, GameSubject, Sight};
pub use links::PlayerPlace;
pub use lobbies::{LobbyGroup, PopulationSummary, RegionSummary, WorstRtts};
pub use machine::{FrameMeter, MachineCounts, micros};
pub use match_loop::{MatchError, MatchLoop, Observer};
pub use merge::{Finished, ShardReport};
pub use metric::{Better, ExchangeRate, Metric, MetricRow, Term, Topic};
pub use plan::{CaptureRead, Plan, SeatRole, Skipped, Trial};
pub use point::{Point, nanos};
pub use preference::Preference;
pub use record::Recorder;
pub use report::{Difference, Figures, ModelResult, Report};
pub use run::{Options, Played, Progress};
pub use schedule::Schedule;
pub use sealed::Sealed;
pub use setting::{Override, Setting};
pub use shard::{Named, Part, Shard, in_order};
pub use shareable::locate_files;
pub use statistics::{Estimate, PairedRatios};
pub use study::Study;
pub use subject::{Conditions, Counts, Outline, Subject};
pub use sweep::Sweep;
pub use threads::Threads;
pub use tune::{Choice, Front, Tuning};
pub use unit::Unit;
pub use words::and;
use words::or;
