//! Scenarios: their format, their player and their reports. Text comes in, and bytes go to whatever is given.
//!
//! A [`Scenario`] is a checked file. [`Scenario::on`] checks it against a vehicle and gives a [`Run`], which
//! plays against a [`Target`] and gives each expectation a [`Verdict`].

mod check;
mod condition;
mod error;
mod explore;
mod file;
mod hunt;
mod invariant;
mod lineup;
mod messages;
mod play;
mod query;
mod report;
mod run;
mod scenario;
mod schema;
mod seating;
mod sweep;
mod target;
mod values;

pub use check::{Case, CaseResult, Check, Grade, RuleResult, by_rule, by_seat, require_a_run, totals};
pub use condition::Condition;
pub use error::Error;
pub use file::{Files, is_drive_cycle};
pub use hunt::{Catch, Course, Hunt, Plan, Search, Snapshot, Strategy, Tally, Trail, is_found_by_a_hunt};
pub use lineup::{Lineup, Occupant};
pub use messages::{Broadcasts, Restbus, Sending};
pub use play::{Finding, Verdict, Watch};
pub use query::Reply;
pub use report::{
    Column, Findings, HEADLINES, Outcome, Pulse, Results, Sinks, Standing, Trace, html, junit, plot_points,
};
pub use run::Run;
pub use scenario::Scenario;
pub use schema::json_schema;
pub use seating::{Seating, is_codes};
pub use sweep::{Cell, Fixed, Shard, Sweep, SweepPage, Vary};
pub use target::Target;
