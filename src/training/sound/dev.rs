//! The shipped heads on the dev split: as recorded, and across a room with the television on.

use std::sync::Arc;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::clips::{Clip, Kind};
use super::heard::Heard;
use super::room;
use crate::codec::{AudioEncoder, Sound, Unpacker};
use crate::media::{AudioCodec, MediaTime};
use crate::perception::Voice;
use crate::perception::hearing::{Ears, HearingModel, RATE};
use crate::training::Workshop;
use crate::training::fit::{Seeded, hash};
use crate::training::report::{Confusion, Report, Row};

/// Adds the rows, and returns each dev clip with what was heard in it.
pub fn evaluate<'a>(
    workshop: &Workshop,
    model: &Arc<HearingModel>,
    clips: &'a [Clip],
    report: &mut Report,
) -> Result<Vec<(&'a Clip, Heard)>> {
    let dev: Vec<&Clip> = clips.iter().filter(|clip| clip.dev).collect();
    let heard = workshop.map("hearing the dev sounds", &dev, |&clip| {
        Ok((clip, Heard::of([&clip.samples[..]], &model.extractor, &model.heads())?))
    })?;
    let share = |key, title, of: &dyn Fn(&Clip) -> bool, hit: &dyn Fn(&Heard) -> bool| {
        let hits: Vec<bool> =
            heard.iter().filter(|(clip, _)| of(clip)).map(|(_, it)| hit(it)).collect();
        Row::tally(key, title, hits)
    };
    let barks = |clip: &Clip| clip.kind == Kind::Dog(Some(Voice::Bark));
    let speaks = |it: &Heard| it.peak(|hearing| hearing.speech) >= 0.5;

    let household = heard.iter().filter(|(clip, _)| !clip.is_dog());
    let mut alarms: Vec<f32> = household.map(|(_, it)| it.calls().dog).collect();
    alarms.sort_by(|a, b| b.total_cmp(a));
    let threshold = alarms.get(alarms.len() / 100).copied().unwrap_or(0.0);
    let rows = [
        share("dog-sounds", "dog clips caught at 1% false alarms", &Clip::is_dog, &|it| {
            it.calls().dog > threshold
        })
        .at_least(0.92)
        .reference("YAMNet: 83%"),
        share("barks", "bark clips caught at default settings", &barks, &Heard::has_dog)
            .at_least(0.9)
            .reference("Frigate's rule: 23%"),
        share("bark-bouts", "bark clips sure enough to be logged as a bout", &barks, &|it| {
            it.bouts() > 0
        }),
        share(
            "false-dogs",
            "household clips taken for a dog at default settings",
            &|clip| !clip.is_dog(),
            &Heard::has_dog,
        )
        .lower_is_better(),
        share("speech", "speech clips caught", &|clip| clip.kind == Kind::Speech, &speaks),
        share("false-speech", "dog clips taken for speech", &Clip::is_dog, &speaks)
            .lower_is_better(),
    ];
    report.rows.extend(rows);

    let of =
        |wanted: &dyn Fn(&Clip) -> bool| dev.iter().copied().filter(|clip| wanted(clip)).collect();
    let dogs: Vec<_> = of(&Clip::is_dog);
    let television: Vec<_> = of(&|clip| matches!(clip.kind, Kind::Speech | Kind::Music));
    let caught = workshop.map("hearing them across a room", &dogs, |clip| {
        Ok(through_aac(model, across_a_room(clip, &television))?.has_dog())
    })?;
    let title = "dog clips caught across a simulated room, television on, through AAC";
    report.add(Row::tally("dog-sounds-in-a-room", title, caught));

    let mut confusion = Confusion::new(&["household", "dog"]);
    heard.iter().for_each(|(clip, it)| confusion.add(clip.is_dog().into(), it.has_dog().into()));
    report.matrix("Dog or household sound, at default settings", confusion);
    Ok(heard)
}

/// After long enough for the noise floor to settle, the dog is heard at -40 dB with as much echo as
/// direct sound. The television is 10 dB quieter, and the room's own noise 20 dB.
fn across_a_room(clip: &Clip, television: &[&Clip]) -> Vec<f32> {
    let mut rng = Seeded::seed_from_u64(hash(&clip.name));
    let second = vec![0.0; RATE as usize];
    let mut samples = [&second.repeat(7)[..], &clip.samples, &second].concat();
    room::echo(&mut samples, 0.5, 0.0, &mut rng);
    room::set_loudness(&mut samples, -40.0);
    if let Some(programme) = television.choose(&mut rng) {
        room::mix(&mut samples[6 * RATE as usize..], &programme.samples, -50.0);
    }
    let noise = room::noise(samples.len(), &mut rng);
    room::mix(&mut samples, &noise, -60.0);
    samples
}

fn through_aac(model: &Arc<HearingModel>, samples: Vec<f32>) -> Result<Heard> {
    let sound = Sound { time: MediaTime::ZERO, samples };
    let packets = AudioEncoder::new(AudioCodec::Aac, RATE, 32_000)?.encode(&sound)?;
    let (mut unpacker, mut ears, mut hearings) =
        (Unpacker::default(), Ears::new(model.clone()), Vec::new());
    for coded in packets.iter().filter_map(|packet| unpacker.unpack(packet)) {
        hearings.extend(ears.push(&coded)?);
    }
    hearings.extend(ears.finish());
    Ok(Heard(hearings))
}
