//! The guard: a toolkit that cannot build for a card is refused before nvcc runs, in the same words
//! that Nix uses.

use anyhow::{Error, Result, anyhow};

use super::{Version, sm_list, table};

/// Refuses the first of `sms` that `toolkit` cannot build for.
pub fn check(toolkit: &Version, sms: &[u32]) -> Result<()> {
    sms.iter().try_for_each(|&sm| check_one(toolkit, sm))
}

/// The newest pinned toolkit that builds for all of `sms`.
pub fn pinned_toolkit(sms: &[u32]) -> Result<&'static Version> {
    let table = table();
    if let Some(&sm) = sms.iter().find(|&&sm| table.capability(sm).is_none()) {
        return Err(unknown(sm));
    }
    let mut versions = table.pinned.iter().map(|pinned| &pinned.version);
    versions
        .find(|version| check(version, sms).is_ok())
        .ok_or_else(|| sentence(&table.guard.no_pinned_toolkit, &[("sms", sm_list(sms))]))
}

fn check_one(toolkit: &Version, sm: u32) -> Result<()> {
    let table = table();
    let Some(capability) = table.capability(sm) else {
        // A toolkit from after this table may know a card from after it, so nvcc decides.
        let release = toolkit.release();
        let is_later = table.toolkits.iter().all(|known| known.version < release);
        return if is_later { Ok(()) } else { Err(unknown(sm)) };
    };
    let mut values = vec![
        ("sm", sm.to_string()),
        ("toolkit", toolkit.release().to_string()),
        ("major", toolkit.major().to_string()),
        ("first_toolkit", capability.first_toolkit.to_string()),
    ];
    match &capability.last_toolkit {
        Some(last) if capability.is_dropped_by(toolkit) => {
            values.push(("last_major", last.major().to_string()));
            Err(sentence(&table.guard.toolkit_too_new, &values))
        }
        _ if capability.is_too_new_for(toolkit) => {
            Err(sentence(&table.guard.toolkit_too_old, &values))
        }
        _ => Ok(()),
    }
}

fn unknown(sm: u32) -> Error {
    sentence(&table().guard.unknown_capability, &[("sm", sm.to_string())])
}

fn sentence(template: &str, values: &[(&str, String)]) -> Error {
    let fill =
        |text: String, (name, value): &(&str, String)| text.replace(&format!("{{{name}}}"), value);
    anyhow!(values.iter().fold(template.to_owned(), fill))
}
