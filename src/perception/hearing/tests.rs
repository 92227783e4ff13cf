//! The listener on made-up sounds. The model is tested on real ones, in `tests/it/sound`.

use std::f32::consts::TAU;
use std::ops::Range;
use std::time::Duration;

use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Listener, RATE, Stretch, WINDOW, contour};
use crate::media::MediaTime;

struct Room(Vec<f32>);

impl Room {
    fn hissing(seconds: u32, hiss: f32) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        Self((0..seconds * RATE).map(|_| hiss * rng.random_range(-1.0..1.0)).collect())
    }

    fn tone(mut self, hertz: f32, strength: f32, seconds: Range<f32>) -> Self {
        let [start, end] = [seconds.start, seconds.end].map(|at| (at * RATE as f32) as usize);
        for (at, sample) in self.0[start..end].iter_mut().enumerate() {
            *sample += strength
                * (TAU * (f64::from(hertz) * at as f64 / f64::from(RATE)).fract() as f32).sin();
        }
        self
    }

    fn beeps(self, hertz: f32, length: f32, starts: impl IntoIterator<Item = f32>) -> Self {
        starts.into_iter().fold(self, |room, start| room.tone(hertz, 0.1, start..start + length))
    }

    /// The seconds in which `holds`.
    fn seconds(&self, holds: impl Fn(&Stretch) -> bool) -> Vec<u64> {
        Listener::through(&self.0)
            .filter(holds)
            .map(|it| it.hearing.start.millis() / 1000)
            .collect()
    }

    fn sent_to_the_model(&self) -> Vec<u64> {
        self.seconds(|stretch| stretch.window.is_some())
    }

    fn alarms(&self) -> Vec<u64> {
        self.seconds(|stretch| stretch.hearing.smoke_alarm)
    }
}

#[test]
fn digital_silence_never_reaches_the_model() {
    assert!(Room::hissing(3, 0.0).sent_to_the_model().is_empty());
}

#[test]
fn a_whine_is_heard_under_a_hum_a_hundred_times_as_loud_whatever_the_gain() {
    for gain in [1.0, 0.02] {
        let room = Room::hissing(11, 0.002 * gain).tone(150.0, 0.5 * gain, 0.0..11.0);
        let room = room.tone(1800.0, 0.005 * gain, 8.2..8.6);
        // Until the floor has settled, everything is listened to.
        assert_eq!(room.sent_to_the_model(), [0, 1, 2, 3, 4, 5, 8]);
    }
}

#[test]
fn a_long_howl_is_not_taken_for_the_room() {
    let room = Room::hissing(19, 0.002).tone(450.0, 0.1, 7.0..18.5);
    assert!(room.sent_to_the_model().ends_with(&Vec::from_iter(7..19)));
}

#[test]
fn separate_sounds_are_counted_in_the_second_that_they_begin() {
    let room = Room::hissing(12, 0.002).beeps(700.0, 0.15, [7.1, 7.4, 7.7, 8.5]).tone(
        450.0,
        0.1,
        9.5..11.5,
    );
    let counts: Vec<u16> = Listener::through(&room.0).map(|it| it.hearing.count).collect();
    assert_eq!(counts[7..], [3, 1, 1, 0, 0]);
}

const TEMPORAL_THREE: [f32; 6] = [0.2, 1.2, 2.2, 4.2, 5.2, 6.2];

#[test]
fn a_smoke_alarm_is_known_by_its_fourth_beep_even_under_a_howl() {
    for hertz in [3150.0, 520.0] {
        let room =
            Room::hissing(11, 0.02).beeps(hertz, 0.5, TEMPORAL_THREE).tone(1100.0, 0.4, 0.0..8.0);
        assert_eq!(room.alarms(), [4, 5, 6, 7, 8, 9]);
    }
}

#[test]
fn other_beeping_is_no_smoke_alarm() {
    let room = || Room::hissing(8, 0.002);
    assert!(room().beeps(3150.0, 0.5, [0.2, 1.2, 2.2]).alarms().is_empty(), "an oven");
    assert!(room().beeps(3150.0, 0.5, (0..7u8).map(f32::from)).alarms().is_empty(), "a lorry");
    assert!(room().beeps(3150.0, 0.1, TEMPORAL_THREE).alarms().is_empty(), "chirps");
    assert!(room().beeps(1500.0, 0.5, TEMPORAL_THREE).alarms().is_empty(), "another pitch");
}

#[test]
fn lost_sound_is_left_out_rather_than_called_quiet() {
    let (mut listener, sound) = (Listener::default(), [0.0; RATE as usize * 3 / 2]);
    let mut stretches = listener.push(MediaTime::from_secs(5.0), &sound);
    stretches.extend(listener.push(MediaTime::from_secs(60.0), &sound));
    stretches.extend(listener.finish());
    let spans: Vec<_> =
        stretches.iter().map(|it| (it.hearing.start.secs(), it.hearing.end.secs())).collect();
    assert_eq!(spans, [(5.0, 6.0), (6.0, 6.5), (60.0, 61.0), (61.0, 61.5)]);
}

#[test]
fn the_contour_follows_the_pitch() {
    let commonest_pitch = |hertz| {
        let measures = contour::measure(&Room::hissing(2, 0.001).tone(hertz, 0.1, 0.5..1.5).0);
        assert!(measures.iter().all(|measure| measure.is_finite()));
        (0..18).max_by(|&a, &b| measures[a].total_cmp(&measures[b])).unwrap()
    };
    // The bins are 5.5 octaves over 17, from 90.5 Hz.
    assert_eq!([222.0, 545.0, 2093.0].map(commonest_pitch), [4, 8, 14]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn stretches_tile_the_stream_however_it_is_cut(
        pieces in prop::collection::vec((1..5000usize, any::<bool>()), 1..16),
    ) {
        let (mut listener, mut played, mut stretches) = (Listener::default(), 0, Vec::new());
        let time = |samples: usize| MediaTime::from_secs(samples as f64 / f64::from(RATE));
        for (length, attentive) in pieces {
            listener.set_attentive(attentive);
            stretches.extend(listener.push(time(played), &vec![0.1; length]));
            played += length;
        }
        stretches.extend(listener.finish());
        let mut reached = MediaTime::ZERO;
        for Stretch { hearing, window } in stretches {
            prop_assert_eq!(hearing.start, reached);
            prop_assert!(hearing.end.since(hearing.start) <= Duration::from_millis(1002));
            prop_assert!(window.is_none_or(|window| window.len() == WINDOW));
            reached = hearing.end;
        }
        prop_assert!(reached.millis().abs_diff(time(played).millis()) <= 2);
    }
}
