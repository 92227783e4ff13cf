//! What the owner has said about the dog.

use anyhow::{Result, ensure};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Store;

/// Keeps a name or a breed to a line on a phone.
const MAX_CHARS: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dog {
    /// Empty until the owner gives one.
    pub name: String,
    pub breed: String,
    pub size: Option<Size>,
    pub born: Option<Date>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Size {
    Small,
    Medium,
    Large,
}

impl Dog {
    pub fn check(&self, today: Date) -> Result<()> {
        ensure!(!self.name.trim().is_empty(), "the dog needs a name");
        for (field, text) in [("name", &self.name), ("breed", &self.breed)] {
            ensure!(
                text.chars().count() <= MAX_CHARS && !text.contains(char::is_control),
                "the {field} must be one line of at most {MAX_CHARS} characters"
            );
        }
        ensure!(self.born.is_none_or(|born| born <= today), "the birthday is in the future");
        Ok(())
    }

    /// The name, for the start of a sentence.
    pub fn title(&self) -> &str {
        if self.name.is_empty() { "Your dog" } else { &self.name }
    }
}

impl Store {
    pub fn dog(&self) -> Result<Dog> {
        Ok(self.setting("dog")?.unwrap_or_default())
    }

    pub fn set_dog(&self, dog: &Dog) -> Result<()> {
        self.set_setting("dog", dog)
    }
}
