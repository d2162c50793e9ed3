//! The operating system, and what it runs inside.

use std::env::consts;
use std::process::Command;

use super::Host;
use super::facts::{Facts, Os};
use super::survey::process::{self, PATIENCE};

const SECURE_BOOT: &str =
    "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c";

pub fn gather(host: &Host, facts: &mut Facts) {
    facts.os = release(host);
    facts.arch = Some(consts::ARCH.to_owned());
    facts.kernel = kernel(host);
    facts.kernel_cmdline = host.read("/proc/cmdline").as_deref().map(driver_arguments);
    facts.secure_boot = secure_boot(host);
    facts.in_container = Some(host.has("/.dockerenv") || host.has("/run/.containerenv"));
    facts.wsl = Some(is_wsl(host));
    let marks = ["IN_NIX_SHELL", "CRUCIBLE_NIX_SHELL"];
    facts.nix_shell = Some(marks.iter().any(|name| host.variable(name).is_some()));
}

fn release(host: &Host) -> Option<Os> {
    if cfg!(target_os = "macos") && host.is_this_machine() {
        let version = process::ask(
            Command::new("/usr/bin/sw_vers").arg("-productVersion"),
            PATIENCE,
        );
        return Some(Os {
            id: Some("macos".to_owned()),
            version: version.ok().map(|text| text.trim().to_owned()),
        });
    }
    let text = host
        .read("/etc/os-release")
        .or_else(|| host.read("/usr/lib/os-release"))?;
    Some(Os {
        id: Some(setting(&text, "ID")?.to_lowercase()),
        version: setting(&text, "VERSION_ID").map(str::to_owned),
    })
}

fn kernel(host: &Host) -> Option<String> {
    if host.is_this_machine() {
        return Some(
            rustix::system::uname()
                .release()
                .to_string_lossy()
                .into_owned(),
        );
    }
    Some(host.read("/proc/sys/kernel/osrelease")?.trim().to_owned())
}

fn is_wsl(host: &Host) -> bool {
    host.has("/dev/dxg")
        || kernel(host).is_some_and(|name| name.to_lowercase().contains("microsoft"))
}

/// The value of `line` if it reads `key=value`, without quotes.
pub fn setting_in<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (name, value) = line.split_once('=')?;
    name.trim()
        .eq_ignore_ascii_case(key)
        .then(|| value.trim().trim_matches(['"', '\'']))
}

/// The last value that `text` gives to `key`.
pub fn setting<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.lines().rev().find_map(|line| setting_in(line, key))
}

/// The words of the kernel's command line that bear on the driver. People paste the facts into bug
/// reports, and the other words can name disks or hold secrets.
fn driver_arguments(line: &str) -> String {
    let topics = ["nouveau", "nvidia", "nova", "vfio"];
    let bears = |word: &&str| topics.iter().any(|topic| word.contains(topic));
    line.split_whitespace()
        .filter(bears)
        .collect::<Vec<&str>>()
        .join(" ")
}

fn secure_boot(host: &Host) -> Option<bool> {
    match host.read(SECURE_BOOT) {
        // Four bytes of attributes, then the value.
        Some(variable) => Some(variable.ends_with('\u{1}')),
        None if host.has("/sys/firmware") && !host.has("/sys/firmware/efi") => Some(false),
        None => None,
    }
}
