//! Names and profiles, which reach terminals, logs and pages, and may come from another home.

use super::Error;
use crate::store::friends::Profile;

/// Characters in a name and in a description, so that they fit a list and a message.
const MAX_NAME: usize = 40;
const MAX_ABOUT: usize = 300;

/// A name that the owner typed.
pub fn checked_name(typed: &str) -> Result<String, Error> {
    match checked("a name", typed, MAX_NAME)? {
        // A name is also a part of a URL's path.
        name if name.chars().all(|letter| letter == '.') => {
            Err(Error::invalid("a name cannot be empty or only dots"))
        }
        name => Ok(name),
    }
}

/// A profile that the owner typed.
pub fn checked_profile(typed: &Profile) -> Result<Profile, Error> {
    Ok(Profile {
        dog: checked("a dog's name", &typed.dog, MAX_NAME)?,
        about: checked("a description", &typed.about, MAX_ABOUT)?,
    })
}

/// As much of another home's profile as is safe to print.
pub fn tidy_profile(sent: &Profile) -> Profile {
    Profile { dog: tidy(&sent.dog, MAX_NAME), about: tidy(&sent.about, MAX_ABOUT) }
}

/// What to call a friend that the owner did not name.
pub fn name_from(profile: &Profile) -> String {
    checked_name(&profile.dog).unwrap_or_else(|_| "friend".to_owned())
}

fn checked(what: &str, typed: &str, longest: usize) -> Result<String, Error> {
    if typed.trim().chars().count() > longest {
        return Err(Error::Invalid(format!("{what} can have {longest} characters at most")));
    }
    Ok(tidy(typed, longest))
}

/// Control characters would drive a terminal, and overrides of direction disguise a name.
fn tidy(text: &str, longest: usize) -> String {
    let plain = |letter: char| match letter {
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => ' ',
        _ if letter.is_control() => ' ',
        _ => letter,
    };
    text.trim().chars().map(plain).take(longest).collect::<String>().trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_friends_profile_cannot_drive_a_terminal_or_fill_a_page() {
        let sent = Profile { dog: "\x1b[2JRex\u{202e}\n".into(), about: "é".repeat(2000) };
        assert_eq!(tidy_profile(&sent), Profile { dog: "[2JRex".into(), about: "é".repeat(300) });
    }

    #[test]
    fn a_name_may_be_any_short_text() {
        assert_eq!(checked_name(" <b>Zoë's/dog ").unwrap(), "<b>Zoë's/dog");
        assert!(["", " ", "..", &"x".repeat(41)].iter().all(|name| checked_name(name).is_err()));
    }
}
