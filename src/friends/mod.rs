//! Friends and calls. `docs/friends.md` has the rules.
//!
//! The decisions are pure: [`line`] (the state of a call), [`policy`] and [`ranking`] (whether and
//! whom to call), [`conduct`] (when to hang up) and [`guard`] (what may leave). The [`switchboard`]
//! drives them, over the [`link`], with a [`session`] for each call's media.

mod allowance;
mod book;
mod conduct;
mod error;
pub mod guard;
mod home;
mod invitation;
mod line;
mod link;
mod names;
mod pairing;
mod policy;
mod ranking;
mod requests;
mod roster;
#[cfg(test)]
mod samples;
mod session;
mod summary;
mod switchboard;
mod wire;

use std::sync::Arc;

use anyhow::Context;
use data_encoding::HEXLOWER;
use iroh::SecretKey;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

pub use self::error::Error;
use self::home::Home;
pub use self::home::Parts;
use self::link::Link;
pub use self::link::{Reach, Whereabouts};
pub use self::pairing::Invite;
use self::policy::{Obstacle, in_words};
pub use self::ranking::Went;
pub use self::requests::Request;
pub use self::roster::{Change, FriendView};
pub use self::summary::Summary;
use self::switchboard::{Command, Ledger, Reply, Switchboard};
use crate::care::CallStatus;
use crate::config::friends::Relay;
use crate::store::Store;
use crate::store::friends::FriendId;
use crate::store::friends::calls::{Origin, Outcome};

/// Commands, link events and guests that wait their turn. With these full, their senders wait.
const QUEUE: usize = 64;

const KEY_SETTING: &str = "friends.key";
const RELAY_SETTING: &str = "friends.relay";

#[derive(Clone)]
pub struct Friends {
    home: Arc<Home>,
    commands: mpsc::Sender<Command>,
    stopped: CancellationToken,
}

impl Friends {
    pub async fn start(parts: Parts, shutdown: CancellationToken) -> anyhow::Result<Self> {
        let settings = parts.config.friends.clone();
        let stored = |store: &Store| Ok((identity(store)?, store.setting::<Relay>(RELAY_SETTING)?));
        let (key, chosen_relay) = parts.store.run(stored).await?;
        let relay = chosen_relay.unwrap_or_else(|| settings.relay.clone());
        let (events, queued_events) = mpsc::channel(QUEUE);
        let (guests, queued_guests) = mpsc::channel(QUEUE);
        let (commands, queued_commands) = mpsc::channel(QUEUE);
        let home = Arc::new(Home {
            parts,
            link: Link::new(settings, key, events, guests),
            book: Default::default(),
            current: Default::default(),
            requests: Default::default(),
            open_requests: Default::default(),
        });
        let switchboard = Switchboard::new(home.clone(), Ledger::load(home.clone()).await?);
        home.link.open(relay).await?;

        let friends = Self { home, commands, stopped: CancellationToken::new() };
        let stopping = friends.stopped.clone().drop_guard();
        tokio::spawn(
            shutdown.clone().run_until_cancelled_owned(friends.clone().host(queued_guests)),
        );
        tokio::spawn(async move {
            switchboard.run(queued_commands, queued_events, shutdown).await;
            drop(stopping);
        });
        Ok(friends)
    }

    /// Offers a call to each friend in turn, best first, and returns the one who took it.
    /// Every outcome is logged.
    pub async fn offer(&self, reason: impl Into<String>) -> Result<String, Error> {
        const ORIGIN: Origin = Origin::Automatic;
        let (home, book, reason) = (&self.home, self.home.book(), reason.into());
        let mut ranked = ranking::ranked(&book.friends);
        // A friend whose link is down gets its chance too, but keeps nobody else waiting.
        ranked.sort_by_cached_key(|known| self.is_down(known.friend.id));
        let (mut failures, mut objections, mut to_ask) = (Vec::new(), Vec::new(), None);
        for known in ranked.into_iter().take_while(|_| self.own_obstacles().is_empty()) {
            match home.objection(known, ORIGIN) {
                None => match self.dial(known.friend.id, ORIGIN, &reason).await {
                    Ok(()) => return Ok(known.friend.name.clone()),
                    Err(failure) => failures.push(failure.to_string()),
                },
                Some(objection) => {
                    if matches!(objection, Obstacle::AskFirst(_)) {
                        to_ask.get_or_insert((&known.friend, objection.to_string()));
                    }
                    objections.push(objection);
                }
            }
        }
        if let Some((friend, why)) = to_ask {
            let outcome = home.ask_owner(friend, ORIGIN, &reason);
            home.log(Some(&friend.name), ORIGIN, outcome, &why).await;
            failures.push(why);
        } else if failures.is_empty() {
            let why = in_words(&[self.own_obstacles(), objections].concat());
            home.log(None, ORIGIN, Outcome::NotPlaced, &why).await;
            failures.push(why);
        }
        Err(Error::NotNow(in_words(&failures)))
    }

