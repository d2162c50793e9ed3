//! Nothing is lost to a signal, a kill, a full disk, a second run or a reader that goes away.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::{Pid, Signal, kill_process};
use wait_timeout::ChildExt;

use super::*;

const ENDLESS: &str = "--gens 1000000000";
/// Only tells a hang from a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// A run in the background, which does not outlive its test.
struct Running(Child);

impl Running {
    fn start(sandbox: &Sandbox, flags: &str, stdout: Stdio) -> Self {
        let mut command = sandbox.command(&format!("{TINY} --threads 1 {flags}"));
        Self(
            command
                .stdout(stdout)
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    fn signal(self, signal: Signal) -> Ran {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
        self.end()
    }

    fn end(mut self) -> Ran {
        let status = self
            .0
            .wait_timeout(PATIENCE)
            .unwrap()
            .expect("the run ends");
        let stderr = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        Ran {
            code: status.code(),
            stdout: String::new(),
            stderr,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        sleep(Duration::from_micros(200));
    }
}

#[track_caller]
fn wait_for_rows(sandbox: &Sandbox, count: usize) {
    wait_until(|| sandbox.path("gens.tsv").exists() && rows(sandbox, "gens.tsv").len() >= count);
}

/// `a.state` and `gens.tsv` must be what one undisturbed run of that many generations leaves.
#[track_caller]
fn assert_undisturbed(sandbox: &Sandbox, flags: &str) {
    let gens = generation_of(sandbox, "a.state");
    assert_eq!(generations_in(sandbox, "gens.tsv"), Vec::from_iter(0..gens));
    let calm = Sandbox::new();
    calm.train(&format!("{flags} --gens {gens} --save a.state"));
    assert!(calm.read("a.state") == sandbox.read("a.state"));
}

#[test]
fn a_signal_saves_the_last_whole_generation() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let sandbox = Sandbox::new();
        let run = Running::start(
            &sandbox,
            &format!("{ENDLESS} --save a.state --out gens.tsv --export a.bin"),
            Stdio::null(),
        );
        wait_for_rows(&sandbox, 3);
        run.signal(signal).fails(code, "stopped by a signal");
        assert_undisturbed(&sandbox, "");
        // With no champion, the planner passes the segment over.
        assert_eq!(
            names_in(&sandbox, "."),
            ["a.state", "a.state.record.json", "gens.tsv"]
        );
    }
}

#[test]
fn a_signal_does_not_wait_for_a_long_generation_or_exam() {
    for flags in [
        "--pop 1024 --eps 256 --spar 0",
        "--gens 0 --exam exam.tsv --exam-eps 1000000",
    ] {
        let sandbox = Sandbox::new();
        let mut run = Running::start(
            &sandbox,
            &format!("--steps 20000 {flags} --save a.state"),
            Stdio::piped(),
        );
        let mut lines = BufReader::new(run.0.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().starts_with("gen\t")));
        sleep(Duration::from_millis(100));
        run.signal(Signal::TERM).fails(143, "after 0 of");
        assert_eq!(generation_of(&sandbox, "a.state"), 0);
    }
}

#[test]
fn a_stalled_reader_does_not_keep_a_signal_from_saving() {
    let sandbox = Sandbox::new();
    let (_reader, mut full) = std::io::pipe().unwrap();
    fcntl_setfl(&full, OFlags::NONBLOCK).unwrap();
    while full.write(&[0; 512]).is_ok() {}
    fcntl_setfl(&full, OFlags::empty()).unwrap();
    let flags = format!("{ENDLESS} --save a.state --out gens.tsv");
    let run = Running::start(&sandbox, &flags, full.into());
    wait_for_rows(&sandbox, 3);
    assert_eq!(run.signal(Signal::TERM).code, Some(143));
    assert_undisturbed(&sandbox, "");
}

/// Kills runs that save after every generation, each while its temporary file exists.
fn survive_kills(kills: u64) {
    let sandbox = Sandbox::new();
    let size = "--pop 64 --eps 1";
    let resume = format!("{size} --load a.state --save a.state --out gens.tsv");
    sandbox.train(&format!("{size} --save a.state --out gens.tsv"));
    let partial = sandbox.path(".a.state.partial");
    let (mut caught, mut saved) = (0, 0);
    for kill in 0..kills {
        let first = generation_of(&sandbox, "a.state");
        let run = Running::start(
            &sandbox,
            &format!("{resume} {ENDLESS} --autosave 1e-9"),
            Stdio::null(),
        );
        wait_until(|| generation_of(&sandbox, "a.state") >= first + (kill % 2) as u32);
        wait_until(|| fs::metadata(&partial).is_ok_and(|partial| partial.len() > 0));
        sleep(Duration::from_micros(kill * 7919 % 1500));
        assert_eq!(run.signal(Signal::KILL).code, None);
        caught += u64::from(partial.exists());
        assert!(generation_of(&sandbox, "a.state") >= saved);
        saved = generation_of(&sandbox, "a.state");
        sandbox.train(&format!("{size} --gens 0 --load a.state"));
    }
    println!("{caught} of {kills} kills left a partial state; {saved} generations were saved");
    sandbox.train(&resume);
    assert_undisturbed(&sandbox, size);
    let names = names_in(&sandbox, ".");
    assert!(
        !names.iter().any(|name| name.starts_with(".a.state")),
        "{names:?}"
    );
}

