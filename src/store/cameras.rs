//! Cameras: their keys, and what the owner has set for each.

use anyhow::{Result, ensure};
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Json, Store};
use crate::media::Area;
use crate::rtmp::Address;
use crate::secret::Secret;

/// Every connection reads all cameras to find its key.
const MAX_CAMERAS: usize = 500;

/// Names go into subjects, topics and labels.
const MAX_NAME_CHARS: usize = 40;

/// Each one is tested against every movement in every sampled picture.
const MAX_MASKS: usize = 32;

/// Each one costs the camera's whole bitrate of the home's uplink.
const MAX_RESTREAMS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum KeyKind {
    /// Lets a phone or camera send.
    Publish,
    /// Lets a player watch the camera.
    Play,
    /// Lets a player watch what the dog is shown.
    Screen,
    /// Lets a browser be the dog's station: camera and screen at once, over HTTPS only.
    Station,
}

impl KeyKind {
    pub const ALL: [Self; 4] = [Self::Publish, Self::Play, Self::Screen, Self::Station];
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Camera {
    pub name: String,
    /// Each key is `None` while it is revoked.
    pub publish_key: Option<Secret>,
    pub play_key: Option<Secret>,
    pub screen_key: Option<Secret>,
    pub station_key: Option<Secret>,
    /// Parts of the upright picture that analysis ignores.
    pub masks: Vec<Area>,
    /// Degrees clockwise that analysis turns the picture, whatever the stream says.
    pub rotation: Option<u16>,
    /// An RTMP or RTSP URL to pull from.
    pub source: Option<Secret>,
    /// RTMP URLs to send the stream on to.
    pub restreams: Vec<Secret>,
}

#[derive(Debug)]
pub enum Change {
    /// Replaces one key, or all, with new ones.
    Rotate(Option<KeyKind>),
    /// Removes one key, or all, until the next rotation.
    Revoke(Option<KeyKind>),
    Masks(Vec<Area>),
    Rotation(Option<u16>),
    Source(Option<Secret>),
    AddRestream(Secret),
    /// By its number, counting from 1.
    RemoveRestream(usize),
}

/// A mistake of the caller's, as opposed to a failure of the database.
#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error("there is no camera named {0:?}")]
    Unknown(String),
    #[error("there is already a camera named {0:?}")]
    Exists(String),
    #[error("{0}")]
    Invalid(String),
}

fn check(holds: bool, rule: impl std::fmt::Display) -> Result<(), Mistake> {
    if holds { Ok(()) } else { Err(Mistake::Invalid(rule.to_string())) }
}

fn check_rtmp(url: &Secret) -> Result<(), Mistake> {
    let parsed = url.expose().parse::<Address>();
    parsed.map(drop).map_err(|error| Mistake::Invalid(error.to_string()))
}

impl Camera {
    pub fn key(&self, kind: KeyKind) -> Option<&Secret> {
        match kind {
            KeyKind::Publish => self.publish_key.as_ref(),
            KeyKind::Play => self.play_key.as_ref(),
            KeyKind::Screen => self.screen_key.as_ref(),
            KeyKind::Station => self.station_key.as_ref(),
        }
    }

    fn set_keys(&mut self, only: Option<KeyKind>, make: impl Fn() -> Option<Secret>) {
        let keys = [
            &mut self.publish_key,
            &mut self.play_key,
            &mut self.screen_key,
            &mut self.station_key,
        ];
        for (kind, key) in KeyKind::ALL.into_iter().zip(keys) {
            if only.is_none_or(|only| only == kind) {
                *key = make();
            }
        }
    }

