//! What a user can do about an error from SQLite.

use rusqlite::ErrorCode;

pub const DAMAGED: &str = "The store (label-commits/store.sqlite in the git directory) was left as it is. \
                           Restore it from a backup, or move it aside to start afresh";

pub fn is_unwritable(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied)
    )
}

/// The next step after an error from SQLite.
pub fn advice(error: &rusqlite::Error) -> Option<&'static str> {
    Some(match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "The disk may be full. Free some space and run this again; what was stored before is safe"
        }
        Some(ErrorCode::CannotOpen) => {
            "The git directory must be writable, and `ulimit -n` must allow about six open files for each repository"
        }
        _ if is_unwritable(error) => {
            "The git directory must be writable; or work in a clone of your own"
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "Another program is holding the store; try again when it has finished"
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => DAMAGED,
        Some(_) => return None,
    })
}
