//! What apt has installed and how it is set, read from its files.

use super::Host;
use super::facts::{Facts, Seen};
use super::os;
use crate::compat::Version;

pub const NVIDIA_ORIGIN: &str = "developer.download.nvidia.com";
pub const RELEASE_UPGRADES: &str = "/etc/update-manager/release-upgrades";
/// The priority of a source that nothing pins, Ubuntu's own archive included.
pub const PRIORITY_DEFAULT: i32 = 500;

pub fn gather(host: &Host, facts: &mut Facts) {
    let Some(status) = host.read("/var/lib/dpkg/status") else {
        return;
    };
    let (mut packages, mut holds) = (Vec::new(), Vec::new());
    for stanza in stanzas(&status) {
        let (Some(name), Some(state)) = (field(&stanza, "Package"), field(&stanza, "Status"))
        else {
            continue;
        };
        // A removed package stays listed, as `config-files` or `not-installed`.
        if is_of_interest(name) && state.ends_with(" installed") {
            packages.push(name.to_owned());
            holds.extend(state.starts_with("hold ").then(|| name.to_owned()));
        }
    }
    packages.sort();
    packages.dedup();
    facts.driver_package_branch = driver_branch(packages.iter().map(String::as_str)).into();
    let in_use = facts.toolkit.value().map(Version::package_suffix);
    let mut toolkits = in_use.iter().flat_map(|suffix| {
        ["toolkit", "compiler", "nvcc"].map(|set| format!("cuda-{set}-{suffix}"))
    });
    facts.toolkit_package = toolkits.find(|name| packages.contains(name));
    facts.packages = Some(packages);
    facts.apt_holds = Some(holds);
    if has_nvidia_repository(host) {
        facts.nvidia_repo_pin_priority = Seen::from(pin_priority(host));
    }
    facts.release_upgrade_prompt = host.read(RELEASE_UPGRADES).map(|text| {
        os::setting(&text, "Prompt")
            .unwrap_or("normal")
            .to_lowercase()
    });
}

/// The branch, such as `580-server`, that Ubuntu's driver packages among `packages` belong to. Of
/// several it is the newest, since the others are left behind as empty transitional packages.
pub fn driver_branch<'a>(packages: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    let newest = |prefix: &&str| {
        let branches = packages
            .clone()
            .filter_map(|name| name.strip_prefix(*prefix));
        branches
            .filter(|branch| branch.starts_with(|letter: char| letter.is_ascii_digit()))
            .max()
    };
    let branch = ["nvidia-kernel-common-", "nvidia-driver-"]
        .iter()
        .find_map(newest)?;
    Some(branch.trim_end_matches("-open").to_owned())
}

/// `text`, the release upgrader's settings, with its prompt set to `never`.
pub fn without_upgrade_prompt(text: &str) -> String {
    const NEVER: &str = "Prompt=never";
    let is_prompt = |line: &str| os::setting_in(line, "Prompt").is_some();
    let mut lines: Vec<&str> = text
        .lines()
        .map(|line| if is_prompt(line) { NEVER } else { line })
        .collect();
    if !lines.contains(&NEVER) {
        if !lines.iter().any(|line| line.trim() == "[DEFAULT]") {
            lines.push("[DEFAULT]");
        }
        lines.push(NEVER);
    }
    lines.join("\n") + "\n"
}

/// The driver, the toolkit, and the packages that choose the kernel.
fn is_of_interest(name: &str) -> bool {
    let kernel = name.strip_prefix("linux-image-");
    name == "cuda"
        || name.starts_with("cuda-")
        || name.contains("nvidia")
        || kernel.is_some_and(|rest| {
            !rest.starts_with(|letter: char| letter.is_ascii_digit())
                && !rest.starts_with("unsigned")
        })
}

fn has_nvidia_repository(host: &Host) -> bool {
    let parts = files_in(host, "/etc/apt/sources.list.d", |name| {
        name.ends_with(".list") || name.ends_with(".sources")
    });
    let is_live = |stanza: &Vec<&str>| {
        field(stanza, "Enabled").is_none_or(|enabled| !enabled.eq_ignore_ascii_case("no"))
            && stanza.iter().any(|line| line.contains(NVIDIA_ORIGIN))
    };
    let mut texts = host.read("/etc/apt/sources.list").into_iter().chain(parts);
    texts.any(|text| stanzas(&text).iter().any(is_live))
}

/// The priority of NVIDIA's repository as a whole. apt takes the first pin that fits, and NVIDIA's
/// keyring package brings one of its own, at 600.
fn pin_priority(host: &Host) -> Option<i32> {
    let parts = files_in(host, "/etc/apt/preferences.d", |name| {
        !name.contains(['.', '~']) || name.ends_with(".pref")
    });
    let priority = |stanza: &Vec<&str>| {
        let pin = field(stanza, "Pin")?;
        let fits = pin.contains(NVIDIA_ORIGIN)
            || pin.contains("l=NVIDIA CUDA")
            || pin.contains("o=NVIDIA");
        let priority = field(stanza, "Pin-Priority")?.parse().ok();
        priority.filter(|_| fits && field(stanza, "Package") == Some("*"))
    };
    let mut texts = host.read("/etc/apt/preferences").into_iter().chain(parts);
    texts.find_map(|text| stanzas(&text).iter().find_map(priority))
}

fn files_in(host: &Host, folder: &str, is_read: fn(&str) -> bool) -> Vec<String> {
    let names = host.list(folder).unwrap_or_default();
    let wanted = names.iter().filter(|name| is_read(name));
    wanted
        .filter_map(|name| host.read(format!("{folder}/{name}")))
        .collect()
}

/// The runs of lines between blank ones, without comments.
fn stanzas(text: &str) -> Vec<Vec<&str>> {
    let lines: Vec<&str> = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .collect();
    let runs = lines.split(|line| line.trim().is_empty());
    runs.filter(|run| !run.is_empty())
        .map(<[&str]>::to_vec)
        .collect()
}

fn field<'a>(stanza: &[&'a str], key: &str) -> Option<&'a str> {
    stanza.iter().find_map(|line| {
        let (name, value) = line.split_once(':')?;
        name.eq_ignore_ascii_case(key).then(|| value.trim())
    })
}
