//! Answering an offer: the codecs that barkline takes, and the addresses at which it is reached.

use std::net::{IpAddr, SocketAddr};
use std::time::Instant;

use str0m::change::SdpOffer;
use str0m::rtp::Extension;
use str0m::{Candidate, IceCreds, Rtc};

use super::{Direction, Offer, Refusal};
use crate::secret::Secret;

/// Packets that may arrive ahead of a missing one. A keyframe must fit, or one loss in it would
/// cost the picture until the next.
const REORDERED_PACKETS: usize = 500;

/// The peer, its answer, and the addresses in that answer. `name` becomes the ICE user name.
pub(super) fn accept(
    offer: &Offer<'_>,
    name: &str,
    listen: SocketAddr,
) -> Result<(Rtc, String, Vec<SocketAddr>), Refusal> {
    let bad = |error: &dyn std::error::Error| Refusal::BadOffer(error.to_string());
    // The parser's own message is a list of byte values.
    let sdp = SdpOffer::from_sdp_string(offer.sdp);
    let sdp = sdp.map_err(|_| Refusal::BadOffer("its SDP does not parse".into()))?;
    let mut rtc = peer(offer.direction, name);
    let mut addresses = Vec::new();
    for ip in own_ips(listen.ip()).into_iter().chain(offer.reached_at) {
        let address = SocketAddr::new(ip, listen.port());
        if let Ok(candidate) = Candidate::host(address, "udp")
            && rtc.add_local_candidate(candidate).is_some()
        {
            addresses.push(address);
        }
    }
    let answer = rtc.sdp_api().accept_offer(sdp).map_err(|error| bad(&error))?.to_sdp_string();
    if !answer.contains("a=rtpmap:") {
        return Err(Refusal::BadOffer("it has neither H.264 nor Opus".into()));
    }
    Ok((rtc, answer, addresses))
}

fn peer(direction: Direction, name: &str) -> Rtc {
    let password = Secret::generate().expose().to_owned();
    let mut config = Rtc::builder()
        .set_ice_lite(true)
        .set_local_ice_credentials(IceCreds { ufrag: name.to_owned(), pass: password })
        .set_reordering_size_video(REORDERED_PACKETS)
        // Without the extension for orientation, a phone turns its pictures upright itself.
        .clear_extension_map()
        .set_extension(3, Extension::TransportSequenceNumber)
        .set_extension(4, Extension::RtpMid)
        .clear_codecs()
        .enable_opus(true, false);
    let codecs = config.codec_config();
    // Constrained Baseline and Baseline, each with a payload type and one for resending.
    for (payload_type, profile) in [(108, 0x42e01f), (102, 0x42001f)] {
        codecs.add_h264(payload_type.into(), Some((payload_type + 1).into()), true, profile);
    }
    // Chrome on Android encodes H.264 only with some chips, and VP9 with any.
    codecs.enable_vp9(direction == Direction::Publish);
    config.build(Instant::now())
}

/// The addresses that a socket bound to `ip` answers at. They are read for each offer, since DHCP
/// and VPNs change them.
fn own_ips(ip: IpAddr) -> Vec<IpAddr> {
    if !ip.is_unspecified() {
        return vec![ip];
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let usable = interfaces.iter().filter(|interface| !interface.is_link_local());
    usable.map(if_addrs::Interface::ip).filter(|own| own.is_ipv4() || ip.is_ipv6()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use str0m::RtcConfig;
    use str0m::media::{self, MediaKind};

    use super::*;
    use crate::hub::StreamName;

    fn offer_of(config: RtcConfig) -> String {
        let mut browser = config.build(Instant::now());
        let mut changes = browser.sdp_api();
        for kind in [MediaKind::Video, MediaKind::Audio] {
            changes.add_media(kind, media::Direction::SendOnly, None, None, None);
        }
        changes.apply().unwrap().0.to_sdp_string()
    }

    fn answer(sdp: &str) -> Result<String, Refusal> {
        let (stream, reached_at) = (StreamName::Camera("hall".into()), Some([127, 0, 0, 9].into()));
        let offer = Offer { stream, direction: Direction::Publish, sdp, reached_at };
        accept(&offer, "name", ([127, 0, 0, 1], 8443).into()).map(|(_, answer, _)| answer)
    }

    #[test]
    fn the_answer_has_host_candidates_and_no_orientation() {
        let answer = answer(&offer_of(Rtc::builder())).unwrap();
        let candidates = answer.lines().filter(|line| line.starts_with("a=candidate:"));
        let addresses: Vec<_> =
            candidates.map(|line| line.split(' ').collect::<Vec<_>>()).collect();
        let addresses: Vec<_> = addresses.iter().map(|words| words[4..8].join(" ")).collect();
        assert_eq!(addresses, ["127.0.0.1 8443 typ host", "127.0.0.9 8443 typ host"]);
        assert!(answer.contains("a=ice-lite") && !answer.contains("video-orientation"));
    }

    #[test]
    fn an_offer_with_no_codec_in_common_is_told_so() {
        let config = Rtc::builder().clear_codecs().enable_vp8(true).enable_pcmu(true, false);
        let refusal = answer(&offer_of(config)).unwrap_err().to_string();
        assert!(refusal.contains("neither H.264 nor Opus"), "{refusal}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_offer_with_lines_moved_or_lost_is_answered_or_refused(
            edits in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index)>(), 1..6)
        ) {
            let offer = offer_of(Rtc::builder());
            let mut lines: Vec<_> = offer.split_inclusive('\n').collect();
            for (to, from) in edits {
                *to.get_mut(&mut lines) = *from.get(&lines);
            }
            if let Ok(answer) = answer(&lines.concat()) {
                prop_assert!(answer.contains("a=ice-ufrag:name"));
            }
        }
    }
}
