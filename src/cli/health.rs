//! The health commands. They work with the server up or down.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::context::Context;
use super::{camera, files, models};
use crate::affect::spell_out;
use crate::health::motion::{self, Recording};
use crate::health::sheet::{self, BadRow, DateOrder, Row};
use crate::health::{Assessment, assess_rows, collar, record};
use crate::media::Area;
use crate::store::health::{Bowl, Imported};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Collar counts to score without storing them: CSV with the columns dog, date,
    /// scratches_per_hour, licks_per_hour, swallows_per_hour and sleep_hours
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// With no file: whose stored days to show [default: the household's dog]
    #[arg(long, value_name = "NAME", conflicts_with = "files")]
    dog: Option<String>,
    /// With no file: how many days to show
    #[arg(long, default_value_t = 7, conflicts_with = "files")]
    days: u16,
}

#[derive(clap::Args)]
struct Reading {
    /// How to read dates such as 01/02/2026, if the file does not show it
    #[arg(long, value_name = "ORDER")]
    dates: Option<DateOrder>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Store collar counts from a CSV file. A day that is already stored is replaced
    Import {
        file: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
    /// Turn a collar's raw accelerometer samples into rest and activity
    Motion {
        /// CSV with the columns ax, ay and az
        file: PathBuf,
        /// Samples a second
        #[arg(long, default_value_t = motion::RATE)]
        rate: u32,
        /// Store it, as having begun then, such as 2026-03-01T08:00+01:00
        #[arg(long, value_name = "TIME")]
        start: Option<Timestamp>,
        /// Whose it is [default: the household's dog]
        #[arg(long, value_name = "NAME", requires = "start")]
        dog: Option<String>,
    },
    /// Mark the bowl in a camera's picture, so that visits to it are counted
    Bowl {
        #[arg(required_unless_present = "none", requires = "area")]
        camera: Option<String>,
        /// Its edges, as fractions of the picture
        #[arg(value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = camera::parse_area)]
        area: Option<Area>,
        /// Stop counting visits
        #[arg(long, conflicts_with = "camera")]
        none: bool,
    },
    /// Delete all that was stored from one dog's collar
    Forget { dog: String },
    /// Measure the score against the paper's vets and on simulated dogs
    Eval {
        /// A data folder whose collar/ holds raw recordings, to measure those too
        #[arg(value_name = "DIR")]
        data: Option<PathBuf>,
        /// How many dogs to simulate for each figure
        #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..))]
        dogs: u16,
    },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.action {
        None if args.files.is_empty() => {
            let record = record::read(&context.store()?, args.dog.as_deref(), args.days)?;
            record.days.iter().try_for_each(|day| print(&record.dog, day, context))
        }
        None => score(&args.files, args.reading.dates, context),
        Some(Action::Import { file, reading }) => {
            import(&file, reading.dates.or(args.reading.dates), context)
        }
        Some(Action::Motion { file, rate, start, dog }) => follow(&file, rate, start, dog, context),
        Some(Action::Bowl { camera, area, .. }) => {
            let bowl = camera.zip(area).map(|(camera, area)| Bowl { camera, area });
            context.store()?.set_bowl(bowl.as_ref())?;
            review(context)?;
            let state = if bowl.is_some() { "are" } else { "are not" };
            context.print(
                &json!({ "bowl": bowl }),
                format!("Visits to the bowl {state} being counted."),
            )
        }
        Some(Action::Forget { dog }) => {
            ensure!(context.store()?.forget_collar(&dog)?, "no collar is named {dog:?}");
            review(context)?;
            context
                .print(&json!({ "forgotten": dog }), format!("Deleted the collar data of {dog}."))
        }
        Some(Action::Eval { data, dogs }) => models::print(
            &crate::training::health::evaluate(dogs.into(), data.as_deref())?,
            context,
        ),
    }
}

fn score(paths: &[PathBuf], dates: Option<DateOrder>, context: &Context) -> Result<()> {
    let mut all_read = true;
    for path in paths {
        let rows = match read(path, dates) {
            Ok(rows) => rows,
            Err(error) => {
                all_read = false;
                files::print_failure(context, path, &error)?;
                continue;
            }
        };
        let good: Vec<_> = rows.iter().filter_map(|row| row.day.as_ref().ok()).collect();
        all_read &= good.len() == rows.len();
        let mut assessments = assess_rows(&good).into_iter();
        for Row { line, day } in &rows {
            match day {
                Ok(day) => {
                    print(&day.dog, &assessments.next().context("a row was not scored")?, context)?
                }
                Err(error) => {
                    let bad = BadRow::new(*line, error);
                    eprintln!("{}: {}", path.display(), bad.error);
                    if context.json {
                        context.print(&json!({ "path": path.to_string_lossy(), "line": line, "error": bad.error }), "")?;
                    }
                }
            }
        }
    }
    ensure!(all_read, "the rows or files named above were not scored");
    Ok(())
}

fn import(path: &Path, dates: Option<DateOrder>, context: &Context) -> Result<()> {
    let rows = read(path, dates).with_context(|| path.display().to_string())?;
    let (days, bad) = sheet::for_import(rows, record::today());
    let imported @ Imported { added, changed, unchanged } =
        context.store()?.import_collar_days(&days)?;
    review(context)?;
    bad.iter().for_each(|bad| eprintln!("{}: {}", path.display(), bad.error));
    let mut line = json!(imported);
    line["bad"] = json!(bad);
    context.print(
        &line,
        format!("Days: {added} added, {changed} changed, {unchanged} already stored."),
    )?;
    ensure!(bad.is_empty(), "the rows named above were left out");
    Ok(())
}

fn follow(
    path: &Path,
    rate: u32,
    start: Option<Timestamp>,
    dog: Option<String>,
    context: &Context,
) -> Result<()> {
    let samples = open(path).and_then(motion::read).with_context(|| path.display().to_string())?;
    let recording = Recording::new(&samples, rate)?;
    if let Some(start) = start {
        let store = context.store()?;
        let dog = dog.map_or_else(|| record::own_dog(&store), |dog| collar::name(&dog))?;
        store.import_motion(&dog, recording.span(start, Timestamp::now())?, &recording.minutes)?;
        review(context)?;
    }
    let total = recording.total();
    let [resting, active] =
        [total.resting, total.active].map(|seconds| spell_out(Duration::from_secs(seconds.into())));
    let kept = if start.is_some() { "Stored." } else { "To store it, give --start." };
    context.print(&total, format!("Resting for {resting}, active for {active}. {kept}"))
}

fn open(path: &Path) -> Result<File> {
    File::open(path).context("cannot open the file")
}

fn read(path: &Path, dates: Option<DateOrder>) -> Result<Vec<Row>> {
    sheet::read(open(path)?, dates)
}

/// Has a running server act on the change now. One that starts later does so by itself.
fn review(context: &Context) -> Result<()> {
    context
        .server()
        .map_or(Ok(()), |server| server.post::<Value>("/api/health/review", &()).map(drop))
}

fn print(dog: &str, day: &Assessment, context: &Context) -> Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        dog: &'a str,
        #[serde(flatten)]
        day: &'a Assessment,
    }
    let verdict = match day.score.zip(day.range) {
        Some((score, [low, high])) => {
            let advice = if day.see_vet == Some(true) { ": see a vet" } else { "" };
            format!("{score} of 10 (range {low} to {high}){advice}")
        }
        None => "no score".into(),
    };
    let notes: String =
        day.reasons.iter().chain(&day.unseen).map(|note| format!("\n    {note}")).collect();
    context.print(&Line { dog, day }, format_args!("{}  {dog}  {verdict}{notes}", day.date))
}
