//! What a build must know of a machine: its cards and its nvcc.
//!
//! `build.rs` includes this module, so that it and `crucible which` cannot disagree. Of the crate it
//! uses only `compat`.

pub mod host;
pub mod nvcc;
pub mod pci;
pub mod process;
pub mod smi;

use anyhow::Result;

use crate::compat::choice::{Source, Wanted};
use crate::compat::table;
use host::Host;
use nvcc::Nvcc;

pub struct Survey {
    pub wanted: Wanted,
    /// Not looked for when `CRUCIBLE_SM` asks for the CPU alone.
    pub nvcc: Option<Nvcc>,
}

pub fn survey(host: &Host) -> Result<Survey> {
    let named = Wanted::from_variable(host.variable("CRUCIBLE_SM").unwrap_or_default())?;
    let wanted = named.unwrap_or_else(|| cards_present(host));
    let nvcc = if wanted.is_cpu_only() {
        None
    } else {
        nvcc::find(host)?
    };
    Ok(Survey { wanted, nvcc })
}

/// The cards that the driver lists or, when it does not answer, those on the PCI bus.
fn cards_present(host: &Host) -> Wanted {
    let listed = smi::capabilities(host);
    if !listed.is_empty() {
        return Wanted::new(listed, Source::Driver);
    }
    let slots = pci::cards(host).unwrap_or_default();
    let usable = slots
        .iter()
        .filter(|slot| !pci::is_passed_through(slot.bound_to.as_deref()));
    let known = usable.filter_map(|slot| table().capability_of_device(slot.device));
    Wanted::new(known.map(|capability| capability.sm).collect(), Source::Pci)
}
