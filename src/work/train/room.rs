//! Whether a run fits in memory and on its disk. Linux grants more memory than it has and kills the
//! process later, so a failed allocation cannot be waited for.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::device::Info;
use crate::engine::Footprint;
use crate::formats::atomic;
use crate::formats::settings::Settings;
use crate::formats::state::{self, Header};

const SMALLER: &str = "use a smaller --pop, --cap or --hidden";
/// Covers buffers, stacks and whatever else is too small to count.
const WORKING_BYTES: u64 = 16 << 20;

/// The bytes that this process could use before the run began, if the system says.
#[derive(Clone, Copy, Debug)]
pub struct HostMemory(Option<u64>);

impl HostMemory {
    pub fn measure() -> Self {
        if cfg!(target_os = "macos") {
            let answer = Command::new("/usr/sbin/sysctl")
                .args(["-n", "hw.memsize"])
                .output();
            return Self(
                answer
                    .ok()
                    .and_then(|answer| String::from_utf8_lossy(&answer.stdout).trim().parse().ok()),
            );
        }
        Self::under(Path::new("/"))
    }

    /// The least of what Linux has available and the limit of each control group that we are in,
    /// which is how containers and Slurm cap a job.
    fn under(root: &Path) -> Self {
        let read = |path: &Path| fs::read_to_string(root.join(path)).unwrap_or_default();
        let available = read(Path::new("proc/meminfo")).lines().find_map(|line| {
            let kibibytes = line
                .strip_prefix("MemAvailable:")?
                .trim()
                .strip_suffix(" kB")?;
            kibibytes.parse::<u64>().ok()?.checked_mul(1024)
        });
        let mut limits = Vec::from_iter(available);
        for line in read(Path::new("proc/self/cgroup")).lines() {
            let (mount, file, group) = match *line.splitn(3, ':').collect::<Vec<_>>() {
                [_, "", group] => ("sys/fs/cgroup", "memory.max", group),
                [_, "memory", group] => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
                _ => continue,
            };
            for group in Path::new(group.trim_start_matches('/')).ancestors() {
                limits.extend(
                    read(&Path::new(mount).join(group).join(file))
                        .trim()
                        .parse::<u64>(),
                );
            }
        }
        Self(limits.into_iter().min())
    }

    /// Whether `bytes` fit, of which `held` are allocated already.
    fn check(self, bytes: u64, held: u64, advice: &str) -> Result<()> {
        if let Some(available) = self.0.filter(|&available| bytes > available) {
            bail!(
                "the run needs {} of memory and this machine can spare {}; {advice}",
                size(bytes),
                size(available)
            );
        }
        ensure!(
            Reserve::take(bytes - held).is_some(),
            "the run needs {} of memory, more than this process is allowed; {advice}",
            size(bytes + WORKING_BYTES)
        );
        Ok(())
    }
}

/// Address space that nothing else can take until this is dropped. No page of it is touched, so it
/// counts only against `ulimit -v` and strict overcommit.
pub struct Reserve {
    _space: Vec<u8>,
}

impl Reserve {
    fn take(bytes: u64) -> Option<Self> {
        let mut space = Vec::new();
        space
            .try_reserve_exact(usize::try_from(bytes + WORKING_BYTES).ok()?)
            .ok()?;
        Some(Self {
            _space: std::hint::black_box(space),
        })
    }

    /// Room for the copy that saving goes through. Left free, the allocator would deal it out to
    /// the threads, and the run would fail at its very end.
    pub fn for_saving(settings: &Settings) -> Result<Self> {
        Self::take(state::file_bytes(settings)).with_context(|| {
            format!("this process is not allowed the memory to save its state; {SMALLER}")
        })
    }
}

/// A state is read whole, and is held in both widths while it is widened.
pub fn check_load(host: HostMemory, header: &Header, settings: &Settings) -> Result<()> {
    let widening = if header.shape == settings.shape() {
        0
    } else {
        header.net_bytes()
    };
    host.check(
        state::file_bytes(settings) + widening,
        0,
        "use a machine with more",
    )
}

