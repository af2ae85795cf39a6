//! Typed messages and pins generated from the DBC files, and sensor curves.
