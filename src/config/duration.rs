//! Durations as people write them ("90s", "5 minutes", "1h 30m"), for `#[serde(with = ...)]`.

use std::time::Duration;

use jiff::SignedDuration;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let text = String::deserialize(deserializer)?;
    let parsed = text.trim().to_lowercase().parse::<SignedDuration>().ok();
    parsed.and_then(|signed| signed.try_into().ok()).ok_or_else(|| {
        D::Error::custom(format!("{text:?} is not a duration such as \"30s\", \"5m\" or \"2h\""))
    })
}

pub fn serialize<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    let signed = SignedDuration::try_from(*duration).map_err(serde::ser::Error::custom)?;
    serializer.collect_str(&format_args!("{signed:#}"))
}
