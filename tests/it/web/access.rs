//! Set-up, the password, sessions, tokens and certificates.

use std::io::Read;

use reqwest::blocking::Response;
use reqwest::{Method, StatusCode};
use serde_json::json;

use super::visitor::{PASSWORD, Visitor, setup_url};
use crate::alerts::receivers::make_certificate;
use crate::rig::Home;

struct Session {
    cookie: String,
    csrf_token: String,
}

fn session(visitor: &Visitor, login: &Response) -> Session {
    let header = login.headers()["set-cookie"].to_str().unwrap();
    assert!(
        ["HttpOnly", "Secure", "SameSite=Lax"].iter().all(|flag| header.contains(flag)),
        "{header}"
    );
    let cookie = header.split(';').next().unwrap().to_owned();
    let page = visitor.get("/").header("cookie", &cookie).send().unwrap().text().unwrap();
    let token =
        page.split("name=\"csrf-token\" content=\"").nth(1).unwrap().split('"').next().unwrap();
    Session { cookie, csrf_token: token.into() }
}

fn use_link(visitor: &Visitor, link: &str, password: &str) -> Response {
    visitor
        .post_form("/setup", &[("code", link.rsplit('=').next().unwrap()), ("password", password)])
}

fn set_up(home: &Home) -> (Visitor, Session) {
    let visitor = Visitor::of(home);
    let session = session(&visitor, &use_link(&visitor, &setup_url(home), PASSWORD));
    (visitor, session)
}

fn is_in(visitor: &Visitor, session: &Session) -> bool {
    visitor
        .get("/api/status")
        .header("cookie", &session.cookie)
        .send()
        .unwrap()
        .status()
        .is_success()
}

#[test]
fn the_link_works_once_and_a_reset_locks_everyone_out() {
    let mut home = Home::new().start();
    let (visitor, link) = (Visitor::of(&home), setup_url(&home));
    assert_eq!(use_link(&visitor, "code=", PASSWORD).status(), StatusCode::FORBIDDEN);
    assert!(use_link(&visitor, &link, "short").text().unwrap().contains("8 to 256 characters"));
    let first = session(&visitor, &use_link(&visitor, &link, PASSWORD));
    assert_eq!(use_link(&visitor, &link, "another password").status(), StatusCode::FORBIDDEN);
    assert!(home.store().password().unwrap().unwrap().starts_with("$argon2id$"));

    home.stop();
    home.serve();
    assert!(is_in(&visitor, &first), "the session and the certificate outlast a restart");
    let token = home.run(&["token", "add", "script"]).trim().to_owned();
    let mut watching = visitor.get("/api/live").bearer_auth(&token).send().unwrap();

    let reset = home.json(&["password", "reset"]);
    watching.read_to_end(&mut Vec::new()).expect("a live view ends with its token");
    assert!(!is_in(&visitor, &first));
    assert_eq!(
        visitor.post_form("/login", &[("password", PASSWORD)]).status(),
        StatusCode::CONFLICT
    );
    let second = session(
        &visitor,
        &use_link(&visitor, reset["setup_url"].as_str().unwrap(), "a new password"),
    );
    assert!(is_in(&visitor, &second));

    let log = home.stop();
    for secret in
        [PASSWORD, "a new password", &token, second.cookie.rsplit('=').next().unwrap(), "/setup?"]
    {
        assert!(!log.contains(secret), "{log}");
    }
}

