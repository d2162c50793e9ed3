//! Reading the command line.

use super::*;

#[test]
fn the_word_train_may_be_left_out() {
    let sandbox = Sandbox::new();
    sandbox.train("--save bare.state");
    sandbox
        .run(&format!("train {TINY} --save named.state"))
        .succeeds();
    assert!(sandbox.read("bare.state") == sandbox.read("named.state"));
}

#[test]
fn values_are_read_as_the_original_reads_them() {
    let sandbox = stocked();
    sandbox.train("--seed 4294967295 --draw -0.5 --import seed7.bin --save plain.state");
    sandbox.train("--seed 3 --seed -1 --draw -5e-1 --import a,b --import ,seed7.bin,, --save no --save -odd --export demo");
    assert!(sandbox.read("plain.state") == sandbox.read("-odd"));
    assert!(sandbox.path("demo").is_file() && !sandbox.path("no").exists());
}

#[test]
fn a_bad_value_is_refused_by_name() {
    let sandbox = Sandbox::new();
    for flags in [
        "--pop 0",
        "--pop junk",
        "--pop -4",
        "--pop 2000000",
        "--eps 0",
        "--eps 257",
        "--steps 0",
        "--gens -1",
        "--gens 3000000000",
        "--elite 0",
        "--elite 17",
        "--every 0",
        "--cap 0",
        "--sigma -0.1",
        "--sigma nan",
        "--spar 1.5",
        "--lad -1",
        "--draw inf",
        "--draw 1e30",
        "--seed 1.5",
        "--yard x",
        "--exam-eps 99999999",
        "--hidden 40",
        "--brain f16",
        "--pairing pairs",
        "--device gpu",
        "--threads 0",
        "--autosave -1",
        "--save 'a\n# b'",
        "--ladder 'a\tb.bin'",
        "--export ''",
    ] {
        let flag = flags.split(' ').next().unwrap();
        assert_refused(sandbox.run(&format!("{TINY} {flags}")), 2, flag);
    }
    assert_eq!(names_in(&sandbox, "."), [""; 0]);
}

#[test]
fn an_unknown_flag_or_a_missing_value_shows_the_usage() {
    let sandbox = Sandbox::new();
    sandbox.run("--popp 4").fails(2, "'--pop'\nUsage: crucible");
    sandbox.run("--pop").fails(2, "\nUsage: crucible");
}

#[test]
fn the_later_games_flags_are_refused_by_name() {
    let sandbox = Sandbox::new();
    for words in [
        "--tasks",
        "--task-p",
        "--pop 4 --gauntlet-out",
        "train --trace",
        "train --champions",
    ] {
        let flag = words.rsplit(' ').next().unwrap();
        assert_refused(
            sandbox.run(&format!("{words} x")),
            2,
            &format!("{flag} is a flag of the WORLD game"),
        );
    }
}

#[test]
fn help_completions_and_the_manual_know_every_command() {
    let sandbox = Sandbox::new();
    for words in [
        "--help",
        "completions bash",
        "completions zsh",
        "completions fish",
        "man",
    ] {
        let text = sandbox
            .run(words)
            .succeeds()
            .stdout
            .replace('\\', "")
            .to_lowercase();
        assert!(
            text.contains("exam-eps") && text.contains("doctor"),
            "{words}"
        );
    }
}
