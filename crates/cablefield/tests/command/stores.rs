//! Stored runs: killed, signalled, sharded, extended and damaged.

use crate::models::assert_refused;
use crate::{call, lines};
use cablefield::{Key, report};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const SCAN: &str = "run villain --graph torus:8x8 --graph village.csv --beta 0.7,0.8 --chains 3";
const ENDLESS: &str = "run villain --graph torus:16x16 --sweeps 1e12 --seed 1 --store kept --checkpoint-every 0.01";

fn start(folder: &Path, arguments: &str) -> Child {
    Command::new(env!("CARGO_BIN_EXE_cablefield"))
        .current_dir(folder)
        .args(arguments.split_whitespace())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn send(signal: &str, child: &Child) {
    let kill = format!("kill {signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

fn chain_files(store: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(store.join("chains")).into_iter().flatten().map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == "npz")).collect()
}

fn sweeps(store: &Path) -> u64 {
    report(&[store], false).map_or(0, |outcomes| outcomes.iter().map(|outcome| outcome.run.sweeps).sum())
}

fn wait_until(has_happened: impl Fn() -> bool) {
    for _ in 0..6000 {
        if has_happened() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("it did not happen within a minute");
}

#[test]
fn a_hundred_kills_change_no_bit() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Key::new(1).stream());
    let (folder, mut kills) = (folder.path(), 0);
    let jobs = [
        "villain --beta 0.7,3 --sweeps 8000",
        "dilute-potts --sweeps 20000",
        "on --update wolff --sweeps 4000",
        "xy --rel-error 0.002",
    ];
    for (round, job) in jobs.into_iter().cycle().enumerate() {
        let run = format!("run {job} --graph torus:24x24 --seed {round}");
        let (whole, killed) = (folder.join(format!("whole{round}")), folder.join(format!("killed{round}")));
        let expected = lines(folder, &format!("{run} --store whole{round}"));
        for attempt in 0..25 {
            let mut child = start(
                folder,
                &format!("{run} --store killed{round} --checkpoint-every 0.002 --threads {}", 1 + attempt % 3),
            );
            std::thread::sleep(Duration::from_micros(rng.below(25_000) as u64));
            child.kill().unwrap();
            kills += usize::from(child.wait().unwrap().code().is_none());
        }
        assert_eq!(lines(folder, &format!("{run} --store killed{round}")), expected);
        assert_eq!(report(&[killed], true), report(&[whole], true));
        if kills >= 100 && round + 1 >= jobs.len() {
            break;
        }
    }
}

#[test]
fn shards_extensions_and_reports_equal_one_plain_run() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (limit, store) in [("--sweeps 900", "a"), ("--rel-error 0.02", "b")] {
        let expected = lines(folder, &format!("{SCAN} {limit} --seed 5"));
        for shard in 0..3 {
            lines(folder, &format!("{SCAN} {limit} --seed 5 --shard {shard}/3 --store {store}{}", shard / 2));
        }
        let partial = call(folder, &format!("report {store}0 --json"));
        assert!(
            partial.status.code() == Some(3) && String::from_utf8_lossy(&partial.stdout).contains("\"finished\":false")
        );
        assert_eq!(lines(folder, &format!("report {store}0 {store}1 {store}0")), expected);
    }
    let seed = lines(folder, "run villain --graph torus:8x8 --beta 0.8 --sweeps 300 --store grown")[0]["seed"].clone();
    let extended = lines(folder, &format!("{SCAN} --sweeps 900 --store grown"));
    assert_eq!(extended, lines(folder, &format!("{SCAN} --sweeps 900 --seed {seed}")));
}

#[test]
fn signals_and_the_clock_leave_a_checkpoint_and_status_3() {
    let folder = tempfile::tempdir().unwrap();
    let (store, mut done) = (folder.path().join("kept"), 0);
    for signal in ["-INT", "-TERM", "-USR1", "-HUP"] {
        let mut child = start(folder.path(), ENDLESS);
        wait_until(|| sweeps(&store) > done);
        assert_refused(folder.path(), ENDLESS, "already running");
        send(signal, &child);
        assert_eq!(child.wait().unwrap().code(), Some(3));
        done = sweeps(&store);
    }
    assert_eq!(call(folder.path(), &format!("{ENDLESS} --time 0.3s")).status.code(), Some(3));
}

