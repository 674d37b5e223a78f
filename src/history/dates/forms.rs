//! The forms in which people type dates.

use jiff::civil::{Date as Day, ISOWeekDate, Time, Weekday};
use jiff::fmt::{rfc2822, strtime};
use jiff::{Span, Timestamp, ZonedDateTime};

use super::{Bound, Edge};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];
const NUMBERS: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];

/// Times with a zone as `git log` prints them, by default and with `--date=iso`.
const GIT_FORMATS: [&str; 5] = [
    "%a %b %e %H:%M:%S %Y %z",
    "%Y-%m-%d %H:%M:%S %z",
    "%Y-%m-%d %H:%M:%S %:z",
    "%Y-%m-%d %H:%M %z",
    "%Y-%m-%d %H:%M %:z",
];

/// `None` if the text has no meaning, or more than one.
pub fn read(text: &str, edge: Edge, now: &ZonedDateTime) -> Option<Bound> {
    // Splitting into words would lose a sign.
    if text.starts_with(['-', '+']) {
        return None;
    }
    if let Some(instant) = unix_time(text).or_else(|| time_with_zone(text)) {
        return Some(Bound::Instant(instant));
    }
    if text.contains(':') {
        return local_time(text, now).map(Bound::Instant);
    }
    match (period(text, now.date()), edge) {
        (Some(period), Edge::Start) => Some(Bound::Day(period.first)),
        (Some(period), Edge::End) => Some(Bound::Day(period.last)),
        (None, _) => time_ago(text, now),
    }
}

/// As in `@1709290800`. Like git, this takes nine digits or more for seconds even without the `@`.
fn unix_time(text: &str) -> Option<Timestamp> {
    let (number, zone) = text.split_once(' ').unwrap_or((text, "+0000"));
    let digits = match number.strip_prefix('@') {
        Some(digits) => digits,
        None if (9..=10).contains(&number.len()) => number,
        None => return None,
    };
    zone.parse::<i16>().ok()?;
    Timestamp::from_second(digits.parse().ok()?).ok()
}

fn time_with_zone(text: &str) -> Option<Timestamp> {
    if let Ok(time) = rfc2822::parse(text) {
        return Some(time.timestamp());
    }
    let text = text.replace(" UTC", " +0000").replace(" GMT", " +0000");
    if let Ok(instant) = text.parse() {
        return Some(instant);
    }
    let parse = |format: &&str| strtime::parse(format, &text).ok()?.to_timestamp().ok();
    GIT_FORMATS.iter().find_map(parse)
}

/// A day and a time without a zone, which is the reader's own time.
fn local_time(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let (day, time) = text.rsplit_once([' ', 'T'])?;
    let period = period(day, now.date())?;
    if period.first != period.last {
        return None;
    }
    let parse = |format: &&str| Time::strptime(format, time).ok();
    let time = ["%H:%M:%S%.f", "%H:%M"].iter().find_map(parse)?;
    let zone = now.time_zone();
    zone.to_timestamp(period.first.to_datetime(time)).ok()
}

/// Some whole days.
struct Period {
    first: Day,
    last: Day,
}

impl Period {
    fn starting(first: Day, length: Span) -> Option<Self> {
        let last = first.checked_add(length).ok()?.yesterday().ok()?;
        Some(Self { first, last })
    }

    fn day(day: Day) -> Option<Self> {
        Self::starting(day, span(1, "day")?)
    }

    /// The week, month, quarter or year that holds `day`. A week starts on Monday.
    fn around(day: Day, unit: &str) -> Option<Self> {
        let first = match unit {
            "week" => day.tomorrow().ok()?.nth_weekday(-1, Weekday::Monday).ok()?,
            "month" => day.first_of_month(),
            "quarter" => Day::new(day.year(), (day.month() - 1) / 3 * 3 + 1, 1).ok()?,
            "year" => day.first_of_year(),
            _ => return None,
        };
        Self::starting(first, span(1, unit)?)
    }
}

