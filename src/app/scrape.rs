//! `/metrics`, for Prometheus.

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::State;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, HOST, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tokio::net::TcpListener;

use crate::config::Metrics;
use crate::secret::Secret;

pub(super) struct Scrape {
    listener: TcpListener,
    token: Secret,
}

impl Scrape {
    pub async fn bind(Metrics { listen, token }: &Metrics) -> Result<Self> {
        let listener = TcpListener::bind(listen).await;
        let listener = listener
            .with_context(|| format!("cannot listen on {listen}, set as [metrics] listen"))?;
        Ok(Self { listener, token: token.clone() })
    }

    pub async fn serve(self) {
        axum::serve(
            self.listener,
            Router::new().route("/metrics", get(metrics)).with_state(self.token),
        )
        .await
        .ok();
    }
}

async fn metrics(State(token): State<Secret>, headers: HeaderMap) -> Response {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let allowed = match token.is_empty() {
        true => names_loopback(header(HOST)),
        false => {
            header(AUTHORIZATION).strip_prefix("Bearer ").is_some_and(|given| token == given.into())
        }
    };
    if !allowed {
        let why =
            "metrics need the bearer token set as [metrics] token, or else a loopback address\n";
        return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], why).into_response();
    }
    match crate::metrics::render() {
        Ok(text) => {
            ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text).into_response()
        }
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}

/// A web page can point its own name at loopback, and would then be let read the answer.
fn names_loopback(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return host.is_empty() };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost")
        || name.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}
