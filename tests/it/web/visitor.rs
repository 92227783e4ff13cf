//! An HTTPS client that trusts the household's authority and nothing else, and the routes to try it on.

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder, Response};

use crate::rig::Home;

pub const PASSWORD: &str = "biscuits for all";

/// Follows no redirect, and keeps no cookie.
pub struct Visitor {
    client: Client,
    origin: String,
}

impl Visitor {
    pub fn of(home: &Home) -> Self {
        Self::trusting(home, "data/tls/authority.crt")
    }

    pub fn trusting(home: &Home, certificate: &str) -> Self {
        let authority =
            reqwest::Certificate::from_pem(&std::fs::read(home.path(certificate)).unwrap());
        let client = Client::builder()
            .tls_certs_only([authority.unwrap()])
            .redirect(reqwest::redirect::Policy::none())
            .timeout(crate::rig::PATIENCE)
            .no_proxy();
        Self { client: client.build().unwrap(), origin: format!("https://{}", home.address(8443)) }
    }

    /// The same client, at another of the home's listeners.
    pub fn at(&self, origin: String) -> Self {
        Self { client: self.client.clone(), origin }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.origin))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post_form(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        self.request(Method::POST, path).form(fields).send().unwrap()
    }
}

/// The one-time link, as `serve` printed it.
pub fn setup_url(home: &Home) -> String {
    let link = |log: String| {
        log.split_whitespace().find(|word| word.contains("/setup?")).map(String::from)
    };
    crate::rig::wait_for("the link is printed", || link(home.log()))
}

/// The paths of the real router, read from its debug output since axum has no other listing.
pub fn paths() -> Vec<String> {
    let router = format!("{:?}", barkline::web::routes());
    let quoted = router.split('"').skip(1).step_by(2);
    let mut paths: Vec<_> = quoted
        .filter(|text| text.starts_with('/') && !text.contains("__private"))
        .map(String::from)
        .collect();
    paths.sort();
    paths.dedup();
    assert!(paths.len() > 60, "the router's debug output has changed: {paths:?}");
    paths
}

/// `path` with `value` in place of each parameter.
pub fn filled(path: &str, value: impl Fn(&str) -> String) -> String {
    let parts =
        path.split('/').map(|part| if part.starts_with('{') { value(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("/")
}
