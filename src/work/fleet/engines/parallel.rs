//! GNU parallel over ssh and rsync, for hosts that share no disk.
//!
//! parallel splits and re-quotes what it is given as a login, and has no notion of a card. So each
//! device of each host is a login of its own, `slot-N`, whose "ssh command" is a small script that
//! knows the real host. This machine is such a slot too, with `sh` in place of ssh: its cards are
//! then told apart, and its jobs retried, exactly as the others' are.

use std::fmt::Write;
use std::process::Command;
use std::time::{Duration, Instant};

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
    /// Shell text that defines `connect` as ssh, run from the user's folder, where its relative
    /// paths hold.
    remote_session: String,
    local_session: String,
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
        let here = quote_path(&here)?;
        Ok(Self {
            remote_session: format!("cd {here} || exit\nconnect() {{\n{ssh} \"$@\"\n}}"),
            local_session: format!("{}\n{LOCAL_SESSION}", node::export_own_program()?),
            workdir: format!(".cache/crucible/fleet-{:.16}", digest::of_bytes(&identity)),
        })
    }

    /// Writes a slot's script and returns its login, which parallel and rsync call from the scratch
    /// folder as `LOGIN [--] COMMAND...`. parallel starts each try in a process group of its own, by
    /// which the job's log tells one try from the next.
    fn write_slot(&self, launch: &Launch, number: usize, host: &str) -> Result<String> {
        let (name, quoted_host) = (&launch.name, quote(host));
        let session = match host {
            LOCAL_HOST => format!(
                "mkdir -p {name}/home && cd {name}/home || exit\n{}",
                self.local_session
            ),
            _ => format!(
                "{}\nconnect {SSH_OPTIONS} -- {quoted_host} \"$@\"",
                self.remote_session
            ),
        };
        let script = format!(
            "exec 2>>{name}/\"$PARALLEL_SEQ\".log\n\
             printf '{TRY_MARK} %s %s\\n' \"$(perl -e 'print getpgrp')\" {quoted_host} >&2\n\
             shift\n\
             [ \"$1\" != -- ] || shift\n\
             {session}\n"
        );
        write_file(&launch.folder.join(format!("slot-{number}")), &script)?;
        Ok(format!("sh {name}/slot-{number} slot-{number}"))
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
        let mut logins = String::new();
        let mut start = "job=$(dirname \"$0\")\ncase $PARALLEL_SSHHOST in\n".to_owned();
        for (number, (host, device)) in slots.iter().enumerate() {
            write!(
                logins,
                " --sshlogin '1/{}'",
                self.write_slot(launch, number, host)?
            )?;
            writeln!(start, "slot-{number}) device={} ;;", quote(device))?;
        }
        writeln!(start, "esac\n{script}")?;
        let mut jobs = String::new();
        for (number, job) in (1..).zip(&launch.jobs) {
            write_file(&job.folder.join("start.sh"), &start)?;
            write!(jobs, " {}/{number}", launch.name)?;
        }
        // From the folder above, every path that reaches a host begins with the launch's name.
        let work = format!(
            "cd .. && exec env PARALLEL_SHELL=sh parallel --plain{logins} --workdir {} \
             --retries {tries} --timeout {} --transferfile {{}} --return {{}}/out \
             'sh {{}}/start.sh' :::{jobs}",
            self.workdir,
            timeout.as_secs()
        );
        tether::run(launch, &work, "", || Watch::Wait)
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
        let mut work = "cd .. || exit\n".to_owned();
        for (number, host) in hosts.iter().enumerate() {
            let login = self.write_slot(launch, number, &host.name)?;
            writeln!(work, "{login} rm -rf {} &", self.workdir)?;
        }
        let deadline = Instant::now() + TIDY_TIMEOUT;
        tether::run(launch, &(work + "wait"), "", || Watch::until(deadline))
    }
}
