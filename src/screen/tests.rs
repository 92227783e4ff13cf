use super::*;
use crate::codec::{Unpacker, VideoDecoder};
use crate::hub::{Role, Start, Subscription};
use crate::media::Payload;

const DEADLINE: Duration = Duration::from_secs(60);

struct Player {
    subscription: Subscription,
    unpacker: Unpacker,
    decoder: VideoDecoder,
    configurations: u32,
}

impl Player {
    /// Plays until the middle of the picture is about as bright as `wanted`.
    async fn until_brightness(&mut self, wanted: u8) {
        loop {
            let packet = self.subscription.recv().await;
            let is_configuration = matches!(packet.payload(), Payload::VideoConfig { .. });
            self.configurations += u32::from(is_configuration);
            let Some(coded) = self.unpacker.unpack(&packet).filter(|coded| coded.is_video()) else {
                continue;
            };
            for picture in self.decoder.decode(&coded).unwrap() {
                assert_eq!(picture.size(), SIZE);
                if picture.luma(9, 9).unwrap()[40].abs_diff(wanted) < 25 {
                    return;
                }
            }
        }
    }
}

#[tokio::test]
async fn a_screen_is_black_between_showings_keeps_one_format_and_rests_without_players() {
    let (hub, name) = (Hub::new(), StreamName::Screen("hall".into()));
    let (_cameras, none) = watch::channel(Arc::from([]));
    let shutdown = CancellationToken::new();
    let _stop = shutdown.clone().drop_guard();
    let screens = Screens::start(hub.clone(), none, shutdown);
    let story = async {
        let mut player = Player {
            subscription: hub.subscribe(name.clone(), Role::Player, Start::CachedKeyframe),
            unpacker: Unpacker::default(),
            decoder: VideoDecoder::new(),
            configurations: 0,
        };
        let showing = screens.show("hall", Source::Soothe);
        player.until_brightness(0).await;
        showing.picture(&Picture::from_rgb(30, 40, &[200; 30 * 40 * 3])).unwrap();
        player.until_brightness(200).await;
        drop(showing);
        player.until_brightness(0).await;
        assert_eq!(player.configurations, 1);

        let mut changes = hub.changes();
        drop(player);
        while hub.is_live(&name) {
            changes.changed().await.unwrap();
        }
    };
    tokio::time::timeout(DEADLINE, story).await.unwrap();
}
