//! Random fields on cable systems: the Villain model, the Gaussian free field and their local sets.
