//! Too little memory, files that must not be lost, and the job script.

use crate::models::assert_refused;
use crate::{call, lines};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Output};

/// Runs the command after a line of shell that sets a limit.
fn call_under(folder: &Path, limit: &str, arguments: &str) -> Output {
    let script = format!("{limit}; exec \"$0\" {arguments}");
    Command::new("sh").current_dir(folder).args(["-c", &script, env!("CARGO_BIN_EXE_cablefield")]).output().unwrap()
}

fn assert_out_of_memory(output: &Output, case: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains("memory") && !said.contains("panic"), "{case}: {said}");
}

#[test]
#[cfg(target_os = "linux")]
fn work_that_does_not_fit_is_refused_and_leaves_files_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let commands = [
        "explore gff --graph box:7000x7000 --first-passage -1 --clusters",
        "run villain --graph torus:4500x4500 --sweeps 1 --warmup 1 --observe vortex_density",
        "run villain --graph grid:4000x4000 --boundary left=0 --boundary right=1 --beta 2 --sweeps 1 --warmup 16",
        "sample sphere --graph box:65x65 --spacing 0.001",
        "explore gff --graph box:513x513 --first-passage -0.002:-3:-0.002",
        "sample gff --graph honeycomb:1000x1000",
    ];
    // The last is enforced by nobody, as a control group's is not until it kills.
    for limit in ["ulimit -v 120000", "ulimit -d 100000", "export SLURM_MEM_PER_NODE=100"] {
        for command in commands {
            fs::write(folder.path().join("a.npz"), "earlier").unwrap();
            let output = call_under(folder.path(), limit, &format!("{command} --seed 1 --out a.npz"));
            assert_out_of_memory(&output, &format!("{limit}; {command}"));
            assert_eq!(fs::read(folder.path().join("a.npz")).unwrap(), b"earlier");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn work_that_fits_is_done_with_the_threads_that_fit() {
    let folder = tempfile::tempdir().unwrap();
    let command = "explore gff --graph box:600x600 --first-passage -1 --clusters --seed 1 --json";
    let capped = call_under(folder.path(), "ulimit -v 150000; export SLURM_CPUS_PER_TASK=256", command);
    assert!(capped.status.success() && capped.stdout == call(folder.path(), command).stdout);
    let too_many = format!("{command} --threads 256");
    assert_out_of_memory(&call_under(folder.path(), "ulimit -v 150000", &too_many), &too_many);
}

#[test]
#[cfg(target_os = "linux")]
fn the_sets_of_falling_levels_take_the_memory_of_a_few() {
    let folder = tempfile::tempdir().unwrap();
    let command = "explore gff --graph box:200x200 --first-passage -0.002:-2:-0.002 --seed 1 --json";
    let output = call_under(folder.path(), "ulimit -v 150000", command);
    assert!(output.status.success() && String::from_utf8(output.stdout).unwrap().lines().count() == 1000);
}

#[test]
#[cfg(target_os = "linux")]
fn growing_through_a_hub_takes_memory_that_follows_its_edges() {
    let folder = tempfile::tempdir().unwrap();
    let edges = String::from_iter((0..8000).map(|leaf| format!("a,v{leaf}\nb,v{leaf}\n")));
    fs::write(folder.path().join("hubs.csv"), format!("source,target\n{edges}")).unwrap();
    for growth in ["--within 2", "--steps"] {
        let command = format!("explore gff --graph hubs.csv --boundary a --first-passage -9 {growth} --seed 1 --json");
        let output = call_under(folder.path(), "ulimit -v 300000", &command);
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() && printed.contains(r#""vertices":8002,"edges":16000,"cuts":0"#), "{printed}");
    }
}

#[test]
fn no_output_replaces_a_file_of_a_store() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let run = "run villain --graph torus:4x4 --sweeps 300 --seed 1 --store s";
    let expected = lines(folder, run);
    let chain = fs::read_dir(folder.join("s/chains")).unwrap().next().unwrap().unwrap().path();
    symlink("s/scan-0.npz", folder.join("link.npz")).unwrap();
    for out in ["s/scan-0.npz", "s/scan-7.npz", "s/chains/../scan-0.npz", "link.npz", chain.to_str().unwrap()] {
        for command in ["report s", run, "sample gff --graph box:4x4"] {
            assert_refused(folder, &format!("{command} --out {out}"), "belongs to a store");
        }
    }
    assert_eq!(lines(folder, "report s --out s/results.npz"), expected);
}

#[test]
fn a_file_that_is_replaced_keeps_its_mode_and_its_links() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("own.csv");
    symlink("own.csv", folder.path().join("link.csv")).unwrap();
    for (name, mode) in [("own.csv", 0o600), ("link.csv", 0o640), ("own.csv", 0o666)] {
        fs::write(&file, "").unwrap();
        fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
        lines(folder.path(), &format!("sample gff --graph box:4x4 --out {name}"));
        let written = fs::metadata(&file).unwrap();
        assert!(written.len() > 0 && written.permissions().mode() & 0o777 == mode, "{name} {mode:o}");
    }
}

#[test]
fn the_job_script_starts_one_copy_of_each_shard_for_any_range() {
    let folder = tempfile::tempdir().unwrap();
    let srun = folder.path().join("srun");
    fs::write(&srun, "#!/bin/sh\necho \"$@\"\n").unwrap();
    fs::set_permissions(&srun, Permissions::from_mode(0o755)).unwrap();
    for (id, first, step, shard) in [(0, 0, 1, "0/4"), (1, 1, 1, "0/4"), (4, 1, 1, "3/4"), (25, 5, 10, "2/4")] {
        let array = [("ID", id), ("MIN", first), ("STEP", step), ("COUNT", 4)];
        let output = Command::new("bash")
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/scan.sbatch"))
            .env("PATH", format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap()))
            .env("SLURM_CPUS_PER_TASK", "6")
            .envs(array.map(|(name, value)| (format!("SLURM_ARRAY_TASK_{name}"), value.to_string())))
            .output()
            .unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(said.starts_with("--ntasks=1 --cpus-per-task=6 cablefield run"), "{said}");
        assert!(said.ends_with(&format!("--shard {shard}\n")), "{said}");
    }
}
