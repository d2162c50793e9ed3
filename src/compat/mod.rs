//! Which cards, toolkits and drivers go together.
//!
//! The facts are in `table.toml`, which Nix reads too. `build.rs` includes this module, so it uses
//! nothing else of the crate, and nothing here looks at a machine.

pub mod choice;
pub mod guard;
pub mod models;
mod table;
mod version;

pub use table::{Capability, Module, Toolkit, Ubuntu, table};
pub use version::Version;

/// Reads a capability written as `61`, `6.1`, `sm_61`, `sm61` or `compute_61`, in any letter case.
pub fn parse_sm(text: &str) -> Option<u32> {
    let text = text.trim().to_ascii_lowercase();
    let digits = ["sm_", "sm", "compute_"]
        .iter()
        .find_map(|prefix| text.strip_prefix(prefix))
        .unwrap_or(&text);
    let digits = match digits.split_once('.') {
        Some((major, minor)) if minor.len() == 1 => format!("{major}{minor}"),
        Some(_) => return None,
        None => digits.to_owned(),
    };
    let plain = (2..=3).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    digits.parse().ok().filter(|_| plain)
}

/// `6.1` for 61.
pub fn dotted(sm: u32) -> String {
    format!("{}.{}", sm / 10, sm % 10)
}

/// `sm_61, sm_89`.
pub fn sm_list(sms: &[u32]) -> String {
    let names: Vec<String> = sms.iter().map(|sm| format!("sm_{sm}")).collect();
    names.join(", ")
}

/// Reads the device of an NVIDIA PCI id such as `10de:1b06`, in any letter case.
pub fn parse_pci_id(text: &str) -> Option<u16> {
    let text = text.trim().to_ascii_lowercase();
    let device = text.strip_prefix("10de:")?;
    let plain = device.len() == 4 && device.bytes().all(|byte| byte.is_ascii_hexdigit());
    u16::from_str_radix(device, 16).ok().filter(|_| plain)
}

/// `10de:1b06` for 0x1b06.
pub fn pci_id(device: u16) -> String {
    format!("10de:{device:04x}")
}

#[cfg(test)]
mod tests;