#[test]
fn a_kill_during_a_save_leaves_a_state_that_loads() {
    survive_kills(8);
}

#[test]
#[ignore = "takes about a minute"]
fn two_hundred_kills_lose_nothing() {
    survive_kills(200);
}

#[test]
fn a_write_that_fails_leaves_the_old_state() {
    let sandbox = Sandbox::new();
    sandbox.train("--save a.state --out gens.tsv");
    let before = sandbox.read("a.state");
    // No file may grow to the size of a state.
    let resume = "--load a.state --save a.state --out gens.tsv";
    let ran = limited(
        &sandbox,
        "ulimit -f 64",
        &format!("{resume} --autosave 1e-9"),
    )
    .fails(1, "\ncrucible: cannot write a.state");
    assert!(
        ran.stderr
            .contains("an autosave failed and the run goes on")
            && !ran.stdout.contains("# saved")
    );
    assert!(sandbox.read("a.state") == before && !sandbox.path(".a.state.partial").exists());
    sandbox.train(resume);
    assert_undisturbed(&sandbox, "");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /dev/full")]
fn the_state_is_saved_even_if_another_output_fails() {
    let sandbox = Sandbox::new();
    for flag in ["--export", "--exam", "--record"] {
        sandbox
            .run(&format!("{TINY} {flag} /dev/full --save ./{flag}"))
            .fails(1, "free some space");
        assert_eq!(generation_of(&sandbox, flag), 3);
    }
    assert_refused(
        sandbox.run(&format!("{TINY} --out /dev/full")),
        1,
        "free some space",
    );
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    Running::start(&sandbox, "--save a.state", full.into())
        .end()
        .fails(1, "cannot write to standard output");
    assert_eq!(generation_of(&sandbox, "a.state"), 3);
}

#[test]
fn two_runs_cannot_write_one_state_or_table() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("a.state", sandbox.path("link")).unwrap();
    let run = Running::start(
        &sandbox,
        &format!("{ENDLESS} --save a.state --out gens.tsv"),
        Stdio::null(),
    );
    wait_for_rows(&sandbox, 1);
    for flags in [
        "--save a.state --out gens.tsv",
        "--save link",
        "--save b.state --out gens.tsv",
    ] {
        assert_refused(sandbox.run(&format!("{TINY} {flags}")), 1, "another run is");
    }
    run.signal(Signal::TERM).fails(143, "stopped");
    assert_undisturbed(&sandbox, "");
}

#[test]
fn resuming_mends_the_table() {
    let sandbox = Sandbox::new();
    sandbox.train("--save a.state --out gens.tsv");
    // As if this segment had been killed in the middle of a row, before it could save.
    sandbox.train("--load a.state --out gens.tsv");
    let torn = sandbox.text("gens.tsv") + "6\t1.23";
    sandbox.write("gens.tsv", &torn);
    let ran = sandbox.train("--gens 2 --load a.state --save a.state --out gens.tsv");
    assert!(
        ran.stdout.contains("# mended --out: dropped 3 row(s)"),
        "{}",
        ran.stdout
    );
    assert_eq!(sandbox.text("gens.tsv.bak"), torn);
    assert_undisturbed(&sandbox, "");
}

#[test]
fn a_closed_pipe_is_quiet_and_loses_no_generation() {
    let sandbox = Sandbox::new();
    let closed = || std::io::pipe().unwrap().1.into();
    let ran = Running::start(&sandbox, "--gens 20 --save a.state", closed()).end();
    assert_eq!(ran.succeeds().stderr, "");
    assert_eq!(generation_of(&sandbox, "a.state"), 20);
    // With nothing to write, there is nothing to go on for.
    assert_eq!(
        Running::start(&sandbox, ENDLESS, closed())
            .end()
            .succeeds()
            .stderr,
        ""
    );
    for words in ["--help", "man", "completions bash"] {
        assert_eq!(
            Ran::of(sandbox.command(words).stdout(closed()))
                .succeeds()
                .stderr,
            ""
        );
    }
}
