//! What browsers may do with this site: the headers on every answer, and the origin check.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::api::Error;
use crate::household::Household;

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; \
         media-src 'self' blob:; connect-src 'self'; manifest-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(self), microphone=(self), screen-wake-lock=(self)"),
    // Links may hold a set-up code or a station's token.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// A handler's own choice of a header stands.
pub async fn add_headers(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Refuses a change that a browser asks for on behalf of another site.
pub async fn refuse_other_origins(
    State(household): State<Household>,
    request: Request,
    next: Next,
) -> Response {
    if request.method().is_safe() || is_own_origin(&request, household.config.web.url.as_ref()) {
        return next.run(request).await;
    }
    let cause = "this request came from another site; behind a proxy, pass the Host header or set [web] url";
    Error::new(StatusCode::FORBIDDEN, cause).into_response()
}

fn is_own_origin(request: &Request, public: Option<&url::Url>) -> bool {
    let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    // The browser's own verdict holds even where a proxy has rewritten the host.
    if let Some(site) = text("sec-fetch-site") {
        return matches!(site, "same-origin" | "none");
    }
    // With neither header it is no browser, and so carries nobody else's cookie.
    let Some(origin) = text(header::ORIGIN.as_str()) else { return true };
    let host = request.uri().authority().map(|host| host.as_str()).or(text("host"));
    host.is_some_and(|host| origin.strip_prefix("https://") == Some(host))
        || public.is_some_and(|url| url.origin().ascii_serialization() == origin)
}
