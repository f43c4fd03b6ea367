//! Heat kernels, bond rules and Brownian bridges on one edge, for cablefield.
