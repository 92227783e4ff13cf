//! The API of friends and calls. `docs/friends.md` describes each route.

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Body, Error, Result};
use crate::care::CallStatus;
use crate::config::friends::Relay;
use crate::friends::{self, Change, FriendView, Invite, Request, Summary, Whereabouts};
use crate::household::Household;
use crate::secret::Secret;
use crate::store::friends::calls::Logged;
use crate::store::friends::{OpenInvitation, Profile};

/// Rows in one answer, so that years of history cannot slow a page.
const MAX_ROWS: u32 = 1000;
const DEFAULT_ROWS: u32 = 50;

pub(super) fn routes() -> Router<Household> {
    Router::new()
        .route("/api/friends", get(list).post(accept))
        .route("/api/friends/{name}", get(show).put(change).delete(remove))
        .route("/api/rtmp-friends", post(add_rtmp))
        .route("/api/invitations", get(invitations).post(invite))
        .route("/api/invitations/{id}", delete(withdraw))
        .route("/api/profile", get(profile).put(set_profile))
        .route("/api/link", get(link).put(set_relay))
        .route("/api/call", get(current).post(call).delete(hang_up))
        .route("/api/call-requests", get(requests))
        .route("/api/call-requests/{name}", post(answer))
        .route("/api/calls", get(summaries))
        .route("/api/call-log", get(log))
}

impl From<friends::Error> for Error {
    fn from(error: friends::Error) -> Self {
        match error {
            friends::Error::NotFound(cause) => Self::not_found(cause),
            friends::Error::Invalid(cause) => Self::invalid(cause),
            friends::Error::NotNow(cause) => Self::conflict(cause),
            friends::Error::Failed(error) => error.into(),
        }
    }
}

async fn list(State(home): State<Household>) -> Json<Vec<FriendView>> {
    Json(home.friends.list())
}

async fn show(State(home): State<Household>, Path(name): Path<String>) -> Result<Json<FriendView>> {
    Ok(Json(home.friends.friend(&name)?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Acceptance {
    invite: String,
    name: Option<String>,
    profile: Option<Profile>,
}

async fn accept(
    State(home): State<Household>,
    Body(Acceptance { invite, name, profile }): Body<Acceptance>,
) -> Result<Json<FriendView>> {
    Ok(Json(home.friends.accept(&invite, name.as_deref(), profile.as_ref()).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RtmpFriend {
    name: String,
    send_url: Secret,
    receive_url: Secret,
}

async fn add_rtmp(
    State(home): State<Household>,
    Body(RtmpFriend { name, send_url, receive_url }): Body<RtmpFriend>,
) -> Result<Json<FriendView>> {
    Ok(Json(home.friends.add_rtmp(&name, send_url, receive_url).await?))
}

async fn change(
    State(home): State<Household>,
    Path(name): Path<String>,
    Body(change): Body<Change>,
) -> Result<Json<FriendView>> {
    Ok(Json(home.friends.change(&name, change).await?))
}

async fn remove(State(home): State<Household>, Path(name): Path<String>) -> Result<StatusCode> {
    home.friends.remove(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Guest {
    name: Option<String>,
    profile: Option<Profile>,
}

#[derive(Serialize)]
struct InviteWithCode {
    #[serde(flatten)]
    invite: Invite,
    qr_svg: String,
}

async fn invite(
    State(home): State<Household>,
    Body(Guest { name, profile }): Body<Guest>,
) -> Result<Json<InviteWithCode>> {
    let invite = home.friends.invite(name.as_deref(), profile.as_ref()).await?;
    Ok(Json(InviteWithCode { qr_svg: crate::qr::svg(&invite.link)?, invite }))
}

async fn invitations(State(home): State<Household>) -> Result<Json<Vec<OpenInvitation>>> {
    Ok(Json(home.store.run(|store| store.invitations(Timestamp::now())).await?))
}

async fn withdraw(State(home): State<Household>, Path(id): Path<i64>) -> Result<StatusCode> {
    match home.store.run(move |store| store.withdraw_invitation(id)).await? {
        true => Ok(StatusCode::NO_CONTENT),
        false => Err(Error::not_found(format!("there is no open invitation number {id}"))),
    }
}

async fn profile(State(home): State<Household>) -> Result<Json<Profile>> {
    Ok(Json(home.friends.profile().await?))
}

async fn set_profile(
    State(home): State<Household>,
    Body(profile): Body<Profile>,
) -> Result<Json<Profile>> {
    Ok(Json(home.friends.set_profile(&profile).await?))
}

async fn link(State(home): State<Household>) -> Result<Json<Whereabouts>> {
    Ok(Json(home.friends.whereabouts().await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RelayChoice {
    relay: Relay,
}

async fn set_relay(
    State(home): State<Household>,
    Body(RelayChoice { relay }): Body<RelayChoice>,
) -> Result<Json<Whereabouts>> {
    Ok(Json(home.friends.set_relay(relay).await?))
}

async fn current(State(home): State<Household>) -> Json<Option<CallStatus>> {
    Json(home.friends.current().borrow().clone())
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WithWhom<T> {
    friend: T,
}

async fn call(
    State(home): State<Household>,
    Body(whom): Body<WithWhom<String>>,
) -> Result<Json<WithWhom<String>>> {
    home.friends.call(&whom.friend).await?;
    Ok(Json(whom))
}

async fn hang_up(State(home): State<Household>) -> Result<Json<WithWhom<Option<String>>>> {
    Ok(Json(WithWhom { friend: home.friends.hangup().await? }))
}

async fn requests(State(home): State<Household>) -> Json<Vec<Request>> {
    Json(home.friends.requests().borrow().clone())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    allow: bool,
}

async fn answer(
    State(home): State<Household>,
    Path(name): Path<String>,
    Body(Answer { allow }): Body<Answer>,
) -> Result<StatusCode> {
    home.friends.answer(&name, allow).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
struct Latest {
    limit: Option<u32>,
}

impl Latest {
    fn rows(&self) -> u32 {
        self.limit.unwrap_or(DEFAULT_ROWS).min(MAX_ROWS)
    }
}

async fn summaries(
    State(home): State<Household>,
    Query(latest): Query<Latest>,
) -> Result<Json<Vec<Summary>>> {
    let calls = home.store.run(move |store| store.calls(latest.rows())).await?;
    Ok(Json(calls.into_iter().map(Summary::from).collect()))
}

async fn log(
    State(home): State<Household>,
    Query(latest): Query<Latest>,
) -> Result<Json<Vec<Logged>>> {
    Ok(Json(home.store.run(move |store| store.call_log(latest.rows())).await?))
}