    /// Calls at the owner's wish, whatever this dog's mood, the quota and the hour. The friend's
    /// home still answers by its own rules. Returns once connected.
    pub async fn call(&self, name: &str) -> Result<(), Error> {
        let friend = self.home.book().named(name)?.friend.id;
        self.dial(friend, Origin::Owner, "you placed it").await
    }

    /// Returns the friend's name, if there was a call.
    pub async fn hangup(&self) -> Result<Option<String>, Error> {
        self.command(Command::HangUp).await
    }

    pub fn current(&self) -> watch::Receiver<Option<CallStatus>> {
        self.home.current.subscribe()
    }

    /// The calls that wait for the owner's answer.
    pub fn requests(&self) -> watch::Receiver<Vec<Request>> {
        self.home.open_requests.subscribe()
    }

    /// A yes places the call. If that fails, the yes stands for the next offer by either home.
    pub async fn answer(&self, name: &str, yes: bool) -> Result<(), Error> {
        let friend = self.home.book().named(name)?.friend.clone();
        let request = self.home.with_requests(|requests, now| requests.answer(friend.id, yes, now));
        let request = request.ok_or_else(|| {
            Error::NotFound(format!("no call with {} is waiting for an answer", friend.name))
        })?;
        if yes {
            let reason = format!("{}, and you allowed it", request.reason);
            return self.dial(friend.id, Origin::Automatic, &reason).await;
        }
        let origin = if request.incoming { Origin::Friend } else { Origin::Automatic };
        self.home.log(Some(&friend.name), origin, Outcome::NotPlaced, "you declined it").await;
        Ok(())
    }

    /// What would prevent an automatic call now, in plain words.
    pub fn obstacles(&self) -> Vec<String> {
        let against = |known: &book::Known| match self.home.objection(known, Origin::Automatic) {
            Some(objection) => Some(objection.to_string()),
            None => self
                .is_down(known.friend.id)
                .then(|| format!("{} cannot be reached", known.friend.name)),
        };
        // One friend who can be called is enough.
        let friends: Option<Vec<String>> = self.home.book().friends.iter().map(against).collect();
        let own = self.own_obstacles();
        own.iter().map(ToString::to_string).chain(friends.into_iter().flatten()).collect()
    }

    /// Completes once the server's shutdown has ended any call and closed the link.
    pub async fn closed(&self) {
        self.stopped.cancelled().await;
    }

    fn own_obstacles(&self) -> Vec<Obstacle> {
        let engaged = self.home.current.borrow().is_some();
        let mut obstacles = self.home.obstacles(Origin::Automatic, engaged);
        obstacles.extend(self.home.book().friends.is_empty().then_some(Obstacle::NoFriends));
        obstacles
    }

    fn is_down(&self, friend: FriendId) -> bool {
        matches!(self.home.link.reach(friend), Reach::Down { .. })
    }

    async fn dial(&self, friend: FriendId, origin: Origin, reason: &str) -> Result<(), Error> {
        self.command(|reply| Command::Dial { friend, origin, reason: reason.into(), reply }).await
    }

    async fn command<T>(&self, command: impl FnOnce(Reply<T>) -> Command) -> Result<T, Error> {
        let (reply, replied) = oneshot::channel();
        // If the switchboard has stopped, the command is dropped and the reply with it.
        drop(self.commands.send(command(reply)).await);
        replied.await.unwrap_or_else(|_| Err(Error::not_now("the server is stopping")))
    }
}

/// The key that friends know this home by, made on first use.
fn identity(store: &Store) -> anyhow::Result<SecretKey> {
    let Some(stored) = store.setting::<String>(KEY_SETTING)? else {
        let key = SecretKey::generate();
        store.set_setting(KEY_SETTING, &HEXLOWER.encode(&key.to_bytes()))?;
        return Ok(key);
    };
    let bytes = HEXLOWER.decode(stored.as_bytes()).ok().and_then(|bytes| bytes.try_into().ok());
    Ok(SecretKey::from_bytes(&bytes.context("this home's key in the database is damaged")?))
}