fn period(text: &str, today: Day) -> Option<Period> {
    let text = text.to_lowercase();
    match words(&text)[..] {
        ["today"] => Period::day(today),
        ["yesterday"] => Period::day(today.yesterday().ok()?),
        ["tomorrow"] => Period::day(today.tomorrow().ok()?),
        ["this", unit] => Period::around(today, unit),
        ["last" | "previous", name] => match weekday(name) {
            Some(weekday) => Period::day(today.nth_weekday(-1, weekday).ok()?),
            None => Period::around(today.checked_sub(span(1, name)?).ok()?, name),
        },
        [name, ref rest @ ..] if weekday(name).is_some() => {
            let day = calendar_day(rest)?;
            Period::day(day).filter(|_| Some(day.weekday()) == weekday(name))
        }
        [year, "q", quarter] | ["q", quarter, year] => {
            let month = quarter.parse::<i8>().ok()?.checked_mul(3)?;
            Period::around(Day::new(year_in(year)?, month, 1).ok()?, "quarter")
        }
        [year, "w", week] => {
            let monday = ISOWeekDate::new(year_in(year)?, week.parse().ok()?, Weekday::Monday);
            Period::around(monday.ok()?.date(), "week")
        }
        [year] if year.len() == 4 => Period::around(day_of(year, "1", "1")?, "year"),
        [year, month] | [month, year] if year_in(year).is_some() => {
            Period::around(day_of(year, month, "1")?, "month")
        }
        ref words => Period::day(calendar_day(words)?),
    }
}

fn calendar_day(words: &[&str]) -> Option<Day> {
    let mut words = words.to_vec();
    words.retain(|word| !["st", "nd", "rd", "th", "of"].contains(word));
    match words[..] {
        [digits] if digits.len() == 8 && digits.is_ascii() => {
            day_of(&digits[..4], &digits[4..6], &digits[6..])
        }
        [year, month, day] if year_in(year).is_some() => day_of(year, month, day),
        // The day comes first in some countries, and the month in others.
        [first, second, year] => match (day_of(year, first, second), day_of(year, second, first)) {
            (Some(one), Some(other)) if one != other => None,
            (one, other) => one.or(other),
        },
        _ => None,
    }
}

/// As in `6 months ago` or `2.weeks`. Counting back in days or longer units gives a whole day.
fn time_ago(text: &str, now: &ZonedDateTime) -> Option<Bound> {
    let text = text.to_lowercase();
    let words = words(&text);
    if words == ["now"] {
        return Some(Bound::Instant(now.timestamp()));
    }
    let words = words.strip_suffix(&["ago"]).unwrap_or(&words);
    let (pairs @ [_, ..], []) = words.as_chunks() else {
        return None;
    };
    let mut then = now.clone();
    let mut is_instant = false;
    for &[count, unit] in pairs {
        let unit = unit.strip_suffix('s').unwrap_or(unit);
        then = then.checked_sub(span(count_in(count)?, unit)?).ok()?;
        is_instant |= matches!(unit, "second" | "sec" | "minute" | "min" | "hour");
    }
    if is_instant {
        return Some(Bound::Instant(then.timestamp()));
    }
    Some(Bound::Day(then.date()))
}

/// The runs of letters and the runs of digits.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut rest in text.split([' ', ',', '.', '-', '/', '_']) {
        while !rest.is_empty() {
            let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
            let end = rest.find(|c: char| c.is_ascii_digit() != is_number);
            let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
            words.push(word);
            rest = after;
        }
    }
    words
}

fn span(count: i32, unit: &str) -> Option<Span> {
    let span = match unit {
        "second" | "sec" => Span::new().try_seconds(count),
        "minute" | "min" => Span::new().try_minutes(count),
        "hour" => Span::new().try_hours(count),
        "day" => Span::new().try_days(count),
        "week" => Span::new().try_weeks(count),
        "month" => Span::new().try_months(count),
        "quarter" => Span::new().try_months(count.checked_mul(3)?),
        "year" => Span::new().try_years(count),
        _ => return None,
    };
    span.ok()
}

fn count_in(word: &str) -> Option<i32> {
    match NUMBERS.iter().position(|&number| number == word) {
        Some(position) => Some(position as i32 + 1),
        None if word == "a" || word == "an" => Some(1),
        None => word.parse().ok(),
    }
}

fn day_of(year: &str, month: &str, day: &str) -> Option<Day> {
    let month = number_of_name(month, &MONTHS).or_else(|| month.parse().ok())?;
    Day::new(year_in(year)?, month, day.parse().ok()?).ok()
}

fn year_in(word: &str) -> Option<i16> {
    let year = word.parse().ok()?;
    (1900..3000).contains(&year).then_some(year)
}

fn weekday(word: &str) -> Option<Weekday> {
    Weekday::from_monday_one_offset(number_of_name(word, &WEEKDAYS)?).ok()
}

/// Which of `names`, counted from 1, starts with a word of three letters or more.
fn number_of_name(word: &str, names: &[&str]) -> Option<i8> {
    let position = names.iter().position(|name| name.starts_with(word))?;
    (word.len() >= 3).then_some(position as i8 + 1)
}
