//! Time and the small building blocks of control logic.
