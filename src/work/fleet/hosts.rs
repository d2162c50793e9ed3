//! Which hosts may have work: the probe that admits one, and the failures that rest it.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Request;
use super::engines::{Engine, Launch, read_log, telling_line};
use crate::device::Choice;
use crate::formats::fleet::health::Host;
use crate::formats::record::{DeviceKind, Record, Work};
use crate::formats::text::one_line;

const FAILURES_IN_A_ROW_MAX: u32 = 3;
const REST: Duration = Duration::from_secs(30 * 60);
/// The first probe may have to wait for `nix run` to build.
const FIRST_PROBE_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const LATER_PROBE_TIMEOUT: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Standing {
    /// To be probed, within this time, before it gets work.
    Unproven(Duration),
    Admitted,
    RestingSince(Instant),
}

#[derive(Debug)]
struct Member {
    host: Host,
    standing: Standing,
    failures_in_a_row: u32,
}

#[derive(Debug)]
pub struct Roster {
    members: Vec<Member>,
}

impl Member {
    fn leave_out(&mut self, fault: String) {
        note!("host {:?} is left out: {fault}", self.host.name);
        self.host.devices.clear();
        self.host.fault = Some(fault);
        self.standing = Standing::RestingSince(Instant::now());
    }
}

impl Roster {
    pub fn new(names: Vec<String>) -> Self {
        let member = |name: String| Member {
            host: Host {
                name,
                devices: Vec::new(),
                fault: None,
            },
            standing: Standing::Unproven(FIRST_PROBE_TIMEOUT),
            failures_in_a_row: 0,
        };
        Self {
            members: names.into_iter().map(member).collect(),
        }
    }

    pub fn hosts(&self) -> Vec<Host> {
        self.members
            .iter()
            .map(|member| member.host.clone())
            .collect()
    }

    /// The hosts that may have work.
    pub fn admitted(&self) -> Result<Vec<&Host>> {
        let admitted = self
            .members
            .iter()
            .filter(|member| member.standing == Standing::Admitted);
        let hosts: Vec<&Host> = admitted.map(|member| &member.host).collect();
        ensure!(
            !hosts.is_empty(),
            "every host is left out; mend one of the faults above, and the same command carries on"
        );
        Ok(hosts)
    }

    /// Gives the hosts that have rested another chance. Doing so only between rounds bounds the
    /// tries within one.
    pub fn wake(&mut self, now: Instant) {
        for member in &mut self.members {
            if matches!(member.standing, Standing::RestingSince(since) if now >= since + REST) {
                member.standing = Standing::Unproven(LATER_PROBE_TIMEOUT);
                member.failures_in_a_row = 0;
            }
        }
    }

    pub fn succeeded(&mut self, host: &str) {
        if let Some(member) = self.member(host) {
            member.failures_in_a_row = 0;
        }
    }

    /// Counts a failure against an admitted host, and tells whether `host` is one of the fleet's.
    pub fn failed(&mut self, host: &str, cause: &str) -> bool {
        let Some(member) = self.member(host) else {
            return false;
        };
        member.failures_in_a_row += 1;
        if member.failures_in_a_row < FAILURES_IN_A_ROW_MAX {
            member.standing = Standing::Unproven(LATER_PROBE_TIMEOUT);
        } else if member.failures_in_a_row == FAILURES_IN_A_ROW_MAX {
            member.leave_out(format!(
                "it failed {FAILURES_IN_A_ROW_MAX} times in a row: {cause}"
            ));
        }
        true
    }

    fn member(&mut self, host: &str) -> Option<&mut Member> {
        self.members
            .iter_mut()
            .find(|member| member.host.name == host)
    }

