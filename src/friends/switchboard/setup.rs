//! A call before it starts: placing an offer, answering one, and explaining a failure.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio_util::task::AbortOnDropHandle;

use super::{Reply, Switchboard};
use crate::friends::Error;
use crate::friends::allowance::Allowance;
use crate::friends::line::{Action, Call, Failure};
use crate::friends::link::Reach;
use crate::friends::policy::{Obstacle, in_words};
use crate::friends::session::Route;
use crate::friends::wire::Signal;
use crate::gateway::rtmp::{self, Sender};
use crate::rtmp::Address;
use crate::secret::Secret;
use crate::store::friends::calls::{Origin, Outcome};
use crate::store::friends::{Contact, FriendId};

/// Offers that one friend gets a true answer to. A bored dog asks every two minutes and an owner
/// who is setting up asks more, but no one gets to watch for the moment that the house empties.
const OFFERS: Allowance = Allowance::new(30, Duration::from_secs(30));

/// All that the caller is told, whatever the reason was.
const REFUSED: &str = "that home did not take the call (a home never says why; its own log does)";

pub struct Setup {
    pub origin: Origin,
    pub reason: String,
    pub decided: Instant,
    pub reply: Option<Reply<()>>,
    pub route: Route,
    /// The attempt to publish to a plain RTMP friend, which stands in for its answer.
    publishing: Option<AbortOnDropHandle<Result<Route>>>,
    problem: Option<String>,
}

impl Setup {
    fn new(origin: Origin, reason: String, reply: Option<Reply<()>>) -> Self {
        let decided = Instant::now();
        Self { origin, reason, decided, reply, route: Route::Link, publishing: None, problem: None }
    }
}

/// Completes when a plain RTMP friend has answered. Cancel safe.
pub async fn published(setup: &mut Option<Setup>) -> Result<Route> {
    match setup.as_mut().and_then(|setup| setup.publishing.as_mut()) {
        Some(task) => task.await?,
        None => std::future::pending().await,
    }
}

async fn publish(send_url: Secret, receive_url: Secret) -> Result<Route> {
    let (send, receive): (Address, _) = (send_url.expose().parse()?, receive_url.expose().parse()?);
    let sender = Sender::start(rtmp::dial(&send).await?, &send).await?;
    Ok(Route::Rtmp { sender: Box::new(sender), receive })
}

impl Switchboard {
    pub(super) async fn dial(
        &mut self,
        id: FriendId,
        origin: Origin,
        reason: String,
        reply: Reply<()>,
    ) {
        let book = self.home.book();
        let Some(known) = book.get(id) else {
            return drop(reply.send(Err(Error::not_now("the friend was removed"))));
        };
        let name = &known.friend.name;
        let mut obstacles = self.home.obstacles(origin, self.line.call().is_some());
        obstacles.extend(self.home.objection(known, origin));
        if !obstacles.is_empty() {
            let why = in_words(&obstacles);
            self.home.log(Some(name), origin, Outcome::NotPlaced, &why).await;
            return drop(reply.send(Err(Error::NotNow(format!("cannot call {name}: {why}")))));
        }
        let setup = self.setup.insert(Setup::new(origin, reason, Some(reply)));
        if let Contact::Rtmp { send_url, receive_url } = known.friend.contact.clone() {
            let task = tokio::spawn(publish(send_url, receive_url));
            setup.publishing = Some(AbortOnDropHandle::new(task));
        }
        let length = self.home.parts.config.calls.length;
        let call = Call { friend: id, number: rand::random(), length };
        self.actions.extend(self.line.offer(call, Instant::now()));
    }

    pub(super) fn on_published(&mut self, published: Result<Route>) {
        let (Some(setup), Some(call)) = (&mut self.setup, self.line.call()) else { return };
        setup.publishing = None;
        let signal = match published {
            Ok(route) => {
                setup.route = route;
                Signal::Accept { call: call.number, seconds: u32::MAX }
            }
            Err(error) => {
                setup.problem = Some(format!("{error:#}"));
                Signal::Refuse { call: call.number }
            }
        };
        self.receive(call.friend, signal);
    }

    pub(super) async fn answer(&mut self, call: Call) {
        let (book, now) = (self.home.book(), Instant::now());
        let Some(known) = book.get(call.friend) else { return };
        let (friend, reason) = (&known.friend, format!("{} asked for it", known.friend.name));
        let mut obstacles = self.home.obstacles(Origin::Friend, self.line.call().is_some());
        obstacles.extend(self.home.objection(known, Origin::Friend));
        if !self.offers.entry(friend.id).or_insert(OFFERS).take(now) {
            obstacles = vec![Obstacle::Pestering(friend.name.clone())];
        }
        if obstacles.is_empty() {
            self.setup = Some(Setup::new(Origin::Friend, reason, None));
            let longest = self.home.parts.config.calls.length;
            return self.actions.extend(self.line.accept(call, longest, now));
        }
        // Before anything else, so that every refusal takes the same time too.
        for action in self.line.refuse(call) {
            if let Action::Send(friend, signal) = action {
                self.send(friend, signal);
            }
        }
        let outcome = match obstacles[..] {
            [Obstacle::AskFirst(_)] => self.home.ask_owner(friend, Origin::Friend, &reason),
            _ => Outcome::Refused,
        };
        self.home.log(Some(&friend.name), Origin::Friend, outcome, &in_words(&obstacles)).await;
    }

    pub(super) async fn fail(&mut self, call: Call, failure: Failure) {
        let Some(Setup { origin, reply, problem, .. }) = self.setup.take() else { return };
        let (outcome, why) = match (failure, self.home.link.reach(call.friend)) {
            (Failure::Withdrawn(ending), _) => (Outcome::NotPlaced, ending.to_string()),
            _ if origin == Origin::Friend => {
                (Outcome::Unanswered, "it was accepted, but the friend had given up".to_owned())
            }
            (Failure::Refused, _) => (Outcome::Refused, problem.unwrap_or(REFUSED.to_owned())),
            (Failure::Unanswered, Reach::Down { problem }) => (Outcome::Unanswered, problem),
            (Failure::Unanswered, _) => {
                (Outcome::Unanswered, "its server did not answer".to_owned())
            }
        };
        let name = self.name_of(call.friend);
        self.home.log(Some(&name), origin, outcome, &why).await;
        if let Some(reply) = reply {
            drop(reply.send(Err(Error::NotNow(format!("cannot call {name}: {why}")))));
        }
    }
}