#[test]
fn a_run_under_nohup_outlives_a_hang_up() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("kept");
    let mut command = Command::new("nohup");
    command.current_dir(folder.path()).arg(env!("CARGO_BIN_EXE_cablefield")).args(ENDLESS.split_whitespace());
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| sweeps(&store) > 0);
    send("-HUP", &child);
    for _ in 0..5 {
        let done = sweeps(&store);
        wait_until(|| sweeps(&store) > done);
    }
    assert!(child.try_wait().unwrap().is_none());
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_new_chain_is_brought_level_with_longer_stored_ones() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, run) = (folder.path(), "run villain --graph torus:4x4 --seed 1");
    lines(folder, &format!("{run} --sweeps 2000 --store kept"));
    let expected = lines(folder, &format!("{run} --sweeps 2000 --chains 3"));
    assert_eq!(lines(folder, &format!("{run} --sweeps 500 --chains 3 --store kept")), expected);
    assert_eq!(lines(folder, "report kept"), expected);
    lines(folder, &format!("{run} --sweeps 3000 --store kept"));
    let said = String::from_utf8(call(folder, "report kept").stdout).unwrap();
    assert!(said.contains("from 2000 to 3000 sweeps"), "{said}");
}

#[test]
fn a_changed_study_is_refused_with_the_difference() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, run) = (folder.path(), "--graph net.csv --sweeps 300 --store kept");
    std::fs::write(folder.join("net.csv"), "a,b,1\nb,c,2\n").unwrap();
    let expected = lines(folder, &format!("run on {run} --n 3 --seed 1"));
    assert_refused(folder, &format!("run sphere {run} --n 3"), "`model` was on and is now sphere");
    assert_refused(folder, &format!("run on {run} --n 3 --seed 2"), "the seed was 1 and is now 2");
    assert_refused(folder, &format!("run on {run} --n 3 --observe binder"), "observables");
    assert_refused(folder, &format!("run on {run} --shard 0/2"), "needs --seed");
    std::fs::write(folder.join("net.csv"), "a,b,1\nb,c,3\n").unwrap();
    assert_refused(folder, &format!("run on {run} --n 3"), "the graph net.csv has changed");
    assert_eq!(lines(folder, "report kept"), expected);
}

#[test]
fn damage_and_a_full_disk_give_a_message_and_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, run) = (folder.path(), "run villain --graph torus:8x8 --seed 1 --store kept");
    let expected = lines(folder, &format!("{run} --sweeps 2000"));
    let file = chain_files(&folder.join("kept")).remove(0);
    let intact = std::fs::read(&file).unwrap();
    let mut flipped = intact.clone();
    flipped[intact.len() / 3] ^= 1;
    for damaged in [&intact[..intact.len() / 2], &flipped, &[]] {
        std::fs::write(&file, damaged).unwrap();
        assert_refused(folder, "report kept", "damaged");
        assert_refused(folder, &format!("{run} --sweeps 2000"), "damaged");
    }
    // A folder opens, and then fails to be read.
    std::fs::remove_file(&file).unwrap();
    std::fs::create_dir(&file).unwrap();
    assert_refused(folder, "report kept", "keep it, and try again");
    std::fs::remove_dir(&file).unwrap();
    std::fs::write(&file, intact).unwrap();
    // A limit on the size of files makes a write fail half way, as a full disk does.
    let limited = format!("trap '' XFSZ; ulimit -f 16; exec \"$0\" {run} --sweeps 4000");
    let output = Command::new("sh")
        .current_dir(folder)
        .args(["-c", &limited, env!("CARGO_BIN_EXE_cablefield")])
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("checkpoints are intact")
    );
    let kept = &report(&[folder.join("kept")], false).unwrap()[0];
    assert_eq!(serde_json::json!(kept.run.observables), expected[0]["observables"]);
}

/// `stores/README.md` says how these were made.
#[test]
fn each_format_opens_and_resumes_and_a_newer_one_is_refused() {
    let (fixtures, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores"), tempfile::tempdir().unwrap());
    assert!(Command::new("cp").arg("-R").arg(fixtures.join(".")).arg(folder.path()).status().unwrap().success());
    assert_refused(folder.path(), "report newer", "use a newer cablefield");
    let models = ["villain", "sphere", "dilute-ising"];
    for (format, model) in [1, 2].into_iter().flat_map(|format| models.map(|model| (format, model))) {
        let stored = std::fs::read_to_string(fixtures.join(format!("format-{format}/{model}.json"))).unwrap();
        let (stored, read): (serde_json::Value, _) =
            (serde_json::from_str(&stored).unwrap(), lines(folder.path(), &format!("report format-{format}/{model}")));
        for (name, estimate) in stored["observables"].as_object().unwrap() {
            assert_eq!(read[0]["observables"][name]["mean"], estimate["mean"]);
        }
        let warmup = if format == 1 { "--chains 2" } else { "--warmup 0" };
        let more = lines(
            folder.path(),
            &format!("run {model} --graph box:4x4 --at 1,1 --sweeps 300 {warmup} --store format-{format}/{model}"),
        );
        assert!(more[0]["sweeps"] == 300 && more[0]["seed"] == 1);
    }
}
