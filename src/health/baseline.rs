//! What is usual for one dog in one sign, and departures from it.
//!
//! A day is compared with what the baseline would give for the same hours, alone or in company as
//! it was. So a morning alone is not taken for a restless day, nor an afternoon for a listless one.

use jiff::civil::Date;

use super::Sign;
use super::day::{MIN_HOURS, Part, Reading, SETTINGS};
use super::sign::Scale;

/// The paper's three months.
pub(super) const BASELINE_DAYS: i64 = 90;
/// Fewer days cannot show how much a dog varies.
pub(super) const MIN_DAYS: usize = 7;
/// Days that are judged together, and so are kept out of the baseline.
const RECENT: usize = 3;
/// Observed days this far apart still follow each other, so that a long weekend ends no change.
pub(super) const MAX_GAP_DAYS: i64 = 4;
/// The baseline must hold this much of a setting to say what is usual in it.
const MIN_SETTING_HOURS: f64 = 1.5;
/// No day weighs more than this many spreads in the spread itself: a day at the beach is not usual.
const OUTLIER: f64 = 2.5;
/// The spread of `n` days is widened by this over `n`, since few days may be alike by chance.
const DOUBT: f64 = 4.0;

/// How much of a day's departure is taken to carry over to the next, and the days of evidence that
/// this guess counts for against the dog's own.
const CARRY_OVER: (f64, f64) = (0.3, 20.0);

/// In spreads, for a dog with that carry-over. A change is lasting after two days this far out...
const TWO_DAYS: f64 = 3.3;
/// ...or three that are each this far, and this far on average, none counting for more than the last.
const THREE_DAYS: [f64; 3] = [1.3, 2.6, 4.0];
/// It ends on the first day that is nearer than this.
const STILL_OUT: f64 = 1.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Departure {
    /// The value that was to be expected.
    pub usual: f64,
    /// How many spreads above that the day is. Below is negative.
    pub spreads: f64,
    /// The first day of a lasting change in a direction that can mean illness.
    pub since: Option<Date>,
}

struct Entry {
    date: Date,
    reading: Reading,
    departure: Option<Departure>,
}

/// One sign's last three months.
#[derive(Default)]
pub(super) struct Track(Vec<Entry>);

impl Track {
    /// Adds a day, in place of any of that date, and judges it if there is a baseline for it.
    pub fn push(&mut self, sign: Sign, date: Date, reading: Reading) -> Option<Departure> {
        self.0.retain(|entry| (1..=BASELINE_DAYS).contains(&days_between(entry.date, date)));
        self.0.push(Entry { date, reading, departure: None });
        let departure = self.judge(sign);
        self.0.last_mut()?.departure = departure;
        departure
    }

    /// The days that the newest was judged against.
    pub fn learned(&self) -> usize {
        self.0.len().saturating_sub(RECENT)
    }

    fn judge(&self, sign: Sign) -> Option<Departure> {
        let (earlier, recent) = self.0.split_at(self.learned());
        let baseline = Baseline::learn(sign, earlier)?;
        let (today, before) = recent.split_last()?;
        let (usual, spreads) = baseline.place(&today.reading)?;

        // Newest first, with today's direction as positive.
        let mut run = vec![(today.date, spreads.abs())];
        for entry in before.iter().rev() {
            let follows = days_between(entry.date, run[run.len() - 1].0) <= MAX_GAP_DAYS;
            let Some((_, then)) = baseline.place(&entry.reading).filter(|_| follows) else { break };
            run.push((entry.date, then * spreads.signum()));
        }
        let going_on = before.last().and_then(|entry| entry.departure).filter(|last| {
            run.len() > 1 && last.spreads * spreads > 0.0 && spreads.abs() >= STILL_OUT
        });
        let since =
            going_on.and_then(|last| last.since).or_else(|| onset(&run, baseline.streakiness));
        Some(Departure { usual, spreads, since: since.filter(|_| sign.worries(spreads > 0.0)) })
    }
}

/// The first day of `run`, if that is a lasting change.
fn onset(run: &[(Date, f64)], streakiness: f64) -> Option<Date> {
    let [each, mean, cap] = THREE_DAYS.map(|spreads| spreads * streakiness);
    let total: f64 = run.iter().map(|(_, spreads)| spreads.min(cap)).sum();
    match *run {
        [(_, a), (_, b), (first, c)] if a.min(b).min(c) >= each && total >= 3.0 * mean => {
            Some(first)
        }
        [(_, a), (first, b), ..] if a.min(b) >= TWO_DAYS * streakiness => Some(first),
        _ => None,
    }
}

