//! Vehicle files: merging, checking and origins.
