//! Files of weights and rates.

use crate::with_file;
use cablefield_files::{read_lengths, read_rates, read_weight};
use cablefield_graph::Graph;
use std::f64::consts::PI;

fn weight(text: &str) -> Result<Vec<[f64; 2]>, String> {
    with_file("w.csv", text, |path| read_weight(path)).map_err(|error| error.to_string())
}

const THREE_STEPS: [[f64; 2]; 3] = [[0.0, 3.0], [PI / 2.0, 2.0], [PI, 1.0]];

#[test]
fn an_emptied_weight_is_refused_with_its_line() {
    for (text, line) in [
        ("4\n3\n\n1\n", 3),
        ("4\n\"\"\n1\n", 2),
        ("weight\n4\n \n2\n1\n", 3),
        ("weight\n\n3\n2\n1\n", 2),
        ("0\n\n3\n2\n1\n", 2),
        ("\"\"\n3\n2\n", 1),
        ("4\n3\n\"\"\n", 3),
        ("4\n\n3\n\n\n\n1\n", 4),
        (",weight\n0,4\n1,\n2,1\n", 3),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let message = weight(&text.replace('\n', end)).unwrap_err();
            assert!(message.contains(&format!("line {line}: ")) && message.contains("missing"), "{text}: {message}");
        }
    }
}

#[test]
fn blank_lines_that_shift_no_weight_are_skipped() {
    for text in [
        "\n3\n2\n1\n\n",
        "Second run\n\n3\n2\n1",
        "w\r\r\n3\r\r\n2\r\r\n1\r\r\n",
        "w\n3\n\n2\n\n1\n",
        "3\n# at 90°\n2\n1\n",
    ] {
        assert_eq!(weight(text), Ok(THREE_STEPS.into()), "{text}");
    }
}

#[test]
fn the_numbers_that_pandas_gives_to_rows_and_columns_are_no_weights() {
    for text in ["0\n3\n2\n1\n", ",0\n0,3\n1,2\n2,1\n", ",weight\n0,3\n1,2\n2,1\n"] {
        assert_eq!(weight(text), Ok(THREE_STEPS.into()), "{text}");
    }
    for text in ["0,1\n0.0,1.0\n3.5,0.5\n", ",0,1\n0,0.0,1.0\n1,3.5,0.5\n", "0,1\n3.5,0.5\n", ",0\n0.0,1\n3.5,0.5\n"] {
        assert_eq!(weight(text), Ok(vec![[0.0, 1.0], [3.5, 0.5]]), "{text}");
    }
}

#[test]
fn a_column_of_lengths_is_the_same_however_it_is_saved() {
    let path = Graph::named("path:3").unwrap();
    for text in ["0\n1.5\n2.5\n", "length,\n1.5,\n2.5,\n", "1.5;\n2.5;\n", "length\n1,5\n2,5\n"] {
        assert_eq!(with_file("l.csv", text, |file| read_lengths(file, &path)), Ok(vec![1.5, 2.5]), "{text}");
    }
}

#[test]
fn a_faulty_first_weight_is_no_header() {
    assert_eq!(weight("Measured\nweight\n3\n1\n"), Ok(vec![[0.0, 3.0], [PI, 1.0]]));
    for first in ["NaN", "n/a", "３", "#DIV/0!"] {
        assert!(weight(&format!("weight\n{first}\n2\n1\n")).unwrap_err().contains("line 2"), "{first}");
    }
}

#[test]
fn named_rates_may_have_their_columns_in_any_order() {
    for text in ["-1,1\n2,-2\n", "state,a,b\na,-1,1\nb,2,-2\n", "b,a,state\n1,-1,a\n-2,2,b\n", ",0,1\n0,-1,1\n1,2,-2\n"]
    {
        assert_eq!(with_file("r.csv", text, |path| read_rates(path)), Ok(vec![vec![-1.0, 1.0], vec![2.0, -2.0]]));
    }
}
