//! Friends and the invitations that make them. Their calls are in [`calls`].

pub mod calls;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row};
use serde::{Deserialize, Serialize};

use super::{Json, Millis, Store};
use crate::secret::Secret;

pub type FriendId = i64;

#[derive(Clone, Debug, PartialEq)]
pub struct Friend {
    pub id: FriendId,
    pub name: String,
    pub contact: Contact,
    pub profile: Profile,
    pub mode: Mode,
    pub added: Timestamp,
    /// When the owner last lifted a pause. Earlier calls cannot cause another.
    pub resumed: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contact {
    /// Another barkline: its public key, and where it last said that it is.
    Home { key: String, addresses: Vec<String> },
    /// Some other RTMP server. The URLs hold its stream keys.
    Rtmp { send_url: Secret, receive_url: Secret },
}

/// What a home chose to say about itself at pairing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub dog: String,
    pub about: String,
}

/// Whether calls with a friend need the owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Automatic,
    Ask,
    Never,
}

/// An invitation that has been neither used nor withdrawn. Its secret is not kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenInvitation {
    pub id: i64,
    /// What whoever accepts will be called.
    pub name: Option<String>,
    /// What they will be told about this home.
    pub profile: Profile,
    pub expires: Timestamp,
}

impl Store {
    pub fn friends(&self) -> Result<Vec<Friend>> {
        self.read(|db| {
            let mut query = db.prepare_cached("SELECT * FROM friends ORDER BY name")?;
            Ok(query.query_map([], friend)?.collect::<Result<_, _>>()?)
        })
    }

    /// Adds a friend as `name`, or "name 2" if that is taken. A home that pairs again keeps its
    /// mode and its history.
    pub fn add_friend(
        &self,
        name: &str,
        contact: &Contact,
        profile: &Profile,
        now: Timestamp,
    ) -> Result<Friend> {
        self.write(|db| {
            let key = match contact {
                Contact::Home { key, .. } => Some(key),
                Contact::Rtmp { .. } => None,
            };
            let name = free_name(db, name, key)?;
            let sql = "INSERT INTO friends (name, contact, profile, mode, added)
                       VALUES (?1, ?2, ?3, ?4, ?5)
                       ON CONFLICT (key) DO UPDATE SET name = ?1, contact = ?2, profile = ?3
                       RETURNING *";
            let values = (name, Json(contact), Json(profile), Json(Mode::default()), Millis(now));
            Ok(db.query_row(sql, values, friend)?)
        })
    }

    /// Saves what the owner may change: the name, the mode and the lifting of a pause.
    pub fn update_friend(&self, friend: &Friend) -> Result<()> {
        self.write(|db| {
            let sql = "UPDATE friends SET name = ?, mode = ?, resumed = ? WHERE id = ?";
            let resumed = friend.resumed.map(Millis);
            db.execute(sql, (&friend.name, Json(friend.mode), resumed, friend.id))?;
            Ok(())
        })
    }

    pub fn set_contact(&self, id: FriendId, contact: &Contact) -> Result<()> {
        self.write(|db| {
            db.execute("UPDATE friends SET contact = ? WHERE id = ?", (Json(contact), id))?;
            Ok(())
        })
    }

    pub fn remove_friend(&self, id: FriendId) -> Result<()> {
        self.write(|db| {
            db.execute("DELETE FROM friends WHERE id = ?", [id])?;
            Ok(())
        })
    }

    /// Returns the invitation's id.
    pub fn add_invitation(
        &self,
        secret: &Secret,
        name: Option<&str>,
        profile: &Profile,
        expires: Timestamp,
    ) -> Result<i64> {
        self.write(|db| {
            let sql =
                "INSERT INTO invitations (digest, name, profile, expires) VALUES (?, ?, ?, ?)";
            db.execute(sql, (secret.digest(), name, Json(profile), Millis(expires)))?;
            Ok(db.last_insert_rowid())
        })
    }

    pub fn invitations(&self, now: Timestamp) -> Result<Vec<OpenInvitation>> {
        self.read(|db| {
            let mut query =
                db.prepare("SELECT * FROM invitations WHERE expires > ? ORDER BY id")?;
            Ok(query.query_map([Millis(now)], invitation)?.collect::<Result<_, _>>()?)
        })
    }

    /// Uses an invitation up. Of two homes that race for one, only one gets it.
    pub fn redeem_invitation(
        &self,
        secret: &Secret,
        now: Timestamp,
    ) -> Result<Option<OpenInvitation>> {
        self.write(|db| {
            db.execute("DELETE FROM invitations WHERE expires <= ?", [Millis(now)])?;
            let sql = "DELETE FROM invitations WHERE digest = ? RETURNING *";
            Ok(db.query_row(sql, [secret.digest()], invitation).optional()?)
        })
    }

    /// Returns whether there was one.
    pub fn withdraw_invitation(&self, id: i64) -> Result<bool> {
        self.write(|db| Ok(db.execute("DELETE FROM invitations WHERE id = ?", [id])? > 0))
    }
}

fn free_name(db: &Connection, wanted: &str, key: Option<&String>) -> Result<String> {
    let mut taken =
        db.prepare("SELECT 1 FROM friends WHERE name = ?1 AND (?2 IS NULL OR key IS NOT ?2)")?;
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while taken.exists((&name, key))? {
        number += 1;
        name = format!("{wanted} {number}");
    }
    Ok(name)
}

fn friend(row: &Row) -> rusqlite::Result<Friend> {
    Ok(Friend {
        id: row.get("id")?,
        name: row.get("name")?,
        contact: row.get::<_, Json<_>>("contact")?.0,
        profile: row.get::<_, Json<_>>("profile")?.0,
        mode: row.get::<_, Json<_>>("mode")?.0,
        added: row.get::<_, Millis>("added")?.0,
        resumed: row.get::<_, Option<Millis>>("resumed")?.map(|at| at.0),
    })
}

fn invitation(row: &Row) -> rusqlite::Result<OpenInvitation> {
    Ok(OpenInvitation {
        id: row.get("id")?,
        name: row.get("name")?,
        profile: row.get::<_, Json<_>>("profile")?.0,
        expires: row.get::<_, Millis>("expires")?.0,
    })
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    #[test]
    fn a_taken_name_gets_a_number_and_a_home_that_pairs_again_stays_one_friend() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path()).unwrap();
        let add = |name, key: &str| {
            let contact = Contact::Home { key: key.into(), addresses: vec![] };
            store.add_friend(name, &contact, &Profile::default(), NOW).unwrap()
        };
        let first = add("Rex", "a");
        assert_eq!(add("rex", "b").name, "rex 2");
        assert_eq!(add("Rex", "a"), first);
        assert_eq!(store.friends().unwrap().len(), 2);
    }

    #[test]
    fn an_invitation_works_once_and_only_in_time() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path()).unwrap();
        let expires = NOW + SignedDuration::from_hours(1);
        let [prompt, late] = [Secret::generate(), Secret::generate()];
        for secret in [&prompt, &late] {
            store.add_invitation(secret, None, &Profile::default(), expires).unwrap();
        }
        let works = |secret, at| store.redeem_invitation(secret, at).unwrap().is_some();
        assert!(works(&prompt, NOW));
        assert!(!works(&prompt, NOW));
        assert!(!works(&late, expires));
    }
}
