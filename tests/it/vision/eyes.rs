//! Staged scenes go through the encoder and the decoder to `Eyes`, as a camera's would.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use barkline::codec::{Coded, File, Unpacker};
use barkline::config::models::Models;
use barkline::media::{Area, MediaTime};
use barkline::perception::models::Library;
use barkline::perception::sight::{Eyes, SightModel, head_input};
use barkline::perception::{Dog, Posture, Sight};
use barkline::stage::{Script, Stage, Television};

use crate::rig::ffmpeg;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::open(&Models::default()).unwrap());
static MODEL: LazyLock<Arc<SightModel>> =
    LazyLock::new(|| SightModel::load(&LIBRARY).unwrap().into());

/// Small, and with no more pictures than `Eyes` looks at, unless `script` says otherwise.
fn stage(script: &str) -> Stage {
    let mut table: toml::Table = "size = [400, 224]\nfps = 4".parse().unwrap();
    table.extend(script.parse::<toml::Table>().unwrap());
    Stage::load(Script::parse(&table.to_string()).unwrap(), &LIBRARY, Path::new("")).unwrap()
}

fn units(stage: &Stage) -> Vec<Coded> {
    let mut unpacker = Unpacker::default();
    let units = stage.packets().unwrap().filter_map(|packet| unpacker.unpack(&packet.unwrap()));
    units.filter(Coded::is_video).collect()
}

/// `before` is called with each unit's time, before that unit is pushed.
fn watch_with(units: &[Coded], mut before: impl FnMut(&mut Eyes, f64)) -> Vec<Sight> {
    let (mut eyes, mut sights) = (Eyes::new(MODEL.clone()), Vec::new());
    for unit in units {
        before(&mut eyes, unit.time.secs());
        sights.extend(eyes.push(unit).unwrap());
    }
    sights.extend(eyes.finish().unwrap());
    assert!(sights.is_sorted_by(|a, b| a.at < b.at));
    assert!(sights.iter().all(|sight| sight.dogs.is_empty() == (sight.dog_confidence < 0.5)));
    sights
}

fn watch(stage: &Stage) -> Vec<Sight> {
    watch_with(&units(stage), |_, _| ())
}

/// The sights from `start` up to `end`, of which there must be some.
#[track_caller]
fn during(sights: &[Sight], start: f64, end: f64) -> Vec<&Sight> {
    let sights: Vec<_> =
        sights.iter().filter(|sight| (start..end).contains(&sight.at.secs())).collect();
    assert!(!sights.is_empty(), "nothing was reported from {start} s to {end} s");
    sights
}

/// The one dog of `sight`, which must be where the scene's first actor is.
#[track_caller]
fn only_dog<'a>(sight: &'a Sight, stage: &Stage) -> &'a Dog {
    let areas: Vec<_> = sight.dogs.iter().map(|dog| dog.area).collect();
    let truth = stage.truth(sight.at).actors[0].area;
    assert!(
        matches!(areas[..], [area] if truth.holds(area.centre())),
        "at {:?}: {areas:?}, not {truth:?}",
        sight.at
    );
    &sight.dogs[0]
}

#[test]
fn a_dog_that_rests_paces_and_rests_again_is_followed() {
    let acts = "{ at = 9, does = 'pace' }, { at = 27, does = 'rest' }";
    let stage =
        stage(&format!("seconds = 36\nactors = [{{ range = [0.2, 0.7], acts = [{acts}] }}]"));
    let sights = watch(&stage);
    for sight in during(&sights, 2.0, 9.0).into_iter().chain(during(&sights, 34.0, 36.0)) {
        let dog = only_dog(sight, &stage);
        assert_eq!((dog.movement, dog.pacing, dog.posture), (0.0, false, Some(Posture::Up)));
    }
    let walking = during(&sights, 11.0, 27.0);
    let moving = walking
        .iter()
        .filter(|sight| (Dog::MOVING..Dog::LIVELY).contains(&only_dog(sight, &stage).movement));
    assert!(moving.count() * 10 >= walking.len() * 9);
    assert!(walking.last().unwrap().dogs[0].pacing);
    assert!(sights.iter().all(|sight| !sight.person));
    // Keyframes alone while it rests, and every picture while it walks.
    assert_eq!((during(&sights, 5.0, 9.0).len(), walking.len()), (2, 64));
}