    /// Probes every unproven host, all at once.
    pub fn probe(&mut self, engine: &dyn Engine, request: &Request) -> Result<()> {
        let mut launches = Vec::new();
        for member in &mut self.members {
            if let Standing::Unproven(timeout) = member.standing {
                let launch = Launch::new(&request.folder, 1)?;
                request.node.stage_probe(&launch.jobs[0].folder)?;
                launches.push((member, launch, timeout.min(request.timeout)));
            }
        }
        let names: Vec<&str> = launches
            .iter()
            .map(|(member, ..)| member.host.name.as_str())
            .collect();
        if !names.is_empty() {
            note!("probing {names:?}");
        }
        thread::scope(|scope| {
            for (member, launch, timeout) in launches {
                scope.spawn(move || {
                    let name = &member.host.name;
                    let probed = engine.run_on(&launch, name, timeout).and_then(|()| {
                        judge_host(name, &launch, request.plan.arithmetic, engine.picks_cards())
                    });
                    launch.discard();
                    match probed {
                        Ok(host) => {
                            if let Some(fault) = &host.fault {
                                note!("host {:?} has a card left out: {fault}", host.name);
                            }
                            (member.host, member.standing) = (host, Standing::Admitted);
                        }
                        Err(fault) => member.leave_out(one_line(&format!("{fault:#}"))),
                    }
                });
            }
        });
        Ok(())
    }
}

/// Reads what `probe.sh` brought back.
fn judge_host(name: &str, launch: &Launch, arithmetic: u32, picks_cards: bool) -> Result<Host> {
    let job = &launch.jobs[0];
    let listing = read_log(&job.out().join("devices"));
    if listing.trim().is_empty() {
        match job.tries().last() {
            Some(last) => bail!("the probe did not run: {}", last.cause()),
            None => bail!("the probe did not start: {}", launch.complaint()),
        }
    }
    let (mut devices, mut faults) = (Vec::new(), Vec::new());
    for (index, line) in listing.lines().enumerate() {
        let device: Choice = line.parse().map_err(|_| {
            anyhow!("its command printed {line:?}, which is no device; check that --command starts crucible")
        })?;
        match judge_device(device, &job.out().join((index + 1).to_string()), arithmetic) {
            Ok(device) => devices.push(device.to_string()),
            Err(fault) if device == Choice::Auto => faults.push(format!("{fault:#}")),
            Err(fault) => faults.push(format!("on {device} {fault:#}")),
        }
    }
    let fault = (!faults.is_empty()).then(|| one_line(&faults.join("; ")));
    match fault {
        Some(fault) if devices.is_empty() || !picks_cards => bail!(fault),
        fault => Ok(Host {
            name: name.to_owned(),
            devices,
            fault,
        }),
    }
}

/// Gives the device that passed, with `auto` resolved.
fn judge_device(device: Choice, files: &Path, arithmetic: u32) -> Result<Choice> {
    if !files.with_extension("passed").exists() {
        let words = telling_line(&read_log(&files.with_extension("txt")));
        bail!(
            "it failed the probe: {}",
            words.as_deref().unwrap_or("it gave no reason")
        );
    }
    let record = Record::read(&files.with_extension("json"))?;
    let Work::Probe(probe) = &record.work else {
        bail!("its probe left a record of other work");
    };
    ensure!(
        probe.arithmetic == arithmetic,
        "it has arithmetic version {} and this fleet has {arithmetic}; \
         have --command start the crucible that began the fleet",
        probe.arithmetic
    );
    record
        .check_result()
        .context("its probe's record does not hold")?;
    Ok(match record.machine.device {
        Some(DeviceKind::Cpu) => Choice::Cpu,
        _ => device,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_failures_in_a_row_rest_a_host_for_half_an_hour() {
        let mut roster = Roster::new(vec!["a".to_owned()]);
        let standing = |roster: &Roster| roster.members[0].standing;
        roster.failed("a", "broken");
        roster.succeeded("a");
        roster.failed("a", "broken");
        roster.failed("a", "broken");
        assert!(matches!(standing(&roster), Standing::Unproven(_)));
        roster.failed("a", "broken");
        roster.wake(Instant::now() + REST / 2);
        assert!(matches!(standing(&roster), Standing::RestingSince(_)));
        assert!(roster.admitted().is_err());
        roster.wake(Instant::now() + REST);
        assert!(matches!(standing(&roster), Standing::Unproven(_)));
    }
}
