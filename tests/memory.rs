//! A program with the system's own allocator gets an `Err` for work that does not fit.

use cablefield::{Error, Gff, Graph, Result, RunOptions, Sample, Study, Villain};
use std::process::Command;

#[track_caller]
fn assert_out_of_memory<T>(outcome: Result<T>) {
    assert!(matches!(outcome, Err(Error::TooLarge(message)) if message.contains("memory")));
}

/// A cap holds for a whole process, so the test starts itself again under one.
#[test]
fn work_that_does_not_fit_is_an_error() -> Result<()> {
    if std::env::var_os("IS_CAPPED").is_none() {
        let script = "ulimit -v 400000; IS_CAPPED=1 MALLOC_ARENA_MAX=1 exec \"$0\" --exact memory::work_that_does_not_fit_is_an_error";
        let output = Command::new("sh").args(["-c", script]).arg(std::env::current_exe().unwrap()).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
        return Ok(());
    }
    let large = Graph::named("box:9000x9000")?;
    assert_out_of_memory(Gff::new(&large, 1.0)?.sample(1));
    assert_out_of_memory(large.green(large.center(), large.center()));
    assert_out_of_memory(Villain::new(&large, 1.0)?.run(&RunOptions::default()));
    assert_out_of_memory(Graph::named("box:1000x1000")?.subdivide(3));

    let field = Gff::new(&Graph::named("box:2500x2500")?, 1.0)?.sample(1)?;
    let set = field.cluster(field.graph().center())?;
    assert_out_of_memory(set.complement());
    assert_out_of_memory(field.refine(0.01));
    assert_eq!(field.cluster(field.graph().center())?.length(), set.length());
    Ok(())
}
