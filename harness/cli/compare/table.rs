//! A report as text for a terminal.

use super::report::{Figures, Outcome, Report};
use retick_compare::{Cause, Estimate, METRICS, Tally, Unit};
use retick_core::text::printable;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

const WIDTH: usize = 100;

type Count = (&'static str, &'static str, fn(&Tally) -> i64);

pub const OUTCOMES: [Count; 7] = [
    ("confirmed", "seen to hit, and it hit that target and zone", |t| t.confirmed),
    ("changed", "seen to hit, and it hit another zone or target", |t| t.changed),
    ("denied", "seen to hit, and it missed", |t| t.denied),
    ("gifted", "seen to miss, and it hit", |t| t.gifted),
    ("missed", "seen to miss, and it missed", |t| t.missed),
    ("voided", "seen to go off, and it was never fired", |t| t.voided),
    ("phantom", "never seen to go off, and it was fired", |t| t.phantom),
];

pub struct Table<'a>(pub &'a Report);

impl Display for Table<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (report, plan) = (self.0, &self.0.plan);
        let colon = if plan.description.is_empty() { "" } else { ": " };
        paragraph(f, "Scenario ", &format!("{}{colon}{}", plan.scenario, plan.description))?;
        let matches = format!(
            "{} of up to {} s for each model, {} bots, seed {}",
            plan.matches, plan.seconds, plan.players, plan.seed
        );
        paragraph(f, "Matches  ", &matches)?;
        for capture in &plan.captures {
            paragraph(f, "Capture  ", &format!("{}: {}", capture.file, capture.text))?;
            capture.warnings.iter().try_for_each(|warning| paragraph(f, "Warning  ", warning))?;
        }
        paragraph(f, "Peers    ", &plan.peers)?;
        for (outcomes, verdict) in report.points().zip(&report.verdict) {
            writeln!(f)?;
            paragraph(f, "Link     ", &outcomes[0].settings.link)?;
            paragraph(f, "Netcode  ", &outcomes[0].settings.netcode())?;
            grid(f, "", outcomes, |outcome| &outcome.figures)?;
            for (player, role) in plan.roles.iter().enumerate().take(outcomes[0].players.len()) {
                grid(f, &format!("Player {player} ({role})"), outcomes, |outcome| {
                    &outcome.players[player]
                })?;
            }
            writeln!(f)?;
            verdict.iter().try_for_each(|sentence| paragraph(f, "* ", sentence))?;
        }
        legend(f, report)
    }
}

fn grid(
    f: &mut Formatter<'_>,
    title: &str,
    outcomes: &[Outcome],
    pick: impl Fn(&Outcome) -> &Figures,
) -> fmt::Result {
    let row = |label: &str, cell: &dyn Fn(&Figures) -> String| -> Vec<String> {
        [label.to_owned()]
            .into_iter()
            .chain(outcomes.iter().map(|outcome| cell(pick(outcome))))
            .collect()
    };
    let mut rows = vec![
        [title.to_owned()]
            .into_iter()
            .chain(outcomes.iter().map(|o| o.model.to_string()))
            .collect(),
    ];
    rows.push(row("Shots", &|figures| figures.counts.shots.to_string()));
    rows.extend(OUTCOMES.map(|(name, _, count)| {
        row(&format!("  {name}"), &|figures| count(&figures.counts).to_string())
    }));
    rows.push(row("Disagreements", &|figures| {
        figures.counts.causes.values().sum::<i64>().to_string()
    }));
    for cause in causes(outcomes.iter().map(&pick)) {
        let count = |figures: &Figures| figures.counts.causes.get(&cause).unwrap_or(&0).to_string();
        rows.push(row(&format!("  {}", cause.label()), &count));
    }
    for (place, metric) in METRICS.iter().enumerate() {
        if outcomes.iter().any(|outcome| pick(outcome).metrics.0[place].is_some()) {
            let label = format!("{} ({})", metric.label, metric.unit.symbol());
            rows.push(row(&label, &|figures| cell(figures.metrics.0[place], metric.unit)));
        }
    }
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..=outcomes.len()).map(width).collect();
    writeln!(f)?;
    for row in &rows {
        write!(f, "{:1$}", row[0], widths[0])?;
        row.iter()
            .zip(&widths)
            .skip(1)
            .try_for_each(|(cell, width)| write!(f, "  {cell:>width$}"))?;
        writeln!(f)?;
    }
    Ok(())
}

/// The causes that occur, and always the one that should not.
fn causes<'a>(figures: impl Iterator<Item = &'a Figures>) -> BTreeSet<Cause> {
    figures
        .flat_map(|figures| figures.counts.causes.keys().copied())
        .chain([Cause::Unexplained])
        .collect()
}

/// The value, and the distance to the further end of its interval.
fn cell(estimate: Option<Estimate>, unit: Unit) -> String {
    let decimals = unit.decimals();
    match estimate {
        None => "-".to_owned(),
        Some(Estimate { value, interval: None, .. }) => format!("{value:.decimals$}"),
        Some(Estimate { value, interval: Some([low, high]), .. }) => {
            format!("{value:.decimals$} ±{:.decimals$}", (high - value).max(value - low))
        }
    }
}

fn legend(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let figures = || report.results.iter().map(|outcome| &outcome.figures);
    let measured = METRICS
        .iter()
        .enumerate()
        .filter(|(place, _)| figures().any(|f| f.metrics.0[*place].is_some()));
    let mut entries: Vec<_> = OUTCOMES.iter().map(|(name, meaning, _)| (*name, *meaning)).collect();
    entries.extend(causes(figures()).into_iter().map(|cause| (cause.label(), cause.meaning())));
    entries.extend(measured.map(|(_, metric)| (metric.label, metric.meaning)));
    writeln!(
        f,
        "\n\"Seen\" is the verdict of the shooter's own machine. ± gives the 95% interval over matches."
    )?;
    let width = entries.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    entries
        .iter()
        .try_for_each(|(name, meaning)| paragraph(f, &format!("  {name:width$}  "), meaning))
}

/// Text that may be the user's, wrapped, and indented under its lead.
fn paragraph(f: &mut Formatter<'_>, lead: &str, text: &str) -> fmt::Result {
    let mut column = lead.len();
    write!(f, "{lead}")?;
    for word in printable(text).split(' ') {
        let len = word.chars().count();
        if column > lead.len() && column + 1 + len > WIDTH {
            write!(f, "\n{:1$}", "", lead.len())?;
            column = lead.len();
        } else if column > lead.len() {
            write!(f, " ")?;
            column += 1;
        }
        write!(f, "{word}")?;
        column += len;
    }
    writeln!(f)
}
