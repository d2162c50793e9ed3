//! A run small enough to learn in well under a minute on two CPU cores, with its files in one folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::train::{self, Job, Outputs};
use crate::formats::atomic::{self, Lock};
use crate::formats::settings::Settings;

pub const GENS: u32 = 100;
/// Marks a folder as a demo's, so that no real run's files are ever replaced.
const STATE: &str = "demo.state";
const TABLE: &str = "gens.tsv";
const CHAMPION: &str = "champ.bin";
const EXAM: &str = "exam.tsv";
const REPORT: &str = "report.html";

/// The same on every device, so that every demo gives the same champion. A run this small depends
/// much on its seed: after a change to the arithmetic, run the ignored test `demo::it_learns`.
fn settings() -> Settings {
    Settings {
        pop: 256,
        eps: 16,
        steps: 300,
        elite: 4,
        cap: 16,
        sigma: 0.05,
        // Scripted partners end a duel five times sooner than nets do.
        spar: 1.0,
        // A draw counts as the worst loss, or a small population may learn only to hide.
        draw: -5.0,
        yard: 5,
        ..Settings::default()
    }
}

/// Readies `folder`, and gives the job that fills it.
pub fn prepare(folder: &Path, gens: u32) -> Result<Job> {
    let file = |name| Some(folder.join(name));
    let job = Job {
        outputs: Outputs {
            save: file(STATE),
            out: file(TABLE),
            export: file(CHAMPION),
            exam: file(EXAM),
            record: None,
        },
        recorded: true,
        ..Job::new(settings(), gens)
    };
    job.check()?;
    let exists = |name| folder.join(name).exists();
    // A demo that was killed has left its lock but no state.
    let lock = train::lock_of(&folder.join(STATE));
    let is_ours = exists(STATE) || lock.exists();
    ensure!(
        is_ours || ![TABLE, CHAMPION, EXAM, REPORT].into_iter().any(exists),
        "{} holds another run's files; choose another --dir",
        folder.display()
    );
    fs::create_dir_all(folder)
        .map_err(atomic::advised)
        .with_context(|| format!("cannot create the folder {}", folder.display()))?;
    atomic::check(&folder.join(REPORT))?;
    // The run would keep the last demo's rows as a backup. If that demo is still going, they stay.
    if Lock::try_take(&lock)?.is_some() {
        let _ = fs::remove_file(folder.join(TABLE));
    }
    Ok(job)
}

/// Writes the page that shows the demo in `folder`, and gives its path.
pub fn report(folder: &Path) -> Result<PathBuf> {
    let page = folder.join(REPORT);
    super::report::write(folder, None, &page)?;
    Ok(page)
}
