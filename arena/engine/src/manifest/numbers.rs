//! Counts, durations and sizes in the ways that people spell them. All arithmetic is exact.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::problem::quoted;
use crate::common::text::grouped;

/// A contestant is told its time in milliseconds, as a 32-bit number.
const LONGEST: Duration = Duration::from_secs(24 * 24 * 3600);
const SIZES: RangeInclusive<u128> = 1 << 20..=1 << 50;

/// `digits` times ten to the `power`.
#[derive(Clone, Copy)]
struct Decimal {
    digits: u128,
    power: i32,
}

enum Fault {
    NotANumber,
    /// Like `1.500`, whose mark is a decimal point in one country and groups digits in another.
    Ambiguous,
}

impl Decimal {
    /// `doubtful` is the mark that cannot be trusted before exactly three digits.
    fn read(text: &str, doubtful: char) -> Result<Self, Fault> {
        let text = text.strip_prefix('+').unwrap_or(text);
        if let Some(hex) = text.strip_prefix("0x") {
            let digits = u128::from_str_radix(&hex.replace('_', ""), 16);
            return digits.map(|digits| Self { digits, power: 0 }).or(Err(Fault::NotANumber));
        }
        let (text, power, doubtful) = match text.split_once('e') {
            Some((text, power)) => (text, power.parse::<i16>().or(Err(Fault::NotANumber))?, ','),
            None => (text, 0, doubtful),
        };
        let (whole, fraction) = match text.rfind(['.', ',']) {
            Some(at) if ungrouped(text).is_none() => (&text[..at], &text[at + 1..]),
            Some(_) if text.matches(['.', ',']).count() > 1 => (text, ""),
            Some(_) if text.contains(doubtful) => return Err(Fault::Ambiguous),
            Some(at) if text.contains('.') => (&text[..at], &text[at + 1..]),
            _ => (text, ""),
        };
        let digits = ungrouped(whole).ok_or(Fault::NotANumber)? + fraction;
        let point = text[whole.len()..].chars().next();
        if digits.is_empty() || !is_digits(&digits) || point.is_some_and(|one| whole.contains(one))
        {
            return Err(Fault::NotANumber);
        }
        let power = i32::from(power) - fraction.len().min(1 << 20) as i32;
        digits.parse().map(|digits| Self { digits, power }).or(Err(Fault::NotANumber))
    }

