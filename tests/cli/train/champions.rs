//! Nets that come from elsewhere: the original's files, imports, migrants and rungs.

use super::*;

fn net(state: &[u8], index: usize) -> &[u8] {
    &state[HEADER_BYTES + index * NET_BYTES..][..NET_BYTES]
}

#[test]
fn the_originals_states_load_and_give_their_sizes() {
    let sandbox = stocked();
    let resume = "--device cpu --elite 1 --gens 0";
    sandbox
        .run(&format!(
            "{resume} --load seed7.state --save ours.state --export a.bin"
        ))
        .succeeds();
    assert!(sandbox.read("a.bin") == sandbox.read("seed7.bin"));
    let ours = sandbox.read("ours.state");
    let (v2, trailer) = ours.split_at(HEADER_BYTES + 4 * NET_BYTES);
    assert!(
        v2[HEADER_BYTES..] == sandbox.read("seed7.state")[24..] && trailer.starts_with(b"crucible")
    );
    sandbox.write("v2.state", v2);
    sandbox
        .run(&format!("{resume} --load v2.state --save again.state"))
        .succeeds();
    assert!(sandbox.read("again.state") == ours);

    sandbox
        .run(&format!(
            "{resume} --load v2.state --hidden 64 --save wide.state"
        ))
        .succeeds();
    let stdout = sandbox
        .run(&format!("{resume} --load wide.state"))
        .succeeds()
        .stdout;
    assert!(
        stdout.contains("# net 32-64-64-3") && !stdout.contains("widened"),
        "{stdout}"
    );
}

#[test]
fn imports_enter_the_hall_and_migrants_spare_the_elite() {
    let sandbox = stocked();
    let champion = sandbox.read("seed7.bin");
    let ran = sandbox.train("--gens 0 --pop 4 --import seed7.bin --migrate seed7.bin,seed7.bin,seed7.bin --save a.state");
    assert!(
        ran.stdout
            .contains("# 2 migrant(s) joined the population of 4\n")
    );
    let state = sandbox.read("a.state");
    let places: Vec<usize> = (0..8)
        .filter(|&index| net(&state, index) == champion)
        .collect();
    assert_eq!(places, [2, 3, 5]);
    assert!(net(&state, 4) == net(&state, 0) && net(&state, 6) == [0; NET_BYTES]);
}

#[test]
fn a_widened_champion_sits_the_same_exam() {
    let sandbox = stocked();
    let exams = ["32", "48", "64"].map(|width| {
        sandbox.train(&format!(
            "--gens 0 --steps 600 --pop 2 --cap 2 --load seed7.state --ladder seed7.bin --exam exam.tsv --exam-eps 64 --hidden {width}"
        ));
        rows(&sandbox, "exam.tsv")
    });
    assert!(exams[0] == exams[1] && exams[0] == exams[2], "{exams:?}");
    // The champion is the newest rung here, and both play the yardstick on the same duels.
    assert_eq!(exams[0][0][1..], exams[0][1][1..]);
}

#[test]
fn an_unusable_champion_is_skipped_with_its_cause() {
    let sandbox = stocked();
    let champion = sandbox.read("seed7.bin");
    sandbox.write("empty", "");
    sandbox.write("long", [&champion[..], &[0; 4]].concat());
    sandbox.write("nan", [&f32::NAN.to_le_bytes(), &champion[4..]].concat());
    sandbox.write("wide", [0; 4 * 4083]);
    sandbox.write("hybrid", [0; 4 * 2340]);
    sandbox.train("--save clean.state");
    for (flag, kind, name, cause) in [
        ("import", "import", "missing", "No such file"),
        ("import", "import", "empty", "it is empty"),
        ("import", "import", "/dev/zero", "not an ordinary file"),
        ("migrate", "migrant", "long", "no net has 2212 weights"),
        ("migrate", "migrant", "nan", "NaN"),
        ("ladder", "ladder", "wide", "use --hidden 48"),
        ("ladder", "ladder", "hybrid", "the HYBRID game"),
    ] {
        let stderr = sandbox
            .train(&format!("--{flag} {name} --save a.state"))
            .stderr;
        let start = format!("# {kind} {name}: not a champion of this net, skipped");
        assert!(
            stderr.starts_with(&start) && stderr.contains(cause),
            "{stderr}"
        );
        assert!(sandbox.read("a.state") == sandbox.read("clean.state"));
    }
}
