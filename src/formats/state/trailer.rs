//! What crucible adds after a state's hall, where the original does not look.
//!
//! A state must have the same bytes on every device and however a run was split, so the trailer
//! holds no time, path or length of a segment. It is words rather than text, so that no library's
//! way of printing a float can change those bytes either.

use std::io::BufRead;

use anyhow::{Result, bail, ensure};
use crc32fast::Hasher;

use super::{Header, bytes_of, damaged, words};
use crate::formats::settings::{Brain, Pairing, Settings};

const MARK: &[u8] = b"crucible";
const VERSION: u32 = 1;
/// The version, the arithmetic, fifteen settings and the checksum.
const WORDS: usize = 18;
pub(super) const BYTES: usize = MARK.len() + WORDS * size_of::<u32>();

/// How a state was last trained.
#[derive(Clone, Debug, PartialEq)]
pub struct Trailer {
    /// The version of the game's arithmetic.
    pub arithmetic: u32,
    pub settings: Settings,
}

impl Trailer {
    /// The bytes that follow `body`: the header, the population and the hall.
    pub(super) fn encode(&self, body: [&[u8]; 3]) -> Vec<u8> {
        let settings = &self.settings;
        let mut bytes = MARK.to_vec();
        bytes.extend(bytes_of(&[
            VERSION,
            self.arithmetic,
            settings.pop,
            settings.eps,
            settings.steps,
            settings.elite,
            settings.every,
            settings.cap,
            settings.sigma.to_bits(),
            settings.spar.to_bits(),
            settings.lad.to_bits(),
            settings.draw.to_bits(),
            settings.seed,
            settings.yard,
            settings.hidden,
            match settings.brain {
                Brain::Int8 => 0,
                Brain::F32 => 1,
            },
            match settings.pairing {
                Pairing::Shared => 0,
                Pairing::Solo => 1,
            },
        ]));
        let mut checksum = Hasher::new();
        body.iter().for_each(|part| checksum.update(part));
        checksum.update(&bytes);
        bytes.extend(checksum.finalize().to_le_bytes());
        bytes
    }

    /// Reads whatever follows the hall, which may be nothing.
    pub(super) fn decode(bytes: &[u8], header: &Header) -> Result<Option<Self>> {
        if bytes.is_empty() {
            return Ok(None);
        }
        let foreign = || damaged("the bytes after its hall are not a whole trailer");
        let rest = bytes.strip_prefix(MARK).ok_or_else(foreign)?;
        let [version] = words(rest).ok_or_else(foreign)?;
        ensure!(
            version <= VERSION,
            "its format is version {version} and this crucible reads up to {VERSION}; use a newer crucible"
        );
        ensure!(version == VERSION && bytes.len() == BYTES, foreign());
        let [
            _,
            arithmetic,
            pop,
            eps,
            steps,
            elite,
            every,
            cap,
            sigma,
            spar,
            lad,
            draw,
            seed,
            yard,
            hidden,
            brain,
            pairing,
            _,
        ] = words::<WORDS>(rest).ok_or_else(foreign)?;
        let [sigma, spar, lad, draw] = [sigma, spar, lad, draw].map(f32::from_bits);
        let brain = match brain {
            0 => Brain::Int8,
            1 => Brain::F32,
            _ => bail!(damaged("its trailer names no brain")),
        };
        let pairing = match pairing {
            0 => Pairing::Shared,
            1 => Pairing::Solo,
            _ => bail!(damaged("its trailer names no pairing")),
        };
        let settings = Settings {
            pop,
            eps,
            steps,
            elite,
            every,
            cap,
            sigma,
            spar,
            lad,
            draw,
            seed,
            yard,
            hidden,
            brain,
            pairing,
        };
        settings
            .check()
            .map_err(|fault| damaged(format!("in its trailer {fault}")))?;
        ensure!(
            (pop, cap, settings.shape()) == (header.pop, header.cap, header.shape),
            damaged("its header and its trailer give different sizes")
        );
        Ok(Some(Self {
            arithmetic,
            settings,
        }))
    }
}

/// Checks `body` against the checksum that ends `trailer`.
pub(super) fn verify(mut body: impl BufRead, trailer: &[u8]) -> Result<()> {
    let mut checksum = Hasher::new();
    while let bytes @ [_, ..] = body.fill_buf()? {
        checksum.update(bytes);
        let count = bytes.len();
        body.consume(count);
    }
    let (fields, stored) = trailer.split_at(BYTES - size_of::<u32>());
    checksum.update(fields);
    ensure!(
        checksum.finalize().to_le_bytes() == stored,
        damaged("its checksum does not match")
    );
    Ok(())
}
