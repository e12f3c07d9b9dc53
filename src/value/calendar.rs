//! Times and dates as they are written. Nothing here allocates on success, since a scan may convert them.

use std::fmt;

use super::duration::{read_amount, read_nanos, write_nanos};
use super::{Bits, Scalar, Temporal, TimeError};

const SECOND: i128 = 1_000_000_000;
/// In nanoseconds.
pub const DAY: i128 = 86_400 * SECOND;
/// The days in 400 years, after which the calendar repeats.
const ERA: i128 = 146_097;
/// The days from 1 March of the year 0 to the start of 1970.
const EPOCH: i128 = 719_468;

/// The prefix of each type's literals, and an example.
const LITERALS: [(Scalar, &str, &str); 8] = [
    (Scalar::Time, "T", "T#1m30s"),
    (Scalar::Ltime, "LTIME", "LTIME#1m30s"),
    (Scalar::Date, "D", "D#2024-12-31"),
    (Scalar::Ldate, "LDATE", "LDATE#2024-12-31"),
    (Scalar::Tod, "TOD", "TOD#23:59:30"),
    (Scalar::Ltod, "LTOD", "LTOD#23:59:30"),
    (Scalar::Dt, "DT", "DT#2024-12-31-23:59:30"),
    (Scalar::Ldt, "LDT", "LDT#2024-12-31-23:59:30"),
];

/// A value of one of the types for times and dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub ty: Scalar,
    pub nanos: i128,
}

impl Moment {
    pub fn of(ty: Scalar, bits: Bits) -> Option<Self> {
        ty.temporal().map(|_| Self { ty, nanos: i128::from(bits as i64) * ty.tick() })
    }

    pub fn bits(self) -> Bits {
        (self.nanos / self.ty.tick()) as Bits
    }

    /// A literal of the type, to show how one is written.
    pub fn example(ty: Scalar) -> &'static str {
        LITERALS.iter().find(|row| row.0 == ty).map_or("", |row| row.2)
    }

    /// The type of a literal such as `D#2024-12-31`, by its prefix.
    pub fn type_of(literal: &str) -> Option<Scalar> {
        let (prefix, _) = literal.split_once('#')?;
        let short = [("T", Scalar::Time), ("LT", Scalar::Ltime), ("D", Scalar::Date), ("LD", Scalar::Ldate)];
        let short = short.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(prefix)).map(|(_, ty)| ty);
        short.or_else(|| Scalar::named(prefix)).filter(|ty| ty.temporal().is_some())
    }

    /// The prefix may be left out, and so may the seconds.
    pub fn read(text: &str, ty: Scalar) -> Option<Self> {
        let bare = match text.split_once('#') {
            Some((_, bare)) => (Self::type_of(text)?.temporal() == ty.temporal()).then_some(bare.trim_start())?,
            None => text,
        };
        let nanos = match ty.temporal()? {
            Temporal::Duration => read_nanos(bare)?,
            // Adding a time can take it past either end of the day.
            Temporal::TimeOfDay => bare.strip_prefix('-').map_or(read_clock(bare), |it| Some(-read_clock(it)?))?,
            Temporal::Date | Temporal::DateAndTime => read_date(bare)?,
        };
        let ticks = i64::try_from((nanos + nanos.signum() * (ty.tick() / 2)) / ty.tick()).ok()?;
        Self::of(ty, ticks as Bits)
    }

    /// The same, with the reason why not.
    pub fn parse(text: &str, ty: Scalar) -> Result<Self, TimeError> {
        Self::read(text, ty).ok_or_else(|| TimeError::NotOfType(text.to_owned(), ty.name(), Self::example(ty)))
    }

    /// A fraction of a second takes a multiple of `digits` places.
    pub fn write(self, out: &mut impl fmt::Write, digits: usize) -> fmt::Result {
        write!(out, "{}#", LITERALS.iter().find(|row| row.0 == self.ty).map_or("", |row| row.1))?;
        match self.ty.temporal() {
            Some(Temporal::TimeOfDay) => {
                out.write_str(if self.nanos < 0 { "-" } else { "" })?;
                write_clock(out, self.nanos.abs(), digits)
            }
            Some(kind @ (Temporal::Date | Temporal::DateAndTime)) => {
                let ([year, month, day], rest) = (date_of(self.nanos.div_euclid(DAY)), self.nanos.rem_euclid(DAY));
                write!(out, "{year:04}-{month:02}-{day:02}")?;
                // A DATE that was made from a number need not be at midnight.
                if kind == Temporal::Date && rest == 0 {
                    return Ok(());
                }
                out.write_str("-")?;
                write_clock(out, rest, digits)
            }
            _ => write_nanos(out, self.nanos),
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, 3)
    }
}

