//! Misbehaving nodes under the real GNU parallel, with a stand-in for ssh that needs no server.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use super::rig::{self, Started, quote};
use crate::common::Sandbox;

/// The flags of a fleet whose `hosts` are folders of the sandbox. Mischief sees `$HOST`.
fn flags(sandbox: &Sandbox, hosts: &str, mischief: &str) -> String {
    let ssh = "until [ \"$1\" = -- ]; do shift; done\nexport HOST=\"$2\"\nshift 2\n\
               mkdir -p \"hosts/$HOST\" && cd \"hosts/$HOST\" || exit\n\
               setsid sh -c \"$*\"\nexit\n";
    sandbox.write("ssh.sh", ssh);
    let command = rig::command(
        sandbox,
        &format!("{mischief}\n{}", rig::quick_probe(sandbox)),
    );
    format!("--hosts={} --ssh 'sh ssh.sh' {command}", quote(hosts))
}

#[test]
#[ignore = "needs GNU parallel and rsync"]
fn hosts_that_fail_the_probe_are_named_and_left_out() {
    let sandbox = Sandbox::new();
    let mischief = r#"
        [ "$1" != train ] || echo "$HOST" >>"$ROOT/trained"
        for record; do :; done
        case "$1 $HOST" in
        "probe wrong") echo "crucible: the product is wrong" >&2; exit 1 ;;
        "probe older") exec sed 's/"arithmetic": [0-9]*/"arithmetic": 0/' "$ROOT/probe.json" >"$record" ;;
        *" bare") exec crucible-is-not-installed ;;
        esac"#;
    let odd = r#"-o it's "2/b"; $(touch ran) {}"#;
    let flags = flags(&sandbox, &format!("wrong,older,bare,{odd}"), mischief);
    let ran = sandbox
        .run(&format!(
            "fleet --dir f --islands 2 --rounds 1 {flags} -- {}",
            rig::TRAINING
        ))
        .succeeds();
    for fault in [
        r#""wrong" is left out: it failed the probe: the product is wrong"#,
        r#""older" is left out: it has arithmetic version 0"#,
        "crucible-is-not-installed: not found",
    ] {
        assert!(ran.stderr.contains(fault), "{ran:?}");
    }
    assert_eq!(sandbox.text("trained"), format!("{odd}\n{odd}\n"));
    assert_eq!(rig::status(&sandbox, "f")["islands"][0]["host"], odd);
}

#[test]
#[ignore = "needs GNU parallel and rsync"]
fn each_sound_card_takes_one_segment_at_a_time() {
    let sandbox = Sandbox::new();
    let mischief = r#"
        for last; do :; done
        case "$*" in
        "fleet devices") exec printf 'cuda:%s\n' 0 1 2 ;;
        probe*cuda:1*) echo "crucible: a bad card" >&2; exit 1 ;;
        probe*) exec sed 's/"device": "cpu"/"device": "cuda"/' "$ROOT/probe.json" >"$last" ;;
        train*)
            mkdir "$ROOT/busy-$last" || exit
            echo "$last" >>"$ROOT/cards"
            until [ "$(wc -l <"$ROOT/cards")" -ge 2 ]; do sleep 0.1; done
            "$PROGRAM" "$@" --device cpu && exec rmdir "$ROOT/busy-$last" ;;
        esac"#;
    let ran = sandbox
        .run(&rig::fleet("f", &flags(&sandbox, ":", mischief)))
        .succeeds();
    assert!(
        ran.stderr
            .contains("on cuda:1 it failed the probe: a bad card"),
        "{ran:?}"
    );
    let cards = sandbox.text("cards");
    assert_eq!(
        std::collections::BTreeSet::from_iter(cards.lines()),
        ["cuda:0", "cuda:2"].into()
    );
    assert_eq!(rig::total(&rig::status(&sandbox, "f"), "retries"), 0);
    rig::assert_undisturbed(&sandbox.path("f"));
}

