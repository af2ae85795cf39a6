//! Scenario files, their runner and their reports.
//!
//! A [`Scenario`] is a checked file. [`Scenario::on`] checks it against a vehicle and gives a [`Run`], which
//! plays against a [`Target`] and gives each expectation a [`Verdict`]. A test needs no more than this:
//!
//! ```text
//! for scenario in Scenario::load_folder("scenarios")? {
//!     for vehicle in scenario.vehicles() {
//!         assert_eq!(scenario.on(vehicle, 0)?.first_failure()?, None);
//!     }
//! }
//! ```

mod condition;
mod error;
mod file;
mod lineup;
mod output;
mod parallel;
mod play;
mod report;
mod run;
mod scenario;
mod schema;
mod sweep;
mod target;
mod values;

pub use condition::Condition;
pub use error::Error;
pub use file::Shelf;
pub use lineup::{Lineup, Occupant};
pub use output::{Format, check_outputs, discard_drafts, is_stdout, is_stream};
pub use parallel::in_parallel;
pub use play::Verdict;
pub use report::{Outcome, Recording, Results, Standing, write_html, write_junit};
pub use run::{Run, Soak};
pub use scenario::Scenario;
pub use schema::json_schema;
pub use sweep::{Fixed, Shard, Sweep, SweepTable};
pub use target::{Halt, Target};
