//! What the fleet's tests share: a small fleet, a node command that can misbehave, and servers.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::OnceLock;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::common::{PROGRAM, Ran, Sandbox};

/// Small, with a seed under which a second milestone is promoted.
pub const TRAINING: &str = "--pop 16 --elite 2 --cap 4 --eps 8 --steps 300 --sigma 0.2 --yard 0 \
    --exam-eps 128 --gens 2 --seed 2 --threads 1";
pub const SIZE: &str = "--islands 3 --rounds 4";
const PATIENCE: Duration = Duration::from_secs(120);

pub type Files = BTreeMap<String, Vec<u8>>;

pub fn quote(text: impl AsRef<Path>) -> String {
    shlex::try_quote(text.as_ref().to_str().unwrap())
        .unwrap()
        .into_owned()
}

/// The command line of the small fleet in `dir`.
pub fn fleet(dir: &str, flags: &str) -> String {
    format!("fleet --dir {} {SIZE} {flags} -- {TRAINING}", quote(dir))
}

/// A `--command` flag for a script that runs `mischief` and then the real program. The mischief
/// sees the words as `$@`, the sandbox as `$ROOT` and the segment's name as `$segment`.
pub fn command(sandbox: &Sandbox, mischief: &str) -> String {
    let script = format!(
        "ROOT={}\nPROGRAM={}\nsegment=$(cat ../../label 2>/dev/null)\n{mischief}\nexec \"$PROGRAM\" \"$@\"\n",
        quote(sandbox.root()),
        quote(PROGRAM)
    );
    sandbox.write("node.sh", script);
    format!(
        "--command {}",
        quote(format!("sh {}", quote(sandbox.path("node.sh"))))
    )
}

/// Mischief that answers the probe with the record of one real probe, for tests that would
/// otherwise spend most of their time probing.
pub fn quick_probe(sandbox: &Sandbox) -> &'static str {
    static RECORD: OnceLock<Vec<u8>> = OnceLock::new();
    let record = RECORD.get_or_init(|| {
        sandbox
            .run("probe --device cpu --record probe.json")
            .succeeds();
        sandbox.read("probe.json")
    });
    sandbox.write("probe.json", record);
    r#"if [ "$1" = probe ]; then for record; do :; done; exec cp "$ROOT/probe.json" "$record"; fi"#
}

/// Everything of a fleet that must not depend on where or how often its segments ran.
pub fn results(dir: &Path) -> Files {
    let mut files = files_under(dir);
    files.retain(|name, _| {
        [".bin", ".state", "exam.tsv", "fleet.json"]
            .iter()
            .any(|end| name.ends_with(end))
    });
    let lineage = fs::read_to_string(dir.join("lineage.tsv")).unwrap();
    let timeless = lineage.lines().map(|line| line.split_once('\t').unwrap().1);
    files.insert(
        "lineage.tsv".to_owned(),
        timeless.collect::<Vec<_>>().join("\n").into(),
    );
    files
}

pub fn files_under(dir: &Path) -> Files {
    let mut files = Files::new();
    for entry in fs::read_dir(dir).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            let below = files_under(&entry.path()).into_iter();
            files.extend(below.map(|(rest, bytes)| (format!("{name}/{rest}"), bytes)));
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

/// The fleet in `dir` must have the results of an undisturbed run on this machine.
#[track_caller]
pub fn assert_undisturbed(dir: &Path) {
    static LOCAL: OnceLock<Files> = OnceLock::new();
    let local = LOCAL.get_or_init(|| {
        let sandbox = Sandbox::new();
        sandbox.run(&fleet("local", "")).succeeds();
        results(&sandbox.path("local"))
    });
    let milestones = local.keys().filter(|name| name.starts_with("milestones/"));
    assert!(
        milestones.count() >= 2,
        "nothing beat the first milestone; choose another seed in TRAINING"
    );
    let found = results(dir);
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(local.keys()));
    for (name, bytes) in local {
        assert!(found[name] == *bytes, "{name} differs");
    }
}

pub fn status(sandbox: &Sandbox, dir: &str) -> Value {
    let ran = sandbox.run(&format!("fleet status --json --dir {}", quote(dir)));
    serde_json::from_str(&ran.succeeds().stdout).unwrap()
}

/// The sum of one figure of the status over the islands.
pub fn total(status: &Value, figure: &str) -> u64 {
    let islands = status["islands"].as_array().unwrap();
    islands
        .iter()
        .map(|island| island[figure].as_u64().unwrap())
        .sum()
}

#[track_caller]
pub fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        sleep(Duration::from_millis(50));
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// Runs a helper program that must succeed, and gives its output.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    Ran::of(command).succeeds().stdout
}

/// Whether the process whose id is in `file` is running.
pub fn is_alive(file: &Path) -> bool {
    let id = fs::read_to_string(file).unwrap();
    fs::read_to_string(format!("/proc/{}/stat", id.trim())).is_ok_and(|stat| !stat.contains(") Z "))
}

/// A process that a test started. When dropped it is killed, with all its descendants.
pub struct Started(Child);

impl Started {
    /// Starts `command` with its output appended to `log`.
    pub fn new(command: &mut Command, log: &Path) -> Self {
        let log = File::options().append(true).create(true).open(log).unwrap();
        command.stdout(log.try_clone().unwrap()).stderr(log);
        Self(
            command
                .spawn()
                .unwrap_or_else(|error| panic!("{command:?}: {error}")),
        )
    }

    /// `kill -9` of this process alone.
    pub fn kill(mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if !self.has_ended() {
            kill_tree(self.0.id() as i32);
            self.0.wait().unwrap();
        }
    }
}

/// Any of these processes may end by itself meanwhile.
fn kill_tree(id: i32) {
    let process = Pid::from_raw(id).unwrap();
    let _ = kill_process(process, Signal::STOP);
    let children = Ran::of(Command::new("pgrep").args(["-P", &id.to_string()])).stdout;
    children
        .lines()
        .for_each(|child| kill_tree(child.parse().unwrap()));
    let _ = kill_process(process, Signal::KILL);
}
