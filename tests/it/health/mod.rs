//! The health score, through the real binary.

mod live;

use jiff::ToSpan;
use serde_json::Value;

use crate::rig::Home;

const HEADER: &str = "dog,date,scratches_per_hour,licks_per_hour,swallows_per_hour,sleep_hours";

pub fn write(home: &Home, name: &str, text: &str) -> String {
    std::fs::write(home.path(name), text).unwrap();
    home.path(name).to_str().unwrap().into()
}

pub fn days_ago(days: i64) -> jiff::civil::Date {
    barkline::health::record::today() - days.days()
}

/// Rex's ordinary days, from four weeks ago until `last` days ago.
pub fn ordinary_weeks(last: i64) -> String {
    let row = |ago: i64| {
        format!(
            "\nRex,{},{},{},{},13.{}",
            days_ago(ago),
            18 + ago % 5,
            3 + ago % 2,
            42 + ago % 7,
            ago % 9
        )
    };
    HEADER.to_owned() + &(last..28).rev().map(row).collect::<String>()
}

fn lines(output: &[u8]) -> Vec<Value> {
    serde_json::Deserializer::from_slice(output).into_iter().map(Result::unwrap).collect()
}

#[test]
fn a_file_gives_a_line_for_each_row_in_order_and_stores_nothing() {
    let home = Home::new();
    let rows = "Jindo,2026-03-02,130,22,34,8.7\nPoodle,2026-03-01,lots,5,74,13\nMaltese,2026-03-01,40,7,61,14.2";
    let file = write(&home, "dogs.csv", &format!("{HEADER}\n{rows}"));
    let output = home.try_run(&["health", &file, "missing.csv", "--json"]);
    let [jindo, poodle, maltese, missing] = &lines(&output.stdout)[..] else {
        panic!("{output:?}")
    };
    assert_eq!([&jindo["dog"], &jindo["date"]], ["Jindo", "2026-03-02"]);
    assert_eq!([&jindo["see_vet"], &maltese["see_vet"]], [true, false]);
    assert!(jindo["score"].as_u64() < maltese["score"].as_u64());
    assert_eq!(poodle["error"], "line 3: scratches_per_hour \"lots\": it is not a number");
    assert_eq!(missing["path"], "missing.csv");
    assert_eq!(output.status.code(), Some(1));
    assert!(!home.data_dir().exists());
}

#[test]
fn importing_twice_changes_nothing_and_a_correction_replaces_its_day() {
    let home = Home::new();
    let file = write(&home, "rex.csv", &ordinary_weeks(0));
    assert_eq!(home.json(&["health", "import", &file])["added"], 28);
    let before = home.run(&["health", "--json"]);
    assert_eq!(home.json(&["health", "import", &file])["unchanged"], 28);
    assert_eq!(home.run(&["health", "--json"]), before);

    let corrected = write(
        &home,
        "fix.csv",
        &format!("{HEADER}\nREX,{},400,3,45,13\nRex,never,1,1,1,1", days_ago(0)),
    );
    assert!(home.fails(&["health", "import", &corrected]).contains("line 3: date \"never\""));
    assert_eq!(home.json(&["health", "--days", "1"])["score"], 3);
    home.run(&["health", "forget", "rex"]);
    assert_eq!(home.json(&["health"])["score"], Value::Null);
}

#[test]
fn raw_motion_becomes_a_days_activity_once_however_often_it_is_sent() {
    let home = Home::new();
    let sample = |at: u32| {
        format!(
            "\n0,0,{}",
            if at.is_multiple_of(2) {
                1.0
            } else if at < 18_000 {
                1.5
            } else {
                1.01
            }
        )
    };
    let file = write(
        &home,
        "motion.csv",
        &format!("ax,ay,az{}", (0..90_000).map(sample).collect::<String>()),
    );
    let noon = jiff::tz::TimeZone::system().to_timestamp(days_ago(1).at(12, 0, 0, 0)).unwrap();
    for _ in 0..2 {
        let total =
            home.json(&["health", "motion", &file, "--rate", "10", "--start", &noon.to_string()]);
        assert_eq!([&total["active"], &total["resting"]], [1800, 7200]);
    }
    let day = &lines(home.run(&["health", "--json"]).as_bytes())[0];
    assert_eq!(
        (&day["signs"][0]["sign"], &day["signs"][0]["value"]),
        (&"motion".into(), &0.2.into())
    );
    let stored = home.store().motion_quarters("Your dog", noon).unwrap();
    assert_eq!(stored.iter().map(|quarter| quarter.sums[1]).sum::<f64>(), 1800.0);
}
