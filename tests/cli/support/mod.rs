//! Real repositories, a real server on loopback, and the real binary between them.

pub mod history;
pub mod sandbox;
pub mod server;

pub use history::{Change, history};
pub use sandbox::{Outcome, Repo, Sandbox};
pub use server::{Reply, Request, Server};

pub const NEW: &str = "new development";
pub const MAINTENANCE: &str = "maintenance";
pub const BUGFIX_TASK: &str =
    "[labels]\nbugfix = \"Repairs a defect.\"\n\"not a bugfix\" = \"Anything else.\"\n";

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    // Prose is wrapped to the terminal's width.
    let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        flat(text).contains(&flat(part)),
        "expected {part:?} in:\n{text}"
    );
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}

/// Waits for something that another process is about to do.
#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    for _ in 0..30_000 {
        if is_done() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    panic!("it never happened");
}

/// `sheet` without the columns that have been added since `earlier` was exported.
pub fn in_columns_of(earlier: &str, sheet: &str) -> String {
    let width = earlier.lines().next().unwrap().split(',').count();
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(sheet.as_bytes());
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in reader.records() {
        writer
            .write_record(row.unwrap().iter().take(width))
            .unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}
