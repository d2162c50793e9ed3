//! Slurm, for nodes that share the fleet's folder. A launch is one job array.

use std::fmt::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::launch::TRY_MARK;
use super::tether::{self, Watch};
use super::{Engine, Job, Launch, SCRIPT, ask, quote, write_file};
use crate::device::Choice;
use crate::formats::fleet::health::Host;
use crate::work::fleet::node::{Node, export_own_program};

const PACKAGE: &str = "Slurm's client";
/// Parts of the states in which a node takes no new job. Slurm adds `*` to one that is silent.
const UNAVAILABLE: [&str; 7] = ["down", "drain", "fail", "maint", "inval", "future", "*"];

pub struct Slurm {
    partition: String,
    device: Choice,
    threads: Option<usize>,
    export_program: String,
    /// Whether each segment asks for a GPU.
    uses_gpus: bool,
}

/// A line of `sinfo`.
#[derive(Debug, PartialEq, Eq)]
struct Listed {
    name: String,
    partition: String,
    in_default_partition: bool,
    state: String,
    gpus: u32,
    /// The partition's limit on a job's time.
    minutes_max: Option<u64>,
}

/// What one array asks of Slurm.
struct Demand<'a> {
    hosts: &'a [&'a str],
    gpus: u32,
    timeout: Duration,
    /// When to stop waiting, even in the queue.
    deadline: Option<Instant>,
}

impl Slurm {
    pub fn open(partition: Option<String>, node: &Node) -> Result<Self> {
        let mut nodes = list()?;
        nodes.retain(|node| match &partition {
            Some(partition) => node.partition == *partition,
            None => node.in_default_partition,
        });
        let first = nodes.first().with_context(|| {
            let which = partition
                .as_ref()
                .map_or("a default partition".to_owned(), |name| {
                    format!("the partition {name:?}")
                });
            format!("Slurm has no nodes in {which}; give --partition one that `sinfo` lists")
        })?;
        Ok(Self {
            partition: first.partition.clone(),
            device: node.device,
            threads: node.threads,
            export_program: export_own_program()?,
            uses_gpus: node.device != Choice::Cpu && nodes.iter().any(|node| node.gpus > 0),
        })
    }

    /// The partition's nodes as they are now.
    fn nodes(&self) -> Result<Vec<Listed>> {
        let mut nodes = list()?;
        nodes.retain(|node| node.partition == self.partition);
        Ok(nodes)
    }

    fn submit(&self, launch: &Launch, nodes: &[Listed], demand: &Demand<'_>) -> Result<()> {
        let script = format!(
            "#!/bin/sh\n\
             job=$SLURM_ARRAY_TASK_ID\n\
             exec >>\"$job.log\" 2>&1\n\
             echo \"{TRY_MARK} ${{SLURM_RESTART_COUNT:-0}} $SLURMD_NODENAME\"\n\
             {}\n\
             sh \"$job/{SCRIPT}\" {}\n\
             status=$?\n\
             : >\"$job.ended\"\n\
             exit \"$status\"\n",
            self.export_program, self.device
        );
        write_file(&launch.folder.join("batch.sh"), &script)?;
        let job_name = format!("crucible-{}", launch.name);
        // A job that asks for more time than the partition allows would wait for ever.
        let limits = nodes.iter().filter_map(|node| node.minutes_max);
        let minutes = limits.fold(demand.timeout.as_secs().div_ceil(60), u64::min);
        let mut work = format!(
            "exec sbatch --wait --quiet --requeue --output=/dev/null --job-name={job_name} \
             --partition={} --array=1-{} --time={minutes}",
            quote(&self.partition),
            launch.jobs.len()
        );
        if let Some(threads) = self.threads {
            write!(work, " --cpus-per-task={threads}")?;
        }
        if demand.gpus > 0 {
            write!(work, " --gres=gpu:{}", demand.gpus)?;
        }
        // --nodelist would ask for all the hosts at once, not for any one of them.
        let others: Vec<&str> = (nodes.iter().map(|node| node.name.as_str()))
            .filter(|name| !demand.hosts.contains(name))
            .collect();
        if !others.is_empty() {
            write!(work, " --exclude={}", quote(&others.join(",")))?;
        }
        // `sbatch --wait` looks up to half a minute apart, so the jobs also say when they end.
        let has_ended = |job: &Job| job.folder.with_extension("ended").exists();
        let watch = || match launch.jobs.iter().all(has_ended) {
            true => Watch::Done,
            false => demand.deadline.map_or(Watch::Wait, Watch::until),
        };
        tether::run(
            launch,
            &(work + " batch.sh"),
            &format!("scancel --name={job_name}"),
            watch,
        )
    }
}

