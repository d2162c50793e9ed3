use std::io::Cursor;

use proptest::prelude::*;

use super::*;
use crate::formats::net::Shape;
use crate::formats::settings::{Brain, Pairing};
use crate::formats::testing::{self, seeded};

/// Two individuals and two hall slots cut from a v1 state that the original wrote.
const ORIGINAL: &[u8] = include_bytes!("../../../tests/data/seed7-v1.state");
/// Version 1 of our format. Never write this file again: it stands for users' states.
const VERSION_1: &[u8] = include_bytes!("../../../tests/data/version-1.state");

fn open(bytes: &[u8]) -> Result<Reader<Cursor<&[u8]>>> {
    Reader::of(Path::new("a.state"), Cursor::new(bytes), bytes.len() as u64)
}

fn load(bytes: &[u8]) -> Result<Snapshot> {
    let reader = open(bytes)?;
    let hidden = reader.header.shape.playable_width();
    Ok(reader
        .snapshot(&Settings {
            hidden,
            ..Settings::default()
        })?
        .0)
}

fn refusal(bytes: &[u8]) -> String {
    format!("{:#}", load(bytes).unwrap_err())
}

fn with_word(bytes: &[u8], offset: usize, word: u32) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
    bytes
}

/// A v2 state as the original writes it, of two individuals and three slots, one hidden unit wide.
fn narrow(hall_count: u32, hall_next: u32) -> Vec<u8> {
    let weights = Shape::plain(1).weights();
    let head = bytes_of(&[0x6372_7532, weights as u32, 2, 3, 9, hall_count, hall_next]);
    [head, bytes_of(&vec![0.5f32.to_bits(); 5 * weights])].concat()
}

#[test]
fn version_1_reads_and_is_written_as_ever() {
    let reader = open(VERSION_1).unwrap();
    let trailer = reader.trailer.clone().unwrap();
    let settings = Settings {
        pop: 2,
        eps: 8,
        steps: 50,
        elite: 1,
        every: 3,
        cap: 1,
        sigma: 0.25,
        spar: 0.75,
        lad: 0.125,
        draw: -0.5,
        seed: 7,
        yard: 4,
        hidden: 32,
        brain: Brain::F32,
        pairing: Pairing::Shared,
    };
    assert_eq!((trailer.arithmetic, &trailer.settings), (1, &settings));
    let (snapshot, read_digest) = reader.snapshot(&settings).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.state");
    let written_digest = write(&path, &snapshot, &trailer).unwrap();
    assert!(std::fs::read(&path).unwrap() == VERSION_1);
    assert_eq!(read_digest, digest::of_file(&path).unwrap());
    assert_eq!(written_digest, read_digest);
    assert_eq!(file_bytes(&settings), VERSION_1.len() as u64);
}

#[test]
fn v1_gets_the_halls_true_next_slot() {
    let snapshot = load(ORIGINAL).unwrap();
    assert_eq!(
        (snapshot.generation, snapshot.hall_count, snapshot.hall_next),
        (2010, 2, 1)
    );
    assert_eq!(load(&with_word(ORIGINAL, 16, 2015)).unwrap().hall_next, 0);
    let filling = with_word(&with_word(ORIGINAL, 16, 2015), 20, 1);
    assert_eq!(load(&filling).unwrap().hall_next, 1);
    let champion = open(ORIGINAL).unwrap().champion().unwrap();
    assert!(binary::bytes_of(&champion.weights) == &ORIGINAL[24..24 + 8844]);
}

#[test]
fn a_champion_is_not_taken_from_a_damaged_state() {
    assert!(open(VERSION_1).unwrap().champion().is_ok());
    assert!(
        open(&with_word(VERSION_1, 20_000, 0))
            .unwrap()
            .champion()
            .is_err()
    );
}

#[test]
fn leftovers_in_unused_slots_become_zeros() {
    let bytes = narrow(2, 2);
    let snapshot = load(&with_word(&bytes, bytes.len() - 4, f32::NAN.to_bits())).unwrap();
    assert_eq!(snapshot.hall[0], 0.5);
    assert_eq!(snapshot.hall[2 * 2211..], [0.0; 2211]);
}

#[test]
fn each_lie_is_named() {
    let trailer = VERSION_1.len() - trailer::BYTES;
    for (bytes, cause) in [
        (vec![], "only 0 bytes"),
        (b"gen\tbest\tmean".to_vec(), "not a state"),
        (with_word(ORIGINAL, 0, 0x6372_7533), "the WORLD game"),
        (with_word(ORIGINAL, 4, 2340), "the HYBRID game"),
        (
            with_word(ORIGINAL, 8, 1 << 30),
            "claims 1073741824 individuals",
        ),
        (with_word(ORIGINAL, 8, 1 << 20), "that its header promises"),
        (with_word(ORIGINAL, 8, 1), "not a whole trailer"),
        (with_word(ORIGINAL, 12, 0), "claims 0 hall slots"),
        (with_word(ORIGINAL, 16, u32::MAX), "generations"),
        (with_word(ORIGINAL, 20, 3), "claims 3 nets in the hall"),
        (with_word(ORIGINAL, 20, 0), "claims 0 nets in the hall"),
        (
            with_word(ORIGINAL, 400, f32::NAN.to_bits()),
            "a weight of NaN",
        ),
        (
            with_word(ORIGINAL, ORIGINAL.len() - 4, 1e30f32.to_bits()),
            "a weight of 1e30",
        ),
        (narrow(3, 3), "cannot go on at slot 3"),
        (narrow(2, 0), "cannot go on at slot 0"),
        ([VERSION_1, &[0]].concat(), "not a whole trailer"),
        (with_word(VERSION_1, 400, 0), "checksum"),
        (
            with_word(VERSION_1, trailer + 8, 2),
            "version 2 and this crucible reads up to 1",
        ),
    ] {
        assert!(
            refusal(&bytes).contains(cause),
            "{cause}: {}",
            refusal(&bytes)
        );
    }
}

#[test]
fn every_flip_and_cut_of_header_or_trailer_is_refused() {
    let trailer = VERSION_1.len() - trailer::BYTES;
    for place in (0..header::BYTES).chain(trailer..VERSION_1.len()) {
        for bit in 0..8 {
            let mut bytes = VERSION_1.to_vec();
            bytes[place] ^= 1 << bit;
            assert!(load(&bytes).is_err(), "byte {place}, bit {bit}");
        }
        // Without any trailer it is a state as the original writes it.
        assert_eq!(load(&VERSION_1[..place]).is_ok(), place == trailer);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_damage_to_our_state_changes_what_is_loaded(bytes in testing::damaged(VERSION_1.to_vec())) {
        if open(&bytes).is_ok_and(|reader| reader.trailer.is_some()) && load(&bytes).is_ok() {
            prop_assert!(bytes == VERSION_1);
        }
    }

    #[test]
    fn whatever_is_accepted_is_safe_to_play(
        bytes in prop_oneof![
            testing::damaged(narrow(3, 1)),
            (1..7usize, prop_oneof![0..5u32, any::<u32>()])
                .prop_map(|(word, value)| with_word(&narrow(2, 2), 4 * word, value)),
        ]
    ) {
        if let Ok(snapshot) = load(&bytes) {
            let cap = open(&bytes).unwrap().header.cap;
            prop_assert!((1..=cap).contains(&snapshot.hall_count) && snapshot.hall_next < cap);
            let mut weights = snapshot.population.iter().chain(&snapshot.hall);
            prop_assert!(weights.all(|weight| weight.is_finite()));
        }
    }
}
