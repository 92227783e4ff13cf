//! One attempt to send a camera on to another RTMP server.

use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use tokio::time::timeout;

use super::{LinkState, Worker};
use crate::gateway::rtmp::{Sender, dial};
use crate::hub::{Role, Start};
use crate::media::MediaTime;

/// A camera that comes back sooner does not end the broadcast at the other server.
const MAX_ABSENCE: Duration = Duration::from_secs(5);

/// Returns `Ok` once the camera has gone.
pub(super) async fn run(worker: &Worker) -> Result<()> {
    let address = worker.link.url.expose().parse()?;
    let sender = Sender::start(dial(&address).await?, &address).await?;
    worker.set(LinkState::Live);
    let camera_gone = async {
        worker.until_live_is(false).await;
        while timeout(MAX_ABSENCE, worker.until_live_is(true)).await.is_ok() {
            worker.until_live_is(false).await;
        }
    };
    // Streaming services expect a broadcast to start at zero.
    let mut start = None;
    let packets = worker.hub.subscribe(worker.link.stream(), Role::Player, Start::CachedKeyframe);
    let packets = packets.map(|packet| {
        let start = *start.get_or_insert(packet.time);
        packet.at(MediaTime::ZERO + packet.time.since(start))
    });
    sender.send_all(packets.take_until(camera_gone)).await
}
