//! Labs for a class: which jobs can be dealt, what the customer says of each, and how a student's work is marked.
//!
//! A [`Lab`] lists [`Setting`]s and faults. A fault's trial in a setting gives a [`Card`], which can be dealt. An
//! [`Examiner`] then watches the student's car, and its [`Outcome`] is what the [`Marking`] goes by.
//!
//! The types that derive `Deserialize` are kept in a class's database, so a change to one needs a migration there.

mod complaint;
mod drive;
mod examiner;
mod fault_text;
mod file;
mod hands;
mod marking;
mod meter;
mod setting;
mod short_way;
mod trial;

pub use examiner::{Examiner, Outcome, has_fault};
pub use fault_text::{fault_text, parse_fault};
pub use file::{BUILTIN, Lab, MAX_FILE_BYTES};
pub use marking::{Mark, MarkLine, Marking};
pub use meter::{meter_text, point_title};
pub use setting::{Band, Setting, Weather, afflict};
pub use short_way::{Clue, shown};
pub use trial::{Card, Case, Unfit, job_title};
