//! A scan tool on the whole car, in virtual time.

mod active_tests;
mod codes;
mod services;
mod settings;
mod workshop;
