use jiff::tz::{TimeZone, offset};

use super::Obstacle::*;
use super::*;
use crate::friends::ranking::Went;
use crate::friends::samples::{NOON, bored_and_alone, call, known};

const ORIGINS: [Origin; 3] = [Origin::Automatic, Origin::Friend, Origin::Owner];

/// The obstacles to an automatic call, a friend's call and the owner's call.
fn obstacles(
    situation: Situation,
    recent: &[CallRecord],
    change: impl Fn(&mut Circumstances),
) -> [Vec<Obstacle>; 3] {
    let mut circumstances = Circumstances {
        rules: &Calls::default(),
        analysing: true,
        situation: &situation,
        screen_has_player: true,
        engaged: false,
        recent,
        now: NOON.to_zoned_datetime(TimeZone::UTC),
    };
    change(&mut circumstances);
    ORIGINS.map(|origin| circumstances.obstacles(origin))
}

fn given(situation: Situation) -> [Vec<Obstacle>; 3] {
    obstacles(situation, &[], |_| {})
}

fn when(change: impl Fn(&mut Circumstances)) -> [Vec<Obstacle>; 3] {
    obstacles(bored_and_alone(), &[], change)
}

fn after(minutes_ago: &[u64], origin: Origin) -> [Vec<Obstacle>; 3] {
    let past =
        |ago: &u64| CallRecord { origin, ..call(NOON - Duration::from_mins(*ago), Went::Well) };
    obstacles(bored_and_alone(), &minutes_ago.iter().map(past).collect::<Vec<_>>(), |_| {})
}

fn nothing() -> [Vec<Obstacle>; 3] {
    Default::default()
}

fn for_all(obstacle: Obstacle) -> [Vec<Obstacle>; 3] {
    ORIGINS.map(|_| vec![obstacle.clone()])
}

fn but_for_the_owner(obstacle: Obstacle) -> [Vec<Obstacle>; 3] {
    [vec![obstacle.clone()], vec![obstacle], vec![]]
}

#[test]
fn a_dog_in_view_alone_and_not_upset_may_have_a_call_even_at_rest() {
    assert_eq!(given(bored_and_alone()), nothing());
    let resting = Situation { mood: Mood::Relaxed, resting: true, ..bored_and_alone() };
    assert_eq!(given(resting), nothing());
}

#[test]
fn not_even_the_owner_can_call_without_analysis_or_a_camera_or_with_a_person_in_view() {
    assert_eq!(when(|home| home.analysing = false), for_all(NoAnalysis));
    assert_eq!(when(|home| home.engaged = true), for_all(Engaged));
    assert_eq!(given(Situation { camera: None, ..bored_and_alone() }), for_all(NoCamera));
    assert_eq!(given(Situation { person_seen: true, ..bored_and_alone() }), for_all(PersonInView));
}

#[test]
fn a_dog_that_has_company_is_out_of_view_or_is_upset_gets_no_call() {
    let calm = bored_and_alone;
    assert_eq!(given(Situation { alone: false, ..calm() }), but_for_the_owner(NotAlone));
    assert_eq!(given(Situation { dog_in_view: false, ..calm() }), but_for_the_owner(NoDog));
    for mood in [Mood::Sick, Mood::Distressed, Mood::Angry] {
        assert_eq!(given(Situation { mood, ..calm() }), but_for_the_owner(Upset(mood)));
    }
}

#[test]
fn quiet_hours_are_in_local_time() {
    let at = |hours| when(|home| home.now = NOON.to_zoned_datetime(TimeZone::fixed(offset(hours))));
    let quiet = but_for_the_owner(QuietHours(Calls::default().quiet_hours));
    assert_eq!([at(8), at(9), at(-5), at(-4)], [nothing(), quiet.clone(), quiet, nothing()]);
}

#[test]
fn there_are_three_calls_a_day_an_hour_apart() {
    let too_soon = but_for_the_owner(TooSoon(Duration::from_hours(1)));
    assert_eq!(after(&[62], Origin::Friend), too_soon);
    assert_eq!(after(&[63, 130], Origin::Automatic), nothing());
    assert_eq!(after(&[63, 130, 200], Origin::Automatic), but_for_the_owner(QuotaUsed(3)));
    assert_eq!(after(&[63, 130, 13 * 60], Origin::Automatic), nothing());
    assert_eq!(after(&[5, 10, 15], Origin::Owner), nothing());
}

#[test]
fn only_an_automatic_call_needs_a_player() {
    let unwatched = when(|home| home.screen_has_player = false);
    assert_eq!(unwatched, [vec![NoPlayer("hall".into())], vec![], vec![]]);
}

#[test]
fn a_friend_is_automatic_asked_about_never_called_or_paused() {
    let objections = |mode, calls: &[Went], allowed| {
        let mut rex = known("Rex", calls);
        rex.friend.mode = mode;
        ORIGINS.map(|origin| Vec::from_iter(objection(&rex, origin, allowed, NOON)))
    };
    let rex = || "Rex".to_owned();
    assert_eq!(objections(Mode::Automatic, &[], false), nothing());
    assert_eq!(objections(Mode::Ask, &[], false), but_for_the_owner(AskFirst(rex())));
    assert_eq!(objections(Mode::Ask, &[], true), nothing());
    assert_eq!(objections(Mode::Never, &[], true), for_all(Never(rex())));
    let soured = objections(Mode::Automatic, &[Went::Badly; 3], false);
    assert_eq!(soured, but_for_the_owner(Paused(rex())));
}
