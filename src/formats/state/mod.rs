//! A state: an island between two generations, in the original's layout with our trailer after it.
//! `docs/formats.md` gives the bytes.

mod header;
#[cfg(test)]
mod tests;
mod trailer;

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::{panic, thread};

use anyhow::{Context, Result, anyhow};

use super::binary::{self, FLOAT_BYTES};
use super::net::{self, Net, Shape};
use super::settings::Settings;
use super::{atomic, digest};
pub use header::{GENERATION_MAX, Header};
pub use trailer::Trailer;

/// An island between two generations.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// Generations completed.
    pub generation: u32,
    /// `pop` nets, already bred, the last champion first.
    pub population: Vec<f32>,
    /// `cap` nets in slot order; unused slots are zeros.
    pub hall: Vec<f32>,
    pub hall_count: u32,
    pub hall_next: u32,
}

/// The size of the file that a run with these settings saves.
pub fn file_bytes(settings: &Settings) -> u64 {
    (header::BYTES + trailer::BYTES) as u64
        + nets_bytes(settings.pop, settings.cap, settings.shape())
}

fn nets_bytes(pop: u32, cap: u32, shape: Shape) -> u64 {
    (u64::from(pop) + u64::from(cap)) * shape.weights() as u64 * FLOAT_BYTES
}

/// Replaces `path`, and gives the file's digest.
pub fn write(path: &Path, snapshot: &Snapshot, trailer: &Trailer) -> Result<String> {
    // What is saved must load again, so a sound state is never replaced by one that would not.
    net::check_weights(&snapshot.population)
        .and_then(|()| net::check_weights(&snapshot.hall))
        .with_context(|| atomic::failure(path))?;
    let head = header::encode(snapshot, &trailer.settings);
    let population = binary::bytes_of(&snapshot.population);
    let hall = binary::bytes_of(&snapshot.hall);
    let tail = trailer.encode([&head, population, hall]);
    let parts = [&head, population, hall, &tail];
    // A run that was told to stop has two seconds, and hashing takes about as long as writing.
    thread::scope(|scope| {
        let hashing = thread::Builder::new().spawn_scoped(scope, || digest::of_parts(&parts));
        atomic::write_with(path, |file| {
            parts.iter().try_for_each(|part| file.write_all(part))
        })?;
        Ok(match hashing {
            Ok(hashing) => hashing
                .join()
                .unwrap_or_else(|panic| panic::resume_unwind(panic)),
            Err(_) => digest::of_parts(&parts),
        })
    })
}

/// An open state whose header, length and trailer agree. Its nets are not read yet.
#[derive(Debug)]
pub struct Reader<Source = File> {
    pub header: Header,
    /// The original's states have none.
    pub trailer: Option<Trailer>,
    path: PathBuf,
    source: Source,
    head: Vec<u8>,
    tail: Vec<u8>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let opened = binary::open(path).and_then(|(file, length)| Self::of(path, file, length));
        opened.with_context(|| failure(path))
    }
}

impl<Source: Read + Seek> Reader<Source> {
    fn of(path: &Path, mut source: Source, length: u64) -> Result<Self> {
        let mut head = Vec::new();
        source
            .by_ref()
            .take(header::BYTES as u64)
            .read_to_end(&mut head)?;
        let header = Header::decode(&head)?;
        head.truncate(header.bytes());
        let hall_end = head.len() as u64 + header.net_bytes();
        if length < hall_end {
            return Err(damaged(format!(
                "it has {length} of the {hall_end} bytes that its header promises"
            )));
        }
        let mut tail = Vec::new();
        source.seek(SeekFrom::Start(hall_end))?;
        source
            .by_ref()
            .take(trailer::BYTES as u64 + 1)
            .read_to_end(&mut tail)?;
        let trailer = Trailer::decode(&tail, &header)?;
        source.seek(SeekFrom::Start(head.len() as u64))?;
        let path = path.to_owned();
        Ok(Self {
            header,
            trailer,
            path,
            source,
            head,
            tail,
        })
    }

    /// The file's size.
    pub fn bytes(&self) -> u64 {
        (self.head.len() + self.tail.len()) as u64 + self.header.net_bytes()
    }

    /// Individual 0, the last generation's champion. It takes little memory whatever the state's size.
    pub fn champion(mut self) -> Result<Net> {
        self.read_champion().with_context(|| failure(&self.path))
    }

    fn read_champion(&mut self) -> Result<Net> {
        let shape = self.header.shape;
        let weights = binary::read_floats(&mut self.source, shape.weights())?;
        if self.trailer.is_some() {
            self.source.rewind()?;
            let body_bytes = self.head.len() as u64 + self.header.net_bytes();
            trailer::verify(
                BufReader::new(self.source.by_ref().take(body_bytes)),
                &self.tail,
            )?;
        }
        check_weights(&weights)?;
        Ok(Net { shape, weights })
    }

    /// Reads every net, widened to the shape of `settings`, and gives the file's digest too.
    pub fn snapshot(mut self, settings: &Settings) -> Result<(Snapshot, String)> {
        self.read_nets(settings)
            .with_context(|| failure(&self.path))
    }

    fn read_nets(&mut self, settings: &Settings) -> Result<(Snapshot, String)> {
        let header = &self.header;
        let weights = header.shape.weights();
        let population = binary::read_floats(&mut self.source, header.pop as usize * weights)?;
        let mut hall = binary::read_floats(&mut self.source, header.cap as usize * weights)?;
        let parts = [
            &self.head,
            binary::bytes_of(&population),
            binary::bytes_of(&hall),
            &self.tail,
        ];
        if self.trailer.is_some() {
            trailer::verify(parts[0].chain(parts[1]).chain(parts[2]), &self.tail)?;
        }
        let digest = digest::of_parts(&parts);
        // The original leaves whatever the card's memory held in the unused slots.
        hall[header.hall_count as usize * weights..].fill(0.0);
        check_weights(&population)?;
        check_weights(&hall)?;
        let snapshot = Snapshot {
            generation: header.generation,
            population: net::widen(population, header.shape, settings.shape())?,
            hall: net::widen(hall, header.shape, settings.shape())?,
            hall_count: header.hall_count,
            hall_next: header.hall_next(settings.every),
        };
        Ok((snapshot, digest))
    }
}

const RESTORE: &str = "restore it from a copy, or start anew without --load";

/// How every refusal of the state at `path` begins.
pub fn failure(path: &Path) -> String {
    format!("cannot load {}", path.display())
}

fn check_weights(weights: &[f32]) -> Result<()> {
    net::check_weights(weights).map_err(|error| anyhow!("{error}; {RESTORE}"))
}

fn damaged(evidence: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{evidence}, so it is damaged; {RESTORE}")
}

/// The first `N` little-endian words of `bytes`.
fn words<const N: usize>(bytes: &[u8]) -> Option<[u32; N]> {
    let words = bytes.as_chunks().0.first_chunk::<N>()?;
    Some(words.map(u32::from_le_bytes))
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
