//! The same flags give the same bytes, however the work is divided.

use super::*;

fn assert_same_bytes(brain: &str, width: u32) {
    for pairing in ["shared", "solo"] {
        let sandbox = stocked();
        // The hall goes round in each half, and duels are long enough to be won.
        let flags = format!(
            "--brain {brain} --hidden {width} --pairing {pairing} --steps 120 --cap 2 --every 1 --ladder seed7.bin"
        );
        let results = |name: &str, more: &str| {
            sandbox.train(&format!(
                "{flags} {more} --save {name}.state --export {name}.bin --exam {name}.tsv"
            ));
            ["state", "bin", "tsv"].map(|kind| sandbox.read(&format!("{name}.{kind}")))
        };
        let whole = results("whole", "--gens 5 --threads 1");
        assert!(
            results("threads", "--gens 5 --threads 3") == whole,
            "{flags}"
        );
        let half = results("split", "--gens 2 --threads 2");
        assert!(half[0] != whole[0]);
        assert!(
            results("split", "--gens 3 --threads 1 --load split.state") == whole,
            "{flags}"
        );
    }
}

#[test]
fn with_the_int8_brain() {
    [32, 48, 64]
        .into_iter()
        .for_each(|width| assert_same_bytes("int8", width));
}

#[test]
fn with_the_f32_brain() {
    [32, 48, 64]
        .into_iter()
        .for_each(|width| assert_same_bytes("f32", width));
}

#[test]
fn the_exam_is_in_f32_whatever_the_brain() {
    let sandbox = stocked();
    let [int8, f32] = ["int8", "f32"].map(|brain| {
        sandbox.train(&format!("--gens 0 --steps 600 --pop 2 --cap 2 --load seed7.state --exam exam.tsv --exam-eps 512 --brain {brain}"));
        sandbox.text("exam.tsv")
    });
    assert_eq!(int8, f32);
}
