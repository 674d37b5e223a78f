//! Computes a number for each commit from those of its parents.

use anyhow::Result;
use foldhash::HashMap;

use super::ObjectId;
use super::commit::Parents;

/// Gives a value to `tip` and to each of its ancestors that `values` lacks, parents first.
/// `value_of` is passed the highest value among a commit's parents, if it has any.
pub fn fill_in(
    values: &mut HashMap<ObjectId, i64>,
    tip: ObjectId,
    mut parents_of: impl FnMut(ObjectId) -> Result<Parents>,
    value_of: impl Fn(ObjectId, Option<i64>) -> i64,
) -> Result<i64> {
    // A history is too deep for recursion.
    let mut stack = vec![tip];
    while let Some(&id) = stack.last() {
        if values.contains_key(&id) {
            stack.pop();
            continue;
        }
        let parents = parents_of(id)?;
        let height = stack.len();
        stack.extend(parents.iter().filter(|id| !values.contains_key(*id)));
        if stack.len() == height {
            let highest = parents.iter().map(|parent| values[parent]).max();
            values.insert(id, value_of(id, highest));
        }
    }
    Ok(values[&tip])
}
