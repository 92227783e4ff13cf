//! Numbers as they are typed and exported.

use anyhow::{Context, Result, bail};

use super::plain;

/// How people and programs say that there is no figure.
const BLANKS: [&str; 10] = ["", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null"];
/// Longer ones first.
const UNITS: [&str; 8] = ["/h", "hours", "hrs", "hr", "h", "kg", "years", "y"];

/// The mark that the file's numbers show to be its decimal one, if they show one.
pub(super) fn decimal_mark<'a>(cells: impl Iterator<Item = &'a str>) -> Option<char> {
    let shown = |cell: &str| {
        let (whole, fraction) = cell.split_once(['.', ','])?;
        let telling = is_digits(whole) && is_digits(fraction) && grouped(cell).is_none();
        cell[whole.len()..].chars().next().filter(|_| telling)
    };
    let mut marks = cells.filter_map(shown);
    marks.next().filter(|first| marks.all(|mark| mark == *first))
}

/// `None` for a blank. `most` is the largest that the figure can be, which may settle what 9,725 means.
pub(super) fn parse(cell: &str, decimal: Option<char>, most: f64) -> Result<Option<f64>> {
    let text = plain(cell);
    if BLANKS.contains(&text.as_str()) {
        return Ok(None);
    }
    let text = UNITS.iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text).trim();
    if let Some((mark, thousands)) = grouped(text).filter(|(_, thousands)| *thousands <= most) {
        match decimal {
            Some(decimal) if decimal != mark => return Ok(Some(thousands)),
            None if mark == ',' => {
                bail!("it could be {thousands} or {}: write one of those", thousands / 1e3)
            }
            _ => {}
        }
    }
    let value = clock(text).or_else(|| ungrouped(text).parse().ok());
    value.filter(|value: &f64| value.is_finite()).map(Some).context("it is not a number")
}

/// The mark and the value of such as 1,234 or 1.234, read as thousands.
fn grouped(text: &str) -> Option<(char, f64)> {
    let (high, low) = text.split_once(['.', ','])?;
    let fits = is_digits(high)
        && high.len() <= 3
        && !high.starts_with('0')
        && is_digits(low)
        && low.len() == 3;
    let value = format!("{high}{low}").parse().ok().filter(|_| fits)?;
    Some((text[high.len()..].chars().next()?, value))
}

/// With a point for the decimal mark. Of two marks, as in 1.234,5, the first parts the thousands.
fn ungrouped(text: &str) -> String {
    let thousands = text
        .get(..5)
        .and_then(grouped)
        .filter(|(mark, _)| text[5..].starts_with(|next| ".,".contains(next) && next != *mark));
    thousands.map_or(text.into(), |(mark, _)| text.replace(mark, "")).replace(',', ".")
}

/// Hours from 9:45 or 9:45:00.
fn clock(text: &str) -> Option<f64> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let sixtieths = |part: &str| part.parse::<u8>().ok().filter(|n| *n < 60 && part.len() == 2);
    let seconds = f64::from(sixtieths(minutes)?) * 60.0 + f64::from(sixtieths(seconds)?);
    Some(f64::from(hours.parse::<u8>().ok()?) + seconds / 3600.0)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