    /// Rounded down, with whether that was exact. Saturates.
    fn times(self, unit: u128) -> (u128, bool) {
        let (digits, scale) =
            (self.digits.saturating_mul(unit), 10_u128.saturating_pow(self.power.unsigned_abs()));
        if self.power < 0 {
            (digits / scale, digits % scale == 0)
        } else {
            (digits.saturating_mul(scale), true)
        }
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits of a whole number that has underscores anywhere, or one other mark between thousands.
fn ungrouped(text: &str) -> Option<String> {
    let Some(mark) = text.chars().find(|one| !one.is_ascii_digit()) else {
        return Some(text.to_owned());
    };
    let groups: Vec<&str> = text.split(mark).collect();
    let in_thousands = (mark.is_whitespace() || ",.'’".contains(mark))
        && groups[0].len() <= 3
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let digits = groups.concat();
    ((in_thousands || mark == '_') && !groups[0].is_empty() && is_digits(&digits)).then_some(digits)
}

fn ambiguous(text: &str) -> String {
    format!(
        "{} is ambiguous, as its mark may be a decimal point or may group thousands; write it \
         without the mark",
        quoted(text)
    )
}

/// A whole number within `range`.
pub fn count(text: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let read = match Decimal::read(&text.trim().to_lowercase(), '.') {
        Ok(number) => Some(number.times(1)),
        Err(Fault::Ambiguous) => return Err(ambiguous(text)),
        Err(Fault::NotANumber) => None,
    };
    let whole = read.filter(|&(_, is_exact)| is_exact).and_then(|(count, _)| count.try_into().ok());
    whole.filter(|count| range.contains(count)).ok_or_else(|| {
        let (least, most) = (grouped(*range.start()), grouped(*range.end()));
        format!("give a whole number from {least} to {most}, not {}", quoted(text))
    })
}

/// A number and its unit, of which `scale` knows the worth. `None` if it is not that.
fn quantity(text: &str, scale: fn(&str) -> Option<u128>) -> Result<Option<u128>, String> {
    let lower = text.trim().to_lowercase();
    let number = lower.trim_end_matches(char::is_alphabetic);
    let unit = &lower[number.len()..];
    let Some(scale) = scale(unit) else { return Ok(None) };
    // Nobody counts the smallest unit in thousandths, and 1.500s is a usual way to write 1.5s.
    let doubtful = if matches!(unit, "" | "ms" | "b") { '.' } else { ',' };
    match Decimal::read(number.trim_end(), doubtful) {
        Ok(number) => Ok(Some(number.times(scale).0)),
        Err(Fault::Ambiguous) => Err(ambiguous(text)),
        Err(Fault::NotANumber) => Ok(None),
    }
}

fn nanoseconds_in(unit: &str) -> Option<u128> {
    if unit.is_empty() {
        return Some(1_000_000);
    }
    let unit = match unit {
        "µs" | "μs" | "microsecond" | "microseconds" => "us",
        "millisecond" | "milliseconds" | "msecs" => "ms",
        other => other,
    };
    humantime::parse_duration(&format!("1{unit}")).ok().map(|one| one.as_nanos())
}

/// More than no time. A bare number is milliseconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    // Parts as in `1m 30s`. humantime would join the digits of `1 5s`.
    let in_parts = || {
        let lower = text.trim().to_lowercase();
        let ends_in_digit = |word: &&str| word.ends_with(|one: char| one.is_ascii_digit());
        let words: Vec<&str> = lower.split_whitespace().collect();
        let is_split = words
            .windows(2)
            .any(|two| ends_in_digit(&two[0]) && !two[1].starts_with(char::is_alphabetic));
        humantime::parse_duration(&lower).ok().filter(|_| !is_split).map(|all| all.as_nanos())
    };
    match quantity(text, nanoseconds_in)?.or_else(in_parts) {
        None => Err(format!("give a duration such as 500ms, 1.5s or 2min, not {}", quoted(text))),
        Some(0) => Err("the time must be more than zero".into()),
        Some(nanoseconds) if nanoseconds > LONGEST.as_nanos() => {
            Err(format!("the time must be at most 24 days, not {}", quoted(text)))
        }
        Some(nanoseconds) => Ok(Duration::from_nanos(nanoseconds as u64)),
    }
}

fn bytes_in(unit: &str) -> Option<u128> {
    let unit = unit.strip_suffix('s').unwrap_or(unit);
    let names = [["k", "kilo"], ["m", "mega"], ["g", "giga"], ["t", "tera"]];
    let prefixed = names.into_iter().zip(1..).find_map(|([letter, word], power)| {
        if unit.strip_prefix(word) == Some("byte") {
            return Some(1000_u128.pow(power));
        }
        match unit.strip_prefix(letter)? {
            "" | "i" | "ib" => Some(1024_u128.pow(power)),
            "b" => Some(1000_u128.pow(power)),
            _ => None,
        }
    });
    prefixed.or(matches!(unit, "" | "b" | "byte").then_some(1))
}

/// In bytes, which is also what a bare number counts.
pub fn size(text: &str) -> Result<u64, String> {
    let bytes = quantity(text, bytes_in)?.filter(|bytes| SIZES.contains(bytes));
    bytes.map(|bytes| bytes as u64).ok_or_else(|| {
        let typed = quoted(text);
        format!("give a size from 1MiB to 1024TiB with its unit, such as 512MiB, not {typed}")
    })
}
