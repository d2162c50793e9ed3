//! NVIDIA's cards on the PCI bus, from sysfs, which needs no driver, root or `lspci`.

use std::fs;

use super::host::Host;

const DEVICES: &str = "/sys/bus/pci/devices";
const NVIDIA: u32 = 0x10de;
/// VGA and 3D controllers. A card's audio and USB functions, and NVSwitches, have other classes.
const CARD_CLASSES: [u32; 2] = [0x0300, 0x0302];

pub struct Slot {
    pub device: u16,
    /// The kernel driver that holds the card.
    pub bound_to: Option<String>,
}

/// The cards in bus order; none if the bus cannot be read.
pub fn cards(host: &Host) -> Option<Vec<Slot>> {
    let addresses = host.list(DEVICES)?;
    Some(
        addresses
            .iter()
            .filter_map(|address| card_at(host, address))
            .collect(),
    )
}

/// Whether a card with this kernel driver belongs to a virtual machine, and not to this one.
pub fn is_passed_through(bound_to: Option<&str>) -> bool {
    matches!(bound_to, Some("vfio-pci" | "pci-stub"))
}

fn card_at(host: &Host, address: &str) -> Option<Slot> {
    let number = |name: &str| {
        let text = host.read(format!("{DEVICES}/{address}/{name}"))?;
        u32::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
    };
    if number("vendor")? != NVIDIA || !CARD_CLASSES.contains(&(number("class")? >> 8)) {
        return None;
    }
    let driver = fs::read_link(host.path(format!("{DEVICES}/{address}/driver"))).ok();
    Some(Slot {
        device: number("device")?.try_into().ok()?,
        bound_to: driver.and_then(|link| Some(link.file_name()?.to_str()?.to_owned())),
    })
}
