//! A script and its props, turned into pictures, a stream, and the truth about both.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::Serialize;

use super::acting::Pose;
use super::soundtrack::{RATE, Soundtrack, sample_at};
use super::television::Programme;
use super::{Actor, Canvas, Doing, Grain, Props, Role, Script, Sprite};
use crate::codec::{AudioEncoder, Container, Muxer, Picture, Sound, VideoEncoder, VideoSettings};
use crate::media::{Area, AudioCodec, MediaTime, Packet};
use crate::perception::models::Library;

/// What phones spend on a pixel of a live picture: 2.5 Mbit/s at 720p and 30 a second.
const BITS_PER_PIXEL: f32 = 0.09;
/// At fewer pictures a second each differs more from the last, so the bitrate falls no further.
const LEAST_FPS_PAID: u32 = 15;
const SOUND_BITRATE: u32 = 64_000;

pub struct Stage {
    script: Script,
    room: Canvas,
    /// One for each actor.
    sprites: Vec<Sprite>,
    programme: Option<Programme>,
    soundtrack: Soundtrack,
    grain: Grain,
}

/// What a scene really holds at one moment.
#[derive(Clone, Debug, Serialize)]
pub struct Truth {
    pub at: f32,
    pub light: f32,
    pub television: bool,
    /// Those that are not away, in the script's order.
    pub actors: Vec<Appearance>,
    /// The clips playing.
    pub sounds: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Appearance {
    pub is: Role,
    pub does: Doing,
    pub area: Area,
}

impl Stage {
    /// Fetches and reads what `script` names, with its paths taken from `folder`.
    pub fn load(script: Script, library: &Library, folder: &Path) -> Result<Self> {
        let props = Props::gather(&script, library, folder)?;
        Self::new(script, &props)
    }

    pub fn new(script: Script, props: &Props) -> Result<Self> {
        script.check()?;
        let Script { size, seed, .. } = script;
        let mut room = Canvas::covered(props.picture(&script.room)?, Area::WHOLE, size)?;
        let programme = script
            .television
            .as_ref()
            .map(|set| Programme::new(set, props, size, seed))
            .transpose()?;
        programme.iter().for_each(|programme| programme.furnish(&mut room));
        let sprite =
            |actor: &Actor| props.cutout(&actor.picture)?.sprite(actor.height * size.1 as f32);
        Ok(Self {
            room,
            sprites: script.actors.iter().map(sprite).collect::<Result<_>>()?,
            programme,
            soundtrack: Soundtrack::new(&script, props)?,
            grain: Grain::new(size, script.noise, &mut Xoshiro256PlusPlus::seed_from_u64(seed)),
            script,
        })
    }

    pub fn script(&self) -> &Script {
        &self.script
    }

    /// The picture at `time`, before any encoding.
    pub fn picture(&self, time: MediaTime) -> Result<Picture> {
        let seconds = time.secs() as f32;
        let mut canvas = self.room.clone();
        let light = self.script.light(seconds);
        canvas.light(light);
        if let Some(programme) = &self.programme {
            programme.draw(&mut canvas, seconds)?;
        }
        for (_, sprite, pose) in self.cast(seconds) {
            canvas.stand(&sprite.lit(light), pose.feet, pose.leftwards);
        }
        if self.script.noise > 0.0 {
            canvas.roughen(&self.grain, &mut self.rng(time));
        }
        let mut picture = canvas.picture();
        picture.time = time;
        Ok(picture)
    }

    pub fn truth(&self, time: MediaTime) -> Truth {
        let at = time.secs() as f32;
        let appearance = |(actor, sprite, pose): (&Actor, &Sprite, Pose)| {
            let (width, height) = (sprite.size.0 as f32 / self.script.size.0 as f32, actor.height);
            let area = Area::around((pose.feet.0, pose.feet.1 - height / 2.0), width, height);
            Appearance { is: actor.role(), does: pose.doing, area: area.intersection(Area::WHOLE) }
        };
        Truth {
            at,
            light: self.script.light(at),
            television: self.programme.as_ref().is_some_and(|programme| programme.is_on(at)),
            actors: self.cast(at).map(appearance).filter(|actor| actor.area.is_valid()).collect(),
            sounds: self.soundtrack.playing(at),
        }
    }

    /// The scene as H.264 and AAC from time zero, made as it is asked for and as fast as it can be.
    pub fn packets(&self) -> Result<impl Iterator<Item = Result<Packet>>> {
        let Script { size, fps, seconds, keyframe_seconds, bitrate, .. } = self.script;
        let usual = BITS_PER_PIXEL * (size.0 * size.1 * fps.max(LEAST_FPS_PAID)) as f32;
        let mut video = VideoEncoder::new(VideoSettings {
            size,
            fps,
            bitrate: bitrate.map_or(usual as u32, |kilobits| kilobits * 1000),
            keyframe_interval: Duration::from_secs_f32(keyframe_seconds),
            preset: "superfast",
        })?;
        let mut audio = AudioEncoder::new(AudioCodec::Aac, RATE, SOUND_BITRATE)?;
        let frame = move |number: u32| -> Result<Vec<Packet>> {
            let [start, end] =
                [number, number + 1].map(|number| f64::from(number) / f64::from(fps));
            let time = MediaTime::from_secs(start);
            let mut packets = video.encode(&self.picture(time)?, time)?;
            let samples =
                self.soundtrack.mix(sample_at(start)..sample_at(end), &mut self.rng(time));
            packets.extend(audio.encode(&Sound { time, samples })?);
            Ok(packets)
        };
        Ok((0..(seconds * fps as f32).ceil() as u32).map(frame).flat_map(|packets| match packets {
            Ok(packets) => packets.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }))
    }

    /// Writes the whole scene to a file, telling `progress` how far it has come.
    pub fn write(
        &self,
        path: &Path,
        container: Container,
        mut progress: impl FnMut(MediaTime),
    ) -> Result<()> {
        let mut muxer = Muxer::create(path, container)?;
        for packet in self.packets()? {
            let packet = packet?;
            progress(packet.time);
            muxer.write(&packet)?;
        }
        muxer.finish().map(drop)
    }

    fn cast(&self, time: f32) -> impl Iterator<Item = (&Actor, &Sprite, Pose)> {
        let posed = self.script.actors.iter().zip(&self.sprites).map(move |(actor, sprite)| {
            let length = sprite.size.0.max(sprite.size.1) as f32 / self.script.size.0 as f32;
            (actor, sprite, actor.pose(time, length))
        });
        posed.filter(|(_, _, pose)| pose.doing != Doing::Away)
    }

    /// The same for the same script and time, whatever was asked for before.
    fn rng(&self, time: MediaTime) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.script.seed.rotate_left(32) ^ time.millis())
    }
}