    fn apply(&mut self, change: Change) -> Result<(), Mistake> {
        match change {
            Change::Rotate(only) => self.set_keys(only, || Some(Secret::generate())),
            Change::Revoke(only) => self.set_keys(only, || None),
            Change::Masks(masks) => {
                check(masks.len() <= MAX_MASKS, format!("at most {MAX_MASKS} masks are allowed"))?;
                let rule = "a mask's edges lie between 0 and 1, with x0 < x1 and y0 < y1";
                check(masks.iter().all(Area::is_valid), rule)?;
                self.masks = masks;
            }
            Change::Rotation(degrees) => {
                let square = degrees.is_none_or(|degrees| [0, 90, 180, 270].contains(&degrees));
                check(square, "a rotation is 0, 90, 180 or 270 degrees")?;
                self.rotation = degrees;
            }
            Change::Source(None) => self.source = None,
            Change::Source(Some(source)) => {
                let url = Url::parse(source.expose()).ok().filter(Url::has_host);
                match url.as_ref().map(Url::scheme) {
                    Some("rtsp" | "rtsps") => {}
                    Some("rtmp" | "rtmps") => check_rtmp(&source)?,
                    _ => check(false, "a source is an rtmp://, rtmps://, rtsp:// or rtsps:// URL")?,
                }
                self.source = Some(source);
            }
            Change::AddRestream(url) => {
                check_rtmp(&url)?;
                check(!self.restreams.contains(&url), "the camera is already sent to that URL")?;
                let rule = format!("at most {MAX_RESTREAMS} restreams are allowed");
                check(self.restreams.len() < MAX_RESTREAMS, rule)?;
                self.restreams.push(url);
            }
            Change::RemoveRestream(number) => {
                let exists = (1..=self.restreams.len()).contains(&number);
                check(exists, format!("{} has no restream number {number}", self.name))?;
                self.restreams.remove(number - 1);
            }
        }
        Ok(())
    }
}

impl Store {
    /// In order of name.
    pub fn cameras(&self) -> Result<Vec<Camera>> {
        self.read(all)
    }

    pub fn add_camera(&self, name: &str, source: Option<Secret>) -> Result<Camera> {
        let plain = name.chars().all(|c| c.is_alphanumeric() || " -_'".contains(c));
        check(
            plain
                && name.starts_with(char::is_alphanumeric)
                && !name.ends_with(' ')
                && name.chars().count() <= MAX_NAME_CHARS,
            format!(
                "a camera's name starts with a letter or digit, and has up to {MAX_NAME_CHARS} \
                 letters, digits, spaces, hyphens, underscores and apostrophes"
            ),
        )?;
        let mut camera = Camera { name: name.to_owned(), ..Camera::default() };
        camera.apply(Change::Rotate(None))?;
        camera.apply(Change::Source(source))?;
        self.write(|db| {
            let others = all(db)?;
            ensure!(others.iter().all(|other| other.name != name), Mistake::Exists(name.into()));
            check(
                others.len() < MAX_CAMERAS,
                format!("at most {MAX_CAMERAS} cameras are allowed"),
            )?;
            save(db, camera)
        })
    }

    pub fn change_camera(&self, name: &str, change: Change) -> Result<Camera> {
        self.write(|db| {
            let found = all(db)?.into_iter().find(|camera| camera.name == name);
            let mut camera = found.ok_or_else(|| Mistake::Unknown(name.into()))?;
            camera.apply(change)?;
            save(db, camera)
        })
    }

    /// The camera's history stays.
    pub fn remove_camera(&self, name: &str) -> Result<()> {
        self.write(|db| {
            let removed = db.execute("DELETE FROM cameras WHERE name = ?", [name])?;
            ensure!(removed == 1, Mistake::Unknown(name.into()));
            Ok(())
        })
    }
}

fn all(db: &Connection) -> Result<Vec<Camera>> {
    let mut query = db.prepare("SELECT * FROM cameras ORDER BY name")?;
    Ok(query.query_map([], from_row)?.collect::<Result<_, _>>()?)
}

fn from_row(row: &Row<'_>) -> rusqlite::Result<Camera> {
    let secret = |column| row.get::<_, Option<String>>(column).map(|text| text.map(Secret::from));
    Ok(Camera {
        name: row.get("name")?,
        publish_key: secret("publish_key")?,
        play_key: secret("play_key")?,
        screen_key: secret("screen_key")?,
        station_key: secret("station_key")?,
        masks: row.get::<_, Json<_>>("masks")?.0,
        rotation: row.get("rotation")?,
        source: secret("source")?,
        restreams: row.get::<_, Json<_>>("restreams")?.0,
    })
}

fn save(db: &Connection, camera: Camera) -> Result<Camera> {
    let [publish, play, screen, station] =
        KeyKind::ALL.map(|kind| camera.key(kind).map(Secret::expose));
    let source = camera.source.as_ref().map(Secret::expose);
    let (masks, restreams) = (Json(&camera.masks), Json(&camera.restreams));
    db.execute(
        "INSERT OR REPLACE INTO cameras VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (&camera.name, publish, play, screen, station, masks, camera.rotation, source, restreams),
    )?;
    Ok(camera)
}
