//! Counts, durations, sizes and booleans in the ways that people spell them.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::problem::quoted;
use crate::text::grouped;

/// A contestant is told its time in milliseconds, as a 32-bit number.
const LONGEST: Duration = Duration::from_secs(24 * 24 * 3600);
const SIZES: RangeInclusive<u64> = 1 << 20..=1 << 50;

/// A number without a unit, and without the marks that group its digits.
fn ungrouped(text: &str) -> Result<String, String> {
    let digits = text.trim().replace('_', "");
    let groups_with = |mark| {
        let groups: Vec<&str> = digits.split(mark).collect();
        let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
        leads && groups.len() > 1 && groups[1..].iter().all(|group| group.len() == 3)
    };
    if groups_with('.') && !digits.contains(['e', 'E']) {
        return Err(format!(
            "{} is ambiguous, as its mark may be a decimal point or may group thousands; write it \
             without the mark",
            quoted(text)
        ));
    }
    Ok(if groups_with(',') { digits.replace(',', "") } else { digits })
}

/// A whole number within `range`.
pub fn count(text: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let digits = ungrouped(text)?;
    let is_whole = digits.parse().is_ok_and(|number: f64| number.fract() == 0.0);
    let count = parse_size::parse_size(digits.trim_start_matches('+')).ok();
    count.filter(|count| is_whole && range.contains(count)).ok_or_else(|| {
        let (least, most) = (grouped(*range.start()), grouped(*range.end()));
        format!("give a whole number from {least} to {most}, not {}", quoted(text))
    })
}

/// More than no time. A bare number is milliseconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let lower = text.trim().to_lowercase();
    let number = lower.strip_suffix("ms").unwrap_or(&lower);
    let is_milliseconds = !number.contains(char::is_alphabetic);
    let spelled = if is_milliseconds { ungrouped(number)? + "ms" } else { lower.replace('_', "") };
    // humantime would join the digits of `1 5s`.
    let words: Vec<&str> = spelled.split_whitespace().collect();
    let is_split = words.windows(2).any(|two| {
        two[0].ends_with(|one: char| one.is_ascii_digit())
            && !two[1].starts_with(char::is_alphabetic)
    });
    match humantime::parse_duration(&spelled).ok().filter(|_| !is_split) {
        None => Err(format!("give a duration such as 500ms, 1.5s or 2min, not {}", quoted(text))),
        Some(Duration::ZERO) => Err("the time must be more than zero".into()),
        Some(time) if time > LONGEST => {
            Err(format!("the time must be at most 24 days, not {}", quoted(text)))
        }
        Some(time) => Ok(time),
    }
}

/// In bytes, which is also what a bare number counts. `MB` counts in 1,000s, and `M` in 1,024s.
pub fn size(text: &str) -> Result<u64, String> {
    let config = match text.trim_end().ends_with(['b', 'B']) {
        true => parse_size::Config::new().with_decimal(),
        false => parse_size::Config::new().with_binary(),
    };
    config.parse_size(text.trim()).ok().filter(|bytes| SIZES.contains(bytes)).ok_or_else(|| {
        let typed = quoted(text);
        format!("give a size from 1MiB to 1024TiB with its unit, such as 512MiB, not {typed}")
    })
}

pub fn boolean(text: &str) -> Result<bool, String> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "y" | "1" => Ok(true),
        "false" | "no" | "off" | "n" | "0" => Ok(false),
        _ => Err(format!("give true or false, not {}", quoted(text))),
    }
}
