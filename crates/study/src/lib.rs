//! Observables, runs and validation for cablefield.
