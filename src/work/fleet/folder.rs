//! The controller's hold on a fleet's folder, and every lasting change that it makes there.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::formats::atomic::{self, Lock};
use crate::formats::fleet::plan::Plan;
use crate::formats::fleet::segment::{self, Receipt, Segment, SegmentId};
use crate::formats::fleet::{Folder, MILESTONES, Milestone, SEGMENTS};

/// `status` holds the lock for an instant to see whether it is free, so one refusal proves nothing.
const LOCK_TRIES: u32 = 10;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

/// Makes the folder or checks it against `plan`. It is this controller's until the lock is
/// dropped or the process killed.
pub fn claim(folder: &Folder, plan: &Plan) -> Result<Lock> {
    let root = folder.root();
    let unusable = || format!("cannot use {} as a fleet's folder", root.display());
    fs::create_dir_all(root)
        .map_err(atomic::advised)
        .with_context(unusable)?;
    ensure!(
        is_empty(folder).with_context(unusable)? || folder.holds_a_fleet(),
        "{} holds other files and no fleet.json; give --dir a new or empty folder",
        root.display()
    );
    let lock = take(&folder.lock_path())?.with_context(|| {
        let root = root.display();
        format!(
            "another controller is running in {root}; wait for it, or give --dir another folder"
        )
    })?;
    // Until a segment has finished nothing rests on the plan, so a mistyped flag can be mended.
    if folder.has_segments() {
        check_same(folder, &folder.plan()?, plan)?;
    } else {
        plan.write(&folder.plan_path())?;
    }
    for name in [SEGMENTS, MILESTONES] {
        fs::create_dir_all(root.join(name)).with_context(unusable)?;
    }
    Ok(lock)
}

/// Whether a controller holds the folder now.
pub fn is_claimed(folder: &Folder) -> bool {
    folder.lock_path().is_file()
        && File::open(folder.lock_path())
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// True also of what a controller leaves that was killed before it wrote the plan.
fn is_empty(folder: &Folder) -> io::Result<bool> {
    for entry in fs::read_dir(folder.root())? {
        let entry = entry?;
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !hidden && entry.path() != folder.lock_path() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn take(path: &Path) -> Result<Option<Lock>> {
    for _ in 0..LOCK_TRIES {
        if let Some(lock) = Lock::try_take(path)? {
            return Ok(Some(lock));
        }
        thread::sleep(LOCK_PAUSE);
    }
    Ok(None)
}

fn check_same(folder: &Folder, stored: &Plan, asked: &Plan) -> Result<()> {
    let changes: Vec<String> = (stored.flags().into_iter().zip(asked.flags()))
        .filter(|(stored, asked)| stored != asked)
        .map(|((name, stored), (_, asked))| format!("--{name} {stored} (not {asked})"))
        .collect();
    if !changes.is_empty() {
        bail!(
            "the fleet in {} was begun with {}; repeat its flags, or give --dir another folder",
            folder.root().display(),
            changes.join(", ")
        );
    }
    Ok(())
}

/// Makes a checked segment count, by one rename after everything in it is on the disk.
pub fn accept(folder: &Folder, returned: &Segment, receipt: &Receipt) -> Result<()> {
    let home = folder.segment(returned.id).folder;
    returned.write_receipt(receipt)?;
    let settle = || -> io::Result<()> {
        for entry in fs::read_dir(&returned.folder)? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                File::open(entry.path())?.sync_all()?;
            }
        }
        fs::rename(&returned.folder, &home)?;
        File::open(atomic::folder_of(&home))?.sync_all()
    };
    settle()
        .map_err(atomic::advised)
        .with_context(|| atomic::failure(&home))
}

/// Copies a promoted champion to its milestone's file, unless that holds it already.
pub fn keep_milestone(folder: &Folder, milestone: &Milestone) -> Result<()> {
    let source = folder.segment(milestone.segment).file(segment::CHAMPION);
    let champion =
        fs::read(&source).with_context(|| format!("cannot read {}", source.display()))?;
    let path = folder.milestone_path(milestone);
    let same_size = fs::metadata(&path).is_ok_and(|file| file.len() == champion.len() as u64);
    if same_size && fs::read(&path).is_ok_and(|kept| kept == champion) {
        return Ok(());
    }
    atomic::write(&path, &champion)
}

/// Removes the state from two rounds before a finished segment. The one between stays, so that
/// the newest segment can be verified, or run again.
pub fn prune(folder: &Folder, finished: SegmentId) -> Result<()> {
    let Some(old) = finished.previous().and_then(SegmentId::previous) else {
        return Ok(());
    };
    let state = folder.segment(old).file(segment::STATE);
    removed(&state, fs::remove_file(&state))
}

pub fn clear_scratch(folder: &Folder) -> Result<()> {
    let scratch = folder.scratch_path();
    removed(&scratch, fs::remove_dir_all(&scratch))
}

fn removed(path: &Path, outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("cannot remove {}", path.display())),
    }
}
