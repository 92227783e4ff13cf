//! The one task that owns the [`Line`]: it feeds it events and carries out its actions.

mod ledger;
mod live;
mod setup;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

pub use self::ledger::Ledger;
use self::live::Live;
use self::setup::Setup;
use super::allowance::Allowance;
use super::line::{Action, Line};
use super::link::Event;
use super::wire::{Message, Signal};
use super::{Error, Home};
use crate::store::friends::calls::{Ending, Origin};
use crate::store::friends::{Contact, FriendId, Mode};

/// The longest sleep, so that questions for the owner expire and summaries are finished on time.
const IDLE_ROUND: Duration = Duration::from_secs(1);

/// Time for a last "end" to leave before the link closes, so that the friend learns why.
const GOODBYE: Duration = Duration::from_millis(100);

pub type Reply<T> = oneshot::Sender<Result<T, Error>>;

pub enum Command {
    /// Answered once the call is connected, or is not going to be.
    Dial { friend: FriendId, origin: Origin, reason: String, reply: Reply<()> },
    /// Answered with the friend's name, if there was a call.
    HangUp(Reply<Option<String>>),
    /// The friends in the store have changed. Answered once that has taken effect.
    Reload(Reply<()>),
}

pub struct Switchboard {
    home: Arc<Home>,
    line: Line,
    actions: VecDeque<Action>,
    setup: Option<Setup>,
    live: Option<Live>,
    offers: HashMap<FriendId, Allowance>,
    ledger: Ledger,
}

impl Switchboard {
    pub fn new(home: Arc<Home>, ledger: Ledger) -> Self {
        let (line, actions, offers) = Default::default();
        Self { home, line, actions, setup: None, live: None, offers, ledger }
    }

    pub async fn run(
        mut self,
        mut commands: mpsc::Receiver<Command>,
        mut events: mpsc::Receiver<Event>,
        shutdown: CancellationToken,
    ) {
        let mut situation = self.home.parts.situation.clone();
        loop {
            let wake = self.line.deadline().unwrap_or_else(|| Instant::now() + IDLE_ROUND);
            tokio::select! {
                // A stopping server's cameras stop too, which must not pass for the reason.
                biased;
                () = shutdown.cancelled() => break,
                Some(command) = commands.recv() => self.obey(command).await,
                ending = live::media_ended(&mut self.live) => self.hang_up(ending),
                Ok(()) = situation.changed() => {}
                published = setup::published(&mut self.setup) => self.on_published(published),
                Some(event) = events.recv() => self.on_event(event).await,
                () = tokio::time::sleep_until(wake.into()) => {}
            }
            self.carry_out().await;
            self.actions.extend(self.line.tick(Instant::now()));
            self.follow_dog();
            self.carry_out().await;
            self.ledger.finish_due(Instant::now()).await;
            self.home.with_requests(|_, _| ());
        }
        if self.line.call().is_some() {
            self.hang_up(Ending::Stopped);
            self.carry_out().await;
            tokio::time::sleep(GOODBYE).await;
        }
        self.home.link.close().await;
    }

    async fn obey(&mut self, command: Command) {
        match command {
            Command::Dial { friend, origin, reason, reply } => {
                self.dial(friend, origin, reason, reply).await;
            }
            Command::HangUp(reply) => {
                let friend = self.line.call().map(|call| self.name_of(call.friend));
                self.hang_up(Ending::HungUp);
                self.carry_out().await;
                drop(reply.send(Ok(friend)));
            }
            Command::Reload(reply) => {
                let reloaded = self.ledger.reload().await;
                let book = self.home.book();
                let is_barred =
                    |id| book.get(id).is_none_or(|known| known.friend.mode == Mode::Never);
                if self.line.call().is_some_and(|call| is_barred(call.friend)) {
                    self.hang_up(Ending::NotAllowed);
                    self.carry_out().await;
                }
                drop(reply.send(reloaded.map_err(Error::from)));
            }
        }
    }

    async fn on_event(&mut self, event: Event) {
        match event {
            Event::Connected(friend) => self.ledger.share_latest(friend),
            Event::Message(friend, Message::Signal { signal }) => self.receive(friend, signal),
            Event::Message(friend, Message::Addresses { addresses }) => {
                self.ledger.note_addresses(friend, addresses).await;
            }
            Event::Message(friend, Message::Summary { call, report }) => {
                self.ledger.note_report(friend, call, report).await;
            }
            Event::Message(_, Message::Unknown) => {}
            Event::Media(friend, number, stream) => {
                // The stream may overtake the confirmation, and is as good as one.
                self.receive(friend, Signal::Alive { call: number });
                self.carry_out().await;
                let this_call =
                    |live: &&mut Live| (live.call.friend, live.call.number) == (friend, number);
                if let Some(live) = self.live.as_mut().filter(this_call) {
                    live.session.attach(stream);
                }
            }
            Event::Left(friend) => {
                if self.live.as_ref().is_some_and(|live| live.call.friend == friend) {
                    self.hang_up(Ending::FriendEnded);
                }
            }
        }
    }

    fn receive(&mut self, friend: FriendId, signal: Signal) {
        self.actions.extend(self.line.receive(friend, signal, Instant::now()));
    }

    fn hang_up(&mut self, ending: Ending) {
        self.actions.extend(self.line.hang_up(ending));
    }

    async fn carry_out(&mut self) {
        while let Some(action) = self.actions.pop_front() {
            match action {
                Action::Send(friend, signal) => self.send(friend, signal),
                Action::Asked(call) => self.answer(call).await,
                Action::Started(call) => self.begin(call).await,
                Action::Ended(_, ending) => self.end(ending).await,
                Action::Failed(call, failure) => self.fail(call, failure).await,
            }
        }
    }

    fn send(&mut self, friend: FriendId, signal: Signal) {
        match (self.home.book().get(friend).map(|known| &known.friend.contact), signal) {
            // A plain RTMP server renews no lease. Its call ends when its streams do.
            (Some(Contact::Rtmp { .. }), Signal::Alive { .. }) => self.receive(friend, signal),
            _ => self.home.link.send(friend, Message::Signal { signal }),
        }
    }

    fn name_of(&self, friend: FriendId) -> String {
        let known = self.home.book().get(friend).map(|known| known.friend.name.clone());
        known.unwrap_or_else(|| "a removed friend".to_owned())
    }
}
