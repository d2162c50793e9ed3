//! GNU parallel over ssh and rsync, for hosts that share no disk.
//!
//! parallel splits and re-quotes what it is given as a login, and has no notion of a card. So each
//! device of each host is a login of its own, `slot-N`, whose "ssh command" is a small script that
//! knows the real host. This machine is such a slot too, with `sh` in place of ssh: its cards are
//! then told apart, and its jobs retried, exactly as the others' are.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::launch::{PREFIX, TRY_MARK};
use super::tether::{self, Watch};
use super::{Engine, Launch, SCRIPT, ask, quote, quote_path, write_file};
use crate::formats::digest;
use crate::formats::fleet::Folder;
use crate::formats::fleet::health::Host;
use crate::work::fleet::{LOCAL_HOST, node};

/// Never ask for a password, and notice within about a minute that a host has gone.
const SSH_OPTIONS: &str = "-o BatchMode=yes -o LogLevel=ERROR -o ConnectTimeout=20 \
                           -o ServerAliveInterval=15 -o ServerAliveCountMax=4";
/// Stands in for sshd. parallel's wrapper stops a job when its own parent dies, so it must be a
/// child of this script and outside the process group that parallel kills.
const LOCAL_SESSION: &str = "perl -e 'setpgrp; exec @ARGV' sh -c \"$*\"\nexit";
const TRIES_MIN: usize = 3;
const TIDY_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Parallel {
    /// Shell text that runs ssh from the user's folder, where its relative paths hold.
    ssh: String,
    /// This fleet's folder on each host, from the login's home.
    workdir: String,
}

/// A host and the device to use on it.
type Slot<'a> = (&'a str, &'a str);

impl Parallel {
    pub fn open(fleet: &Folder, ssh: &str) -> Result<Self> {
        let version = ask(
            Command::new("parallel").args(["--plain", "--version"]),
            "GNU parallel",
        )?;
        ensure!(
            version.contains("GNU parallel"),
            "the `parallel` on PATH is not GNU parallel; install that one"
        );
        ask(Command::new("rsync").arg("--version"), "rsync")?;
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let root = fleet.root().canonicalize();
        let root = root.with_context(|| format!("cannot find {}", fleet.root().display()))?;
        // Two fleets may share a host, even from two controllers' machines.
        let machine = rustix::system::uname();
        let identity = [
            machine.nodename().to_bytes(),
            root.as_os_str().as_encoded_bytes(),
        ]
        .concat();
        Ok(Self {
            ssh: format!(
                "cd {} || exit\nconnect() {{\n{} \"$@\"\n}}",
                quote_path(&here)?,
                ssh
            ),
            workdir: format!(".cache/crucible/fleet-{:.16}", digest::of_bytes(&identity)),
        })
    }

    /// The script that parallel and rsync call as `SCRIPT slot-N [--] COMMAND...`. parallel starts
    /// each try in a process group of its own, by which the job's log tells one try from the next.
    fn slot_script(&self, launch: &Launch, host: &str) -> Result<String> {
        let name = quote(host);
        let connect = match host {
            LOCAL_HOST => {
                let program = node::export_own_program()?;
                format!(
                    "{program}\nmkdir -p {0}/home && cd {0}/home || exit\n{LOCAL_SESSION}",
                    launch.name
                )
            }
            _ => format!("{}\nconnect {SSH_OPTIONS} -- {name} \"$@\"", self.ssh),
        };
        Ok(format!(
            "exec 2>>{}/\"$PARALLEL_SEQ\".log\n\
             printf '{TRY_MARK} %s %s\\n' \"$(perl -e 'print getpgrp')\" {name} >&2\n\
             shift\n\
             [ \"$1\" != -- ] || shift\n\
             {connect}\n",
            launch.name
        ))
    }