#[test]
fn a_playing_dog_is_lively_and_one_that_leaves_is_lost() {
    let stage = stage(
        "seconds = 11\nactors = [{ picture = 'dingo', acts = [{ at = 0, does = 'play' }, { at = 7, does = 'away' }] }]",
    );
    let sights = watch(&stage);
    let playing = during(&sights, 3.0, 7.0);
    let lively = playing
        .iter()
        .filter(|sight| matches!(&sight.dogs[..], [dog] if dog.movement >= Dog::LIVELY));
    assert!(lively.count() * 2 > playing.len());
    assert!(during(&sights, 9.5, 11.0).iter().all(|sight| sight.dogs.is_empty()));
}

#[test]
fn a_small_dog_that_never_moves_is_found_but_not_read_in_landscape_and_portrait() {
    for (size, height) in [("[960, 540]", 0.12), ("[540, 960]", 0.07)] {
        let stage = stage(&format!(
            "seconds = 3\nfps = 2\nsize = {size}\nactors = [{{ height = {height}, x = 0.8 }}]"
        ));
        let sights = watch(&stage);
        let dog = only_dog(sights.last().unwrap(), &stage);
        assert!(dog.too_small && dog.expression.is_none());
    }
}

#[test]
fn two_dogs_are_two() {
    let sights =
        watch(&stage("seconds = 3\nactors = [{ x = 0.2 }, { picture = 'dingo', x = 0.75 }]"));
    assert_eq!(sights.last().unwrap().dogs.len(), 2);
}

#[test]
fn an_empty_room_a_big_cat_and_a_person_are_no_dog() {
    let walks = "acts = [{ at = 0, does = 'away' }, { at = 1, does = 'pace' }]";
    for (picture, height, is_person) in [("tiger", 0.25, false), ("woman", 0.6, true)] {
        let lights = "lights = [{ at = 4, level = 0.5 }]";
        let sights = watch(&stage(&format!(
            "seconds = 6\n{lights}\nactors = [{{ picture = '{picture}', height = {height}, {walks} }}]"
        )));
        assert!(sights.iter().all(|sight| sight.dogs.is_empty()), "{picture}");
        assert!(!sights[0].person);
        assert!(
            during(&sights, 3.5, 6.0).iter().all(|sight| sight.person == is_person),
            "{picture}"
        );
    }
}

#[test]
fn while_attentive_a_person_is_noticed_within_half_a_second() {
    let man = "{ picture = 'man', height = 0.5, x = 0.8, acts = [{ at = 0, does = 'away' }, { at = 6.5, does = 'rest' }] }";
    let stage = stage(&format!("seconds = 8\nkeyframe_seconds = 10\nactors = [{{}}, {man}]"));
    let sights = watch_with(&units(&stage), |eyes, time| eyes.set_attentive(time >= 5.0));
    assert!(during(&sights, 0.0, 6.5).iter().all(|sight| !sight.person));
    assert!(during(&sights, 6.75, 8.0).iter().all(|sight| sight.person));
}

#[test]
fn darkness_is_reported_and_a_change_of_light_is_no_movement() {
    let lights = "{ at = 2, level = 0.5 }, { at = 5, level = 0.03 }, { at = 9, level = 1 }";
    let stage = stage(&format!("seconds = 13\nactors = [{{}}]\nlights = [{lights}]"));
    let sights = watch(&stage);
    for sight in during(&sights, 1.5, 5.0).into_iter().chain(during(&sights, 11.5, 13.0)) {
        assert!(!sight.dark && only_dog(sight, &stage).movement < Dog::MOVING);
    }
    assert!(during(&sights, 6.0, 9.0).iter().all(|sight| sight.dark && sight.dogs.is_empty()));
}

const WITH_TELEVISION: &str = "size = [480, 270]\nactors = [{}]\ntelevision = {}";

