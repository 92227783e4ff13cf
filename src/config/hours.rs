//! A stretch of the day, such as "21:00-08:00".

use std::fmt;
use std::str::FromStr;

use jiff::civil::Time;
use serde::{Deserialize, Serialize};

/// From one local time up to another, past midnight if need be. The empty string is no time at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Hours(Option<(Time, Time)>);

impl Hours {
    pub const fn between(from: Time, until: Time) -> Self {
        Self(Some((from, until)))
    }

    pub fn contains(self, time: Time) -> bool {
        match self.0 {
            Some((from, until)) if from < until => from <= time && time < until,
            Some((from, until)) => from <= time || time < until,
            None => false,
        }
    }
}

impl FromStr for Hours {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self(None));
        }
        let time = |part: &str| match part.trim() {
            "24:00" => Some(Time::MIN),
            part => Time::strptime("%H:%M", part).ok(),
        };
        text.split_once(['-', '–'])
            .and_then(|(from, until)| Some(Self::between(time(from)?, time(until)?)))
            .ok_or_else(|| format!("{text:?} is not a stretch of the day such as \"21:00-08:00\""))
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((from, until)) = self.0 else { return Ok(()) };
        write!(f, "{}-{}", from.strftime("%H:%M"), until.strftime("%H:%M"))
    }
}

impl TryFrom<String> for Hours {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Hours> for String {
    fn from(hours: Hours) -> Self {
        hours.to_string()
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::time;

    use super::*;

    #[test]
    fn hours_run_past_midnight() {
        let night: Hours = "21:00 - 8:00".parse().unwrap();
        let held = [20, 21, 0, 7, 8].map(|hour| night.contains(time(hour, 0, 0, 0)));
        assert_eq!(held, [false, true, true, true, false]);
        assert_eq!(night.to_string(), "21:00-08:00");
    }

    #[test]
    fn empty_hours_hold_nothing_and_a_whole_day_everything() {
        assert!(!"".parse::<Hours>().unwrap().contains(Time::MIN));
        assert!("00:00-24:00".parse::<Hours>().unwrap().contains(time(13, 0, 0, 0)));
        assert!("9pm".parse::<Hours>().unwrap_err().contains("21:00-08:00"));
    }
}
