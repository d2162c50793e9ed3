//! NVIDIA's kernel module: the one that is loaded, and the one on disk.

use std::process::Command;

use super::Host;
use super::facts::{Facts, Flavour, Seen};
use super::survey::process::{self, PATIENCE};
use crate::compat::Version;

const MODULE_FOLDERS: [&str; 2] = [
    "/lib/modules",
    "/run/current-system/kernel-modules/lib/modules",
];
/// Debian names the module after its package.
const MODULE_NAMES: [&str; 4] = [
    "nvidia",
    "nvidia-current",
    "nvidia-current-open",
    "nvidia-tesla",
];

pub fn gather(host: &Host, facts: &mut Facts) {
    let driver = facts.driver.get_or_insert_default();
    (driver.kernel_module, driver.flavour) = loaded_module(host);

    let Some(folder) = MODULE_FOLDERS.iter().find(|folder| host.has(folder)) else {
        return;
    };
    let module_of = |kernel: &str| module_name(host, &format!("{folder}/{kernel}"));
    let Some(running) = &facts.kernel else {
        return;
    };
    match module_of(running) {
        // A container sees none of the running kernel's modules.
        Seen::Unknown => return,
        Seen::Absent => facts.installed_module = Seen::Absent,
        Seen::Is(name) => describe_installed(host, name, facts),
    }
    let mut kernels = host.list(folder).unwrap_or_default();
    kernels.retain(|kernel| module_of(kernel).value().is_some());
    facts.module_built_for = Some(kernels);
    let headers = |running: &String| host.has(format!("{folder}/{running}/build"));
    facts.kernel_headers_installed = facts.kernel.as_ref().map(headers);
}

fn loaded_module(host: &Host) -> (Seen<Version>, Seen<Flavour>) {
    let banner = host.read("/proc/driver/nvidia/version").unwrap_or_default();
    // The second line holds the version of the compiler that built it.
    let line = banner.lines().next().unwrap_or_default();
    if let Some(version) = Version::find(line) {
        let is_open = line.contains("Open Kernel Module");
        let flavour = if is_open {
            Flavour::Open
        } else {
            Flavour::Proprietary
        };
        return (Seen::Is(version), Seen::Is(flavour));
    }
    match host
        .read("/sys/module/nvidia/version")
        .as_deref()
        .and_then(Version::parse)
    {
        Some(version) => (Seen::Is(version), Seen::Unknown),
        None if host.has("/proc/driver/nvidia/version") => (Seen::Unknown, Seen::Unknown),
        None => (Seen::Absent, Seen::Absent),
    }
}

/// What the kernel whose modules are in `folder` calls NVIDIA's.
fn module_name(host: &Host, folder: &str) -> Seen<&'static str> {
    let Some(index) = host.read(format!("{folder}/modules.dep")) else {
        return Seen::Unknown;
    };
    let is_listed = |name: &&str| index.contains(&format!("/{name}.ko"));
    MODULE_NAMES.into_iter().find(is_listed).into()
}

fn describe_installed(host: &Host, name: &str, facts: &mut Facts) {
    let run = |modinfo| process::ask(Command::new(modinfo).arg(name), PATIENCE).ok();
    let Some(text) = host.program("modinfo").and_then(run) else {
        return;
    };
    let field = |key: &str| {
        let mut values = text
            .lines()
            .filter_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        values.next().map(str::trim)
    };
    facts.installed_module = field("version")
        .and_then(Version::parse)
        .map_or(Seen::Unknown, Seen::Is);
    facts.installed_flavour = field("license").map(|licence| match licence {
        "Dual MIT/GPL" => Flavour::Open,
        _ => Flavour::Proprietary,
    });
    facts.module_signer = field("signer").map(str::to_owned);
}
