//! Prints retick's speed beside its peers and its targets, as a Markdown table.
//!
//! Usage: `retick-peers RETICK [GROUP...]`, where `RETICK` is a release binary. `scripts/bench`
//! builds both and runs this.

mod bare;
mod command;
mod matches;
mod oracle;
#[path = "../../scenes/mod.rs"]
mod scenes;
mod table;
mod timing;
mod world;

use anyhow::{Context, Result, ensure};
use std::path::Path;

type Group = fn(&Path) -> Result<()>;

const GROUPS: [(&str, Group); 7] = [
    ("world", |_| world::measure()),
    ("oracle", |_| oracle::measure()),
    ("tick", |_| matches::tick()),
    ("matches", |_| matches::measure()),
    ("shapes", |_| matches::shapes()),
    ("jobs", command::jobs),
    ("scale", command::scale),
];

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (retick, chosen) = args.split_first().context("usage: retick-peers RETICK [GROUP...]")?;
    let names = GROUPS.map(|(name, _)| name);
    for name in chosen {
        ensure!(names.contains(&&**name), "`{name}` is none of {}", names.join(", "));
    }
    table::begin();
    for (name, measure) in GROUPS {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            measure(Path::new(retick)).context(name)?;
        }
    }
    Ok(())
}