#[test]
fn guessing_is_cut_off_for_the_address_that_guesses() {
    let home = Home::new().config("web.proxy_listen = '$IP:8080'").start();
    let (direct, session) = set_up(&home);
    let proxy = direct.at(format!("http://{}", home.address(8080)));
    let guess = |visitor: &Visitor, from: &str, password: &str| {
        let request = visitor.request(Method::POST, "/login").header("x-forwarded-for", from);
        request.form(&[("password", password)]).send().unwrap().status().as_u16()
    };
    for n in 0..5 {
        assert_eq!(guess(&proxy, &format!("10.0.0.{n}, 192.0.2.1"), "wrong"), 403);
        assert_eq!(guess(&direct, &format!("10.0.0.{n}"), "wrong"), 403);
    }
    assert_eq!(guess(&proxy, "192.0.2.1", PASSWORD), 429);
    assert_eq!(guess(&direct, "192.0.2.2", PASSWORD), 429, "only a proxy's word is believed");
    assert_eq!(guess(&proxy, "192.0.2.2", PASSWORD), 303);
    assert!(is_in(&direct, &session));
    assert_eq!(guess(&proxy, "192.0.2.3", &"x".repeat(9000)), 413);
}

#[test]
fn a_change_needs_the_sites_own_origin_and_the_sessions_token() {
    let home = Home::new().start();
    let (visitor, session) = set_up(&home);
    let set_away = |headers: &[(&str, &str)]| {
        let request =
            visitor.request(Method::PUT, "/api/presence").header("cookie", &session.cookie);
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        request.json(&json!({ "presence": "away" })).send().unwrap().status().as_u16()
    };
    let token = ("x-csrf-token", session.csrf_token.as_str());
    assert_eq!(set_away(&[]), 403);
    assert_eq!(set_away(&[("x-csrf-token", "")]), 403);
    assert_eq!(set_away(&[token, ("origin", "https://elsewhere.example")]), 403);
    assert_eq!(set_away(&[token, ("sec-fetch-site", "same-site")]), 403);
    assert_eq!(home.status()["presence"], "auto");
    assert_eq!(set_away(&[token, ("origin", &super::page(&home, ""))]), 200);

    for (next, expected) in
        [("/trends?weeks=13", "/trends?weeks=13"), ("//elsewhere.example", "/"), ("/\\x", "/")]
    {
        let login = visitor.post_form("/login", &[("password", PASSWORD), ("next", next)]);
        assert_eq!(login.headers()["location"], expected);
    }
}

#[test]
fn a_new_password_ends_the_other_sessions_and_logging_out_ends_this_one() {
    let home = Home::new().start();
    let (visitor, other) = set_up(&home);
    let own = session(&visitor, &visitor.post_form("/login", &[("password", PASSWORD)]));
    let send = |method, path, session: &Session, body| {
        let request = visitor.request(method, path).header("cookie", &session.cookie);
        request.header("x-csrf-token", &session.csrf_token).json(&body).send().unwrap()
    };
    let change = |current| {
        send(
            Method::PUT,
            "/api/password",
            &own,
            json!({ "current": current, "new": "a new password" }),
        )
    };
    assert_eq!(change("a guess").status(), StatusCode::FORBIDDEN);
    let renewed = session(&visitor, &change(PASSWORD));
    assert!(is_in(&visitor, &renewed) && !is_in(&visitor, &other));
    send(Method::POST, "/api/logout", &renewed, json!({}));
    assert!(!is_in(&visitor, &renewed));
}

#[test]
fn the_households_certificate_is_offered_unless_the_owner_brings_one() {
    let mut home = Home::new().start();
    let visitor = Visitor::of(&home);
    let offered = visitor.get("/setup/barkline.crt").send().unwrap().text().unwrap();
    assert_eq!(offered, std::fs::read_to_string(home.path("data/tls/authority.crt")).unwrap());
    let plain = visitor.at(format!("http://{}", home.address(8443))).get("/").send().unwrap();
    assert_eq!(plain.headers()["location"], super::page(&home, "/"));
    home.stop();

    let files = format!(
        "web = {{ certificate = {:?}, key = {:?} }}",
        home.path("certificate.pem"),
        home.path("key.pem")
    );
    let home = home.config(&files);
    assert!(home.fails(&["serve"]).contains("cannot read the certificate"));
    make_certificate(&home);
    let home = home.start();
    let answer =
        Visitor::trusting(&home, "certificate.pem").get("/setup/barkline.crt").send().unwrap();
    assert_eq!(answer.status(), StatusCode::NOT_FOUND);
}
