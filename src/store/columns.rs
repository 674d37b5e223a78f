//! Reads typed values out of rows. One that is out of range means that the store is damaged.

use rusqlite::types::Type;
use rusqlite::{Error, Result, Row};

use super::{CommitId, Probabilities, Run, Source};
use crate::index::LabelIndex;

fn number_below(row: &Row, column: usize, limit: usize) -> Result<usize> {
    let value: i64 = row.get(column)?;
    match usize::try_from(value) {
        Ok(number) if number < limit => Ok(number),
        _ => Err(Error::IntegralValueOutOfRange(column, value)),
    }
}

pub fn count(row: &Row, column: usize) -> Result<usize> {
    number_below(row, column, usize::MAX)
}

pub fn label(row: &Row, column: usize, label_count: usize) -> Result<LabelIndex> {
    number_below(row, column, label_count).map(LabelIndex::new)
}

pub fn source(row: &Row, column: usize) -> Result<Source> {
    Ok(Source::ALL[number_below(row, column, Source::ALL.len())?])
}

pub fn commit_id(row: &Row, column: usize) -> Result<CommitId> {
    Ok(CommitId::new(row.get_ref(column)?.as_blob()?))
}

pub fn probabilities(row: &Row, column: usize, label_count: usize) -> Result<Probabilities> {
    let bytes = row.get_ref(column)?.as_blob()?;
    if bytes.len() > 2 * label_count {
        return Err(Error::IntegralValueOutOfRange(column, bytes.len() as i64));
    }
    Ok(Probabilities::from_bytes(bytes))
}

pub fn run(row: &Row, column: usize) -> Result<Run> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
