//! `crucible fleet`.

mod status;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::{Parser, value_parser};

use super::{Usage, mistake, train};
use crate::engine::ARITHMETIC_VERSION;
use crate::formats::fleet::Folder;
use crate::formats::fleet::lineage::Row;
use crate::formats::fleet::plan::{ISLANDS_MAX, Plan, ROUNDS_MAX};
use crate::work::fleet::{self, EngineChoice, Node, Request};
use crate::work::train::Job;

const ISLANDS_DEFAULT: u32 = 4;
const TIMEOUT_SECONDS_MAX: u64 = 365 * 24 * 3600;

/// Train islands across machines, on GNU parallel or Slurm
///
/// After a stop of any kind, the same command carries on.
#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Arguments {
    #[command(subcommand)]
    query: Option<Query>,
    /// The fleet's folder, made if it is new
    #[arg(long, required = true)]
    dir: Option<PathBuf>,
    /// Islands that train side by side [default: the folder's, or 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(ISLANDS_MAX)))]
    islands: Option<u32>,
    /// Stop after this round, counted from the fleet's start
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..=i64::from(ROUNDS_MAX)))]
    rounds: u32,
    /// Hosts as ssh names them, with `:` for this machine, or Slurm's nodes [default: `:`, or the whole partition]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    hosts: Vec<String>,
    /// What places, moves and retries the segments
    #[arg(long, value_enum, ignore_case = true, default_value = "parallel")]
    engine: Engine,
    /// Shell text that starts crucible on a node, such as `nix run FLAKE --` [default: this program, or `crucible` over ssh]
    #[arg(long, value_name = "TEXT")]
    command: Option<String>,
    /// Shell text that starts ssh, such as `ssh -F fleet.conf` [default: ssh]
    #[arg(long, value_name = "TEXT")]
    ssh: Option<String>,
    /// Slurm's partition [default: Slurm's default]
    #[arg(long, value_name = "NAME")]
    partition: Option<String>,
    /// Seconds after which a segment has hung, and is run elsewhere
    #[arg(long, value_name = "SECONDS", default_value_t = 4 * 3600, value_parser = value_parser!(u64).range(1..=TIMEOUT_SECONDS_MAX))]
    timeout: u64,
    /// Flags of `crucible train` for each segment, apart from its files [default: the folder's]
    #[arg(last = true, value_name = "TRAINING FLAGS")]
    training: Vec<String>,
}

#[derive(Debug, clap::Subcommand)]
enum Query {
    Status(status::Arguments),
    /// List the devices that a fleet would use on this machine
    #[command(hide = true)]
    Devices,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Engine {
    /// GNU parallel over ssh, for hosts that share no disk
    Parallel,
    /// Slurm, whose nodes share the fleet's folder
    Slurm,
}

#[derive(Debug, Parser)]
#[command(
    name = "crucible fleet --dir <DIR> --",
    no_binary_name = true,
    disable_help_flag = true
)]
struct Training {
    #[command(flatten)]
    flags: train::Arguments,
}

