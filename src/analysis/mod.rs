//! A recording, judged by the same perception and rules as a live camera.

mod rehearsal;

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use self::rehearsal::Rehearsal;
use crate::affect::{EpisodeKind, Minute};
use crate::codec::File;
use crate::config::Config;
use crate::config::care::Response;
use crate::media::MediaTime;
use crate::perception::{Calls, Expression, Observation, Observer, Senses};

/// Times are in seconds from the start of the file.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Analysis {
    /// The highest confidence that a dog is seen, 0.5 and up meaning yes. `None` with no picture.
    pub dog: Option<f32>,
    /// The look alone, averaged over the pictures in which it could be read.
    pub expression: Option<Expression>,
    /// Peak scores. `None` with no sound.
    pub sound: Option<Calls>,
    pub episodes: Vec<Span>,
    /// What barkline would do with the owner away and a friend free.
    pub actions: Vec<Deed>,
    pub seconds: f64,
    /// Why no look was read, such as "too dark".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<&'static str>,
    /// What could not be read of a file that is partly damaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    #[serde(skip)]
    pub minutes: Vec<Minute>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Span {
    pub start: f64,
    pub end: f64,
    #[serde(flatten)]
    pub kind: EpisodeKind,
    pub reason: String,
    /// The calls in a bout.
    pub count: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Deed {
    pub at: f64,
    pub action: Response,
    pub reason: String,
}

/// Analyses a picture, sound or video. `progress` gets the share done, if the length is known.
pub fn analyze(
    path: &Path,
    senses: &Senses,
    config: &Config,
    mut progress: impl FnMut(f64),
) -> Result<Analysis> {
    let file = File::open(path)?;
    let length = file.duration().filter(|length| !length.is_zero());
    let (mut observer, mut judge) = (Observer::new(senses), Judge::new(config));
    let (mut reached, mut first_fault) = (MediaTime::ZERO, None);
    for coded in file {
        let observed = coded.and_then(|coded| {
            reached = reached.max(coded.decode_time);
            observer.push(&coded)
        });
        match observed {
            Ok(observations) if observations.is_empty() => {}
            Ok(observations) => {
                judge.observe(&observations, reached);
                length.inspect(|length| progress(reached.secs() / length.as_secs_f64()));
            }
            Err(fault) => drop(first_fault.get_or_insert(fault)),
        }
    }
    match observer.finish() {
        Ok(observations) => judge.observe(&observations, reached),
        Err(fault) => drop(first_fault.get_or_insert(fault)),
    }
    let analysis = judge.finish(reached);
    if analysis.dog.is_none() && analysis.sound.is_none() {
        return Err(first_fault
            .unwrap_or_else(|| anyhow::anyhow!("no picture or sound in it can be decoded")));
    }
    Ok(Analysis { warning: first_fault.map(|fault| format!("{fault:#}")), ..analysis })
}

/// Sums up observations as they come, in memory that grows only with the episodes.
struct Judge {
    analysis: Analysis,
    look_sums: [f64; 4],
    rehearsal: Rehearsal,
    heard_until: MediaTime,
}

impl Judge {
    fn new(config: &Config) -> Self {
        Self {
            analysis: Analysis::default(),
            look_sums: [0.0; 4],
            rehearsal: Rehearsal::new(config),
            heard_until: MediaTime::ZERO,
        }
    }

    fn observe(&mut self, observations: &[Observation], now: MediaTime) {
        for observation in observations {
            match observation {
                Observation::Sight(sight) => {
                    self.analysis.dog =
                        Some(sight.dog_confidence.max(self.analysis.dog.unwrap_or(0.0)));
                    self.analysis.problem = sight.problem().or(self.analysis.problem);
                    let scores = sight
                        .dogs
                        .first()
                        .and_then(|dog| dog.expression)
                        .unwrap_or_default()
                        .scores();
                    self.look_sums
                        .iter_mut()
                        .zip(scores)
                        .for_each(|(sum, score)| *sum += f64::from(score));
                }
                Observation::Hearing(hearing) => {
                    self.analysis.sound =
                        Some(peaks(self.analysis.sound.unwrap_or_default(), hearing.calls));
                    self.heard_until = self.heard_until.max(hearing.end);
                }
            }
            self.rehearsal.observe(observation);
        }
        self.rehearsal.advance(now, &mut self.analysis);
    }

    fn finish(self, reached: MediaTime) -> Analysis {
        let Self { mut analysis, look_sums, rehearsal, heard_until } = self;
        let end = reached.max(heard_until);
        rehearsal.finish(end, &mut analysis);
        analysis.episodes.sort_by(|a, b| a.start.total_cmp(&b.start));
        let total: f64 = look_sums.iter().sum();
        let expression = (total > 0.0).then(|| look_sums.map(|sum| (sum / total) as f32).into());
        Analysis {
            expression,
            seconds: end.secs(),
            problem: analysis.problem.filter(|_| expression.is_none()),
            ..analysis
        }
    }
}

fn peaks(a: Calls, b: Calls) -> Calls {
    Calls {
        dog: a.dog.max(b.dog),
        bark: a.bark.max(b.bark),
        growl: a.growl.max(b.growl),
        howl: a.howl.max(b.howl),
        whine: a.whine.max(b.whine),
    }
}
