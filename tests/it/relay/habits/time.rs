use super::Relay;
use crate::relay::peer::{AUDIO, AUDIO_CONFIG, Peer, VIDEO, VIDEO_CONFIG, key, picture, sound};

/// Publishes a keyframe at each time, and returns the steps between them that a player sees.
fn steps(times: &[u32], repeats_extended_time: bool) -> Vec<u32> {
    let (mut relay, mut camera) = Relay::live();
    camera.repeats_extended_time = repeats_extended_time;
    camera.send(VIDEO, 0, VIDEO_CONFIG);
    times.iter().for_each(|time| camera.send(VIDEO, *time, &key(1)));
    relay.player.gets(&[VIDEO_CONFIG]);
    let seen = relay.player.gets(&vec![&key(1)[..]; times.len()]);
    seen.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn ffmpeg_repeats_extended_timestamps_on_type_3_chunks() {
    assert_eq!(steps(&[0xff_ffd7, 0xff_ffff, 0x100_0027], true), [40, 40]);
}

#[test]
fn librtmp_and_older_obs_leave_them_out() {
    assert_eq!(steps(&[0xff_ffd7, 0xff_ffff, 0x100_0027], false), [40, 40]);
}

#[test]
fn time_wraps_at_32_bits() {
    assert_eq!(steps(&[u32::MAX - 59, u32::MAX - 19, 20, 60], true), [40, 40, 40]);
}

#[test]
fn a_clock_that_is_set_does_not_stall_or_rewind_players() {
    let steps = steps(&[0, 40, 86_400_000, 86_400_040, 7, 47], true);
    assert_eq!([steps[0], steps[2], steps[4]], [40; 3]);
    assert!(steps[1] < 3_600_000, "{steps:?}");
}

#[test]
fn rootencoder_steps_its_audio_back() {
    let (mut relay, mut camera) = Relay::live();
    camera.send(AUDIO, 0, AUDIO_CONFIG);
    [60_000, 60_023, 59_900, 59_923, 0, 23]
        .into_iter()
        .for_each(|t| camera.send(AUDIO, t, &sound(1)));
    relay.player.gets(&[AUDIO_CONFIG]);
    let times = relay.player.gets(&[&sound(1)[..]; 6]);
    assert!(times.is_sorted_by(|a, b| a < b), "{times:?}");
    assert_eq!(times[5] - times[4], 23);
}

#[test]
fn a_gopro_comes_back_while_its_dead_connection_holds_the_name() {
    let (mut relay, mut dead) = Relay::live();
    dead.send(VIDEO, 0, VIDEO_CONFIG);
    dead.send(VIDEO, 500, &key(1));
    dead.write(&dead.chunks(6, VIDEO, 540, &key(2))[0]);
    let mut times = relay.player.gets(&[VIDEO_CONFIG, &key(1)]);

    let mut revived = Peer::publisher(&relay.publish_url);
    revived.send(VIDEO, 0, VIDEO_CONFIG);
    revived.send(VIDEO, 0, &picture(false, 3, 10));
    revived.send(VIDEO, 40, &key(4));
    times.extend(relay.player.gets(&[VIDEO_CONFIG, &key(4)]));
    assert!(times.is_sorted_by(|a, b| a < b), "{times:?}");
    dead.until_closed();
}

#[test]
fn players_get_extended_timestamps_on_messages_of_many_chunks() {
    let (mut relay, mut camera) = Relay::live();
    (0..1700).for_each(|step| camera.send(VIDEO, step * 9900, &picture(true, 1, 1)));
    let large = picture(true, 2, 200_000);
    camera.send(VIDEO, 1700 * 9900, &large);
    relay.player.gets(&[&picture(true, 1, 1)[..]; 1700]);
    assert_eq!(relay.player.gets(&[&large]), [1700 * 9900]);
}
