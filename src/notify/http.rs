//! What ntfy and webhooks share: a request to a URL that must stay out of errors and logs.

use anyhow::{Context, Result};
use reqwest::{Client, RequestBuilder, redirect};
use url::Url;

use super::failure::{Failure, Fault, root_cause};
use crate::secret::Secret;

pub fn parse(url: &Secret) -> Result<Url> {
    let url = Url::parse(url.expose().trim()).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .context("`url` must be a whole address that starts with https:// or http://")
}

/// The part of `url` that may be shown, such as "https://ntfy.sh".
pub fn origin(url: &Secret) -> String {
    parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}

/// Posts to `url` the request that `fill` completes. Any answer but 2xx is a failure.
pub async fn post(
    url: &Secret,
    fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
) -> Result<(), Failure> {
    let server = origin(url);
    let unreachable = |error: reqwest::Error| {
        Failure::unavailable(format!("cannot reach {server}: {}", root_cause(&error.without_url())))
    };
    let url = parse(url).map_err(Failure::refused)?;
    let client = Client::builder()
        .user_agent(concat!("barkline/", env!("CARGO_PKG_VERSION")))
        // A redirect would send the picture where the owner did not, or lose it in a GET.
        .redirect(redirect::Policy::none())
        .build()
        .map_err(unreachable)?;
    let mut response = fill(client.post(url.clone())).send().await.map_err(unreachable)?;
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    // Only the first piece, since a body may be endless. Error pages like to repeat the path.
    let body = response.chunk().await.ok().flatten().unwrap_or_default();
    let mut said = String::from_utf8_lossy(&body).into_owned();
    for private in [url.path(), url.query().unwrap_or_default()] {
        if private.len() > 1 {
            said = said.replace(private, "[hidden]");
        }
    }
    let fault = match status.as_u16() {
        401 => Fault::Login,
        // Not 500: a receiver that crashes on one message must still be offered the next.
        408 | 429 | 502.. => Fault::Receiver,
        _ => Fault::Message,
    };
    Err(Failure::new(fault, format!("{server} answered {status} {said}")))
}
