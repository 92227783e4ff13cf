//! The owner's pages and the API, over HTTPS and in a browser.

mod access;
mod care;
mod evening;
mod pages;
mod reports;
mod routes;
mod settings;
mod simulated;
mod visitor;

use self::visitor::{PASSWORD, setup_url};
use crate::browser::{Browser, Devices};
use crate::rig::Home;

/// A browser that has chosen the password, and is logged in.
fn owner_browser(home: &Home) -> Browser {
    owner_browser_with(home, Devices::Missing)
}

fn owner_browser_with(home: &Home, devices: Devices) -> Browser {
    let browser = Browser::open(devices);
    browser.go(&setup_url(home));
    browser.fill("[name=password]", PASSWORD);
    browser.click("button");
    browser.wait("location.pathname != '/setup'");
    browser
}

fn page(home: &Home, path: &str) -> String {
    format!("https://{}{path}", home.address(8443))
}

/// Clicks the button or link that says `label`, in the topmost dialog if one is open.
#[track_caller]
fn press(browser: &Browser, label: &str) {
    browser.wait(&format!(
        "(() => {{
            document.querySelector('[data-pressed]')?.removeAttribute('data-pressed');
            const scope = [...document.querySelectorAll('dialog[open]')].at(-1) ?? document;
            const control = [...scope.querySelectorAll('button, a, summary')]
                .find((each) => (each.ariaLabel ?? each.innerText.trim()) == {label:?});
            control.scrollIntoView({{ block: 'center' }});
            return control.toggleAttribute('data-pressed');
        }})()"
    ));
    tap(browser, "[data-pressed]");
}

/// Scrolls first, since a phone's tab bar may lie over the element.
#[track_caller]
fn tap(browser: &Browser, selector: &str) {
    browser.wait(&format!(
        "[document.querySelector({selector:?}).scrollIntoView({{ block: 'center' }})].length"
    ));
    browser.click(selector);
}

/// The value of the field whose label starts with `label`.
#[track_caller]
fn value_of(browser: &Browser, label: &str) -> String {
    let find = format!(
        "[...document.querySelectorAll('label')].find((each) => each.innerText.startsWith({label:?}))"
    );
    browser.wait(&format!("{find}.control.value")).as_str().unwrap().into()
}
