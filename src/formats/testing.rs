//! What the parsers' property tests share.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// The same cases on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn a test into a fuzzer.
pub fn seeded() -> ProptestConfig {
    let asked = ProptestConfig::default();
    ProptestConfig {
        rng_seed: match asked.rng_seed {
            RngSeed::Random => RngSeed::Fixed(7),
            fixed => fixed,
        },
        failure_persistence: None,
        ..asked
    }
}

/// `original` after a few flips, insertions, deletions, repeats and cuts.
pub fn damaged(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let edit = (0..6, any::<Index>(), any::<u8>());
    prop::collection::vec(edit, 1..5).prop_map(move |edits| {
        let mut bytes = original.clone();
        for (kind, place, byte) in edits {
            if bytes.is_empty() {
                break;
            }
            let place = place.index(bytes.len());
            let span = place..bytes.len().min(place + usize::from(byte));
            match kind {
                0 => bytes[place] ^= 1 << (byte % 8),
                1 => bytes[place] = byte,
                2 => bytes.insert(place, b"\t\n\r\"-.e9"[usize::from(byte % 8)]),
                3 => drop(bytes.drain(span)),
                4 => bytes.extend_from_within(span),
                _ => bytes.truncate(place),
            }
        }
        bytes
    })
}
