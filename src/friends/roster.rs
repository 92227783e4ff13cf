//! The owner's view of the friends, and changes to them and to the relay.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::book::Known;
use super::pairing::RELAY_PATIENCE;
use super::switchboard::Command;
use super::{Error, Friends, RELAY_SETTING, Reach, Went, Whereabouts, names, ranking};
use crate::config::friends::Relay;
use crate::store::Store;
use crate::store::friends::{Mode, Profile};

/// It holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FriendView {
    pub name: String,
    pub profile: Profile,
    pub mode: Mode,
    #[serde(flatten)]
    pub reach: Reach,
    pub paused_until: Option<Timestamp>,
    /// How the latest calls went, newest first.
    pub calls: Vec<Went>,
    pub added: Timestamp,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Change {
    pub name: Option<String>,
    pub mode: Option<Mode>,
    /// Lifts a pause.
    pub resume: bool,
}

impl Friends {
    /// In the order in which they are tried.
    pub fn list(&self) -> Vec<FriendView> {
        ranking::ranked(&self.home.book().friends).into_iter().map(|k| self.view(k)).collect()
    }

    pub fn friend(&self, name: &str) -> Result<FriendView, Error> {
        Ok(self.view(self.home.book().named(name)?))
    }

    /// A change to [`Mode::Never`] ends a call with the friend.
    pub async fn change(&self, name: &str, change: Change) -> Result<FriendView, Error> {
        let mut friend = self.home.book().named(name)?.friend.clone();
        friend.name = match change.name {
            Some(new) if new.trim().eq_ignore_ascii_case(&friend.name) => {
                names::checked_name(&new)?
            }
            Some(new) => self.free_name(&new, None)?,
            None => friend.name,
        };
        friend.mode = change.mode.unwrap_or(friend.mode);
        friend.resumed = change.resume.then(Timestamp::now).or(friend.resumed);
        self.home.with_requests(|requests, _| requests.forget(friend.id));
        let friend =
            self.change_store(|store| store.update_friend(&friend).map(|()| friend)).await?;
        self.friend(&friend.name)
    }

    /// When this returns, any call with the friend has ended and its link is closed.
    pub async fn remove(&self, name: &str) -> Result<(), Error> {
        let id = self.home.book().named(name)?.friend.id;
        self.change_store(move |store| store.remove_friend(id)).await?;
        self.home.with_requests(|requests, _| requests.forget(id));
        Ok(())
    }

    pub async fn whereabouts(&self) -> Result<Whereabouts, Error> {
        Ok(self.home.link.whereabouts(std::time::Duration::ZERO).await?)
    }

    /// Every link is made afresh, so this is refused during a call.
    pub async fn set_relay(&self, relay: Relay) -> Result<Whereabouts, Error> {
        if self.home.current.borrow().is_some() {
            return Err(Error::not_now("the relay cannot be changed during a call"));
        }
        // A task of its own, so that a client that gives up does not leave the port closed.
        let home = self.home.clone();
        let changed = tokio::spawn(async move {
            let stored = relay.clone();
            home.parts.store.run(move |store| store.set_setting(RELAY_SETTING, &stored)).await?;
            home.link.open(relay).await?;
            home.link.whereabouts(RELAY_PATIENCE).await
        });
        Ok(changed.await.map_err(anyhow::Error::from)??)
    }

    /// Changes the stored friends, and waits for that to take effect.
    pub(super) async fn change_store<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Store) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        // A task of its own, so that a removal takes effect even if its client has gone.
        let friends = self.clone();
        let changed = tokio::spawn(async move {
            let value = friends.home.parts.store.run(change).await?;
            friends.command(Command::Reload).await.map(|()| value)
        });
        changed.await.map_err(anyhow::Error::from)?
    }

    fn view(&self, known: &Known) -> FriendView {
        let Known { friend, calls } = known;
        FriendView {
            name: friend.name.clone(),
            profile: friend.profile.clone(),
            mode: friend.mode,
            reach: self.home.link.reach(friend.id),
            paused_until: ranking::paused_until(known, Timestamp::now()),
            calls: calls.iter().map(|call| ranking::went(&call.record)).collect(),
            added: friend.added,
        }
    }
}
