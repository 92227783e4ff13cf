//! Making friends: inviting, accepting, and welcoming whoever shows an invitation.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use super::invitation::Invitation;
use super::link::{Guest, bounded};
use super::names::{checked_name, checked_profile, name_from, tidy_profile};
use super::wire::{Introduction, Welcome};
use super::{Error, FriendView, Friends};
use crate::metrics::calls::REFUSED;
use crate::secret::Secret;
use crate::store::friends::{Contact, Profile};

const PROFILE_SETTING: &str = "friends.profile";

/// How long to wait for a relay before giving out this home's addresses.
pub(super) const RELAY_PATIENCE: Duration = Duration::from_secs(4);

/// A new invitation. It cannot be shown again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Invite {
    pub id: i64,
    pub invite: String,
    pub link: String,
    pub expires: Timestamp,
}

impl Friends {
    /// What new friends are told about this home, unless another profile is given at pairing.
    pub async fn profile(&self) -> Result<Profile, Error> {
        let stored = self.home.parts.store.run(|store| store.setting(PROFILE_SETTING)).await?;
        Ok(stored.unwrap_or_default())
    }

    pub async fn set_profile(&self, profile: &Profile) -> Result<Profile, Error> {
        let (profile, store) = (checked_profile(profile)?, &self.home.parts.store);
        Ok(store
            .run(|store| store.set_setting(PROFILE_SETTING, &profile).map(|()| profile))
            .await?)
    }

    /// Whoever accepts will be listed as `name`, or else under their dog's name.
    pub async fn invite(
        &self,
        name: Option<&str>,
        profile: Option<&Profile>,
    ) -> Result<Invite, Error> {
        let name = name.map(|name| self.free_name(name, None)).transpose()?;
        let profile = self.chosen(profile).await?;
        let lasts = self.home.parts.config.friends.invitations_last;
        let invitation = Invitation {
            key: self.home.link.key(),
            secret: Secret::generate(),
            expires: Timestamp::now().checked_add(lasts).unwrap_or(Timestamp::MAX),
            addresses: self.home.link.whereabouts(RELAY_PATIENCE).await?.addresses,
        };
        let (secret, expires) = (invitation.secret.clone(), invitation.expires);
        let stored =
            self.home.parts.store.run(move |store| {
                store.add_invitation(&secret, name.as_deref(), &profile, expires)
            });
        Ok(Invite {
            id: stored.await?,
            invite: invitation.text(),
            link: invitation.link(),
            expires,
        })
    }

    /// Lists the home that invited as `name`, or else under its dog's name.
    pub async fn accept(
        &self,
        invite: &str,
        name: Option<&str>,
        profile: Option<&Profile>,
    ) -> Result<FriendView, Error> {
        let Invitation { key, secret, expires, addresses } =
            Invitation::parse(invite).map_err(Error::invalid)?;
        if key == self.home.link.key() {
            return Err(Error::invalid("this home made that invitation: send it to your friend"));
        }
        if expires < Timestamp::now() {
            return Err(Error::invalid("the invitation has expired: ask for a new one"));
        }
        let name = name.map(|name| self.free_name(name, Some(&key.to_string()))).transpose()?;
        let introduction = Introduction {
            secret,
            profile: self.chosen(profile).await?,
            addresses: self.home.link.whereabouts(RELAY_PATIENCE).await?.addresses,
        };
        let addresses = bounded(addresses);
        let welcome = self.home.link.introduce(key, &addresses, &introduction).await;
        match welcome
            .map_err(|error| Error::NotNow(format!("cannot pair with that home: {error}")))?
        {
            Welcome::Paired { profile } => {
                self.befriend(name, Contact::Home { key: key.to_string(), addresses }, &profile)
                    .await
            }
            Welcome::Refused => Err(Error::not_now(
                "the invitation has been used, was withdrawn or has expired: ask for a new one",
            )),
        }
    }

    /// Adds a home that runs some other server, to which calls go by plain RTMP.
    pub async fn add_rtmp(
        &self,
        name: &str,
        send_url: Secret,
        receive_url: Secret,
    ) -> Result<FriendView, Error> {
        for (url, purpose) in [(&send_url, "send to"), (&receive_url, "receive from")] {
            let address = url.expose().parse::<crate::rtmp::Address>();
            address.map_err(|error| Error::Invalid(format!("the URL to {purpose} is {error}")))?;
        }
        let name = self.free_name(name, None)?;
        self.befriend(Some(name), Contact::Rtmp { send_url, receive_url }, &Profile::default())
            .await
    }

    pub(super) async fn host(self, mut guests: mpsc::Receiver<Guest>) {
        while let Some(Guest { key, introduction, answer }) = guests.recv().await {
            match self.welcome(key.to_string(), introduction).await {
                Ok(welcome) => drop(answer.send(welcome)),
                Err(error) => tracing::error!("cannot pair: {error:#}"),
            }
        }
    }

    async fn welcome(&self, key: String, introduction: Introduction) -> Result<Welcome, Error> {
        let Introduction { secret, profile, addresses } = introduction;
        let store = &self.home.parts.store;
        let redeemed = store.run(move |store| store.redeem_invitation(&secret, Timestamp::now()));
        let Some(invitation) = redeemed.await? else {
            tracing::warn!("refused a home whose invitation is used, withdrawn or expired");
            REFUSED.with_label_values(&["invitation"]).inc();
            return Ok(Welcome::Refused);
        };
        let contact = Contact::Home { key, addresses: bounded(addresses) };
        self.befriend(invitation.name, contact, &profile).await?;
        Ok(Welcome::Paired { profile: invitation.profile })
    }

    async fn befriend(
        &self,
        name: Option<String>,
        contact: Contact,
        profile: &Profile,
    ) -> Result<FriendView, Error> {
        let profile = tidy_profile(profile);
        let name = name.unwrap_or_else(|| name_from(&profile));
        let friend = self
            .change_store(move |store| {
                store.add_friend(&name, &contact, &profile, Timestamp::now())
            })
            .await?;
        tracing::info!("{} is now a friend", friend.name);
        self.friend(&friend.name)
    }

    async fn chosen(&self, profile: Option<&Profile>) -> Result<Profile, Error> {
        match profile {
            Some(profile) => checked_profile(profile),
            None => self.profile().await,
        }
    }

    /// A home that pairs again, and has `key`, may keep its name.
    pub(super) fn free_name(&self, typed: &str, key: Option<&str>) -> Result<String, Error> {
        let name = checked_name(typed)?;
        match self.home.book().named(&name).map(|known| &known.friend.contact) {
            Ok(Contact::Home { key: theirs, .. }) if key == Some(theirs) => Ok(name),
            Ok(_) => Err(Error::NotNow(format!("there is a friend named {name:?} already"))),
            Err(_) => Ok(name),
        }
    }
}
