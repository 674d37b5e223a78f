//! Reads `--since` and `--until` as a person means them.
//!
//! Git's own reader fills in what is missing from today's date and takes nonsense for "now", so
//! its results depend on the day, and on the reader's time zone.

mod forms;

use std::fmt;

use anyhow::{Result, anyhow};
use jiff::civil::{self, Date as Day};
use jiff::tz::Offset;
use jiff::{Timestamp, ZonedDateTime};

use super::Date;

const FORMS: &str = "\
Forms that work:
  a year, quarter or month  2024, 2024-Q3, Q3 2024, 2024-03, March 2024
  a day                     2024-03-01, 1 March 2024, March 1, 2024, today, yesterday
  a whole period            last week, last month, last quarter, last year, this month, ...
  counting back             6 months ago, 2.weeks, 12 hours ago
  an instant                2024-03-01T12:00:00+01:00, @1709290800, now";

/// Which end of a period a bound is.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Start,
    End,
}

/// One end of the selected time, which is itself selected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// Compared with the day on the commit's own calendar, which a report's rows also go by.
    Day(Day),
    Instant(Timestamp),
}

impl Bound {
    pub fn parse(text: &str, edge: Edge, now: &ZonedDateTime) -> Result<Self> {
        let text = text.trim();
        let bound = forms::read(text, edge, now);
        bound.ok_or_else(|| anyhow!("cannot read the date '{text}' in one sure way. {FORMS}"))
    }

    pub fn is_after(self, date: Date) -> bool {
        match self {
            Self::Day(day) => day > date.day(),
            Self::Instant(instant) => instant.as_second() > date.seconds,
        }
    }

    pub fn is_before(self, date: Date) -> bool {
        match self {
            Self::Day(day) => day < date.day(),
            Self::Instant(instant) => instant.as_second() < date.seconds,
        }
    }

    /// An instant's day is taken in UTC.
    pub fn day(self) -> Day {
        match self {
            Self::Day(day) => day,
            Self::Instant(instant) => Offset::UTC.to_datetime(instant).date(),
        }
    }

    /// Whether no commit, in any time zone, can be both from this bound on and up to `until`.
    pub fn is_later_than(self, until: Self) -> bool {
        match (self, until) {
            (Self::Day(since), Self::Day(until)) => since > until,
            _ => self.earliest_second() > until.latest_second(),
        }
    }

    /// The first second that any time zone puts within this bound.
    pub(super) fn earliest_second(self) -> i64 {
        self.second_at(civil::Time::MIN, Offset::MAX)
    }

    fn latest_second(self) -> i64 {
        self.second_at(civil::Time::MAX, Offset::MIN)
    }

    fn second_at(self, time: civil::Time, offset: Offset) -> i64 {
        let instant = match self {
            Self::Day(day) => offset.to_timestamp(day.to_datetime(time)),
            Self::Instant(instant) => Ok(instant),
        };
        instant.unwrap_or(Timestamp::MIN).as_second()
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Day(day) => write!(f, "{day}"),
            Self::Instant(instant) => write!(f, "{instant:.0}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both ends of what `text` means on Thursday 14 May 2026, at noon in a zone two hours east.
    fn ends(text: &str) -> Result<String> {
        let now: ZonedDateTime = "2026-05-14T12:00:00+02:00[+02:00]".parse()?;
        let start = Bound::parse(text, Edge::Start, &now)?;
        let end = Bound::parse(text, Edge::End, &now)?;
        if start == end {
            return Ok(start.to_string());
        }
        Ok(format!("{start} {end}"))
    }

    #[test]
    fn dates_mean_what_people_mean() {
        let cases = [
            ("2024-01-01 2024-12-31", "2024"),
            ("2024-07-01 2024-09-30", "2024-Q3|2024q3|Q3 2024|q3/2024"),
            (
                "2024-02-01 2024-02-29",
                "2024-02|2024/2|02/2024|Feb 2024|february, 2024|2024 Feb",
            ),
            ("2025-09-01 2025-09-30", "Sept. 2025"),
            (
                "2025-03-01",
                "2025-03-01|2025.3.1|20250301|1 March 2025|March 1, 2025|1-Mar-2025",
            ),
            (
                "2025-03-01",
                "March 1st 2025|1st of March 2025|Sat, 1 Mar 2025|2025 Mar 1",
            ),
            ("2025-03-25", "25/03/2025|03/25/2025|25.3.2025"),
            ("2026-05-14", "today|Today|0 days ago"),
            ("2026-05-13", "yesterday|1 day ago|a day ago"),
            ("2026-05-08", "last friday"),
            ("2026-05-07", "last Thursday"),
            ("2026-05-04 2026-05-10", "last week|2026-W19"),
            (
                "2026-04-01 2026-04-30",
                "last month|last.month|last-month|previous month",
            ),
            ("2026-01-01 2026-03-31", "last quarter"),
            ("2025-01-01 2025-12-31", "Last Year"),
            ("2026-04-01 2026-06-30", "this quarter"),
            (
                "2025-11-14",
                "6 months ago|6.months.ago|six months ago|2 quarters ago|6months",
            ),
            ("2026-04-30", "2.weeks|1 week 7 days ago"),
            ("2026-05-14T07:00:00Z", "3 hours ago|180.minutes"),
            ("2026-05-14T10:00:00Z", "now"),
            (
                "2024-03-01T11:00:00Z",
                "2024-03-01T12:00:00+01:00|2024-03-01 12:00:00 +0100",
            ),
            (
                "2024-03-01T11:00:00Z",
                "2024-03-01T11:00Z|2024-03-01 11:00 UTC|2024-03-01 13:00",
            ),
            (
                "2024-03-01T11:00:00Z",
                "Fri, 1 Mar 2024 12:00:00 +0100|Fri Mar 1 12:00:00 2024 +0100",
            ),
            (
                "2024-03-01T11:00:00Z",
                "@1709290800|1709290800|@1709290800 +0100|1 March 2024 13:00",
            ),
        ];
        for (expected, texts) in cases {
            for text in texts.split('|') {
                assert_eq!(ends(text).unwrap(), expected, "{text}");
            }
        }
    }

    #[test]
    fn unsure_dates_are_refused() {
        let texts = "01/02/2024|1.2.2024|24-03-01|March|March 25|Q3|2024-Q5|2024-13|2023-02-29|\
                     soon||12|1.5 years ago|-3 days|6 months hence|ma 2024|2024-03-01 25:00|\
                     99999999999 years ago|Mon, 1 Mar 2025|2024-2025|3 m ago";
        for text in texts.split('|') {
            assert!(ends(text).is_err(), "{text}");
        }
    }
}
