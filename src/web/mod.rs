//! Pages, the JSON API and login.

pub mod api;
