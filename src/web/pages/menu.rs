//! The pages in the menu.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In a phone's tab bar, which has room for four beside "More".
    Tab,
    More,
    Settings,
}

pub struct Entry {
    pub path: &'static str,
    pub title: &'static str,
    /// A symbol in `templates/icons.html`.
    pub icon: &'static str,
    pub place: Place,
    /// The script in `assets/pages` that draws it, or `None` if it has a handler of its own.
    pub script: Option<&'static str>,
}

const fn entry(
    path: &'static str,
    title: &'static str,
    icon: &'static str,
    place: Place,
    script: Option<&'static str>,
) -> Entry {
    Entry { path, title, icon, place, script }
}

pub const MENU: &[Entry] = &[
    entry("/", "Live", "live", Place::Tab, Some("live")),
    entry("/reports", "Reports", "report", Place::Tab, None),
    entry("/trends", "Trends", "trend", Place::Tab, None),
    entry("/friends", "Friends", "friends", Place::Tab, Some("friends")),
    entry("/health", "Health", "pulse", Place::More, None),
    entry("/soothing", "Soothing", "note", Place::More, Some("soothing")),
    entry("/dog", "Your dog", "paw", Place::Settings, Some("dog")),
    entry("/cameras", "Cameras", "camera", Place::Settings, Some("cameras")),
    entry("/alerts", "Alerts", "bell", Place::Settings, Some("alerts")),
    entry("/access", "Access", "lock", Place::Settings, Some("access")),
];
