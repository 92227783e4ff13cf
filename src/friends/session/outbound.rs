//! Gathers a camera's frames and what analysis makes of them, in order, for the transcoder.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::time::MissedTickBehavior;

use super::transcoder::{Input, Transcoder};
use crate::codec::{Coded, Unpacker};
use crate::friends::Parts;
use crate::hub::{Hub, Role, Start, StreamName, Subscription};
use crate::media::Packet;
use crate::perception::Observation;
use crate::store::friends::calls::Ending;
use crate::watch::{Attention, Observed};

/// A frame that arrives just after acceptance was captured before it, by the time that the camera
/// and the network took.
const IN_FLIGHT: Duration = Duration::from_millis(100);

/// How often the guard is asked what may leave.
const TICK: Duration = Duration::from_millis(20);

/// Inputs that wait for the transcoder. Beyond them it is the hub that queues, and skips.
const INPUTS: usize = 512;

/// Packets that wait for the link: five seconds. A link that is further behind has failed.
const OUTPUTS: usize = 256;

pub struct Capture {
    hub: Hub,
    name: StreamName,
    stream: Subscription,
    unpacker: Unpacker,
    observations: broadcast::Receiver<Observed>,
    inputs: mpsc::Sender<Input>,
    transcoded: oneshot::Receiver<Result<()>>,
    /// Or a transcoder that stops would end the stream before it has said why.
    _keep_open: mpsc::Sender<Packet>,
    _attention: Attention,
}

impl Capture {
    /// Now is the moment of acceptance. Also returns the packets to send.
    pub fn start(
        parts: &Parts,
        camera: &str,
        barks: Arc<AtomicU32>,
    ) -> (Self, mpsc::Receiver<Packet>) {
        let (observations, attention) = (parts.watch.observations(), parts.watch.attend(camera));
        let name = StreamName::Camera(camera.to_owned());
        let settings = parts.cameras.borrow().iter().find(|known| known.name == camera).cloned();
        let mut unpacker = Unpacker::default();
        unpacker.set_rotation(settings.as_ref().and_then(|settings| settings.rotation));

        // The frames since the last keyframe are needed to decode later ones, and for nothing else.
        let mut stream = parts.hub.subscribe(name.clone(), Role::Internal, Start::CachedKeyframe);
        let cached = std::iter::from_fn(|| stream.try_recv());
        let earlier: Vec<Coded> = cached.filter_map(|packet| unpacker.unpack(&packet)).collect();
        let latest = earlier.iter().map(|coded| coded.time).chain(parts.hub.newest(&name)).max();
        let opens = latest.unwrap_or_default() + IN_FLIGHT;

        let (inputs, queued) = mpsc::channel(INPUTS);
        let (outputs, packets) = mpsc::channel(OUTPUTS);
        let (stopped, transcoded) = oneshot::channel();
        let (screens, cameras) = (parts.screens.clone(), parts.cameras.clone());
        let camera = camera.to_owned();
        let keep_open = outputs.clone();
        std::thread::spawn(move || {
            let transcoder = Transcoder::new(camera, cameras, screens, opens, barks, outputs);
            drop(stopped.send(transcoder.and_then(|transcoder| transcoder.run(&earlier, queued))));
        });
        let hub = parts.hub.clone();
        let capture = Self {
            hub,
            name,
            stream,
            unpacker,
            observations,
            inputs,
            transcoded,
            _keep_open: keep_open,
            _attention: attention,
        };
        (capture, packets)
    }

    /// Returns when the call must end.
    pub async fn run(mut self) -> Result<Ending> {
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let input = tokio::select! {
                // Verdicts come first, so that none is behind the tick that it should have stopped.
                biased;
                observed = self.observations.recv() => {
                    let Observed { camera, observation, .. } =
                        observed.context("verdicts were missed")?;
                    match observation {
                        Observation::Sight(sight) if sight.person => return Ok(Ending::PersonSeen),
                        _ if *camera != *self.name.camera() => continue,
                        observation => Input::Verdict(observation),
                    }
                }
                _ = ticks.tick() => match self.hub.is_live(&self.name) {
                    true => Input::Tick(Instant::now()),
                    false => return Ok(Ending::CameraLost),
                },
                packet = self.stream.recv() => match self.unpacker.unpack(&packet) {
                    Some(coded) => Input::Frame(coded, Instant::now()),
                    None => continue,
                },
            };
            if self.inputs.send(input).await.is_err() {
                return self.transcoded.await?.map(|()| Ending::Unchecked);
            }
        }
    }
}
