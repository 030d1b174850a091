//! A report as text for a terminal.

use crate::layout::{Text, row};
use retick_core::text::printable;
use retick_study::{Estimate, Figures, Metric, ModelResult, Report, Term, Topic, Tuning, Unit};

/// The count of the ledger's rows, where a game has a ledger.
const ROWS: &str = "shots";

/// The headline figures and the verdict, or with `explain` every figure and what it means.
pub fn report(report: &Report, explain: bool) -> Text {
    let mut text = results(report, explain);
    text.gap();
    match explain {
        true => legend(&mut text, report),
        false => {
            text.paragraph("", "--explain gives every figure and count, and says what each means.")
        }
    }
    text
}

/// [`report`] without its last paragraph, for a command that has no `--explain`.
pub fn results(report: &Report, explain: bool) -> Text {
    let mut text = Text::default();
    let plan = &report.plan;
    let colon = if plan.description.is_empty() { "" } else { ": " };
    text.paragraph("Scenario ", &format!("{}{colon}{}", plan.scenario, plan.description));
    let most = if plan.precision.is_some() { "at most " } else { "" };
    let matches = format!(
        "{most}{} of up to {} s for each model, {} {}, seed {}",
        plan.matches, plan.seconds, plan.players, plan.who_plays, plan.seed
    );
    text.paragraph("Matches  ", &matches);
    for capture in &plan.captures {
        text.paragraph("Capture  ", &format!("{}: {}", capture.file, capture.text));
        capture.warnings.iter().for_each(|warning| text.paragraph("Warning  ", warning));
    }
    plan.skipped.iter().for_each(|skipped| text.paragraph("Skipped  ", &skipped.to_string()));
    plan.population.iter().for_each(|it| text.paragraph("Lobbies  ", &format!("from {it}")));
    text.paragraph("Peers    ", &plan.peers);
    plan.host().iter().for_each(|host| text.paragraph("Host     ", host));
    for (place, (results, verdict)) in report.points().zip(&report.verdict).enumerate() {
        text.0.extend((plan.points.len() > 1).then(String::new));
        text.paragraph("Link     ", &plan.points[place].link);
        text.paragraph("Settings ", &report.statement(place));
        let grid = Grid { report, results, explain };
        grid.figures(&mut text, "", |result| &result.figures);
        if explain || plan.command.contains(" --per-player") {
            for player in 0..results[0].players.len() {
                grid.figures(&mut text, &grid.player(player), |result| &result.players[player]);
            }
        } else if plan.per_player {
            grid.players(&mut text);
        }
        text.gap();
        verdict.iter().for_each(|sentence| text.paragraph("* ", sentence));
    }
    text
}

struct Grid<'a> {
    report: &'a Report,
    results: &'a [ModelResult],
    explain: bool,
}

impl Grid<'_> {
    fn head(&self, title: &str) -> Vec<String> {
        row(title, self.results.iter().map(|result| result.model.to_string()))
    }

    fn player(&self, player: usize) -> String {
        format!("Player {player} ({})", printable(&self.report.plan.roles[player]))
    }

    fn figures(&self, text: &mut Text, title: &str, pick: impl Fn(&ModelResult) -> &Figures) {
        let all = || self.results.iter().map(&pick);
        let line = |label: &str, cell: &dyn Fn(&Figures) -> String| row(label, all().map(cell));
        let mut rows = vec![self.head(title)];
        let [ends, causes] = &self.report.ledger_terms;
        if !ends.is_empty() {
            rows.push(line("Shots", &|figures| figures.count(ROWS).to_string()));
        }
        if self.explain && !ends.is_empty() {
            for Term { key, label, .. } in ends {
                rows.push(line(&format!("  {label}"), &|figures| figures.count(key).to_string()));
            }
            let disputes =
                |it: &Figures| causes.iter().map(|cause| it.cause(&cause.key)).sum::<i64>();
            rows.push(line("Disputed shots", &|figures| disputes(figures).to_string()));
        }
        for Term { key, label, .. } in occurring(self.report, all().filter(|_| self.explain)) {
            rows.push(line(&format!("  {label}"), &|figures| figures.cause(key).to_string()));
        }
        for metric in &self.report.metrics {
            let key = metric.key();
            let unit = metric.unit;
            let is_detailed = self.explain || metric.ranks();
            let has_topic =
                metric.is_relevant && metric.topic.is_some_and(|topic| topic != Topic::Score);
            if !(is_detailed || has_topic) || all().all(|figures| figures.metric(key).is_none()) {
                continue;
            }
            rows.push(line(&metric.heading(), &|figures| value(figures.metric(key), unit)));
            let is_zero = |figures: &Figures| figures.metric(key).is_none_or(|it| it.value == 0.0);
            if !self.explain && all().all(is_zero) {
                continue;
            }
            if is_detailed && all().any(|figures| ends_of(figures.metric(key), unit).is_some()) {
                let cell = |it: &Figures| ends_of(it.metric(key), unit).unwrap_or("too few".into());
                rows.push(line("  95% interval", &cell));
            }
            if is_detailed && unit == Unit::Percent {
                let cell = |it: &Figures| format!("{} of {}", it.ratio(key)[0], it.ratio(key)[1]);
                rows.push(line("  counted", &cell));
            }
        }
        text.gap();
        text.table(&rows);
    }

    /// One line for each player, with the first headline share and the first headline time.
    fn players(&self, text: &mut Text) {
        let metrics: Vec<_> = self.report.personal().collect();
        let mut rows = vec![self.head("")];
        for player in 0..self.results[0].players.len() {
            let cell = |result: &ModelResult| {
                let value =
                    |it: &&Metric| value(result.players[player].metric(&it.term.key), it.unit);
                metrics.iter().map(value).collect::<Vec<_>>().join(" / ")
            };
            rows.push(row(self.player(player), self.results.iter().map(cell)));
        }
        text.gap();
        text.paragraph("", &metrics.iter().map(|it| it.heading()).collect::<Vec<_>>().join(" / "));
        text.table(&rows);
    }
}

