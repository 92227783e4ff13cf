//! Hashing and checking the password, with Argon2id and under the throttle.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::StatusCode;
use axum::http::request::Parts;
use parking_lot::Mutex;

use super::throttle::Throttle;
use crate::secret::Secret;
use crate::store::Store;
use crate::web::api::{Error, Result};

/// The shortest resists the guesses that the throttle lets through; the longest bounds the work.
const LENGTHS: std::ops::RangeInclusive<usize> = 8..=256;

#[derive(Clone, Default)]
pub struct Passwords {
    throttle: Arc<Mutex<Throttle>>,
    /// Each hash takes 19 MB and a core, so they take turns.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Passwords {
    /// The hash to store for a new password.
    pub async fn hash(&self, password: Secret) -> Result<String> {
        if !LENGTHS.contains(&password.expose().chars().count()) {
            let (least, most) = LENGTHS.into_inner();
            return Err(Error::invalid(format!("a password needs {least} to {most} characters")));
        }
        let hash = move || Argon2::default().hash_password(password.expose().as_bytes());
        Ok(self.in_turn(hash).await?.map_err(|error| anyhow!("{error}"))?.to_string())
    }

    pub async fn check(&self, store: &Store, guess: Secret, Client(from): Client) -> Result<()> {
        let Some(hash) = store.run(Store::password).await? else {
            return Err(Error::conflict(
                "there is no password yet: open the link that `barkline serve` prints",
            ));
        };
        self.throttle.lock().admit(from, Instant::now()).map_err(|wait| {
            let minutes = wait.as_secs().div_ceil(60).max(1);
            let cause = format!("too many wrong passwords: try again in {minutes} min");
            Error::new(StatusCode::TOO_MANY_REQUESTS, cause)
        })?;
        let hash = PasswordHash::new(&hash)
            .map_err(|error| anyhow!("the stored password is damaged: {error}"))?;
        let verify = move || Argon2::default().verify_password(guess.expose().as_bytes(), &hash);
        if self.in_turn(verify).await?.is_err() {
            tracing::warn!("a wrong password came from {from}");
            return Err(Error::new(StatusCode::FORBIDDEN, "that is not the password"));
        }
        self.throttle.lock().forgive(from);
        Ok(())
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> anyhow::Result<T> {
        // The thread holds the turn, since it works on after a client hangs up.
        let turn = self.turn.clone().lock_owned().await;
        Ok(tokio::task::spawn_blocking(move || (work(), turn).0).await?)
    }
}

/// Marks a request that came to `[web] proxy_listen`, where `X-Forwarded-For` can be believed.
#[derive(Clone, Copy)]
pub struct Proxied;

/// The address that a request came from.
#[derive(Clone, Copy)]
pub struct Client(IpAddr);

impl<S: Sync> FromRequestParts<S> for Client {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        // Only the last entry is the proxy's own word.
        let forwarded = parts.extensions.get::<Proxied>().and_then(|_| {
            let list = parts.headers.get_all("x-forwarded-for").iter().next_back()?;
            list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
        });
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
        Ok(Self(forwarded.or(peer).ok_or_else(|| anyhow!("the request has no address"))?))
    }
}
