//! The accuracy tables: figures with their counts and intervals, and confusion matrices.

use std::fmt::{self, Display};

use serde::Serialize;

/// Standard deviations that hold 95% of a normal distribution.
const Z: f64 = 1.96;

#[derive(Debug, Default)]
pub struct Report {
    pub rows: Vec<Row>,
    pub matrices: Vec<(String, Confusion)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// The figure's name in `models/figures.toml`.
    pub key: String,
    pub title: String,
    pub value: f64,
    /// The 95% interval.
    pub interval: (f64, f64),
    /// What was counted.
    pub counts: String,
    pub unit: Unit,
    pub lower_is_better: bool,
    pub target: Option<f64>,
    pub reference: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Share,
    PerHour,
    PerYear,
}

/// Counts with a row for each true label and a column for each guess.
#[derive(Clone, Debug, Serialize)]
pub struct Confusion {
    labels: Vec<String>,
    counts: Vec<Vec<usize>>,
}

impl Report {
    pub fn add(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub fn matrix(&mut self, title: &str, confusion: Confusion) {
        self.matrices.push((title.to_owned(), confusion));
    }
}

impl Row {
    /// A share that was not simply counted, with an interval of the caller's.
    pub fn new(key: &str, title: &str, value: f64, interval: (f64, f64), counts: String) -> Self {
        Self {
            key: key.to_owned(),
            title: title.to_owned(),
            value,
            interval,
            counts,
            unit: Unit::Share,
            lower_is_better: false,
            target: None,
            reference: None,
        }
    }

    /// `hits` out of `total`, with Wilson's interval.
    pub fn share(key: &str, title: &str, hits: usize, total: usize) -> Self {
        let n = total.max(1) as f64;
        let share = hits as f64 / n;
        let centre = share + Z * Z / (2.0 * n);
        let reach = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt();
        let [low, high] = [centre - reach, centre + reach].map(|end| end / (1.0 + Z * Z / n));
        Self::new(key, title, share, (low.max(0.0), high.min(1.0)), format!("{hits} of {total}"))
    }

    /// The share of `cases` that are true.
    pub fn tally(key: &str, title: &str, cases: impl IntoIterator<Item = bool>) -> Self {
        let count = |(hits, total), hit: bool| (hits + usize::from(hit), total + 1);
        let (hits, total) = cases.into_iter().fold((0, 0), count);
        Self::share(key, title, hits, total)
    }

    /// Unwanted `events` in `hours`, with the score interval of a Poisson count.
    pub fn per_hour(key: &str, title: &str, events: usize, hours: f64) -> Self {
        Self::rate(key, title, events, (hours, "h"), Unit::PerHour)
    }

    pub fn per_year(key: &str, title: &str, events: usize, years: f64) -> Self {
        Self::rate(key, title, events, (years, "years"), Unit::PerYear)
    }

    fn rate(key: &str, title: &str, events: usize, (time, of): (f64, &str), unit: Unit) -> Self {
        let count = events as f64;
        let (centre, reach) = (count + Z * Z / 2.0, Z * (count + Z * Z / 4.0).sqrt());
        let interval = ((centre - reach).max(0.0) / time, (centre + reach) / time);
        let row =
            Self::new(key, title, count / time, interval, format!("{events} in {time:.1} {of}"));
        Self { unit, ..row }.lower_is_better()
    }

    pub fn lower_is_better(self) -> Self {
        Self { lower_is_better: true, ..self }
    }

    pub fn at_least(self, target: f64) -> Self {
        Self { target: Some(target), ..self }
    }

    pub fn at_most(self, target: f64) -> Self {
        Self { target: Some(target), ..self.lower_is_better() }
    }

    pub fn reference(self, reference: &str) -> Self {
        Self { reference: Some(reference.to_owned()), ..self }
    }

    /// How far it is on the wrong side of `mark`: zero or less if it is no worse.
    pub fn shortfall(&self, mark: f64) -> f64 {
        if self.lower_is_better { self.value - mark } else { mark - self.value }
    }

