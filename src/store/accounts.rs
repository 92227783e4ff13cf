//! The owner's password, browser sessions and API tokens. Of the last two only digests are kept.

use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use super::{Millis, Store};
use crate::secret::Secret;

/// A set-up link left in a terminal or a log opens nothing after this.
const SETUP_LIFE: Duration = Duration::from_hours(24);
/// A lost phone stays logged in for no longer than this.
pub const SESSION_LIFE: Duration = Duration::from_hours(90 * 24);
/// Of each kind, so that a script that logs in again and again cannot fill the database.
const MAX_CREDENTIALS: u32 = 100;
/// Keeps a token's name to a line on a phone.
const MAX_NAME_CHARS: usize = 60;

#[derive(Clone, Debug)]
pub enum Credential {
    Session(Secret),
    Token(Secret),
}

#[derive(Debug, Serialize)]
pub struct Token {
    pub name: String,
    pub created: Timestamp,
}

impl Store {
    /// The password's hash, once set-up is done.
    pub fn password(&self) -> Result<Option<String>> {
        self.read(|db| Ok(db.query_row("SELECT password FROM owner", [], |row| row.get(0))?))
    }

    /// The code of the set-up link, made if need be, for as long as there is no password.
    pub fn setup_code(&self, now: Timestamp) -> Result<Option<Secret>> {
        self.write(|db| {
            db.execute(
                "UPDATE owner SET setup_code = ?, setup_expires = ?
                 WHERE password IS NULL AND coalesce(setup_expires, 0) <= ?",
                (Secret::generate().expose(), Millis(now.checked_add(SETUP_LIFE)?), Millis(now)),
            )?;
            open_code(db, now)
        })
    }

    pub fn is_setup_code(&self, code: &Secret, now: Timestamp) -> Result<bool> {
        self.read(|db| Ok(open_code(db, now)?.as_ref() == Some(code)))
    }

    /// Spends `code` on the first password. False if it is not the open one.
    pub fn complete_setup(&self, code: &Secret, hash: &str, now: Timestamp) -> Result<bool> {
        self.write(|db| {
            let open = open_code(db, now)?.as_ref() == Some(code);
            if open {
                set_password(db, Some(hash))?;
            }
            Ok(open)
        })
    }

    /// Ends every session. Tokens stay.
    pub fn change_password(&self, hash: &str) -> Result<()> {
        self.write(|db| set_password(db, Some(hash)))
    }

    /// Forgets the password, every session and every token, so that set-up opens again.
    pub fn reset_access(&self) -> Result<()> {
        self.write(|db| {
            db.execute("DELETE FROM credentials", [])?;
            set_password(db, None)
        })
    }

    pub fn open_session(&self, now: Timestamp) -> Result<Secret> {
        let secret = Secret::generate();
        self.write(|db| {
            db.execute(
                "INSERT INTO credentials (digest, created, expires) VALUES (?, ?, ?)",
                (secret.digest(), Millis(now), Millis(now.checked_add(SESSION_LIFE)?)),
            )?;
            db.execute(
                "DELETE FROM credentials WHERE id IN
                 (SELECT id FROM credentials WHERE name IS NULL ORDER BY id DESC LIMIT -1 OFFSET ?)",
                [MAX_CREDENTIALS],
            )?;
            Ok(())
        })?;
        Ok(secret)
    }

    pub fn close_session(&self, session: &Secret) -> Result<()> {
        let sql = "DELETE FROM credentials WHERE digest = ?";
        self.write(|db| Ok(db.execute(sql, [session.digest()]).map(drop)?))
    }

    pub fn admits(&self, credential: &Credential, now: Timestamp) -> Result<bool> {
        let (Credential::Session(secret) | Credential::Token(secret)) = credential;
        let is_token = matches!(credential, Credential::Token(_));
        let sql =
            "SELECT 1 FROM credentials WHERE digest = ? AND iif(?, name IS NOT NULL, expires > ?)";
        self.read(|db| {
            Ok(db.prepare_cached(sql)?.exists((secret.digest(), is_token, Millis(now)))?)
        })
    }

    pub fn tokens(&self) -> Result<Vec<Token>> {
        let sql = "SELECT name, created FROM credentials WHERE name IS NOT NULL ORDER BY id";
        self.rows(sql, [], |row| {
            Ok(Token { name: row.get(0)?, created: row.get::<_, Millis>(1)?.0 })
        })
    }

    /// The secret cannot be read again.
    pub fn add_token(&self, name: &str, now: Timestamp) -> Result<Secret> {
        ensure!(
            (1..=MAX_NAME_CHARS).contains(&name.chars().count())
                && name.starts_with(char::is_alphanumeric)
                && !name.contains(char::is_control),
            "a token's name must start with a letter or digit, and have at most {MAX_NAME_CHARS} characters"
        );
        let secret = Secret::generate();
        self.write(|db| {
            let count: u32 =
                db.query_row("SELECT count(name) FROM credentials", [], |row| row.get(0))?;
            ensure!(count < MAX_CREDENTIALS, "there are {count} tokens already: remove one");
            let sql = "INSERT OR IGNORE INTO credentials (digest, name, created) VALUES (?, ?, ?)";
            let added = db.execute(sql, (secret.digest(), name, Millis(now)))?;
            ensure!(added == 1, "there is a token named {name:?} already");
            Ok(())
        })?;
        Ok(secret)
    }

    /// False if there is none of that name.
    pub fn remove_token(&self, name: &str) -> Result<bool> {
        self.write(|db| Ok(db.execute("DELETE FROM credentials WHERE name = ?", [name])? > 0))
    }
}

fn open_code(db: &Connection, now: Timestamp) -> Result<Option<Secret>> {
    let sql = "SELECT setup_code FROM owner WHERE password IS NULL AND setup_expires > ?";
    let code: Option<String> = db.query_row(sql, [Millis(now)], |row| row.get(0)).optional()?;
    Ok(code.map(Secret::from))
}

fn set_password(db: &Connection, hash: Option<&str>) -> Result<()> {
    db.execute("UPDATE owner SET password = ?, setup_code = NULL, setup_expires = NULL", [hash])?;
    db.execute("DELETE FROM credentials WHERE name IS NULL", [])?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_and_sessions_run_out_and_tokens_do_not() {
        let dir = tempfile::tempdir().unwrap();
        let (store, now) = (Store::open(dir.path()).unwrap(), Timestamp::now());
        let later = now.checked_add(SESSION_LIFE).unwrap();

        let code = store.setup_code(now).unwrap().unwrap();
        assert_eq!(store.setup_code(now).unwrap().unwrap(), code);
        assert!(!store.complete_setup(&code, "hash", later).unwrap());
        assert_ne!(store.setup_code(later).unwrap().unwrap(), code);

        let (session, token) =
            (store.open_session(now).unwrap(), store.add_token("a", now).unwrap());
        assert!(store.admits(&Credential::Session(session.clone()), now).unwrap());
        assert!(!store.admits(&Credential::Session(session.clone()), later).unwrap());
        assert!(!store.admits(&Credential::Token(session), later).unwrap());
        assert!(store.admits(&Credential::Token(token), later).unwrap());
    }
}
