//! T
fn main(){}