//! One browser's session: drives its peer, and joins that to the hub.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use str0m::media::{KeyframeRequestKind, MediaData, MediaKind, Mid};
use str0m::net::{Protocol, Receive};
use str0m::{Event, Input, Output, Rtc};

use super::egress::Egress;
use super::ingest::Ingest;
use super::port::{Datagram, Seat};
use super::{Direction, Offer};
use crate::hub::{Hub, Publisher, Role, Start, StreamName, Subscription};
use crate::media::Packet;
use crate::metrics::browsers::{DROPPED, Held, SESSIONS};

/// A browser that has gone says nothing. After this long without media from a publisher, or
/// anything from a player, it no longer counts as a live camera or a watched screen.
const SILENCE: Duration = Duration::from_secs(10);

pub(super) struct Session {
    rtc: Rtc,
    /// Its own addresses, as the answer gave them.
    addresses: Vec<SocketAddr>,
    hub: Hub,
    stream: StreamName,
    direction: Direction,
    /// The first track of each kind. Further ones are ignored.
    video: Option<Mid>,
    audio: Option<Mid>,
    /// `None` until the browser connects, so that an offer alone replaces no publisher.
    flow: Option<Flow>,
    heard: Instant,
    /// Dropped last, so that whoever waits for the seat finds the stream free.
    seat: Seat,
}

enum Flow {
    In(Box<Ingest>, Publisher),
    Out(Box<Egress>, Subscription),
}

impl Session {
    pub fn new(rtc: Rtc, seat: Seat, addresses: Vec<SocketAddr>, hub: Hub, offer: &Offer) -> Self {
        Self {
            rtc,
            addresses,
            hub,
            stream: offer.stream.clone(),
            direction: offer.direction,
            video: None,
            audio: None,
            flow: None,
            heard: Instant::now(),
            seat,
        }
    }

    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        let _counted = Held::new(SESSIONS.with_label_values(&[self.direction.label()]));
        let ending = tokio::select! {
            () = stop => "it was closed".to_owned(),
            Err(error) = self.serve() => format!("{error:#}"),
        };
        tracing::info!("a browser left {}: {ending}", self.stream);
        // A goodbye lets the page reconnect at once. If it fails, the page's own timer does that.
        if self.rtc.close().is_ok() {
            let _ = self.drain();
        }
    }

    async fn serve(&mut self) -> Result<()> {
        loop {
            let due = self.drain()?.min(self.heard + SILENCE);
            tokio::select! {
                Some(datagram) = self.seat.datagrams.recv() => self.receive(&datagram)?,
                packet = next_to_play(&mut self.flow) => self.play(&packet)?,
                () = tokio::time::sleep_until(due.into()) => {
                    self.rtc.handle_input(Input::Timeout(Instant::now()))?;
                }
            }
            match (self.heard.elapsed() >= SILENCE, &self.flow) {
                (false, _) => {}
                (true, Some(_)) => bail!("it fell silent"),
                (true, None) => bail!("it never got through over UDP: is a firewall in the way?"),
            }
        }
    }

    /// Takes all that the peer has to say, as it must after every change. Returns its next deadline.
    fn drain(&mut self) -> Result<Instant> {
        loop {
            match self.rtc.poll_output()? {
                Output::Timeout(due) if self.rtc.is_alive() => return Ok(due),
                Output::Timeout(_) | Output::Event(Event::Closed) => bail!("it hung up"),
                Output::Transmit(out) => self.seat.send(&out.contents, out.destination),
                Output::Event(Event::Connected) => self.connect()?,
                Output::Event(Event::MediaData(frame)) => self.publish(&frame)?,
                Output::Event(Event::MediaAdded(track)) => match track.kind {
                    MediaKind::Video => self.video = self.video.or(Some(track.mid)),
                    MediaKind::Audio => self.audio = self.audio.or(Some(track.mid)),
                },
                Output::Event(_) => {}
            }
        }
    }

    fn receive(&mut self, Datagram { source, data }: &Datagram) -> Result<()> {
        // The socket does not tell which of its addresses was used. Any will do for the peer:
        // the system picks the address to answer from, and the browser keeps the pair that works.
        let own = self.addresses.iter().find(|own| own.is_ipv4() == source.is_ipv4());
        let received = own.and_then(|own| Receive::new(Protocol::Udp, *source, *own, data).ok());
        let now = Instant::now();
        let input = received.map(|received| Input::Receive(now, received));
        let Some(input) = input.filter(|input| self.rtc.accepts(input)) else {
            DROPPED.with_label_values(&["stray"]).inc();
            return Ok(());
        };
        self.seat.claim(*source);
        if matches!(self.flow, Some(Flow::Out(..))) {
            self.heard = now;
        }
        Ok(self.rtc.handle_input(input)?)
    }

    fn connect(&mut self) -> Result<()> {
        tracing::info!("a browser joined {}", self.stream);
        let stream = self.stream.clone();
        self.heard = Instant::now();
        self.flow = Some(match self.direction {
            Direction::Publish => {
                Flow::In(Ingest::new(self.heard)?.into(), self.hub.publish(stream))
            }
            Direction::Play => {
                let packets = self.hub.subscribe(stream, Role::Player, Start::Now);
                Flow::Out(Egress::new()?.into(), packets)
            }
        });
        Ok(())
    }

    fn publish(&mut self, frame: &MediaData) -> Result<()> {
        let Some(Flow::In(ingest, publisher)) = &mut self.flow else { return Ok(()) };
        if ![self.video, self.audio].contains(&Some(frame.mid)) {
            return Ok(());
        }
        self.heard = Instant::now();
        for packet in ingest.push(&frame.into()) {
            publisher.send(packet)?;
        }
        if ingest.wants_keyframe(self.heard)
            && let Some(mut video) = self.video.and_then(|mid| self.rtc.writer(mid))
        {
            // It fails only before the first picture, which is a keyframe anyway.
            let _ = video.request_keyframe(None, KeyframeRequestKind::Pli);
        }
        Ok(())
    }

    fn play(&mut self, packet: &Packet) -> Result<()> {
        let Some(Flow::Out(egress, _)) = &mut self.flow else { return Ok(()) };
        for frame in egress.push(packet, Instant::now()) {
            let track = if frame.codec.is_audio() { self.audio } else { self.video };
            let Some(writer) = track.and_then(|mid| self.rtc.writer(mid)) else { continue };
            let format = writer.payload_params().find(|format| format.spec().codec == frame.codec);
            if let Some(payload_type) = format.map(|format| format.pt()) {
                writer.write(payload_type, frame.captured, frame.time, frame.data)?;
                self.drain()?;
                // The peer packs a frame at its next timeout, which a backlog would keep putting off.
                self.rtc.handle_input(Input::Timeout(Instant::now()))?;
                self.drain()?;
            }
        }
        Ok(())
    }
}

async fn next_to_play(flow: &mut Option<Flow>) -> Packet {
    match flow {
        Some(Flow::Out(_, packets)) => packets.recv().await,
        _ => std::future::pending().await,
    }
}