#[test]
fn dogs_on_a_television_are_soon_ignored_beside_a_resting_dog() {
    let stage = stage(&format!("seconds = 26\n{WITH_TELEVISION}"));
    let sights = watch(&stage);
    assert!(
        sights.iter().any(|sight| sight.dogs.len() == 2),
        "the programme's dog should be visible"
    );
    assert!(
        during(&sights, 18.0, 26.0).iter().all(|sight| only_dog(sight, &stage).movement == 0.0)
    );
}

#[test]
fn nothing_is_seen_behind_a_mask() {
    let stage = stage(&format!("seconds = 6\n{WITH_TELEVISION}"));
    let masks = |time| {
        if time < 4.0 { vec![Television::default().area] } else { vec![Area::WHOLE.scaled(0.95)] }
    };
    let sights = watch_with(&units(&stage), |eyes, time| eyes.set_masks(masks(time)));
    assert!(during(&sights, 1.5, 3.0).iter().all(|sight| only_dog(sight, &stage).movement == 0.0));
    assert!(sights.last().unwrap().dogs.is_empty());
}

#[test]
fn rousing_catches_up_on_a_twitch_between_keyframes_with_b_frames_too() {
    let acts = "{ at = 10.5, does = 'fidget' }, { at = 12, does = 'rest' }";
    let stage = stage(&format!(
        "seconds = 15.2\nfps = 8\nkeyframe_seconds = 5\nactors = [{{ height = 0.5, acts = [{acts}] }}]"
    ));
    let dir = tempfile::tempdir().unwrap();
    let [plain, reordered] = ["plain.mp4", "reordered.mkv"].map(|name| dir.path().join(name));
    stage.write(&plain, barkline::codec::Container::Mp4, |_| ()).unwrap();
    // At a constant bitrate, so that the size of the frames gives nothing away.
    let encoding = "-an -c:v libx264 -preset superfast -bf 2 -g 40 -b:v 300k -maxrate 300k -bufsize 60k -nal-hrd cbr";
    assert!(
        ffmpeg(&format!("-i {} {encoding} {}", plain.display(), reordered.display()))
            .status()
            .unwrap()
            .success()
    );
    let units: Vec<_> = File::open(&reordered).unwrap().map(Result::unwrap).collect();
    let twitched = |sights: Vec<Sight>| {
        during(&sights, 9.9, 13.0).iter().any(|sight| only_dog(sight, &stage).movement > 0.0)
    };
    assert!(!twitched(watch_with(&units, |_, _| ())));
    assert!(twitched(watch_with(&units, |eyes, time| {
        if time > 13.0 {
            eyes.rouse();
        }
    })));
}

#[test]
fn damaged_video_is_an_error_that_the_next_keyframe_ends() {
    let stage = stage("seconds = 7\nactors = [{ acts = [{ at = 0, does = 'pace' }] }]");
    let (mut eyes, mut sights, mut errors) = (Eyes::new(MODEL.clone()), Vec::new(), 0);
    for mut unit in units(&stage) {
        if (1.0..3.0).contains(&unit.time.secs()) {
            unit.data = vec![0xab; 200].into();
        }
        eyes.push(&unit).map_or_else(|_| errors += 1, |new| sights.extend(new));
    }
    assert!(errors > 0);
    only_dog(sights.last().unwrap(), &stage);
}

#[test]
fn a_still_picture_is_read_at_once_and_keeps_what_its_heads_read() {
    let stage = stage("size = [640, 360]\nactors = [{ height = 0.6 }]");
    let sight = Eyes::see(&MODEL, &stage.picture(MediaTime::ZERO).unwrap()).unwrap();
    let dog = only_dog(&sight, &stage);
    let scores = dog.expression.unwrap().scores();
    assert!((scores.iter().sum::<f32>() - 1.0).abs() < 1e-4 && !dog.eyes_shut);
    let rescore = |head: &str| {
        let input = head_input(head, dog.features.as_ref().unwrap()).unwrap();
        LIBRARY.slot(head).unwrap().get().scores(input).unwrap()
    };
    assert_eq!(
        (rescore("sight-expression"), rescore("sight-dog")[0]),
        (scores.to_vec(), dog.confidence)
    );
}
