//! Scenario files, their runner and their reports.
