//! The station, and the media of the Live page, in a real browser.
