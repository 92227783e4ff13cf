//! A camera as its owner sees it, with the URLs to give to phones and players.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::links::{Link, LinkState, LinkView};
use crate::addresses::reachable;
use crate::config::Config;
use crate::media::Area;
use crate::secret::Secret;
use crate::store::cameras::{Camera, KeyKind};

/// It holds keys, so it is not `Debug`. A URL is `None` while its key is revoked.
#[derive(Clone, Serialize, Deserialize)]
pub struct CameraView {
    pub name: String,
    pub publish_url: Option<String>,
    pub play_url: Option<String>,
    pub screen_url: Option<String>,
    /// The same as `play_url`, over HTTP.
    pub flv_url: Option<String>,
    /// The page that turns a browser into camera and screen.
    pub station_url: Option<String>,
    pub live: bool,
    pub players: usize,
    pub masks: Vec<Area>,
    pub rotation: Option<u16>,
    pub source: Option<LinkView>,
    pub restreams: Vec<LinkView>,
}

impl CameraView {
    /// The camera while no server is running.
    pub fn stopped(camera: &Camera, config: &Config) -> Self {
        Self::new(camera, config, |link| link.view(LinkState::Stopped))
    }

    pub(super) fn new(camera: &Camera, config: &Config, link: impl Fn(&Link) -> LinkView) -> Self {
        let [rtmp, web] = [config.rtmp.listen, config.web.listen]
            .map(|listen| SocketAddr::new(reachable(listen.ip()), listen.port()));
        let key = |kind| camera.key(kind).map(Secret::expose);
        // The application names are for people. Only the key decides what a connection gets.
        Self {
            name: camera.name.clone(),
            publish_url: key(KeyKind::Publish).map(|key| format!("rtmp://{rtmp}/live/{key}")),
            play_url: key(KeyKind::Play).map(|key| format!("rtmp://{rtmp}/watch/{key}")),
            screen_url: key(KeyKind::Screen).map(|key| format!("rtmp://{rtmp}/screen/{key}")),
            flv_url: key(KeyKind::Play).map(|key| format!("http://{rtmp}/watch/{key}.flv")),
            station_url: key(KeyKind::Station).map(|key| format!("https://{web}/station/{key}/")),
            live: false,
            players: 0,
            masks: camera.masks.clone(),
            rotation: camera.rotation,
            source: Link::pull(camera).as_ref().map(&link),
            restreams: Link::restreams(camera).map(|restream| link(&restream)).collect(),
        }
    }
}
