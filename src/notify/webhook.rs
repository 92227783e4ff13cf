//! Alerts as JSON, signed as Standard Webhooks (<https://www.standardwebhooks.com>) describes.

use anyhow::{Context, Result, ensure};
use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde_json::json;
use sha2::Sha256;

use super::failure::Failure;
use super::http;
use crate::config::alerts::Webhook;
use crate::secret::Secret;
use crate::store::outbox::Message;

/// A shorter key could be guessed from one signed request.
const MIN_KEY_BYTES: usize = 16;

pub fn check(settings: &Webhook) -> Result<()> {
    http::parse(&settings.url)?;
    ensure!(
        key(&settings.secret)?.len() >= MIN_KEY_BYTES,
        "`secret` needs at least {MIN_KEY_BYTES} characters, such as `openssl rand -hex 24` prints"
    );
    Ok(())
}

pub async fn send(settings: &Webhook, message: &Message) -> Result<(), Failure> {
    let mut body = json!(message);
    body["picture"] = json!(message.picture.as_deref().map(|jpeg| BASE64.encode(jpeg)));
    let body = body.to_string();
    // The time of this attempt, since receivers refuse old ones as replays.
    let now = Timestamp::now().as_second();
    let signature = sign(&settings.secret, &message.id, now, &body).map_err(Failure::refused)?;
    http::post(&settings.url, |request| {
        request
            .header("content-type", "application/json")
            .header("webhook-id", &message.id)
            .header("webhook-timestamp", now)
            .header("webhook-signature", signature)
            .body(body)
    })
    .await
}

fn key(secret: &Secret) -> Result<Vec<u8>> {
    match secret.expose().strip_prefix("whsec_") {
        Some(encoded) => {
            let key = BASE64.decode(encoded.as_bytes()).ok();
            key.context("a `secret` that starts with whsec_ must go on in base64")
        }
        None => Ok(secret.expose().into()),
    }
}

fn sign(secret: &Secret, id: &str, timestamp: i64, body: &str) -> Result<String> {
    let mut mac = Hmac::<Sha256>::new_from_slice(&key(secret)?)?;
    mac.update(format!("{id}.{timestamp}.{body}").as_bytes());
    Ok(format!("v1,{}", BASE64.encode(&mac.finalize().into_bytes())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_is_the_one_that_openssl_computes() {
        // printf 'id.1800000000.{}' | openssl dgst -sha256 -hmac 0123456789abcdef -binary | base64
        let expected = "v1,jSOKzW6Fa2s1tPBiSK4P/Lmuix3wzClsDIIkV7SZYio=";
        for secret in ["0123456789abcdef", "whsec_MDEyMzQ1Njc4OWFiY2RlZg=="] {
            assert_eq!(sign(&secret.into(), "id", 1_800_000_000, "{}").unwrap(), expected);
        }
    }
}
