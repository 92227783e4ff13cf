//! A dog's scores, worked out from what is stored. All of it blocks.

use anyhow::Result;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;

use super::baseline::BASELINE_DAYS;
use super::{Assessment, Chart, Class, Diary, spell};
use crate::store::Store;
use crate::store::dog::Dog;
use crate::store::health::Mistake;

/// Keeps one request from working through years of minutes.
const MAX_DAYS: u16 = 366;

#[derive(Clone, Debug, Serialize)]
pub struct Record {
    pub dog: String,
    /// Whether this is the household's own dog, which the cameras' days go to.
    pub own: bool,
    /// Every dog that has a record, the household's own first.
    pub dogs: Vec<String>,
    pub has_collar: bool,
    pub class: Class,
    pub today: Date,
    /// The last day with a score, if that is recent enough to speak for today.
    pub latest: Option<Assessment>,
    /// Oldest first: today, and each earlier day with anything to show.
    pub days: Vec<Assessment>,
}

pub fn today() -> Date {
    TimeZone::system().to_datetime(Timestamp::now()).date()
}

/// The name that each dog's collar goes by, the household's own dog first. Its collar is the one
/// with its name, or else the only one.
pub fn dogs(store: &Store) -> Result<Vec<String>> {
    let (profile, mut dogs) = (store.dog()?, store.collar_dogs()?);
    match dogs.iter().position(|dog| dog.eq_ignore_ascii_case(profile.title())) {
        Some(own) => dogs[..=own].rotate_right(1),
        None if dogs.len() == 1 => {}
        None => dogs.insert(0, profile.title().into()),
    }
    Ok(dogs)
}

pub fn own_dog(store: &Store) -> Result<String> {
    Ok(dogs(store)?.swap_remove(0))
}

/// The last `length` days of the dog with that name, or of the household's own.
pub fn read(store: &Store, name: Option<&str>, length: u16) -> Result<Record> {
    anyhow::ensure!(
        (1..=MAX_DAYS).contains(&length),
        Mistake(format!("days must be from 1 to {MAX_DAYS}"))
    );
    let (dogs, zone, today) = (dogs(store)?, TimeZone::system(), today());
    let place = name.map_or(Ok(0), |name| {
        let place = dogs.iter().position(|dog| dog.eq_ignore_ascii_case(name));
        place.ok_or_else(|| {
            Mistake(format!("no dog is named {name:?}; there is {}", dogs.join(", ")))
        })
    })?;
    let (dog, own) = (dogs[place].clone(), place == 0);
    let profile = if own { store.dog()? } else { Dog::default() };

    // A change that is going on may have begun long before the first day shown.
    let first_shown = today - i64::from(length - 1).days();
    let first = first_shown - (2 * BASELINE_DAYS).days();
    let from = zone.to_timestamp(first.into())?;
    let absences = store.absences(from..Timestamp::MAX)?;
    let absences = absences.into_iter().map(|absence| absence.start..absence.end).collect();
    let mut diary = Diary::new(profile.clone(), zone, absences);
    diary.day(today);
    let counts = store.collar_days(&dog, first)?;
    counts.iter().for_each(|counts| diary.add_counts(counts));
    store.motion_quarters(&dog, from)?.into_iter().for_each(|quarter| diary.add_motion(quarter));
    if own {
        store.camera_quarters(from)?.into_iter().for_each(|quarter| diary.add_camera(quarter));
        store.bowl_quarters(from)?.into_iter().for_each(|quarter| diary.add_bowl(quarter));
    }

    let mut chart = Chart::default();
    let mut days: Vec<_> = diary.into_days().map(|day| chart.assess(day)).collect();
    let latest = spell::recent(&days, today).first().map(|day| (*day).clone());
    days.retain(|day| day.date >= first_shown);
    let class = counts.iter().fold(Class::of(&profile, today), |class, counts| {
        class.with(counts.weight_kg, counts.age_years)
    });
    let has_collar = store.collar_dogs()?.contains(&dog);
    Ok(Record { dog, own, dogs, has_collar, class, today, latest, days })
}
