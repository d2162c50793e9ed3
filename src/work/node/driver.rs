//! Which of Ubuntu's driver packages a node gets.

use anyhow::{Context, Result, bail};

use crate::compat::{Module, Ubuntu, Version};
use crate::machine::apt;
use crate::machine::facts::{Facts, Flavour};
use crate::work::doctor::Patient;

/// A driver as Ubuntu names it: `580`, `580-server` or `580-server-open`.
#[derive(Clone, Debug)]
struct Branch {
    number: Version,
    is_server: bool,
    is_open: bool,
}

/// The driver that the node will have.
pub struct Chosen {
    pub name: String,
    pub version: Version,
    pub flavour: Option<Flavour>,
    /// Empty when the driver did not come from Ubuntu's packages, and is left alone.
    pub packages: Vec<String>,
    pub is_installed: bool,
}

impl Branch {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let plain = text.strip_suffix("-open").unwrap_or(&text);
        let digits = plain.strip_suffix("-server").unwrap_or(plain);
        let is_number = digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit());
        Some(Self {
            number: Version::parse(digits).filter(|_| is_number)?,
            is_server: digits != plain,
            is_open: plain != text,
        })
    }

    /// The name without its flavour, as the packages that both flavours share have it.
    fn plain(&self) -> String {
        format!(
            "{}{}",
            self.number,
            if self.is_server { "-server" } else { "" }
        )
    }

    fn chosen(&self, facts: &Facts, release: &Ubuntu, is_installed: bool) -> Chosen {
        let plain = self.plain();
        let name = format!("{plain}{}", if self.is_open { "-open" } else { "" });
        let mut packages = vec![
            format!("nvidia-headless-no-dkms-{name}"),
            format!("nvidia-utils-{plain}"),
        ];
        let dkms = format!("nvidia-dkms-{name}");
        let has_dkms = facts.package_names().any(|package| package == dkms);
        let kind = if has_dkms {
            "linux-headers".to_owned()
        } else {
            format!("linux-modules-nvidia-{name}")
        };
        packages.extend(
            kernel_lines(facts, release)
                .iter()
                .map(|line| format!("{kind}-{line}")),
        );
        let flavour = Some(if self.is_open {
            Flavour::Open
        } else {
            Flavour::Proprietary
        });
        Chosen {
            name,
            version: self.number.clone(),
            flavour,
            packages,
            is_installed,
        }
    }
}

/// The driver that `asked`, or else the release's default, stands for on this machine.
pub fn wanted(patient: &Patient<'_>, release: &Ubuntu, asked: Option<&str>) -> Result<Chosen> {
    let text = asked.unwrap_or(&release.driver);
    let mut branch = Branch::parse(text).with_context(|| {
        format!(
            "DRIVER is {text:?}, which is no driver branch: write it like {}",
            release.driver
        )
    })?;
    branch.is_open |= patient.needing(Module::Open).is_some();
    Ok(branch.chosen(patient.facts, release, false))
}

/// The driver that is already there. It is kept, since changing a driver under a running node is
/// for its owner to decide; its packages are still all asked for, in case some are missing.
pub fn installed(
    patient: &Patient<'_>,
    release: &Ubuntu,
    wanted: &Chosen,
) -> Result<Option<Chosen>> {
    let facts = patient.facts;
    let flavour = facts.installed_flavour.or(patient.flavour());
    let stated = facts.driver_package_branch.value().cloned();
    let packaged = stated.or_else(|| apt::driver_branch(facts.package_names()));
    if let Some(name) = packaged {
        let Some(mut branch) = Branch::parse(&name) else {
            bail!(
                "the installed driver, {name:?}, is of no branch that Ubuntu has: remove it first"
            );
        };
        let open = format!("-{}-open", branch.plain());
        // A set that was interrupted may have no module yet, and so no flavour.
        let flavour = flavour.or(wanted.flavour);
        branch.is_open |= facts.package_names().any(|package| package.contains(&open))
            || flavour == Some(Flavour::Open);
        return Ok(Some(branch.chosen(facts, release, true)));
    }
    // With no module on disk, a loaded one is only what a removed driver left until the reboot.
    let loaded = patient
        .driver
        .kernel_module
        .value()
        .filter(|_| !facts.installed_module.is_absent());
    Ok(facts
        .installed_module
        .value()
        .or(loaded)
        .map(|version| Chosen {
            name: version.to_string(),
            version: version.clone(),
            flavour,
            packages: Vec::new(),
            is_installed: true,
        }))
}

/// The lines of kernels that the node follows, such as `generic-hwe-24.04` or `aws`. The module
/// package of a line keeps step with its kernels.
fn kernel_lines(facts: &Facts, release: &Ubuntu) -> Vec<String> {
    // 6.8.0-45-generic
    let kernel = facts.kernel.as_deref().unwrap_or_default();
    let flavour = kernel.splitn(3, '-').nth(2).unwrap_or("generic");
    let metapackages = facts
        .package_names()
        .filter_map(|name| name.strip_prefix("linux-image-"));
    let mut lines: Vec<String> = metapackages
        .map(|line| line.replacen("virtual", "generic", 1))
        .collect();
    lines.retain(|line| line.starts_with(flavour));
    lines.sort();
    lines.dedup();
    if lines.is_empty() {
        let is_later =
            Version::parse(kernel).is_some_and(|series| series.release() > release.kernel);
        let is_enablement = is_later && flavour == "generic";
        lines.push(if is_enablement {
            format!("generic-hwe-{}", release.version)
        } else {
            flavour.to_owned()
        });
    }
    lines
}