    /// Runs `script` for each job. It starts in the workdir, with the job's folder as `$job` and
    /// the slot's device as `$device`.
    fn start(
        &self,
        launch: &Launch,
        slots: &[Slot<'_>],
        script: &str,
        tries: usize,
        timeout: Duration,
    ) -> Result<()> {
        let name = &launch.name;
        // From the folder above, every path that reaches a host begins with the launch's name.
        let mut words = strings(&[
            "sh",
            "-c",
            "cd .. && exec \"$@\"",
            "sh",
            "env",
            "PARALLEL_SHELL=sh",
        ]);
        words.extend(strings(&[
            "parallel",
            "--plain",
            "--workdir",
            &self.workdir,
        ]));
        let mut start = "job=$(dirname \"$0\")\ncase $PARALLEL_SSHHOST in\n".to_owned();
        for (number, (host, device)) in slots.iter().enumerate() {
            let slot = format!("slot-{number}");
            write_file(&launch.folder.join(&slot), &self.slot_script(launch, host)?)?;
            words.push(format!("--sshlogin=1/sh {name}/{slot} {slot}"));
            writeln!(start, "{slot}) device={} ;;", quote(device))?;
        }
        writeln!(start, "esac\n{script}")?;
        for job in &launch.jobs {
            write_file(&job.folder.join("start.sh"), &start)?;
        }
        words.push(format!("--retries={tries}"));
        words.push(format!("--timeout={}", timeout.as_secs()));
        words.extend(strings(&[
            "--transferfile={}",
            "--return={}/out",
            "sh {}/start.sh",
            ":::",
        ]));
        words.extend(
            (1..=launch.jobs.len())
                .map(|job| Path::new(name).join(job.to_string()).display().to_string()),
        );
        tether::run(launch, &words, "", || Watch::Wait)
    }
}

impl Engine for Parallel {
    fn default_hosts(&self) -> Result<Vec<String>> {
        Ok(vec![LOCAL_HOST.to_owned()])
    }

    fn picks_cards(&self) -> bool {
        true
    }

    fn run_on(&self, launch: &Launch, host: &str, timeout: Duration) -> Result<()> {
        self.start(
            launch,
            &[(host, "")],
            &format!("exec sh \"$job/{SCRIPT}\""),
            1,
            timeout,
        )
    }

    fn run(&self, launch: &Launch, hosts: &[&Host], timeout: Duration) -> Result<()> {
        let slots: Vec<Slot<'_>> = (hosts.iter())
            .flat_map(|host| {
                host.devices
                    .iter()
                    .map(|device| (host.name.as_str(), device.as_str()))
            })
            .collect();
        // parallel's own --cleanup removes no folders, and nothing after a kill. So each job
        // clears away the launches before its own.
        let script = format!(
            "for old in {PREFIX}*; do [ \"$old\" = {} ] || rm -rf \"$old\" 2>/dev/null; done\n\
             exec sh \"$job/{SCRIPT}\" \"$device\"",
            launch.name
        );
        // A retry goes to a slot on which the job has not failed, so this many reach every slot.
        self.start(launch, &slots, &script, slots.len().max(TRIES_MIN), timeout)
    }

    fn tidy(&self, launch: &Launch, hosts: &[&Host]) -> Result<()> {
        let mut commands = String::new();
        for (number, host) in hosts
            .iter()
            .enumerate()
            .filter(|(_, host)| host.name != LOCAL_HOST)
        {
            let slot = format!("slot-{number}");
            write_file(
                &launch.folder.join(&slot),
                &self.slot_script(launch, &host.name)?,
            )?;
            writeln!(
                commands,
                "sh {}/{slot} {slot} rm -rf {} &",
                launch.name, self.workdir
            )?;
        }
        let deadline = std::time::Instant::now() + TIDY_TIMEOUT;
        let watch = || {
            if std::time::Instant::now() < deadline {
                Watch::Wait
            } else {
                Watch::Abandon
            }
        };
        tether::run(
            launch,
            &strings(&["sh", "-c", &format!("cd ..\n{commands}wait")]),
            "",
            watch,
        )
    }
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}
