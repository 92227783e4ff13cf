//! Staged 8-hour days, which test the mood rules on real observations.
//!
//! Filming whole days would take hours. So each thing that the dog does is staged once and observed
//! through the encoder and the models, mistakes included, and days are spliced from those takes.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::Workshop;
use super::fit::Seeded;
use super::report::{Report, Row};
use crate::affect::{self, EpisodeKind, Mood};
use crate::care::{Action, Carer, Event};
use crate::codec::Unpacker;
use crate::config::Config;
use crate::media::MediaTime;
use crate::perception::{Observation, Observer, Senses};
use crate::stage::{Script, Stage};

const HOUSEHOLDS: [(&str, &str); 2] = [("husky", "kitchen"), ("dingo", "hall")];
/// Of each kind, for each household.
const DAYS: u64 = 10;
const DAY: Duration = Duration::from_hours(8);
const TAKE_SECONDS: u64 = 84;
/// The start of a take, in which sight is still learning the scene and its television. It plays once
/// in each spell, and the rest repeats.
const OPENING: Duration = Duration::from_secs(24);

/// Something that the dog does, as lines of a stage script, and for how many seconds on end.
struct Pursuit {
    act: &'static str,
    extras: &'static str,
    seconds: Range<u64>,
    /// What the rules should make of it, if it is trouble.
    trouble: Option<Mood>,
}

const BARKS: &str = "sounds = [{ clip = 'bark', at = 1, until = 83, pause = 0.8 }]";
const HOWLS: &str = "sounds = [{ clip = 'howl', at = 1, until = 79, pause = 3 }]";
const DOGS_ON_TELEVISION: &str = "television = {}
    sounds = [{ clip = 'yap', at = 3, until = 83, pause = 2 }, { clip = 'howl', at = 20, until = 79, pause = 15 }]";

/// The first comes between any two of the others.
const PURSUITS: [Pursuit; 9] = [
    Pursuit { act: "rest", extras: "", seconds: 900..3600, trouble: None },
    Pursuit { act: "rest", extras: DOGS_ON_TELEVISION, seconds: 1800..5400, trouble: None },
    Pursuit {
        act: "rest",
        extras: "lights = [{ at = 0, level = 0.02 }]",
        seconds: 600..1800,
        trouble: None,
    },
    Pursuit { act: "away", extras: "", seconds: 300..1800, trouble: None },
    Pursuit { act: "pace", extras: "", seconds: 20..120, trouble: None },
    Pursuit { act: "fidget", extras: BARKS, seconds: 5..25, trouble: None },
    Pursuit { act: "pace", extras: "", seconds: 360..1500, trouble: Some(Mood::Bored) },
    Pursuit { act: "fidget", extras: HOWLS, seconds: 240..900, trouble: Some(Mood::Distressed) },
    Pursuit { act: "pace", extras: BARKS, seconds: 240..900, trouble: Some(Mood::Distressed) },
];

#[derive(Default)]
struct Score {
    spells: usize,
    found: usize,
    calls_and_alerts: usize,
}

pub fn evaluate(workshop: &Workshop, report: &mut Report) -> Result<()> {
    let senses = Senses::load(&workshop.library)?;
    let (mut spells, mut found, mut disturbed, mut calm_days) = (0, 0, 0, 0);
    for (household, (dog, room)) in (0..).zip(HOUSEHOLDS) {
        let takes = workshop.map("Staging what a dog does", &PURSUITS, |pursuit| {
            let Pursuit { act, extras, .. } = pursuit;
            let script = Script::parse(&format!(
                "seconds = {TAKE_SECONDS}\nsize = [640, 360]\nfps = 4\nroom = '{room}'\n{extras}
                 actors = [{{ picture = '{dog}', acts = [{{ at = 0, does = '{act}' }}] }}]"
            ))?;
            observe(&Stage::load(script, &workshop.library, Path::new(""))?, &senses)
        })?;
        for seed in household * DAYS..(household + 1) * DAYS {
            let eventful = live_a_day(&takes, seed, true);
            (spells, found) = (spells + eventful.spells, found + eventful.found);
            disturbed += usize::from(live_a_day(&takes, seed, false).calls_and_alerts > 0);
            calm_days += 1;
        }
    }
    report.add(
        Row::share(
            "spells-found",
            "spliced staged days: bored and distressed spells found",
            found,
            spells,
        )
        .at_least(0.9),
    );
    let title = "spliced staged days: calm ones, television included, with a call or alert";
    report.add(Row::share("calm-days-disturbed", title, disturbed, calm_days).at_most(0.0));
    Ok(())
}

/// Each observation, with the time in the stream at which it came.
type Take = Vec<(MediaTime, Observation)>;

fn observe(stage: &Stage, senses: &Senses) -> Result<Take> {
    let (mut unpacker, mut observer, mut take) =
        (Unpacker::default(), Observer::new(senses), Take::new());
    for packet in stage.packets()? {
        if let Some(coded) = unpacker.unpack(&packet?) {
            take.extend(observer.push(&coded)?.into_iter().map(|seen| (coded.decode_time, seen)));
        }
    }
    Ok(take)
}

fn live_a_day(takes: &[Take], seed: u64, with_trouble: bool) -> Score {
    let (rng, camera): (_, Arc<str>) = (&mut Seeded::seed_from_u64(seed), "room".into());
    let mut carer = Carer::new(&Config::default());
    carer.set_live(&camera, true);
    carer.set_alone(Some(true));
    let choices: Vec<_> = PURSUITS
        .iter()
        .zip(takes)
        .filter(|(pursuit, _)| with_trouble || pursuit.trouble.is_none())
        .collect();
    let (rest, others) = choices.split_at(1);
    let (mut now, mut score) = (MediaTime::ZERO, Score::default());
    for among in [rest, others].into_iter().cycle() {
        let Some((pursuit, take)) = among.choose(rng).filter(|_| now.since(MediaTime::ZERO) < DAY)
        else {
            break;
        };
        let end = now + Duration::from_secs(rng.random_range(pursuit.seconds.clone()));
        let events = replay(take, now..end, &camera, &mut carer);
        let began = |mood| {
            events.iter().any(|event| matches!(event, Event::Affect(affect::Event::Began(episode)) if episode.kind == EpisodeKind::Mood(mood)))
        };
        score.spells += usize::from(pursuit.trouble.is_some());
        score.found += usize::from(pursuit.trouble.is_some_and(began));
        let disturbs = |event: &&Event| {
            matches!(event, Event::Act { action: Action::Call { .. } | Action::Alert(_), .. })
        };
        score.calls_and_alerts += events.iter().filter(disturbs).count();
        now = end;
    }
    score
}

/// Plays `take`, and then all but its opening over and over, to fill `span`.
fn replay(take: &Take, span: Range<MediaTime>, camera: &Arc<str>, carer: &mut Carer) -> Vec<Event> {
    let mut events = Vec::new();
    let repeat = Duration::from_secs(TAKE_SECONDS) - OPENING;
    let mut skipped = MediaTime::ZERO;
    for start in (span.start.millis()..span.end.millis()).step_by(repeat.as_millis() as usize) {
        let shift = |time: MediaTime| time + Duration::from_millis(start);
        let played = take.iter().filter(|(came, _)| *came >= skipped && shift(*came) < span.end);
        for (came, observation) in played {
            let mut observation = observation.clone();
            observation.retime(shift);
            carer.observe(camera, &observation);
            events.extend(carer.advance(shift(*came)));
        }
        skipped = MediaTime::ZERO + OPENING;
    }
    events
}
