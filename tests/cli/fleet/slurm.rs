//! A fleet on a real Slurm of one machine, with its own config, key and ports.

use std::process::Command;

use super::rig::{self, Started, wait_until};
use crate::common::{Ran, Sandbox};

/// The node `solo` has two pretend GPUs. Nothing ever answers for the node `gone`.
fn cluster(sandbox: &Sandbox) -> [Started; 3] {
    let root = sandbox.root().display();
    let machine = rustix::system::uname();
    let machine = machine
        .nodename()
        .to_str()
        .unwrap()
        .split('.')
        .next()
        .unwrap();
    let [controller_port, node_port, silent_port] = [(); 3].map(|()| rig::free_port());
    let config = format!(
        "ClusterName=crucible\nSlurmctldHost={machine}\nSlurmctldPort={controller_port}\n\
         CommunicationParameters=NoInAddrAny,NoCtldInAddrAny\n\
         SlurmUser=root\nAuthInfo=socket={root}/munge.socket\nStateSaveLocation={root}/state\n\
         SlurmdSpoolDir={root}/spool\nSlurmctldPidFile={root}/slurmctld.pid\nSlurmdPidFile={root}/slurmd.pid\n\
         ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\nMailProg=/bin/true\n\
         SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\nGresTypes=gpu\nReturnToService=2\n\
         SlurmdParameters=config_overrides\nSchedulerParameters=batch_sched_delay=0,sched_min_interval=0\n\
         NodeName=solo NodeHostname={machine} NodeAddr={machine} Port={node_port} CPUs=4 Gres=gpu:2\n\
         NodeName=gone NodeAddr=127.0.0.1 Port={silent_port} Gres=gpu:1 State=DOWN\n\
         PartitionName=cards Nodes=solo,gone Default=YES MaxTime=20\n"
    );
    sandbox.write("slurm.conf", config);
    sandbox.write(
        "gres.conf",
        "Name=gpu File=/dev/zero\nName=gpu File=/dev/full\n",
    );
    rig::output(Command::new("/usr/sbin/mungekey").arg(format!("--keyfile={root}/munge.key")));
    let start = |program: &str, flags: &[String]| {
        let mut server = Command::new(format!("/usr/sbin/{program}"));
        server
            .args(flags)
            .env("SLURM_CONF", sandbox.path("slurm.conf"));
        Started::new(&mut server, &sandbox.path("servers.log"))
    };
    let files = ["key-file", "pid-file", "seed-file", "socket"]
        .map(|flag| format!("--{flag}={root}/munge.{}", flag.trim_end_matches("-file")));
    // munged wants its socket within everybody's reach, unless forced.
    let munge = start(
        "munged",
        &[&files[..], &["--foreground".into(), "--force".into()]].concat(),
    );
    wait_until("munged listens", || sandbox.path("munge.socket").exists());
    let servers = [
        start("slurmd", &["-D".into(), "-Nsolo".into()]),
        start("slurmctld", &["-D".into()]),
        munge,
    ];
    wait_until("the node is idle", || {
        slurm(sandbox, "sinfo", "--Node --format=%N:%T").contains("solo:idle\n")
    });
    servers
}

fn slurm(sandbox: &Sandbox, program: &str, flags: &str) -> String {
    let mut command = Command::new(program);
    command.arg("--noheader").args(flags.split(' '));
    Ran::of(command.env("SLURM_CONF", sandbox.path("slurm.conf"))).stdout
}

#[test]
#[ignore = "needs root, Slurm's servers and client, munge, GNU parallel and rsync"]
fn slurm_gives_the_results_of_a_local_run() {
    let sandbox = Sandbox::new();
    let _servers = cluster(&sandbox);
    let mischief = r#"
        echo "$1 with GPUs $SLURM_JOB_GPUS" >>"$ROOT/calls"
        if [ "$segment" = x-a-0002 ] && mkdir "$ROOT/failed"; then exit 3; fi
        if [ "$segment" = x-c-0003 ] && mkdir "$ROOT/held"; then exec sleep 1000; fi"#;
    let command = rig::command(
        &sandbox,
        &format!("{mischief}\n{}", rig::quick_probe(&sandbox)),
    );
    let dir = "it's 100%j a \"fleet\"";
    let controller = |flags: &str| {
        let mut controller = sandbox.command(&rig::fleet(
            dir,
            &format!("--engine slurm {flags} {command}"),
        ));
        controller.env("SLURM_CONF", sandbox.path("slurm.conf"));
        controller
    };
    Ran::of(&mut controller("--partition nowhere"))
        .fails(1, r#"no nodes in the partition "nowhere""#);

    let first = Started::new(&mut controller(""), &sandbox.path("controller.log"));
    wait_until("round 3 is under way", || sandbox.path("held").exists());
    first.kill();
    wait_until("its jobs are cancelled", || {
        slurm(&sandbox, "squeue", "--format=%i").is_empty()
    });
    let resumed = Ran::of(&mut controller("")).succeeds();

    rig::assert_undisturbed(&sandbox.path(dir));
    assert!(
        resumed
            .stderr
            .contains(r#"host "gone" is left out: Slurm has it as down"#),
        "{resumed:?}"
    );
    let status = rig::status(&sandbox, dir);
    assert_eq!(status["islands"][0]["host"], "solo");
    assert_eq!(rig::total(&status, "retries"), 1);
    let expected = [
        "fleet with GPUs 0,1",
        "probe with GPUs 0,1",
        "train with GPUs 0",
        "train with GPUs 1",
    ];
    let calls = sandbox.text("calls");
    assert_eq!(
        std::collections::BTreeSet::from_iter(calls.lines()),
        expected.into()
    );
    wait_until("the queue is empty", || {
        slurm(&sandbox, "squeue", "--format=%i").is_empty()
    });
}
