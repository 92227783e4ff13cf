//! The health score in a running household.

use barkline::store::journal::Entry;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use super::{days_ago, ordinary_weeks, write};
use crate::alerts::receivers::{Broker, PASSWORD};
use crate::rig::{Home, eventually, publish};

fn alerts(home: &Home) -> Vec<String> {
    let past = home.store().past_alerts(None, 10).unwrap();
    past.into_iter().map(|alert| alert.message.body).collect()
}

fn off_its_food(ago: i64) -> Value {
    json!({ "date": days_ago(ago), "scratches_per_hour": 20, "licks_per_hour": 3, "swallows_per_hour": 18, "sleep_hours": 13.4 })
}

#[test]
fn a_fall_that_comes_by_the_api_and_mqtt_is_one_alert_across_a_restart() {
    let mut home = Home::new()
        .config(&format!("[mqtt]\nhost = '$IP'\nusername = 'owner'\npassword = '{PASSWORD}'"));
    let broker = Broker::start(&home, "");
    home.run(&["health", "import", &write(&home, "rex.csv", &ordinary_weeks(3))]);
    home.serve();
    let post = |home: &Home, body: Value| home.api().post::<Value>("/api/health/days", &body);

    let refusal = post(&home, json!([off_its_food(2), { "date": days_ago(1), "sleep_hours": 30 }]))
        .unwrap_err();
    assert_eq!(refusal.to_string(), "day 2: sleep_hours is 30, but must be from 0 to 24");
    assert_eq!(post(&home, off_its_food(2)).unwrap()["added"], 1);
    assert_eq!(alerts(&home), [""; 0]);

    let subscriber = broker.subscribe();
    broker.publish(&format!("-r -t barkline/collar -m {}", off_its_food(1)));
    subscriber.wait_for("barkline/state", |state| {
        serde_json::from_slice::<Value>(state).unwrap()["health_score"] == 5
    });
    eventually("the owner is told", || alerts(&home).len() == 1);
    assert!(
        alerts(&home)[0].contains("Swallowing: 18 an hour (below average), below this dog's usual")
    );
    assert_eq!(home.metric("barkline_health_score{dog=\"Rex\"}"), 5.0);

    home.stop();
    home.serve();
    post(&home, off_its_food(0)).unwrap();
    assert_eq!(alerts(&home).len(), 1);
}

#[test]
fn two_listless_days_on_camera_make_the_mood_sick_and_a_stay_at_the_bowl_is_a_visit() {
    let home = Home::new().with_analysis();
    let minutes = (1..16).flat_map(|ago| {
        let morning = TimeZone::system().to_timestamp(days_ago(ago).at(9, 0, 0, 0)).unwrap();
        let moving = if ago <= 2 { 1 } else { 9 + ago as u8 % 3 };
        (0..200).map(move |minute: i64| Entry::Minute {
            start: morning + minute.minutes(),
            seconds: [60 - moving, moving, 0, 0, 0, 0],
        })
    });
    home.store().record(&minutes.collect::<Vec<_>>(), Timestamp::now()).unwrap();
    let camera = home.camera("hall");
    assert!(home.fails(&["health", "bowl", "porch", "0,0,1,1"]).contains("no camera named"));
    home.run(&["health", "bowl", "hall", "0.26,0.75,0.34,0.85"]);

    let home = home.start();
    home.run(&["away"]);
    let scene =
        home.stage("dog.flv", "seconds = 12\nactors = [{ acts = [{ at = 0, does = 'fidget' }] }]");
    let _publisher = publish(&scene, &camera.publish_url);
    eventually("the dog is sick", || home.status()["mood"] == "sick");
    assert!(home.status()["reason"].as_str().unwrap().contains("Activity: 1.7% of the time seen"));
    eventually("the visit is counted", || home.metric("barkline_bowl_visits_total") == 1.0);
    assert_eq!(alerts(&home).len(), 1);
}
