//! Figures that the original program published or that its own kernel measured.

use super::*;

#[test]
fn the_originals_champion_wins_as_often_here() {
    let sandbox = stocked();
    sandbox
        .run("--device cpu --load seed7.state --elite 1 --gens 0 --exam exam.tsv --exam-eps 16384")
        .succeeds();
    let wins: f64 = rows(&sandbox, "exam.tsv")[0][1].parse().unwrap();
    assert!((wins - 0.817).abs() <= 0.015, "{wins}");
}

#[test]
#[ignore = "plays 400 million tank-steps: about a minute of CPU"]
fn generation_0_has_the_published_means() {
    for (seed, published) in [(7, -2.128), (8, -2.8583)] {
        let sandbox = Sandbox::new();
        sandbox
            .run(&format!(
                "--pairing solo --draw 0 --pop 2048 --eps 128 --gens 1 --seed {seed} --out gens.tsv"
            ))
            .succeeds();
        let mean: f64 = rows(&sandbox, "gens.tsv")[0][2].parse().unwrap();
        println!("seed {seed}: mean {mean}, published {published}");
        assert!((mean - published).abs() <= 0.03);
    }
}
