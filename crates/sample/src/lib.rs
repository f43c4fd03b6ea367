//! Exact samplers and Markov chains for the vertex values of cablefield's models.