fn read_whole(digits: &str) -> Option<i128> {
    digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+')).map(i128::from)
}

fn read_clock(text: &str) -> Option<i128> {
    let mut parts = text.splitn(3, ':');
    let (hours, minutes) = (read_whole(parts.next()?)?, read_whole(parts.next()?)?);
    let seconds = parts.next().map_or(Some(0), |seconds| read_amount(seconds, SECOND))?;
    (minutes < 60 && seconds < 60 * SECOND).then_some((hours * 60 + minutes) * 60 * SECOND + seconds)
}

/// A spreadsheet puts a space before the time of day, and ISO 8601 a T.
fn read_date(text: &str) -> Option<i128> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let mut parts = text.splitn(4, ['-', ' ', 'T']);
    let date = [sign * read_whole(parts.next()?)?, read_whole(parts.next()?)?, read_whole(parts.next()?)?];
    let clock = parts.next().map_or(Some(0), read_clock).filter(|clock| *clock < DAY)?;
    (date_of(days_to(date)) == date).then(|| days_to(date) * DAY + clock)
}

fn write_clock(out: &mut impl fmt::Write, nanos: i128, digits: usize) -> fmt::Result {
    let (seconds, fraction) = (nanos / SECOND, nanos % SECOND);
    write!(out, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
    let unit = |places: usize| 10_i128.pow(9 - places as u32);
    match (0..9).step_by(digits).find(|places| fraction % unit(*places) == 0).unwrap_or(9) {
        0 => Ok(()),
        places => write!(out, ".{:0places$}", fraction / unit(places)),
    }
}

/// The days since the start of 1970. Years are counted from March here, which puts the leap day last.
fn days_to([year, month, day]: [i128; 3]) -> i128 {
    let (year, month) = (year - i128::from(month <= 2), (month + 9) % 12);
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 1 - EPOCH
}

/// The year, the month and the day.
fn date_of(days: i128) -> [i128; 3] {
    let about = ((days + EPOCH) * 400).div_euclid(ERA);
    let year = if days_to([about + 1, 3, 1]) <= days { about + 1 } else { about };
    let day_of_year = days - days_to([year, 3, 1]);
    let month = (5 * day_of_year + 2) / 153;
    [year + i128::from(month >= 10), (month + 2) % 12 + 1, day_of_year - (153 * month + 2) / 5 + 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_calendar_agrees_with_counting_day_by_day() {
        let mut days = days_to([-401, 1, 1]);
        for (year, month) in (-401..2500).flat_map(|year| (1..=12).map(move |month| (year, month))) {
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            for day in 1..=[31, 28 + i128::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1] {
                assert_eq!((date_of(days), days_to([year, month, day])), ([year, month, day], days));
                days += 1;
            }
        }
        assert_eq!(days_to([1970, 1, 1]), 0);
    }

    #[test]
    fn every_value_reads_back() {
        for (ty, ..) in LITERALS {
            for ticks in [0, 1, -1, 1500, 86_400_000_000, 1_709_251_199_123_456, i64::MAX, i64::MIN] {
                let moment = Moment::of(ty, ticks as Bits).unwrap();
                assert_eq!(Moment::read(&moment.to_string(), ty), Some(moment), "{moment}");
            }
        }
    }

    #[test]
    fn refuses_what_the_calendar_and_the_clock_lack() {
        for text in ["D#2023-02-29", "D#2024-13-01", "D#2024-01", "TOD#12:60", "TOD#1:2:60", "LDT#2263-01-01-0:0"] {
            assert_eq!(Moment::read(text, Moment::type_of(text).unwrap()), None, "{text}");
        }
    }
}