pub(super) fn days_between(earlier: Date, later: Date) -> i64 {
    later.duration_since(earlier).as_hours() / 24
}

struct Baseline {
    scale: Scale,
    /// The sums of each setting.
    settings: [Part; SETTINGS],
    /// The median, and the spread, of how far days are from what their settings would give.
    centre: f64,
    spread: f64,
    /// How much more than is usual a run of days strays together by chance.
    streakiness: f64,
    /// How long a day is usually observed for.
    hours: f64,
}

/// A reading's parts in settings that the baseline knows, on its scale.
struct Comparison {
    expected: f64,
    excess: f64,
    hours: f64,
}

impl Baseline {
    fn learn(sign: Sign, days: &[Entry]) -> Option<Self> {
        let (scale, least_spread) = sign.scale();
        let mut settings = [Part::default(); SETTINGS];
        for part in days.iter().flat_map(|day| &day.reading.0) {
            settings[part.setting].amount += part.amount;
            settings[part.setting].hours += part.hours;
        }
        let mut baseline =
            Self { scale, settings, centre: 0.0, spread: 1.0, streakiness: 1.0, hours: 0.0 };
        let days: Vec<_> = days.iter().filter_map(|day| baseline.compare(&day.reading)).collect();
        if days.len() < MIN_DAYS {
            return None;
        }
        baseline.centre = median(days.iter().map(|day| day.excess).collect());
        baseline.hours = median(days.iter().map(|day| day.hours).collect());
        let mut strays: Vec<_> = days.iter().map(|day| baseline.spreads(day)).collect();
        // For a normal distribution, this times the median distance is the standard deviation.
        let rough =
            (1.4826 * median(strays.iter().map(|stray| stray.abs()).collect())).max(least_spread);
        strays.iter_mut().for_each(|stray| *stray = stray.clamp(-OUTLIER * rough, OUTLIER * rough));
        let (count, squares) =
            (days.len() as f64, strays.iter().map(|stray| stray * stray).sum::<f64>());
        let spread = (squares / count).sqrt() * (1.0 + DOUBT / count);
        let streakiness = streakiness(&strays, squares);
        Some(Self { spread: spread.max(least_spread), streakiness, ..baseline })
    }

    /// The usual value for such a day, and how many spreads above it this one is.
    fn place(&self, reading: &Reading) -> Option<(f64, f64)> {
        let day = self.compare(reading)?;
        Some((self.scale.undo(day.expected + self.centre), self.spreads(&day)))
    }

    fn compare(&self, reading: &Reading) -> Option<Comparison> {
        let (mut amount, mut expected, mut hours) = (0.0, 0.0, 0.0);
        for part in &reading.0 {
            let known = self.settings[part.setting];
            if known.hours >= MIN_SETTING_HOURS {
                amount += part.amount;
                expected += part.hours * known.amount / known.hours;
                hours += part.hours;
            }
        }
        (hours >= MIN_HOURS).then(|| {
            let expected = self.scale.apply(expected / hours);
            Comparison { expected, excess: self.scale.apply(amount / hours) - expected, hours }
        })
    }

    /// A short day varies more by chance, so it must be further out to count the same.
    fn spreads(&self, day: &Comparison) -> f64 {
        (day.excess - self.centre) / self.spread * (day.hours / self.hours).min(1.0).sqrt()
    }
}

/// How much the mean of three days varies for this dog, against one with the assumed carry-over.
/// A dog whose days come in streaks would otherwise be flagged for each streak.
fn streakiness(strays: &[f64], squares: f64) -> f64 {
    let ((assumed, worth), count) = (CARRY_OVER, strays.len() as f64);
    let products: f64 = strays.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let seen = (products / squares.max(f64::EPSILON)).max(0.0);
    let carry_over = (seen * count + assumed * worth) / (count + worth);
    let variance = |carry_over: f64| 3.0 + 4.0 * carry_over + 2.0 * carry_over.powi(2);
    (variance(carry_over) / variance(assumed)).sqrt()
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