#[test]
#[ignore = "needs GNU parallel and rsync"]
fn wrong_results_are_refused_and_a_hung_try_is_run_again() {
    let sandbox = Sandbox::new();
    let mischief = r#"
        if [ "$1" = train ] && mkdir "$ROOT/$segment" 2>/dev/null; then
            case $segment in
            x-a-0001) "$PROGRAM" "$@" && echo >>champ.bin; exit ;;
            x-b-0001) "$PROGRAM" "$@" && printf 1234 | dd of=island.state bs=1 seek=99 conv=notrunc; exit ;;
            x-a-0002) rm ../x-b-0001/champ.bin ;;
            x-b-0002) cp ../x-a-0001/champ.bin ../x-c-0001/champ.bin ;;
            x-a-0003) set -- "$@" --seed 5 ;;
            x-b-0003) set -- "$@" --gens 1 ;;
            x-c-0004) echo $$ >"$ROOT/hung.id"; exec sleep 1000 ;;
            esac
        fi"#;
    let flags = flags(&sandbox, "one,two", mischief) + " --timeout 8";
    sandbox.run(&rig::fleet("f", &flags)).succeeds();
    rig::assert_undisturbed(&sandbox.path("f"));
    let shown = sandbox.run("fleet status --dir f").succeeds().stdout;
    for cause in [
        "the champion champ.bin has changed",
        "the saved state island.state has changed",
        "it skipped the import",
        "it did not read the import segments/x-c-0001/champ.bin as that was sent",
        "its record has other settings",
        "it played 1 generations, not 2",
        "it ran out of time",
    ] {
        assert!(shown.contains(cause), "no {cause:?} in {shown}");
    }
    let status = rig::status(&sandbox, "f");
    assert!(rig::total(&status, "retries") >= 7);
    assert_eq!(status["islands"][0]["skipped_imports"], 2);
    rig::wait_until("the hung try ends", || {
        !rig::is_alive(&sandbox.path("hung.id"))
    });
}

#[test]
#[ignore = "needs GNU parallel and rsync"]
fn a_fleet_whose_hosts_keep_failing_stops_and_says_why() {
    let sandbox = Sandbox::new();
    let flags = flags(
        &sandbox,
        ":",
        r#"[ "$1" != train ] || { echo "crucible: no memory" >&2; exit 1; }"#,
    );
    let ran = sandbox.run(&format!(
        "fleet --dir f --islands 1 {flags} -- {}",
        rig::TRAINING
    ));
    ran.fails(1, "it failed 3 times in a row: no memory");
    let shown = sandbox.run("fleet status --dir f").succeeds().stdout;
    assert!(
        shown.starts_with("0 of 10 rounds finished: stopped"),
        "{shown}"
    );
}

#[test]
#[ignore = "needs GNU parallel and rsync"]
fn kills_at_any_moment_and_lost_segments_change_no_result() {
    let sandbox = Sandbox::new();
    let words = rig::fleet("f", &flags(&sandbox, "one,two,:", ""));
    for kill in 0..8 {
        let controller = Started::new(&mut sandbox.command(&words), &sandbox.path("log"));
        sleep(Duration::from_millis(kill * 350 + 20));
        controller.kill();
    }
    sandbox.run(&words).succeeds();
    rig::assert_undisturbed(&sandbox.path("f"));
    let states = rig::files_under(&sandbox.path("f"))
        .into_keys()
        .filter(|name| name.ends_with(".state"));
    assert_eq!(states.count(), 2 * 3, "two states an island are kept");

    for round in 1..=4 {
        fs::remove_dir_all(sandbox.path(&format!("f/segments/x-b-000{round}"))).unwrap();
    }
    sandbox.run(&words).succeeds();
    rig::assert_undisturbed(&sandbox.path("f"));
    sandbox
        .run("verify f/segments/x-b-0004/record.json --device cpu")
        .succeeds();
}
