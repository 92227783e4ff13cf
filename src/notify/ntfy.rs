//! Alerts as push notifications, through an ntfy server (<https://docs.ntfy.sh/publish/>).

use anyhow::{Result, ensure};

use super::failure::{Failure, Fault};
use super::{http, wording};
use crate::config::alerts::Ntfy;
use crate::store::outbox::{self, Message};

/// ntfy turns a longer text into an attachment, or refuses it.
const MAX_TEXT_BYTES: usize = 3500;

pub fn check(settings: &Ntfy) -> Result<()> {
    let url = http::parse(&settings.url)?;
    ensure!(!url.path().ends_with('/'), "`url` must end in a topic, as in https://ntfy.sh/TOPIC");
    ensure!(
        settings.token.expose().bytes().all(|byte| byte.is_ascii_graphic()),
        "`token` must have no spaces or special characters"
    );
    Ok(())
}

pub async fn send(settings: &Ntfy, message: &Message) -> Result<(), Failure> {
    match publish(settings, message, message.picture.as_deref()).await {
        // A self-hosted server takes no attachments until told to, and the words matter more.
        Err(failure) if failure.fault == Fault::Message && message.picture.is_some() => {
            publish(settings, message, None).await?;
            tracing::warn!("ntfy took an alert only without its picture: {failure}");
            Ok(())
        }
        result => result,
    }
}

async fn publish(settings: &Ntfy, message: &Message, jpeg: Option<&[u8]>) -> Result<(), Failure> {
    let (priority, tag) = match message.kind.as_str() {
        outbox::SMOKE_ALARM => ("5", "rotating_light"),
        outbox::DIGEST => ("2", "dog"),
        outbox::CALL_REQUEST => ("3", "telephone_receiver"),
        outbox::CAMERA_BACK | outbox::TEST => ("3", "white_check_mark"),
        _ => ("4", "warning"),
    };
    let mut text = wording::plain(message);
    text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
    http::post(&settings.url, |mut request| {
        // Words go in the query, which unlike a header carries any text. A repeat with the same
        // sequence id replaces the first notification.
        request = request
            .query(&[("title", message.title.as_str()), ("priority", priority), ("tags", tag)])
            .header("X-Sequence-ID", &message.id);
        if !settings.token.is_empty() {
            request = request.bearer_auth(settings.token.expose());
        }
        match jpeg {
            Some(jpeg) => request
                .query(&[("message", text.as_str()), ("filename", "picture.jpg")])
                .body(jpeg.to_vec()),
            None => request.body(text),
        }
    })
    .await
}
