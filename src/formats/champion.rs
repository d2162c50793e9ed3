//! A champion: one net's floats and nothing else, since the game reads these files too.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::atomic;
use super::binary::{self, FLOAT_BYTES};
use super::net::{self, Net, Shape};

pub fn read(path: &Path) -> Result<Net> {
    read_bare(path).with_context(|| format!("cannot read the champion {}", path.display()))
}

/// As `read`, but an error gives only the cause, for a caller that names the file itself.
pub fn read_bare(path: &Path) -> Result<Net> {
    let (mut file, length) = binary::open(path)?;
    parse(&mut file, length)
}

fn parse(source: &mut impl Read, length: u64) -> Result<Net> {
    ensure!(length > 0, "it is empty");
    ensure!(
        length.is_multiple_of(FLOAT_BYTES),
        "no net has {length} bytes"
    );
    let shape = Shape::of_weights(length / FLOAT_BYTES)?;
    let weights = binary::read_floats(source, shape.weights())?;
    net::check_weights(&weights)?;
    Ok(Net { shape, weights })
}

pub fn write(path: &Path, weights: &[f32]) -> Result<()> {
    atomic::write(path, bytes(weights))
}

/// The file that holds `weights`.
pub fn bytes(weights: &[f32]) -> &[u8] {
    binary::bytes_of(weights)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::testing::{damaged, seeded};

    const SAMPLE: &[u8] = include_bytes!("../../tests/data/seed7-champion.bin");

    #[test]
    fn a_champion_of_the_original_reads() {
        let net = parse(&mut { SAMPLE }, 8844).unwrap();
        assert_eq!(net.shape, Shape::plain(32));
        assert!(bytes(&net.weights) == SAMPLE);
    }

    #[test]
    fn a_terabyte_is_refused_unread() {
        let error = parse(&mut std::io::empty(), 1 << 40).unwrap_err();
        assert!(error.to_string().starts_with("no net has"), "{error}");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn whatever_is_accepted_can_be_played(bytes in damaged(SAMPLE.to_vec())) {
            if let Ok(net) = parse(&mut bytes.as_slice(), bytes.len() as u64) {
                prop_assert_eq!(binary::bytes_of(&net.weights), bytes);
                let wide = net.widened(Shape::plain(64)).unwrap();
                prop_assert!(wide.weights.iter().all(|weight| weight.abs() <= net::WEIGHT_SIZE_MAX));
            }
        }
    }
}
