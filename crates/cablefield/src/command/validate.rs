//! `cablefield validate`.

use super::Common;
use super::printer::Printer;
use crate::Result;
use cablefield_output::{Document, Table};
use serde_json::json;

pub(super) fn perform(common: &Common, printer: &Printer) -> Result<u8> {
    // A fixed seed, so that a failure on another machine is news and not bad luck.
    let seed = common.seed.unwrap_or(1);
    let checks = crate::validate::validate(seed)?;
    let about = json!({"seed": seed});
    let mut rows = vec![["law", "exact", "measured", "z", "p", ""].map(String::from).to_vec()];
    for check in &checks {
        let z = check.z.map_or(String::new(), |z| format!("{z:+.2}"));
        let verdict = if check.passed { "ok" } else { "FAILED" };
        rows.push(vec![
            check.name.clone(),
            format!("{:.5}", check.exact),
            format!("{:.5}", check.measured),
            z,
            format!("{:.4}", check.p),
            verdict.into(),
        ]);
        printer.record(json!(check), &about);
    }
    printer.table(&rows);
    let failed = checks.iter().filter(|check| !check.passed).count();
    printer.say(format_args!("{} checks with seed {seed}, of which {failed} have a p-value below 1e-4", checks.len()));
    if let Some(path) = &common.out {
        let columns = [
            ("law", checks.iter().map(|check| check.name.clone()).collect()),
            ("exact", checks.iter().map(|check| check.exact).collect()),
            ("measured", checks.iter().map(|check| check.measured).collect()),
            ("z", checks.iter().map(|check| check.z.unwrap_or(f64::NAN)).collect()),
            ("p", checks.iter().map(|check| check.p).collect()),
        ];
        Document::new(about, Table::new("check", columns)).write(path)?;
    }
    Ok(u8::from(failed > 0))
}
