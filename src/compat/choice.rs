//! What a build is for. `build.rs` and `crucible which` both decide it here.

use anyhow::{Result, anyhow, bail};
use serde::Serialize;

use super::{Version, guard, parse_sm, sm_list, table};

/// Where the cards to build for were learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// `CRUCIBLE_SM`.
    Variable,
    Driver,
    Pci,
}

/// The cards that a build is asked to serve, ascending. None from `CRUCIBLE_SM` means `cpu`.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub sms: Vec<u32>,
    pub source: Source,
}

/// What will be built.
#[derive(Debug, PartialEq, Eq)]
pub struct Build {
    /// Empty for the CPU alone.
    pub sms: Vec<u32>,
    /// The capability whose PTX is embedded beside the machine code.
    pub ptx: Option<u32>,
    /// One sentence that says what and why.
    pub reason: String,
    /// Whether something was missing, so that the user should hear the reason unasked.
    pub is_fallback: bool,
}

impl Wanted {
    pub fn new(mut sms: Vec<u32>, source: Source) -> Self {
        sms.sort_unstable();
        sms.dedup();
        Self { sms, source }
    }

    /// Reads `CRUCIBLE_SM`. A blank one asks for nothing.
    pub fn from_variable(text: &str) -> Result<Option<Self>> {
        if text.trim().eq_ignore_ascii_case("cpu") {
            return Ok(Some(Self::new(Vec::new(), Source::Variable)));
        }
        let refusal = |word: &str| {
            anyhow!(
                "CRUCIBLE_SM holds {word:?}, which is no capability: write it like 61, 61,89 or cpu"
            )
        };
        let sms: Vec<u32> = text
            .split(|letter: char| letter == ',' || letter.is_whitespace())
            .filter(|word| !word.is_empty())
            .map(|word| parse_sm(word).ok_or_else(|| refusal(word)))
            .collect::<Result<_>>()?;
        Ok((!sms.is_empty()).then(|| Self::new(sms, Source::Variable)))
    }

    pub fn is_cpu_only(&self) -> bool {
        self.source == Source::Variable && self.sms.is_empty()
    }
}

/// Decides what the nvcc of version `toolkit`, if there is one, builds.
pub fn choose(wanted: &Wanted, toolkit: Option<&Version>) -> Result<Build> {
    let for_cpu = |why: &str, is_fallback: bool| Build {
        sms: Vec::new(),
        ptx: None,
        reason: format!("building for the CPU alone: {why}"),
        is_fallback,
    };
    const NO_NVCC: &str = "there is no nvcc in NVCC, PATH or /usr/local/cuda";
    if wanted.is_cpu_only() {
        return Ok(for_cpu("CRUCIBLE_SM says so", false));
    }
    let Some(toolkit) = toolkit else {
        if wanted.source == Source::Variable {
            let sms = sm_list(&wanted.sms);
            bail!(
                "CRUCIBLE_SM asks for {sms}, but {NO_NVCC}: set NVCC to one, or unset CRUCIBLE_SM"
            );
        }
        return Ok(for_cpu(NO_NVCC, true));
    };
    let is_fallback = wanted.sms.is_empty();
    let (sms, why) = match wanted.source {
        _ if is_fallback => (
            fallback_sms(toolkit),
            "no known card is present, so this is the default; CRUCIBLE_SM names others",
        ),
        Source::Variable => (wanted.sms.clone(), "CRUCIBLE_SM says so"),
        Source::Driver => (wanted.sms.clone(), "the driver lists such a card"),
        Source::Pci => (wanted.sms.clone(), "such a card is on the PCI bus"),
    };
    guard::check(toolkit, &sms)?;
    let reason = format!("building for {} with CUDA {toolkit}: {why}", sm_list(&sms));
    // The oldest card's PTX is enough: a driver can compile it for any newer card.
    let ptx = sms.first().copied().filter(|_| embeds_ptx(toolkit));
    Ok(Build {
        sms,
        ptx,
        reason,
        is_fallback,
    })
}

/// PTX from a later major than the table allows would not load on the drivers that the fleet runs.
fn embeds_ptx(toolkit: &Version) -> bool {
    let mut pinned = table().pinned.iter();
    pinned.any(|pinned| pinned.ptx && toolkit.major() <= pinned.version.major())
}

/// The first fallback that `toolkit` serves, or else all of them, for the guard to refuse.
fn fallback_sms(toolkit: &Version) -> Vec<u32> {
    let all = &table().fallback_sms;
    let served = all.iter().find(|&&sm| guard::check(toolkit, &[sm]).is_ok());
    served.map_or_else(|| all.clone(), |&sm| vec![sm])
}
