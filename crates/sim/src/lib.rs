//! The six nodes on a virtual clock.
