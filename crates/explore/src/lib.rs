//! Fields on a whole cable system and their local sets, for cablefield.
