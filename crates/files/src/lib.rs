//! Reads and writes the networks of cablefield.
