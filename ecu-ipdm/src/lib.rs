//! The IPDM E/R, which drives the A/C relay, the fan and the ECV.
