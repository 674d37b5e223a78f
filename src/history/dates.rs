//! Reads `--since` and `--until` as git does, except that a bare date means the whole day.

use anyhow::{Context, Result};
use jiff::civil::Date;

use super::Git;

#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Start,
    End,
}

pub fn seconds(git: &Git, text: &str, edge: Edge) -> Result<i64> {
    let unreadable =
        || format!("cannot read the date '{text}'; try 2024-03-01 or \"6 months ago\"");
    let text = text.trim();
    let time = if edge == Edge::Start {
        "00:00:00"
    } else {
        "23:59:59"
    };
    let numbers: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).collect();
    let quarter = text
        .split_once(['Q', 'q'])
        .map(|(year, quarter)| (year.trim_end_matches(['-', ' ']), quarter));
    let date = if let Some((year, quarter)) = quarter {
        let last_month = 3 * quarter
            .parse::<u8>()
            .ok()
            .filter(|quarter| (1..=4).contains(quarter))
            .with_context(unreadable)?;
        let month = if edge == Edge::Start {
            last_month - 2
        } else {
            last_month
        };
        format!(
            "{} {time}",
            calendar_day(&[year, &month.to_string()], edge).with_context(unreadable)?
        )
    } else if numbers[0].len() == 4
        && numbers.len() <= 3
        && numbers.iter().all(|number| !number.is_empty())
    {
        format!(
            "{} {time}",
            calendar_day(&numbers, edge).with_context(unreadable)?
        )
    } else if matches!(text, "today" | "yesterday") {
        format!(
            "{} {time}",
            jiff::ZonedDateTime::now().date()
                - jiff::Span::new().days(i64::from(text == "yesterday"))
        )
    } else if numbers.iter().any(|number| number.len() == 4)
        && !text.contains([':', '@'])
        && !text.contains("ago")
    {
        format!("{text} {time}")
    } else {
        text.to_owned()
    };
    // `git rev-parse --since` would read any nonsense as "now"; an expiry date is checked.
    let setting = format!("label-commits.date={date}");
    let seconds = git
        .text([
            "-c",
            &setting,
            "config",
            "--type=expiry-date",
            "label-commits.date",
        ])
        .ok()
        .with_context(unreadable)?;
    // Git gives "now" as the largest time there is.
    Ok(seconds
        .parse()
        .unwrap_or_else(|_| jiff::Timestamp::now().as_second()))
}

/// The first or last day of a year, a month or a day.
fn calendar_day(numbers: &[&str], edge: Edge) -> Option<Date> {
    let part = |i: usize| numbers.get(i).map_or(Some(1), |number| number.parse().ok());
    let first = Date::new(numbers[0].parse().ok()?, part(1)?, part(2)?)
        .ok()
        .filter(|day| (1970..2100).contains(&day.year()))?;
    Some(match (edge, numbers.len()) {
        (Edge::End, 1) => first.last_of_year(),
        (Edge::End, 2) => first.last_of_month(),
        _ => first,
    })
}