fn value(estimate: Option<Estimate>, unit: Unit) -> String {
    estimate.map_or("-".to_owned(), |estimate| unit.number(estimate.value))
}

fn ends_of(estimate: Option<Estimate>, unit: Unit) -> Option<String> {
    Some(estimate?.interval?.map(|end| unit.number(end)).join(" to "))
}

/// The causes that occur, and always the one that should not.
fn occurring<'a>(
    report: &'a Report,
    figures: impl Iterator<Item = &'a Figures> + Clone,
) -> impl Iterator<Item = &'a Term> {
    report.ledger_terms[1].iter().filter(move |Term { key, .. }| {
        key == "unexplained" || figures.clone().any(|figures| figures.cause(key) > 0)
    })
}

fn legend(text: &mut Text, report: &Report) {
    let figures = || report.results.iter().map(|result| &result.figures);
    let measured = report.metrics.iter().map(|metric| &metric.term);
    let measured = measured.filter(|term| figures().any(|it| it.metric(&term.key).is_some()));
    let terms = report.ledger_terms[0].iter().chain(occurring(report, figures())).chain(measured);
    let models = report.plan.models.iter().map(|model| (model.name(), model.description()));
    let entries: Vec<_> = models.chain(terms.map(|term| (&*term.label, &*term.meaning))).collect();
    text.paragraph(
        "",
        "\"Seen\" is what a player's own machine showed. Intervals are over matches.",
    );
    let width = entries.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    for (name, meaning) in entries {
        text.paragraph(&format!("  {name:width$}  "), meaning);
    }
}

/// Each model's Pareto front, and the flags of the balanced choices.
pub fn tuning(tuning: &Tuning) -> Text {
    let mut text = Text::default();
    let about = "each model's Pareto front: no setting that was tried is better in every column. The \
                 figures are from seeds that the search did not play.";
    text.paragraph("Tuning   ", about);
    let letters = || ('A'..).zip(&tuning.metrics);
    for (letter, metric) in letters() {
        text.paragraph(&format!("  {letter}      "), &metric.heading());
    }
    text.paragraph(
        "  *      ",
        &format!("the balanced choice. In the search it had {}", tuning.rule),
    );
    let mut rows = vec![row("", letters().map(|(letter, _)| letter.to_string()))];
    for front in &tuning.fronts {
        rows.push(row(format!("{}, of {} tried", front.model, front.tried), []));
        for (place, choice) in front.choices.iter().enumerate() {
            let mark = if place == 0 { '*' } else { ' ' };
            let flags = if choice.flags.is_empty() { "(no flags)" } else { &choice.flags };
            let cells = tuning.metrics.iter().map(|it| value(choice.metric(&it.term.key), it.unit));
            rows.push(row(format!("{mark} {flags}"), cells));
        }
    }
    text.gap();
    text.table(&rows);
    for (letter, metric) in letters().filter(|(_, it)| it.ranks()) {
        let mut choices = tuning.fronts.iter().flat_map(|front| &front.choices);
        if choices.all(|choice| choice.metric(&metric.term.key).is_none_or(|it| it.value == 0.0)) {
            text.paragraph(
                "",
                &format!("{letter} is 0 throughout: another scenario may give occasion for it."),
            );
        }
    }
    if !tuning.overrides.is_empty() {
        let overrides: Vec<_> = tuning.overrides.iter().map(ToString::to_string).collect();
        text.gap();
        text.paragraph("In place of --tune: ", &format!("--set {}", overrides.join(" --set ")));
    }
    text.gap();
    text
}
