//! The shipped Prometheus rules and Grafana dashboard.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::rig::Process;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const RULES: &str = include_str!("../../../docs/monitoring/rules.yml");
const DASHBOARD: &str = include_str!("../../../docs/monitoring/dashboard.json");

#[track_caller]
fn promtool(verb: &str, file: impl AsRef<Path>) {
    let mut command = Command::new("promtool");
    command.current_dir(ROOT).args([verb, "rules"]).arg(file.as_ref());
    let mut promtool = Process::spawn(&mut command);
    assert!(promtool.wait().success());
}

#[test]
fn the_rules_fire_for_homes_in_trouble_and_no_others() {
    promtool("check", "docs/monitoring/rules.yml");
    promtool("test", "tests/it/alerts/rules_test.yml");
}

#[test]
fn every_query_of_the_dashboard_parses() {
    let dashboard: Value = serde_json::from_str(DASHBOARD).unwrap();
    let panels = dashboard["panels"].as_array().unwrap().iter();
    let targets = panels.flat_map(|panel| panel["targets"].as_array().unwrap());
    let rule = |(index, target): (usize, &Value)| json!({ "record": format!("query{index}"), "expr": target["expr"] });
    let rules: Vec<_> = targets.enumerate().map(rule).collect();
    assert!(!rules.is_empty());
    let rules = json!({ "groups": [{ "name": "dashboard", "rules": rules }] }).to_string();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, rules.replace("$__rate_interval", "1m").replace("$__interval", "1m"))
        .unwrap();
    promtool("check", &file);
}

/// Read from the source, since a running server exports some series only after their first event.
#[test]
fn every_metric_that_they_name_exists() {
    let files = std::fs::read_dir(Path::new(ROOT).join("src/metrics")).unwrap();
    let source: String =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    for text in [RULES, DASHBOARD] {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let names: Vec<_> = words.filter(|word| word.starts_with("barkline_")).collect();
        assert!(!names.is_empty());
        for name in names {
            let family = name.trim_end_matches("_bucket").trim_end_matches("_sum");
            assert!(source.contains(&format!("\"{family}\"")), "there is no metric {name}");
        }
    }
}
