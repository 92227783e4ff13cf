//! Tests that walk the router, so that no route can be added unguarded or undocumented.

use std::collections::BTreeSet;

use reqwest::{Method, StatusCode};
use serde_json::Value;

use super::visitor::{Visitor, filled, paths};
use crate::rig::Home;

const OPEN: [&str; 6] =
    ["/healthz", "/login", "/login/{file}", "/setup", "/setup/trust", "/setup/barkline.crt"];
const METHODS: [Method; 6] =
    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

/// The methods of a route, as its 405 answer lists them.
fn methods(visitor: &Visitor, token: &str, url: &str) -> Vec<Method> {
    let refusal = visitor.request(Method::TRACE, url).bearer_auth(token).send().unwrap();
    let allowed = refusal.headers()["allow"].to_str().unwrap().split(',');
    allowed.map(|method| method.trim().parse().unwrap()).collect()
}

#[test]
fn every_route_but_login_set_up_and_health_needs_a_login() {
    let home = Home::new().start();
    let visitor = Visitor::of(&home);
    home.camera("hall");
    let camera: Value = home.api().get("/api/cameras/hall").unwrap();
    let key =
        |url: &str| camera[url].as_str().unwrap().trim_end_matches('/').rsplit('/').next().unwrap();
    let token = home.run(&["token", "add", "walker"]);

    let guarded = paths().into_iter().filter(|path| !OPEN.contains(&path.as_str()));
    for path in guarded.chain(["/no/such/page".into()]) {
        let url = filled(&path, |name| if name == "{id}" { "1" } else { "hall" }.into());
        // A station's routes check their own key, so they can only refuse the methods that they have.
        let own = path.starts_with("/station/").then(|| methods(&visitor, token.trim(), &url));
        for method in own.unwrap_or(METHODS.into()) {
            for wrong in [None, Some(key("station_url")), Some(key("publish_url"))] {
                let mut request = visitor.request(method.clone(), &url);
                if let Some(key) = wrong {
                    request = request
                        .bearer_auth(key)
                        .header("cookie", format!("__Host-barkline-8443={key}"));
                }
                let answer = request.send().unwrap();
                assert_eq!(answer.status(), StatusCode::UNAUTHORIZED, "{method} {path}");
                assert!(
                    answer.headers().contains_key("content-security-policy"),
                    "{method} {path}"
                );
            }
        }
    }
    assert_eq!(visitor.get("/healthz").send().unwrap().status(), StatusCode::OK);
    assert_eq!(
        visitor.get("/api/status").bearer_auth(token.trim()).send().unwrap().status(),
        StatusCode::OK
    );
}

#[test]
fn the_manual_lists_exactly_the_routes_of_the_api() {
    let home = Home::new().start();
    let (visitor, token) = (Visitor::of(&home), home.run(&["token", "add", "walker"]));
    let mut served = BTreeSet::new();
    for path in paths().iter().filter(|path| path.starts_with("/api/")) {
        let methods = methods(&visitor, token.trim(), &filled(path, |_| "1".into()));
        served.extend(
            methods
                .iter()
                .filter(|method| **method != Method::HEAD)
                .map(|method| format!("{method} {path}")),
        );
    }
    let rows =
        include_str!("../../../docs/api.md").lines().filter_map(|line| line.strip_prefix("| `"));
    let routes = rows
        .filter_map(|row| row.split(['`', '?']).next())
        .filter(|route| route.contains(" /api/"));
    let listed: BTreeSet<_> = routes.map(String::from).collect();
    let differing: Vec<_> = served.symmetric_difference(&listed).collect();
    assert!(differing.is_empty(), "docs/api.md and the router differ in {differing:#?}");
}
