//! Chromium, driven as a user would drive it. Elements are named by CSS selectors, and every
//! action waits for its element.

mod devices;
mod driver;
mod namespace;
mod proxy;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::devices::Devices;
use self::driver::Driver;
pub use self::namespace::{LAN, isolated};
pub use self::proxy::proxy;
use crate::rig::{eventually, wait_for};

pub const PHONE: (u32, u32) = (390, 844);
pub const DESKTOP: (u32, u32) = (1280, 800);

/// The key under which WebDriver gives an element's id.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// Accepts any certificate, and says yes to `confirm()`. If the test fails, its console's errors
/// are printed and a screenshot is saved.
pub struct Browser {
    driver: Driver,
    _files: TempDir,
}

impl Browser {
    /// A new profile in a window of [`PHONE`] size.
    pub fn open(devices: Devices) -> Self {
        let files = tempfile::tempdir().unwrap();
        let driver = Driver::start(files.path(), devices.prepare(files.path()));
        let browser = Self { driver, _files: files };
        browser.resize(PHONE);
        browser
    }

    /// Returns once the page has loaded.
    #[track_caller]
    pub fn go(&self, url: &str) {
        self.driver.post("/url", json!({ "url": url })).unwrap();
    }

    /// Runs the body of an async function in the page, and returns what that returns.
    #[track_caller]
    pub fn run(&self, script: &str) -> Value {
        self.try_run(script).unwrap()
    }

    /// Waits until a JavaScript expression is truthy, and returns its value.
    #[track_caller]
    pub fn wait(&self, expression: &str) -> Value {
        let script = format!("return ({expression}) || null");
        wait_for(expression, || self.try_run(&script).ok().filter(|value| !value.is_null()))
    }

    /// The element's text as it is shown, once there is some.
    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        let text = self.wait(&format!("document.querySelector({}).innerText", json!(selector)));
        text.as_str().unwrap().to_owned()
    }

    /// Waits until the page shows `text`.
    #[track_caller]
    pub fn sees(&self, text: &str) {
        self.wait(&format!("document.body.innerText.includes({})", json!(text)));
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.act(selector, "click", json!({}));
    }

    /// Types `text` in place of what the field holds.
    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.act(selector, "clear", json!({}));
        self.act(selector, "value", json!({ "text": text }));
    }

    /// Chooses the file at `path` in a file input.
    #[track_caller]
    pub fn upload(&self, selector: &str, path: &str) {
        self.act(selector, "value", json!({ "text": path }));
    }

    /// Keeps the pointer down on an element for as long as `meanwhile` runs.
    #[track_caller]
    pub fn hold<T>(&self, selector: &str, meanwhile: impl FnOnce() -> T) -> T {
        let pointer = |actions: Value| {
            let mouse = json!({ "type": "pointer", "id": "mouse", "actions": actions });
            self.driver.post("/actions", json!({ "actions": [mouse] })).unwrap();
        };
        let element = wait_for(&format!("there is {selector}"), || self.find(selector).ok());
        pointer(json!([
            { "type": "pointerMove", "origin": element, "x": 0, "y": 0 },
            { "type": "pointerDown", "button": 0 },
        ]));
        let result = meanwhile();
        pointer(json!([{ "type": "pointerUp", "button": 0 }]));
        result
    }

    pub fn resize(&self, (width, height): (u32, u32)) {
        let mobile = width < DESKTOP.0;
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": mobile });
        self.devtools("Emulation.setDeviceMetricsOverride", size);
    }

    pub fn set_dark(&self, dark: bool) {
        let scheme = if dark { "dark" } else { "light" };
        let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
        self.devtools("Emulation.setEmulatedMedia", json!({ "features": features }));
    }

    /// Saves the whole page as `target/tmp/screenshots/NAME.png`.
    #[track_caller]
    pub fn screenshot(&self, name: &str) -> PathBuf {
        self.try_screenshot(name).unwrap()
    }

    /// What the console has reported since the last call: exceptions, failed requests, and
    /// breaches of the content security policy.
    pub fn errors(&self) -> Vec<String> {
        let log = self.driver.post("/se/log", json!({ "type": "browser" })).unwrap_or_default();
        log.as_array().into_iter().flatten().map(|entry| entry["message"].to_string()).collect()
    }

    /// Any command of the Chrome DevTools Protocol.
    #[track_caller]
    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.try_devtools(command, parameters).unwrap()
    }

    fn try_devtools(&self, command: &str, parameters: Value) -> Result<Value, String> {
        self.driver.post("/goog/cdp/execute", json!({ "cmd": command, "params": parameters }))
    }

    fn try_run(&self, script: &str) -> Result<Value, String> {
        let script = format!("return (async () => {{ {script} }})()");
        self.driver.post("/execute/sync", json!({ "script": script, "args": [] }))
    }

    fn try_screenshot(&self, name: &str) -> Result<PathBuf, String> {
        let whole = json!({ "captureBeyondViewport": true });
        let shot = self.try_devtools("Page.captureScreenshot", whole)?;
        let png = data_encoding::BASE64.decode(shot["data"].as_str().unwrap().as_bytes()).unwrap();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
        std::fs::create_dir_all(&folder).unwrap();
        let path = folder.join(format!("{name}.png"));
        std::fs::write(&path, png).unwrap();
        Ok(path)
    }

    fn find(&self, selector: &str) -> Result<Value, String> {
        self.driver.post("/element", json!({ "using": "css selector", "value": selector }))
    }

    #[track_caller]
    fn act(&self, selector: &str, action: &str, body: Value) {
        let attempt = || {
            let element = self.find(selector)?;
            let id = element[ELEMENT].as_str().unwrap();
            self.driver.post(&format!("/element/{id}/{action}"), body.clone())
        };
        eventually(&format!("{selector} takes a {action}"), || attempt().is_ok());
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
            let shot = self.try_screenshot(&format!("failed-{test}"));
            eprintln!("--- the browser showed {shot:?}, and logged {:#?}", self.errors());
        }
    }
}
