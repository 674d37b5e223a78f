//! All that the page shows under one weighing.

use super::table::{Table, Tables};
use super::trend::Trend;
use super::{Division, Divisions, Options, choice, filter_name, noun, shown_name};
use crate::report::breakdown::Member;
use crate::report::{Comparison, Grouping, Period, Report, Row, Weighing};

/// Past this many, groups get a row in their table but no trend of their own.
const MOST_OWN_TRENDS: usize = 40;
/// A longer table shows this many rows, and folds the rest away.
const ROWS_SHOWN: usize = 10;

pub struct View {
    pub weighing: Weighing,
    pub grounds: Vec<String>,
    pub comparisons: Vec<ShownComparison>,
    /// One for each length of period.
    pub trends: Vec<Trend>,
    pub tables: Vec<Table>,
    pub sections: Vec<Section>,
}

pub struct ShownComparison {
    /// The length of period that it is shown with, if not with all.
    pub period: Option<Period>,
    pub comparison: Comparison,
}

/// One repository's, or one other group's, own figures.
pub struct Section {
    pub name: String,
    pub trends: Vec<Trend>,
    pub releases: Option<Table>,
}

struct Builder<'a> {
    report: &'a Report<'a>,
    divisions: &'a Divisions,
    weighing: Weighing,
    tables: &'a mut Tables,
}

impl View {
    pub(super) fn new(
        report: &Report,
        options: &Options,
        divisions: &Divisions,
        weighing: Weighing,
        tables: &mut Tables,
    ) -> Self {
        let mut builder = Builder {
            report,
            divisions,
            weighing,
            tables,
        };
        let mut view = Self {
            weighing,
            grounds: report.grounds(weighing),
            comparisons: builder.comparisons(),
            trends: Vec::new(),
            tables: Vec::new(),
            sections: Vec::new(),
        };
        for periods in &divisions.periods {
            let trend = builder.trend(periods, &periods.members, "");
            view.trends.push(trend);
        }
        for division in &divisions.others {
            let by = &division.groups.by;
            if *by == Grouping::Release && report.job.has_several() {
                continue;
            }
            let rows = report.rows(&division.groups, &division.members, weighing);
            let mut table = builder.table(division, &rows);
            if *by == Grouping::Repository || Some(by) == options.over_time {
                view.sections.extend(builder.sections(division, &rows));
                if rows.len() > MOST_OWN_TRENDS {
                    let note = format!("The {MOST_OWN_TRENDS} largest have a trend of their own.");
                    table.notes.push(note);
                }
            }
            view.tables.push(table);
        }
        view
    }
}

impl Builder<'_> {
    fn comparisons(&self) -> Vec<ShownComparison> {
        let mut shown = Vec::new();
        let Some(twelve_months) = self.report.compare_twelve_months(self.weighing) else {
            return shown;
        };
        for period in Period::ALL {
            let comparison = self.report.compare_periods(period, self.weighing);
            if let Some(comparison) = comparison.filter(|it| !it.has_months_of(&twelve_months)) {
                let period = Some(period);
                shown.push(ShownComparison { period, comparison });
            }
        }
        let always = ShownComparison {
            period: None,
            comparison: twelve_months,
        };
        shown.insert(0, always);
        shown
    }

    /// `within` is the choice that stands for all the `members`, if they are not everyone.
    fn trend(&mut self, periods: &Division, members: &[Vec<Member>], within: &str) -> Trend {
        let by = &periods.groups.by;
        let rows = self.report.rows(&periods.groups, members, self.weighing);
        let mut table = self
            .tables
            .of_rows(noun(by), self.weighing, rows.iter().rev());
        table.let_choose(&filter_name(by), within);
        table.notes.extend(self.report.running_note(&rows));
        let period = by.period().expect("the division is by period");
        Trend::new(period, &rows, table)
    }

    fn table(&mut self, division: &Division, rows: &[Row]) -> Table {
        let by = &division.groups.by;
        let mut rows: Vec<&Row> = rows.iter().collect();
        if *by == Grouping::Release {
            rows.reverse();
        }
        let mut table = self.tables.of_rows(noun(by), self.weighing, rows);
        table.let_choose(&filter_name(by), "");
        table.rows_shown = ROWS_SHOWN;
        table.notes.clone_from(&division.groups.notes);
        table
    }

    fn sections(&mut self, division: &Division, rows: &[Row]) -> Vec<Section> {
        let mut largest: Vec<&Row> = rows.iter().collect();
        largest.retain(|row| row.estimate.has_shares());
        largest.sort_by(|a, b| b.estimate.amount.total_cmp(&a.estimate.amount));
        largest.truncate(MOST_OWN_TRENDS);
        let sections = largest.iter().map(|row| self.section(division, row));
        sections.collect()
    }

    fn section(&mut self, division: &Division, row: &Row) -> Section {
        let by = &division.groups.by;
        let members = division.members[row.group].iter().copied();
        let within = choice(&filter_name(by), &row.estimate.name);
        let mut section = Section {
            name: shown_name(&row.estimate.name),
            trends: Vec::new(),
            releases: None,
        };
        for periods in &self.divisions.periods {
            let divided = periods.groups.divide(members.clone());
            section.trends.push(self.trend(periods, &divided, &within));
        }
        if *by == Grouping::Repository
            && let Some(releases) = self.divisions.by(&Grouping::Release)
        {
            let divided = releases.groups.divide(members);
            let rows = self.report.rows(&releases.groups, &divided, self.weighing);
            section.releases = Some(self.table(releases, &rows));
        }
        section
    }
}
