//! The owner's voice on the dog's screen. It comes as a run of short requests, since browsers
//! cannot stream an upload through most proxies.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::routing::{MethodRouter, post};
use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::codec::{AudioDecoder, Coded, Format};
use crate::household::Household;
use crate::media::MediaTime;
use crate::metrics::browsers::TALK_SECONDS;
use crate::screen::{RATE, Showing, Source};
use crate::web::api::{Error, Result};

/// Two seconds. With [`MAX_AHEAD`], it is less than a screen queues.
const MAX_PIECE_BYTES: usize = 64_000;

/// More than this waiting to be played is no live voice, and would talk on long after the owner.
const MAX_AHEAD: Duration = Duration::from_millis(2500);

/// How long the screen is kept after the last sound, for a piece that is late.
const LINGER: Duration = Duration::from_secs(1);

/// By camera.
type Talks = Arc<Mutex<HashMap<String, Talk>>>;

struct Talk {
    showing: Showing,
    format: Arc<Format>,
    decoder: AudioDecoder,
    spoken: Duration,
    ends: Instant,
}

pub(super) fn route() -> MethodRouter<Household> {
    let talks = Talks::default();
    post(move |household, name, piece| talk(talks, household, name, piece))
        .layer(DefaultBodyLimit::max(MAX_PIECE_BYTES))
}

async fn talk(
    talks: Talks,
    State(household): State<Household>,
    Path(name): Path<String>,
    piece: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>> {
    let rule = "a piece of talk is up to two seconds of 16-bit samples at 16 kHz";
    let piece = piece.map_err(|refusal| Error::new(refusal.status(), rule))?;
    if piece.is_empty() || !piece.len().is_multiple_of(2) {
        return Err(Error::invalid(rule));
    }
    super::camera(&household, &name)?;
    if !household.screens.has_player(&name) {
        let cause = "nothing is playing this camera's screen, so the dog cannot hear you";
        return Err(Error::conflict(cause));
    }
    let mut open = talks.lock();
    let talk = open.entry(name).or_insert_with_key(|name| {
        tokio::spawn(end_when_quiet(talks.clone(), name.clone()));
        Talk {
            showing: household.screens.show(name, Source::Talk),
            format: Format::speech(),
            decoder: AudioDecoder::new(RATE),
            spoken: Duration::ZERO,
            ends: Instant::now() + LINGER,
        }
    });
    if talk.showing.ahead() > MAX_AHEAD {
        return Err(Error::new(StatusCode::TOO_MANY_REQUESTS, "talk comes faster than it plays"));
    }
    talk.say(piece)?;
    Ok(Json(json!({ "seconds": talk.spoken.as_secs_f32() })))
}

impl Talk {
    fn say(&mut self, data: Bytes) -> anyhow::Result<()> {
        let (format, time) = (self.format.clone(), MediaTime::ZERO + self.spoken);
        let coded = Coded { format, time, decode_time: time, keyframe: true, data };
        let sound = self.decoder.decode(&coded)?;
        self.spoken += sound.duration(RATE);
        TALK_SECONDS.inc_by(sound.duration(RATE).as_secs_f64());
        self.showing.sound(sound);
        self.ends = Instant::now() + self.showing.ahead() + LINGER;
        Ok(())
    }
}

async fn end_when_quiet(talks: Talks, camera: String) {
    loop {
        let ends = {
            let mut open = talks.lock();
            let ends = open[&camera].ends;
            if ends <= Instant::now() {
                open.remove(&camera);
                return;
            }
            ends
        };
        tokio::time::sleep_until(ends).await;
    }
}