/// The island must fit on its device, and a copy of it on the host if it is loaded or saved.
pub fn check_memory(
    host: HostMemory,
    device: &Info,
    footprint: Footprint,
    copy: HostCopy,
) -> Result<()> {
    match device {
        Info::Cpu(_) => host.check(footprint.total + copy.bytes, copy.held, SMALLER),
        Info::Card(card) => {
            ensure!(
                footprint.total <= card.memory_free_bytes,
                "the run needs {} of the card's memory and the {} has {} free; {SMALLER}",
                size(footprint.total),
                card.name,
                size(card.memory_free_bytes)
            );
            host.check(copy.bytes, copy.held, SMALLER)
        }
    }
}

/// The copy of an island that loading and saving go through.
#[derive(Clone, Copy, Debug)]
pub struct HostCopy {
    bytes: u64,
    held: u64,
}

impl HostCopy {
    pub fn of(settings: &Settings, is_loaded: bool, is_saved: bool) -> Self {
        let bytes_if = |condition| {
            if condition {
                state::file_bytes(settings)
            } else {
                0
            }
        };
        Self {
            bytes: bytes_if(is_loaded || is_saved),
            held: bytes_if(is_loaded),
        }
    }
}

/// The disk must have room for `bytes` more beside `file`.
pub fn check_disk(file: &Path, bytes: u64) -> Result<()> {
    // A file system that cannot tell, or that reports no size at all, gets the benefit of the doubt.
    let disk = rustix::fs::statvfs(atomic::folder_of(file)).ok();
    if let Some(disk) = disk.filter(|disk| disk.f_blocks > 0) {
        let blocks = if rustix::process::geteuid().is_root() {
            disk.f_bfree
        } else {
            disk.f_bavail
        };
        let free = blocks.saturating_mul(disk.f_frsize);
        ensure!(
            bytes <= free,
            "it needs {} and its disk has {} free; free some space or choose another disk",
            size(bytes),
            size(free)
        );
    }
    Ok(())
}

fn size(bytes: u64) -> indicatif::DecimalBytes {
    indicatif::DecimalBytes(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::CardInfo;

    #[test]
    fn the_tightest_limit_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            HostMemory::under(root.path()).0
        };
        assert_eq!(
            write("proc/self/cgroup", "4:memory:/old\n0::/slurm/job\n"),
            None
        );
        assert_eq!(
            write("proc/meminfo", "MemTotal: 9 kB\nMemAvailable:    8 kB\n"),
            Some(8192)
        );
        assert_eq!(
            write("sys/fs/cgroup/slurm/job/memory.max", "max\n"),
            Some(8192)
        );
        assert_eq!(
            write("sys/fs/cgroup/slurm/memory.max", "5000\n"),
            Some(5000)
        );
        assert_eq!(
            write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "70\n"),
            Some(70)
        );
    }

    #[test]
    fn a_card_holds_the_island_and_the_host_its_copy() {
        let card = Info::Card(CardInfo {
            name: "GeForce GTX 1080".into(),
            sm: 61,
            multiprocessors: 20,
            clock_mhz: 1733.0,
            memory_bytes: 8_500_000_000,
            memory_free_bytes: 8_000_000_000,
            driver_cuda: "13.0".into(),
        });
        let check = |total, is_saved| {
            let footprint = Footprint {
                population: 0,
                hall: 0,
                total,
            };
            let copy = HostCopy::of(&Settings::default(), false, is_saved);
            check_memory(HostMemory(Some(1_000_000)), &card, footprint, copy)
                .map_err(|error| error.to_string())
        };
        assert_eq!(check(8_000_000_000, false), Ok(()));
        assert!(
            check(9_000_000_000, false)
                .unwrap_err()
                .contains("GTX 1080 has 8.00 GB free")
        );
        assert!(
            check(8_000_000_000, true)
                .unwrap_err()
                .contains("can spare 1.00 MB")
        );
    }
}
