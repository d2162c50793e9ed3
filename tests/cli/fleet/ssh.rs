//! A fleet over two real sshd workers on loopback, each with its own folder, keys and config.

use std::fs;
use std::net::TcpStream;
use std::process::Command;

use super::rig::{self, Started, quote, wait_until};
use crate::common::Sandbox;

/// Starts a worker, and adds it to the sandbox's `ssh.conf`.
fn worker(sandbox: &Sandbox, name: &str) -> Started {
    let (root, port) = (sandbox.root().display(), rig::free_port());
    for key in ["host", "user"] {
        let file = sandbox.path(&format!("{name}.{key}"));
        rig::output(
            Command::new("ssh-keygen")
                .args(["-q", "-t", "ed25519", "-N", "", "-f"])
                .arg(file),
        );
    }
    fs::create_dir(sandbox.path(name)).unwrap();
    let server = format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {root}/{name}.host\n\
         AuthorizedKeysFile {root}/{name}.user.pub\nPidFile none\nStrictModes no\nUsePAM no\n\
         PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n\
         SetEnv HOME={root}/{name} WORKER={name}\n\
         ForceCommand cd && exec sh -c \"$SSH_ORIGINAL_COMMAND\"\n"
    );
    sandbox.write(&format!("{name}.sshd"), server);
    let key = sandbox.text(&format!("{name}.host.pub"));
    sandbox.write(
        &format!("{name}.known"),
        format!("[127.0.0.1]:{port} {key}"),
    );
    let client = format!(
        "Host {name}\nHostName 127.0.0.1\nPort {port}\nIdentityFile {root}/{name}.user\n\
         IdentityAgent none\nUserKnownHostsFile {root}/{name}.known\nKexAlgorithms curve25519-sha256\n"
    );
    let others = fs::read_to_string(sandbox.path("ssh.conf")).unwrap_or_default();
    sandbox.write("ssh.conf", others + &client);

    // sshd insists on this empty folder, which only its service would otherwise make.
    fs::create_dir_all("/run/sshd").unwrap();
    let mut sshd = Command::new("/usr/sbin/sshd");
    sshd.args(["-D", "-e", "-f"])
        .arg(sandbox.path(&format!("{name}.sshd")));
    let started = Started::new(&mut sshd, &sandbox.path(&format!("{name}.log")));
    wait_until("sshd listens", || {
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    started
}

#[test]
#[ignore = "needs root, GNU parallel, rsync and OpenSSH's client and server"]
fn killing_a_worker_and_the_controller_changes_no_result() {
    let sandbox = Sandbox::new();
    let (one, _two) = (worker(&sandbox, "one"), worker(&sandbox, "two"));
    // Two tries train on and on, so that each kill surely comes in the middle of a segment.
    let command = rig::command(
        &sandbox,
        r#"
        [ "$1" != train ] || echo "$segment $WORKER" >>"$ROOT/tries"
        case "$1 $segment $WORKER" in
        "train "*-0002" one") hold=worker ;;
        "train x-b-0003 two") [ -e "$ROOT/controller.held" ] || hold=controller ;;
        esac
        if [ -n "$hold" ]; then
            echo $$ >"$ROOT/$hold.id"
            (until [ -s gens.tsv ]; do sleep 0.1; done; : >"$ROOT/$hold.held") &
            exec "$PROGRAM" "$@" --gens 1000000
        fi"#,
    );
    let dir = "it's a \"fleet\" {} $HOME";
    let words = rig::fleet(
        dir,
        &format!("--hosts one,two --ssh 'ssh -F ssh.conf' {command}"),
    );
    let controller = Started::new(
        &mut sandbox.command(&words),
        &sandbox.path("controller.log"),
    );

    wait_until("worker one is in a segment", || {
        sandbox.path("worker.held").exists()
    });
    drop(one);
    wait_until("round 3 is half done", || {
        sandbox.path("controller.held").exists()
    });
    sandbox
        .run(&words)
        .fails(1, "another controller is running");
    assert_eq!(rig::status(&sandbox, dir)["running"], true);
    controller.kill();
    wait_until("the orphaned segment ends", || {
        !rig::is_alive(&sandbox.path("controller.id"))
    });
    assert_eq!(rig::status(&sandbox, dir)["running"], false);

    let resumed = sandbox.run(&words).succeeds();
    rig::assert_undisturbed(&sandbox.path(dir));
    assert!(
        resumed.stderr.contains(r#"host "one" is left out"#),
        "{resumed:?}"
    );
    let tries = sandbox.text("tries");
    assert!(
        tries.contains("-0001 one") && tries.contains("-0001 two"),
        "{tries}"
    );
    // Twelve segments, and the two that were cut short: x-a-0003 had finished and was kept.
    assert_eq!(tries.lines().count(), 14, "{tries}");
    assert!(rig::total(&rig::status(&sandbox, dir), "retries") >= 1);
    let shown = sandbox
        .run(&format!("fleet status --dir {}", quote(dir)))
        .succeeds()
        .stdout;
    assert!(
        shown.contains(r#"-0002 on "one": "#) && shown.contains("Connection refused"),
        "{shown}"
    );
    assert!(
        rig::files_under(&sandbox.path("two/.cache")).is_empty(),
        "the worker was not tidied"
    );
}