impl Engine for Slurm {
    fn default_hosts(&self) -> Result<Vec<String>> {
        Ok(self.nodes()?.into_iter().map(|node| node.name).collect())
    }

    fn picks_cards(&self) -> bool {
        false
    }

    fn run_on(&self, launch: &Launch, host: &str, timeout: Duration) -> Result<()> {
        let nodes = self.nodes()?;
        let node = nodes.iter().find(|node| node.name == host);
        let node =
            node.with_context(|| format!("it is not in the partition {}", self.partition))?;
        ensure!(
            !UNAVAILABLE.iter().any(|part| node.state.contains(part)),
            "Slurm has it as {}",
            node.state
        );
        ensure!(
            node.gpus > 0 || !self.uses_gpus,
            "it has no GPU, and segments in the partition {} ask for one",
            self.partition
        );
        let demand = Demand {
            hosts: &[host],
            gpus: if self.uses_gpus { node.gpus } else { 0 },
            timeout,
            deadline: Some(Instant::now() + timeout),
        };
        self.submit(launch, &nodes, &demand)
    }

    fn run(&self, launch: &Launch, hosts: &[&Host], timeout: Duration) -> Result<()> {
        let names: Vec<&str> = hosts.iter().map(|host| host.name.as_str()).collect();
        let demand = Demand {
            hosts: &names,
            gpus: self.uses_gpus.into(),
            timeout,
            deadline: None,
        };
        self.submit(launch, &self.nodes()?, &demand)
    }

    /// Jobs work inside the fleet's folder and leave nothing elsewhere.
    fn tidy(&self, _: &Launch, _: &[&Host]) -> Result<()> {
        Ok(())
    }
}

fn list() -> Result<Vec<Listed>> {
    let flags = ["--noheader", "--Node", "--all", "--format=%N|%P|%T|%G|%l"];
    let listing = ask(Command::new("sinfo").args(flags), PACKAGE)?;
    Ok(listing.lines().filter_map(parse_node).collect())
}

fn parse_node(line: &str) -> Option<Listed> {
    let mut fields = line.split('|').map(str::trim);
    let (name, partition) = (fields.next()?, fields.next()?);
    Some(Listed {
        name: name.to_owned(),
        partition: partition.trim_end_matches('*').to_owned(),
        in_default_partition: partition.ends_with('*'),
        state: fields.next()?.to_owned(),
        gpus: count_gpus(fields.next()?),
        minutes_max: minutes(fields.next()?),
    })
}

/// Reads `[[DAYS-]HOURS:]MINUTES:SECONDS`, and gives `None` for `infinite`.
fn minutes(limit: &str) -> Option<u64> {
    let mut parts = limit.rsplit([':', '-']).skip(1).zip([1, 60, 24 * 60]);
    let add = |sum: u64, (part, unit): (&str, u64)| {
        Some(sum + u64::from(part.parse::<u32>().ok()?) * unit)
    };
    parts.try_fold(0, add).filter(|&minutes| minutes > 0)
}

/// Counts the GPUs in a list such as `gpu:gtx1080:2(S:0,1),shard:8`.
fn count_gpus(resources: &str) -> u32 {
    let count = |resource: &str| {
        let kind_and_count = resource.strip_prefix("gpu:")?.split('(').next()?;
        kind_and_count.rsplit(':').next()?.parse::<u32>().ok()
    };
    resources
        .split(',')
        .filter_map(count)
        .fold(0, u32::saturating_add)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_line_of_sinfo_gives_the_node() {
        let node =
            parse_node("n1|cards*|idle|gpu:gtx1080:2(S:0,1),gpu:1,shard:8|1-02:03:00").unwrap();
        assert_eq!(
            (node.name.as_str(), node.partition.as_str()),
            ("n1", "cards")
        );
        assert!(node.in_default_partition);
        assert_eq!(node.gpus, 3);
        assert_eq!(node.minutes_max, Some(1563));
        let plain = parse_node("n2|plain|down*|(null)|infinite").unwrap();
        assert_eq!((plain.gpus, plain.minutes_max), (0, None));
    }

    proptest! {
        #![proptest_config(crate::formats::testing::seeded())]

        #[test]
        fn any_line_is_read_or_passed_over(line in "(gpu:|4294967295|[|,:(*é]|.){0,60}") {
            prop_assert_eq!(parse_node(&line).is_some(), line.matches('|').count() >= 4);
        }
    }
}
