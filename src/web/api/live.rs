//! What the cameras see and hear, as it happens.

use std::time::Duration;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use axum::routing::get;
use futures_util::stream;
use serde_json::json;
use tokio::sync::broadcast;
use tokio::time::{Interval, MissedTickBehavior};

use super::{Error, Result};
use crate::care::Status;
use crate::codec::{Picture, Unpacker, VideoDecoder};
use crate::household::Household;
use crate::hub::{Role, Start, StreamName};
use crate::perception::Observation;
use crate::store::cameras::Mistake;
use crate::watch::Observed;

/// How often the status is looked at. It is sent only when it has changed.
const STATUS_EVERY: Duration = Duration::from_millis(500);
/// The longer side of a still picture.
const PICTURE_SIDE: u32 = 1280;

pub(super) fn routes() -> Router<Household> {
    Router::new().route("/api/live", get(events)).route("/api/cameras/{name}/picture", get(picture))
}

async fn events(State(home): State<Household>) -> impl IntoResponse {
    let mut ticks = tokio::time::interval(STATUS_EVERY);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let feed = Feed { observations: home.watch.observations(), home, ticks, status: None };
    let events = stream::unfold(feed, async |mut feed| Some((feed.next().await, feed)));
    // nginx would otherwise hold events back until its buffer is full.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::new()))
}

struct Feed {
    home: Household,
    observations: broadcast::Receiver<Observed>,
    ticks: Interval,
    status: Option<Status>,
}

impl Feed {
    async fn next(&mut self) -> Result<Event, axum::Error> {
        loop {
            tokio::select! {
                _ = self.ticks.tick() => {
                    let status = self.home.status();
                    if self.status.as_ref() != Some(&status) {
                        return Event::default().event("status").json_data(self.status.insert(status));
                    }
                }
                Ok(observed) = self.observations.recv() => return describe(&observed),
            }
        }
    }
}

fn describe(Observed { camera, observation, .. }: &Observed) -> Result<Event, axum::Error> {
    match observation {
        Observation::Sight(sight) => {
            let dogs = sight.dogs.iter().map(|dog| {
                json!({ "area": dog.area, "confidence": dog.confidence, "posture": dog.posture, "expression": dog.expression })
            });
            let seen =
                json!({ "camera": camera, "dogs": Vec::from_iter(dogs), "person": sight.person });
            Event::default().event("sight").json_data(seen)
        }
        Observation::Hearing(hearing) => {
            let heard =
                json!({ "camera": camera, "level": hearing.level, "voice": hearing.calls.voice() });
            Event::default().event("sound").json_data(heard)
        }
    }
}

async fn picture(
    State(home): State<Household>,
    Path(name): Path<String>,
) -> Result<impl IntoResponse> {
    let cameras = home.gateway.cameras().borrow().clone();
    let camera = cameras.iter().find(|camera| camera.name == name);
    let rotation = camera.ok_or_else(|| Error::not_found(Mistake::Unknown(name.clone())))?.rotation;
    let store = home.store.clone();
    let jpeg = store.run(move |_| {
        let picture = newest_keyframe(&home, &name, rotation).or_else(|| home.watch.picture(&name));
        picture.map(|picture| picture.jpeg(PICTURE_SIDE)).transpose()
    });
    let jpeg = jpeg.await?.ok_or_else(|| Error::conflict("this camera has sent no picture yet"))?;
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], jpeg))
}

fn newest_keyframe(home: &Household, camera: &str, rotation: Option<u16>) -> Option<Picture> {
    let name = StreamName::Camera(camera.into());
    let mut packets = home.hub.subscribe(name, Role::Internal, Start::CachedKeyframe);
    let (mut unpacker, mut decoder) = (Unpacker::default(), VideoDecoder::new());
    unpacker.set_rotation(rotation);
    let mut units =
        std::iter::from_fn(|| packets.try_recv()).filter_map(|packet| unpacker.unpack(&packet));
    let keyframe = units.find(|coded| coded.is_video())?;
    decoder.decode(&keyframe).ok()?.pop().or_else(|| decoder.flush().pop())
}
