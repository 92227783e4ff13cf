//! What is to happen in a staged scene. Times are in seconds, and places in fractions of the picture.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::media::Area;

/// A day: nothing in barkline looks further back within one stream.
const MAX_SECONDS: f32 = 86_400.0;
/// Of each kind of entry, since every picture goes through them all.
const MAX_ENTRIES: usize = 10_000;
/// Each is drawn in every picture.
const MAX_ACTORS: usize = 16;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    pub seconds: f32,
    pub seed: u64,
    pub size: (u32, u32),
    pub fps: u32,
    pub keyframe_seconds: f32,
    /// In kbit/s. By default what a phone would send at that size and rate.
    pub bitrate: Option<u32>,
    /// A built-in name or a file, as are all pictures and clips.
    pub room: String,
    /// The sensor noise's standard deviation, in levels out of 255.
    pub noise: f32,
    /// The room's own sound, in dB below full scale.
    pub hiss: f32,
    pub actors: Vec<Actor>,
    pub lights: Vec<Light>,
    pub sounds: Vec<Cue>,
    pub television: Option<Television>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Actor {
    /// A photo without transparency is cut out by the sight model.
    pub picture: String,
    /// By default what a built-in picture shows, and otherwise a dog.
    pub is: Option<Role>,
    pub height: f32,
    /// Where its feet start.
    pub x: f32,
    pub y: f32,
    /// The leftmost and rightmost places that it walks to.
    pub range: (f32, f32),
    /// In order. It rests until the first.
    pub acts: Vec<Act>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Dog,
    Cat,
    Person,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub at: f32,
    pub does: Doing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Doing {
    /// Not a twitch.
    Rest,
    /// Twitches on the spot, as a dog does when it barks.
    Fidget,
    /// Walks to and fro.
    Pace,
    /// Runs and jumps.
    Play,
    /// Out of view.
    Away,
}

/// From `at` on the room is lit at `level`, 1 being as in its photo.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    pub at: f32,
    pub level: f32,
    /// How long the change takes.
    #[serde(default)]
    pub over: f32,
}

/// A clip that plays at `at`, and again after each `pause` for as long as it starts before `until`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    pub clip: String,
    pub at: f32,
    pub until: Option<f32>,
    #[serde(default)]
    pub pause: f32,
    /// In dB over the clip's own level.
    #[serde(default)]
    pub gain: f32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Television {
    pub area: Area,
    /// Pictures that cross the screen, one in each shot.
    pub shows: Vec<String>,
    pub backdrop: String,
    pub shot_seconds: f32,
    pub on: f32,
    pub off: f32,
}

impl Default for Script {
    fn default() -> Self {
        Self {
            seconds: 60.0,
            seed: 1,
            size: (1280, 720),
            fps: 30,
            keyframe_seconds: 2.0,
            bitrate: None,
            room: "kitchen".into(),
            noise: 3.0,
            hiss: -60.0,
            actors: Vec::new(),
            lights: Vec::new(),
            sounds: Vec::new(),
            television: None,
        }
    }
}

impl Default for Actor {
    fn default() -> Self {
        let picture = "husky".into();
        Self {
            picture,
            is: None,
            height: 0.35,
            x: 0.3,
            y: 0.95,
            range: (0.15, 0.85),
            acts: Vec::new(),
        }
    }
}

impl Default for Television {
    fn default() -> Self {
        Self {
            area: Area { x0: 0.6, y0: 0.1, x1: 0.92, y1: 0.42 },
            shows: vec!["dingo".into(), "husky".into()],
            backdrop: "hall".into(),
            shot_seconds: 4.0,
            on: 0.0,
            off: MAX_SECONDS,
        }
    }
}

impl Script {
    /// From TOML, as `docs/staging.md` describes.
    pub fn parse(text: &str) -> Result<Self> {
        let script: Self = toml::from_str(text)?;
        script.check()?;
        Ok(script)
    }

