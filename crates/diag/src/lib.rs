//! ISO-TP, UDS, OBD-II and code memory.
