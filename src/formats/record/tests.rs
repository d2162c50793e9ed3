use proptest::prelude::*;

use super::*;
use crate::formats::testing::{damaged, seeded};

const FIXTURES: [&str; 3] = [
    include_str!("../../../tests/data/records-v1/train.json"),
    include_str!("../../../tests/data/records-v1/probe.json"),
    include_str!("../../../tests/data/records-v1/burn.json"),
];

/// What any command may do with a record that was accepted.
fn exercise(record: &Record) {
    let _ = record.check_result();
    let facts = [
        record.source.facts(),
        record.toolchain.facts(),
        record.machine.facts(),
    ];
    for Fact { label, value } in facts.concat() {
        assert!(!label.contains(char::is_control) && !value.contains(char::is_control));
    }
}

#[test]
fn version_1_still_opens_and_has_the_same_result_digest() {
    for fixture in FIXTURES {
        Record::parse(fixture).unwrap().check_result().unwrap();
    }
}

#[test]
fn digests_stop_at_a_count_that_still_fits_in_a_record() {
    let mut record = Record::parse(FIXTURES[0]).unwrap();
    let bytes = |record: &Record| serde_json::to_vec_pretty(record).unwrap().len();
    let before = bytes(&record);
    let Work::Train(training) = &mut record.work else {
        panic!()
    };
    training.add_generation(0, 0, 0.0);
    let mut long = training.clone();
    (0..Training::DIGESTS_MAX).for_each(|_| long.add_generation(0, 0, 0.0));
    assert_eq!(long.generations.len(), Training::DIGESTS_MAX);
    Work::Train(long).check().unwrap();
    assert!((bytes(&record) - before) * Training::DIGESTS_MAX < BYTES_MAX as usize * 9 / 10);
}

#[test]
fn paths_lead_to_their_files_from_a_linked_folder() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir_all(path("deep/down")).unwrap();
    std::os::unix::fs::symlink(path("deep/down"), path("link")).unwrap();
    std::fs::write(path("champ.bin"), "weights").unwrap();
    let mut training = Training::default();
    training.set_output(FileDigest::of_file(Role::Export, &path("champ.bin")).unwrap());
    let record = Record {
        work: Work::Train(training),
        ..Record::parse(FIXTURES[0]).unwrap()
    };
    record.write(&path("link/a.json")).unwrap();
    let record = Record::read(&path("link/a.json")).unwrap();
    let output = &record.work.training().unwrap().outputs[0];
    assert_eq!(output.path, path("link/../../champ.bin"));
    output.check(&output.path).unwrap();
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_is_refused_in_one_line_or_harmless(
        bytes in prop::sample::select(&FIXTURES[..]).prop_flat_map(|text| damaged(text.into()))
    ) {
        match Record::parse(&String::from_utf8_lossy(&bytes)) {
            Ok(record) => exercise(&record),
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
        }
    }

    #[test]
    fn what_is_written_reads_back(
        digest: u64,
        text: String,
        sigma in prop::num::f32::POSITIVE | prop::num::f32::NORMAL | prop::num::f32::SUBNORMAL,
    ) {
        let mut record = Record::parse(FIXTURES[0]).unwrap();
        let mut training = Training::default();
        training.add_generation(digest, digest, 0.5);
        training.settings.sigma = sigma;
        record.work = Work::Train(training);
        record.machine.card = Some(text);
        let json = serde_json::to_string(&record).unwrap();
        prop_assert_eq!(Record::parse(&json).unwrap(), record);
    }
}
