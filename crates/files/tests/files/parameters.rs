//! Files of weights and rates.

use crate::with_file;
use cablefield_files::{read_rates, read_weight};
use std::f64::consts::PI;

#[test]
fn a_faulty_first_weight_is_no_header() {
    let weight = |text: &str| with_file("w.csv", text, |path| read_weight(path));
    assert_eq!(weight("Measured\nweight\n3\n1\n"), Ok(vec![[0.0, 3.0], [PI, 1.0]]));
    for first in ["NaN", "n/a", "３", "#DIV/0!"] {
        assert!(weight(&format!("weight\n{first}\n2\n1\n")).unwrap_err().to_string().contains("line 2"), "{first}");
    }
}

#[test]
fn named_rates_may_have_their_columns_in_any_order() {
    for text in ["-1,1\n2,-2\n", "state,a,b\na,-1,1\nb,2,-2\n", "b,a,state\n1,-1,a\n-2,2,b\n", ",0,1\n0,-1,1\n1,2,-2\n"]
    {
        assert_eq!(with_file("r.csv", text, |path| read_rates(path)), Ok(vec![vec![-1.0, 1.0], vec![2.0, -2.0]]));
    }
}
