//! Scenarios on disk: finding them, playing them on every core, and writing their outputs.
//!
//! A test needs no more than this:
//!
//! ```text
//! for scenario in load_folder("scenarios")? {
//!     for vehicle in scenario.vehicles() {
//!         assert_eq!(scenario.on(vehicle, 0)?.first_failure()?, None);
//!     }
//! }
//! ```

mod find;
mod hunt;
mod output;
mod parallel;
mod reader;
mod recording;
mod sweep;

pub use find::{Shelf, load_folder};
pub use hunt::{Cars, Forked, own_cars, search, shrink, write_found};
pub use output::{Format, check_outputs, discard_drafts, is_stdout, is_stream};
pub use parallel::in_parallel;
pub use reader::{Reader, read_dbcs};
pub use recording::{Recording, write_html, write_junit};
pub use sweep::{SweepTable, remove_stray_points, write_sweep_page};
