//! Writes cablefield's fields, sets and results to files.