pub fn run(mut arguments: Arguments) -> Result<ExitCode> {
    match arguments.query.take() {
        Some(Query::Status(arguments)) => status::run(&arguments)?,
        Some(Query::Devices) => fleet::devices().iter().for_each(|device| say!("{device}")),
        None => fleet::run(&arguments.request()?, show_round)?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    fn request(self) -> Result<Request> {
        let training = Training::try_parse_from(&self.training)
            .map_err(|error| {
                let sentence = mistake::explain(&error, true);
                Usage(sentence.trim_start_matches("crucible: ").to_owned())
            })?
            .flags;
        let node = Node {
            command: self
                .command
                .as_deref()
                .map(|text| shell_text("--command", text))
                .transpose()?,
            device: training.machine.device,
            threads: training.machine.threads,
        };
        let (engine, hosts) = (self.engine()?, self.hosts()?);
        let folder = Folder::new(self.dir.clone().unwrap_or_default());
        Ok(Request {
            plan: self.plan(&folder, training.job()?)?,
            folder,
            rounds: self.rounds,
            engine,
            hosts,
            node,
            timeout: Duration::from_secs(self.timeout),
        })
    }

    fn plan(&self, folder: &Folder, job: Job) -> Result<Plan> {
        let lists = [&job.inputs.import, &job.inputs.migrate, &job.inputs.ladder];
        let reads = job.inputs.load.is_some() || lists.iter().any(|list| !list.is_empty());
        if job.bench || reads || job.outputs.named().next().is_some() {
            let message = "the fleet names each segment's files itself; leave --load, --save, --import, \
                --migrate, --ladder, --export, --exam, --out, --record and --bench out of the flags after --";
            return Err(Usage(message.to_owned()).into());
        }
        let mut plan = Plan {
            arithmetic: ARITHMETIC_VERSION,
            islands: ISLANDS_DEFAULT,
            gens: job.gens,
            exam_eps: job.exam_eps,
            settings: job.settings,
        };
        if folder.holds_a_fleet() {
            let stored = folder.plan()?;
            // The controller plays no duel, so a newer one can carry on with the older nodes.
            let arithmetic = if folder.has_segments() {
                stored.arithmetic
            } else {
                plan.arithmetic
            };
            let islands = stored.islands;
            let flags = if self.training.is_empty() {
                stored
            } else {
                plan
            };
            plan = Plan {
                arithmetic,
                islands,
                ..flags
            };
        }
        plan.islands = self.islands.unwrap_or(plan.islands);
        plan.check().map_err(|error| Usage(error.to_string()))?;
        Ok(plan)
    }

    fn engine(&self) -> Result<EngineChoice, Usage> {
        let stray = |flag: &str, engine: &str| {
            Usage(format!(
                "{flag} is for --engine {engine}; give that, or leave {flag} out"
            ))
        };
        match (self.engine, &self.ssh, &self.partition) {
            (Engine::Parallel, _, Some(_)) => Err(stray("--partition", "slurm")),
            (Engine::Slurm, Some(_), _) => Err(stray("--ssh", "parallel")),
            (Engine::Parallel, ssh, None) => Ok(EngineChoice::Parallel {
                ssh: shell_text("--ssh", ssh.as_deref().unwrap_or("ssh"))?,
            }),
            (Engine::Slurm, None, partition) => Ok(EngineChoice::Slurm {
                partition: partition.clone(),
            }),
        }
    }

    fn hosts(&self) -> Result<Vec<String>, Usage> {
        let mut hosts: Vec<String> = Vec::new();
        for host in self
            .hosts
            .iter()
            .map(|host| host.trim())
            .filter(|host| !host.is_empty())
        {
            if host.contains(char::is_control) {
                return Err(Usage(format!(
                    "the host {host:?} has a control character in its name; separate hosts with commas"
                )));
            }
            if hosts.iter().any(|earlier| earlier == host) {
                return Err(Usage(format!(
                    "--hosts has {host:?} twice; name it once, and each of its cards gets work"
                )));
            }
            hosts.push(host.to_owned());
        }
        if hosts.is_empty() && !self.hosts.is_empty() {
            return Err(Usage(
                "--hosts names no host; give a list such as a,b,:".to_owned(),
            ));
        }
        Ok(hosts)
    }
}

/// Text that more words can be put after.
fn shell_text(flag: &str, text: &str) -> Result<String, Usage> {
    match shlex::split(text) {
        Some(words) if !words.is_empty() => Ok(text.trim().to_owned()),
        _ => Err(Usage(format!(
            "{flag} is empty or has an open quote; give it a command as you would type one"
        ))),
    }
}

fn show_round(rows: &[Row]) {
    for row in rows {
        let margin = row.challenge.as_ref().map(|challenge| {
            format!(
                ", {:+.1} standard errors against {}",
                challenge.margin, challenge.against
            )
        });
        let promotion = row
            .milestone
            .as_ref()
            .map(|milestone| format!(": milestone {}", milestone.name));
        say!(
            "{}  generation {}, wins {:.3} against the yardstick{}{}",
            row.segment,
            row.generation,
            row.yardstick_win,
            margin.unwrap_or_default(),
            promotion.unwrap_or_default()
        );
    }
}
