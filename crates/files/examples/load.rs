//! Loads a network and prints one line of JSON: what was read, how long that took, and the most memory in use.
//!
//!     cargo run --release -p cablefield-files --example load -- GRAPH [--length COLUMN …] [--out FILE]

use cablefield_files::{ReadOptions, open, write};
use cablefield_numerics::{Result, invalid};
use std::process::ExitCode;
use std::time::Instant;

fn main() -> ExitCode {
    let Err(error) = load() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::from(2)
}

fn load() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let name = arguments.next().ok_or_else(|| invalid!("name a file or a family of graphs"))?;
    let mut options = ReadOptions::default();
    let mut out = None;
    while let Some(option) = arguments.next() {
        let value = arguments.next().ok_or_else(|| invalid!("{option} needs a value"))?;
        match option.as_str() {
            "--source" => options.source = Some(value),
            "--target" => options.target = Some(value),
            "--length" => options.length = Some(value),
            "--conductance" => options.conductance = Some(value),
            "--opposite" => options.opposite = Some(value.parse()?),
            "--out" => out = Some(value),
            _ => return Err(invalid!("unknown option {option}")),
        }
    }
    let start = Instant::now();
    let graph = open(&name, &options)?;
    let seconds = start.elapsed().as_secs_f64();
    let peak_bytes = peak_bytes();
    let report = serde_json::json!({
        "vertices": graph.vertex_count(),
        "edges": graph.edge_count(),
        "components": graph.component_count(),
        "total_length": graph.lengths().total,
        "notes": graph.notes(),
        "seconds": seconds,
        "peak_bytes": peak_bytes,
    });
    println!("{report}");
    out.map_or(Ok(()), |path| write(&graph, path))
}

/// The peak of resident memory, where Linux tells it.
fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(1024 * kilobytes.trim().parse::<u64>().ok()?)
}
