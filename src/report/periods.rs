//! Months, quarters and years, and which of them are over.

use std::fmt;

use jiff::civil::Date;

/// Months since the year 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Month(i32);

impl Month {
    pub fn of(day: Date) -> Self {
        Self(i32::from(day.year()) * 12 + i32::from(day.month()) - 1)
    }

    pub fn plus(self, months: i32) -> Self {
        Self(self.0 + months)
    }

    pub fn since(self, earlier: Self) -> i32 {
        self.0 - earlier.0
    }

    fn year(self) -> i32 {
        self.0.div_euclid(12)
    }

    /// From 0 for January.
    fn within_year(self) -> i32 {
        self.0.rem_euclid(12)
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{:02}", self.year(), self.within_year() + 1)
    }
}

/// Consecutive months, both ends included.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Months {
    pub first: Month,
    pub last: Month,
}

impl Months {
    pub fn ending_with(last: Month, count: i32) -> Self {
        let first = last.plus(1 - count);
        Self { first, last }
    }

    pub fn count(self) -> i32 {
        self.last.since(self.first) + 1
    }

    pub fn contains(self, month: Month) -> bool {
        (self.first..=self.last).contains(&month)
    }

    /// As many months, just before these.
    pub fn previous(self) -> Self {
        Self::ending_with(self.first.plus(-1), self.count())
    }
}

impl fmt::Display for Months {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last {
            write!(f, "{}", self.first)
        } else {
            write!(f, "{} to {}", self.first, self.last)
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Period {
    Year,
    Quarter,
    Month,
}

impl Period {
    pub const ALL: [Self; 3] = [Self::Year, Self::Quarter, Self::Month];

    /// The shortest period that divides `span` into a readable number of rows.
    pub fn suiting(span: Months) -> Self {
        const MOST_ROWS: i32 = 32;
        match span.count() {
            months if months <= MOST_ROWS => Self::Month,
            months if months <= 3 * MOST_ROWS => Self::Quarter,
            _ => Self::Year,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Year => "year",
            Self::Quarter => "quarter",
            Self::Month => "month",
        }
    }

    pub fn months(self) -> i32 {
        match self {
            Self::Year => 12,
            Self::Quarter => 3,
            Self::Month => 1,
        }
    }

    /// The year, quarter or month that `month` is in.
    pub fn around(self, month: Month) -> Months {
        let first = month.plus(-(month.within_year() % self.months()));
        let last = first.plus(self.months() - 1);
        Months { first, last }
    }

    /// The name of the year, quarter or month that `month` is in.
    pub fn name_at(self, month: Month) -> String {
        match self {
            Self::Year => month.year().to_string(),
            Self::Quarter => format!("{}-Q{}", month.year(), month.within_year() / 3 + 1),
            Self::Month => month.to_string(),
        }
    }
}

/// Where a report's time ends: today, or with `--until` if that is earlier.
#[derive(Clone, Copy)]
pub struct End {
    month: Month,
    pub last_complete_month: Month,
    pub is_today: bool,
}

impl End {
    pub fn new(today: Date, until: Option<Date>) -> Self {
        let until = until.filter(|&until| until < today);
        let month = Month::of(until.unwrap_or(today));
        let is_complete = until.is_some_and(|until| until == until.last_of_month());
        Self {
            month,
            last_complete_month: if is_complete { month } else { month.plus(-1) },
            is_today: until.is_none(),
        }
    }

    /// Whether `months` have begun but are not over.
    pub fn is_within(self, months: Months) -> bool {
        months.contains(self.month) && months.last > self.last_complete_month
    }
}