    pub fn show(&self, value: f64) -> String {
        match self.unit {
            Unit::Share => format!("{:.1}%", value * 100.0),
            Unit::PerHour => format!("{value:.1}/h"),
            Unit::PerYear => format!("{value:.2}/year"),
        }
    }

    fn cells(&self) -> Vec<String> {
        let verdict = |target| if self.shortfall(target) > 0.0 { "missed" } else { "met" };
        let target = self.target.map(|target| format!("{} {}", self.show(target), verdict(target)));
        vec![
            self.title.clone(),
            self.show(self.value),
            format!("{} to {}", self.show(self.interval.0), self.show(self.interval.1)),
            self.counts.clone(),
            target.unwrap_or_default(),
            self.reference.clone().unwrap_or_default(),
        ]
    }
}

impl Confusion {
    pub fn new(labels: &[&str]) -> Self {
        let counts = vec![vec![0; labels.len()]; labels.len()];
        Self { labels: labels.iter().map(|&label| label.to_owned()).collect(), counts }
    }

    pub fn add(&mut self, truth: usize, guess: usize) {
        self.counts[truth][guess] += 1;
    }

    pub fn correct(&self) -> usize {
        self.counts.iter().enumerate().map(|(label, guesses)| guesses[label]).sum()
    }

    pub fn total(&self) -> usize {
        self.counts.iter().flatten().sum()
    }

    /// Over the labels that have examples.
    pub fn mean_recall(&self) -> f64 {
        let recall = |(label, guesses): (usize, &Vec<usize>)| {
            let total: usize = guesses.iter().sum();
            (total > 0).then(|| guesses[label] as f64 / total as f64)
        };
        let recalls: Vec<f64> = self.counts.iter().enumerate().filter_map(recall).collect();
        recalls.iter().sum::<f64>() / recalls.len().max(1) as f64
    }
}

/// As Markdown, ready for the model card.
impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let header = ["Measure", "Result", "95% interval", "Counts", "Target", "Reference"];
        table(f, header.map(String::from).into(), self.rows.iter().map(Row::cells))?;
        self.matrices.iter().try_for_each(|(title, matrix)| write!(f, "\n{title}\n\n{matrix}"))
    }
}

impl Display for Confusion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let header = ["truth \\ guess".to_owned()].into_iter().chain(self.labels.clone());
        let rows = self.labels.iter().zip(&self.counts).map(|(label, guesses)| {
            [label.clone()].into_iter().chain(guesses.iter().map(usize::to_string)).collect()
        });
        table(f, header.collect(), rows)
    }
}

fn table(
    f: &mut fmt::Formatter,
    header: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
) -> fmt::Result {
    let mut rows: Vec<_> = [header].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    for row in rows {
        row.iter().zip(&widths).try_for_each(|(cell, width)| write!(f, "| {cell:width$} "))?;
        writeln!(f, "|")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_has_wilsons_interval_and_a_verdict() {
        let cells = Row::share("k", "t", 81, 263).at_least(0.31).cells();
        assert_eq!(cells[1..5], ["30.8%", "25.5% to 36.6%", "81 of 263", "31.0% missed"]);
    }

    #[test]
    fn no_events_still_leave_room_for_some() {
        let cells = Row::per_hour("k", "t", 0, 2.0).at_most(2.0).cells();
        assert_eq!(cells[1..5], ["0.0/h", "0.0/h to 1.9/h", "0 in 2.0 h", "2.0/h met"]);
    }

    #[test]
    fn mean_recall_weighs_a_rare_label_like_a_common_one() {
        let mut confusion = Confusion::new(&["bark", "howl", "absent"]);
        (0..9).for_each(|_| confusion.add(0, 0));
        confusion.add(1, 0);
        assert_eq!((confusion.correct(), confusion.total(), confusion.mean_recall()), (9, 10, 0.5));
    }
}
