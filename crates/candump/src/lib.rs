//! Reading and writing candump's text formats.
