//! A call from its start to its end.

use std::time::Instant;

use jiff::Timestamp;

use super::Switchboard;
use super::setup::Setup;
use crate::care::CallStatus;
use crate::friends::Error;
use crate::friends::conduct::{Conduct, Cue};
use crate::friends::home::label;
use crate::friends::line::Call;
use crate::friends::session::Session;
use crate::metrics::calls::{ACTIVE, ENDED};
use crate::store::friends::calls::{CallRecord, Ending, Outcome};

pub struct Live {
    pub call: Call,
    pub session: Session,
    conduct: Conduct,
    /// The call's id in the store.
    record: i64,
    friend: String,
}

/// Completes if a call's media cannot go on. Cancel safe.
pub async fn media_ended(live: &mut Option<Live>) -> Ending {
    match live {
        Some(live) => live.session.ended().await,
        None => std::future::pending().await,
    }
}

impl Switchboard {
    pub(super) async fn begin(&mut self, call: Call) {
        let Some(mut setup) = self.setup.take() else { return };
        let reply = setup.reply.take();
        let begun = self.go_live(call, setup).await;
        if let Some(reply) = reply {
            drop(reply.send(begun.map_err(Error::not_now)));
        }
        if let Err(ending) = begun {
            self.hang_up(ending);
        }
    }

    async fn go_live(&mut self, call: Call, setup: Setup) -> Result<(), Ending> {
        let Setup { origin, reason, decided, route, .. } = setup;
        let (situation, friend) = (self.home.situation(), self.name_of(call.friend));
        let camera = situation.camera.clone().ok_or(Ending::CameraLost)?;
        let session = Session::start(&self.home, call, &camera, route, decided);
        let out_of_view = self.home.parts.config.calls.out_of_view;
        let conduct = Conduct::new(origin, out_of_view, &situation, Instant::now());
        let record = CallRecord {
            number: call.number,
            friend: friend.clone(),
            origin,
            reason: reason.clone(),
            started: Timestamp::now(),
            ended: None,
            ours: conduct.report(0),
            theirs: None,
        };
        self.home.current.send_replace(Some(CallStatus { friend: friend.clone(), camera }));
        let Some(record) = self.ledger.open(call.friend, record).await else {
            self.home.current.send_replace(None);
            return Err(Ending::Unrecorded);
        };
        self.home.with_requests(|requests, _| requests.forget(call.friend));
        self.home.log(Some(&friend), origin, Outcome::Connected, &reason).await;
        ACTIVE.set(1);
        self.live = Some(Live { call, session, conduct, record, friend });
        Ok(())
    }

    pub(super) fn follow_dog(&mut self) {
        let Some(live) = &mut self.live else { return };
        match live.conduct.follow(&self.home.situation(), Instant::now()) {
            Some(Cue::SoundOn) => live.session.sound_on(),
            Some(Cue::HangUp(ending)) => self.hang_up(ending),
            None => {}
        }
    }

    pub(super) async fn end(&mut self, ending: Ending) {
        let Some(Live { call, session, conduct, record, friend }) = self.live.take() else {
            return;
        };
        let report = conduct.report(session.barks());
        drop(session);
        tracing::info!("call with {friend} ended: {ending}");
        self.ledger.close(call.friend, record, ending, report).await;
        ACTIVE.set(0);
        ENDED.with_label_values(&[label(ending)]).inc();
        self.home.current.send_replace(None);
    }
}
