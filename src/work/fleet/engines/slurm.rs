//! Slurm, for nodes that share the fleet's folder. A launch is one job array.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::launch::TRY_MARK;
use super::tether::{self, Watch};
use super::{Engine, Launch, SCRIPT, ask, write_file};
use crate::device::Choice;
use crate::formats::fleet::health::Host;
use crate::work::fleet::node;

const PACKAGE: &str = "Slurm's client";
/// Parts of the states in which a node takes no new job. Slurm adds `*` to one that is silent.
const UNAVAILABLE: [&str; 7] = ["down", "drain", "fail", "maint", "inval", "future", "*"];

pub struct Slurm {
    partition: String,
    device: Choice,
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
    pub fn open(partition: Option<String>, device: Choice) -> Result<Self> {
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
            device,
            uses_gpus: device != Choice::Cpu && nodes.iter().any(|node| node.gpus > 0),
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
            node::export_own_program()?,
            self.device
        );
        write_file(&launch.folder.join("batch.sh"), &script)?;
        let job_name = format!("crucible-{}", launch.name);
        let mut words = vec![
            "sbatch".to_owned(),
            "--wait".to_owned(),
            "--quiet".to_owned(),
            "--requeue".to_owned(),
            "--output=/dev/null".to_owned(),
            format!("--job-name={job_name}"),
            format!("--partition={}", self.partition),
            format!("--array=1-{}", launch.jobs.len()),
            format!("--time={}", demand.timeout.as_secs().div_ceil(60)),
        ];
        if demand.gpus > 0 {
            words.push(format!("--gres=gpu:{}", demand.gpus));
        }
        // --nodelist would ask for all the hosts at once, not for any one of them.
        let others: Vec<&str> = (nodes.iter().map(|node| node.name.as_str()))
            .filter(|name| !demand.hosts.contains(name))
            .collect();
        if !others.is_empty() {
            words.push(format!("--exclude={}", others.join(",")));
        }
        words.push("batch.sh".to_owned());
        // `sbatch --wait` looks up to half a minute apart, so the jobs also say when they end.
        let watch = || {
            if launch
                .jobs
                .iter()
                .all(|job| job.folder.with_extension("ended").exists())
            {
                Watch::Done
            } else if demand
                .deadline
                .is_some_and(|deadline| Instant::now() > deadline)
            {
                Watch::Abandon
            } else {
                Watch::Wait
            }
        };
        tether::run(launch, &words, &format!("scancel --name={job_name}"), watch)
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
    let flags = ["--noheader", "--Node", "--all", "--format=%N|%P|%T|%G"];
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
    })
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
        let node = parse_node("n1|cards*|idle|gpu:gtx1080:2(S:0,1),gpu:1,shard:8").unwrap();
        assert_eq!(
            (node.name.as_str(), node.partition.as_str()),
            ("n1", "cards")
        );
        assert!(node.in_default_partition);
        assert_eq!(node.gpus, 3);
        assert_eq!(parse_node("n2|plain|down*|(null)").unwrap().gpus, 0);
    }

    proptest! {
        #![proptest_config(crate::formats::testing::seeded())]

        #[test]
        fn any_line_is_read_or_passed_over(line in "(gpu:|4294967295|[|,:(*é]|.){0,24}") {
            prop_assert_eq!(parse_node(&line).is_some(), line.matches('|').count() >= 3);
        }
    }
}