    pub(super) fn check(&self) -> Result<()> {
        let time = |name: &str, value: f32| within(name, value, 0.0..=MAX_SECONDS);
        within("seconds", self.seconds, 0.1..=MAX_SECONDS)?;
        for side in [self.size.0, self.size.1] {
            ensure!(
                (64..=3840).contains(&side) && side % 2 == 0,
                "size must be even, from 64 to 3840, not {side}"
            );
        }
        within("fps", self.fps as f32, 1.0..=60.0)?;
        within("keyframe_seconds", self.keyframe_seconds, 0.1..=MAX_SECONDS)?;
        self.bitrate
            .map_or(Ok(()), |bitrate| within("bitrate", bitrate as f32, 10.0..=100_000.0))?;
        within("noise", self.noise, 0.0..=50.0)?;
        within("hiss", self.hiss, -200.0..=0.0)?;
        ensure!(self.actors.len() <= MAX_ACTORS, "a scene has at most {MAX_ACTORS} actors");
        let acts = self.actors.iter().map(|actor| actor.acts.len()).sum();
        let most = self.lights.len().max(self.sounds.len()).max(acts);
        ensure!(
            most <= MAX_ENTRIES,
            "a scene has at most {MAX_ENTRIES} acts, lights and sounds each"
        );
        for actor in &self.actors {
            within("height", actor.height, 0.01..=2.0)?;
            within("y", actor.y, 0.0..=2.0)?;
            within("range", actor.range.0, -1.0..=2.0)?;
            within("the end of range", actor.range.1, actor.range.0..=2.0)?;
            within("x", actor.x, -1.0..=2.0)?;
            actor.acts.iter().try_for_each(|act| time("at", act.at))?;
            ensure!(actor.acts.is_sorted_by_key(|act| act.at), "acts must be in order of time");
        }
        for light in &self.lights {
            time("at", light.at).and(time("over", light.over)).and(within(
                "level",
                light.level,
                0.0..=4.0,
            ))?;
        }
        ensure!(self.lights.is_sorted_by_key(|light| light.at), "lights must be in order of time");
        for cue in &self.sounds {
            time("at", cue.at).and(time("pause", cue.pause)).and(within(
                "gain",
                cue.gain,
                -100.0..=40.0,
            ))?;
            cue.until.map_or(Ok(()), |until| within("until", until, cue.at..=MAX_SECONDS))?;
        }
        if let Some(set) = &self.television {
            ensure!(set.area.is_valid(), "the television's area must lie in the picture");
            time("on", set.on).and(time("off", set.off)).and(within(
                "shot_seconds",
                set.shot_seconds,
                0.1..=MAX_SECONDS,
            ))?;
        }
        Ok(())
    }

    /// How the room is lit at `time`.
    pub fn light(&self, time: f32) -> f32 {
        self.lights.iter().take_while(|light| light.at <= time).fold(1.0, |before, light| {
            let done =
                if time - light.at >= light.over { 1.0 } else { (time - light.at) / light.over };
            before + (light.level - before) * done
        })
    }
}

fn within(name: &str, value: f32, range: RangeInclusive<f32>) -> Result<()> {
    ensure!(
        range.contains(&value),
        "{name} must be from {} to {}, not {value}",
        range.start(),
        range.end()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named() {
        for (text, cause) in [
            ("secnds = 5", "secnds"),
            ("size = [321, 180]", "even"),
            ("fps = 0", "fps"),
            ("noise = nan", "noise"),
            ("actors = [{ acts = [{ at = 0, does = 'fly' }] }]", "fly"),
            (
                "actors = [{ acts = [{ at = 5, does = 'pace' }, { at = 1, does = 'rest' }] }]",
                "order",
            ),
            ("sounds = [{ clip = 'bark', at = 5, until = 1 }]", "until"),
        ] {
            let error = format!("{:#}", Script::parse(text).unwrap_err());
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn light_fades_and_switches() {
        let script =
            Script::parse("lights = [{ at = 10, level = 0, over = 10 }, { at = 30, level = 2 }]")
                .unwrap();
        assert_eq!([0.0, 15.0, 25.0, 30.0].map(|time| script.light(time)), [1.0, 0.5, 0.0, 2.0]);
    }
}
