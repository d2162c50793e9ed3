//! A record's facts as labelled lines for people.

use super::origin::{Builder, DeviceKind, Machine, Source, Toolchain};
use crate::formats::text::one_line;

/// Enough of a digest to tell two apart by eye.
pub const DIGEST_DIGITS_SHOWN: usize = 12;
pub const UNKNOWN: &str = "unknown";
const NONE: &str = "none";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub label: String,
    pub value: String,
}

impl Fact {
    pub fn new(label: &str, value: impl ToString) -> Self {
        Self {
            label: one_line(label),
            value: one_line(&value.to_string()),
        }
    }

    fn known(label: &str, value: Option<impl ToString>) -> Self {
        match value.map(|value| value.to_string()).as_deref() {
            None => Self::new(label, UNKNOWN),
            Some("") => Self::new(label, NONE),
            Some(value) => Self::new(label, value),
        }
    }
}

impl Source {
    /// The commit, with `(dirty)` or `(perhaps dirty)` unless the tree is known to have been clean.
    pub fn revision(&self) -> String {
        match (self.commit.as_deref().map(one_line), self.dirty) {
            (None, _) => UNKNOWN.to_owned(),
            (Some(commit), Some(false)) => commit,
            (Some(commit), Some(true)) => format!("{commit} (dirty)"),
            (Some(commit), None) => format!("{commit} (perhaps dirty)"),
        }
    }

    pub fn facts(&self) -> Vec<Fact> {
        vec![
            Fact::new("program", format!("{} {}", self.program, self.version)),
            Fact::new("commit", self.revision()),
            Fact::known("Cargo.lock", self.cargo_lock.as_ref()),
        ]
    }
}

impl Toolchain {
    /// nvcc's version, `none` for a CPU-only build, or `unknown`.
    pub fn cuda(&self) -> String {
        let absent = if self.is_cpu_only() { NONE } else { UNKNOWN };
        one_line(self.nvcc.as_deref().unwrap_or(absent))
    }

    pub fn facts(&self) -> Vec<Fact> {
        let builder = self.builder.map(|builder| match builder {
            Builder::Nix => "Nix",
            Builder::NixShell => "cargo in nix develop",
            Builder::Host => "cargo on the host",
        });
        let mut facts = vec![Fact::known("built by", builder)];
        if self.builder == Some(Builder::Nix) {
            facts.push(Fact::known("flake", self.flake_url.as_ref()));
            facts.push(Fact::known("store path", self.store_path.as_ref()));
        }
        for (name, input) in &self.flake_inputs {
            let [rev, hash] =
                [&input.rev, &input.nar_hash].map(|part| part.as_deref().unwrap_or(UNKNOWN));
            facts.push(Fact::new(&format!("input {name}"), format!("{rev} {hash}")));
        }
        facts.extend([
            Fact::known("rustc", self.rustc.as_ref()),
            Fact::known("Rust target", self.rust_target.as_ref()),
            Fact::known("Rust profile", self.rust_profile.as_ref()),
            Fact::known("Rust flags", self.rust_flags.as_ref()),
            Fact::known("host compiler", self.host_compiler.as_ref()),
            Fact::known("host compiler flags", self.host_compiler_flags.as_ref()),
            Fact::new("nvcc", self.cuda()),
        ]);
        if !self.is_cpu_only() {
            let targets = self.card_targets.as_ref().map(|targets| targets.join(" "));
            facts.extend([
                Fact::known("nvcc flags", self.nvcc_flags.as_ref()),
                Fact::known("card targets", targets),
                Fact::known("card kernels", self.kernels.as_ref()),
            ]);
        }
        facts.extend((self.libraries.iter()).map(|(name, version)| Fact::new(name, version)));
        facts
    }
}

impl Machine {
    /// The card with its capability, `none` for work on the CPU, or `unknown`.
    pub fn card_name(&self) -> String {
        match (self.of_card(self.card.as_deref()), self.sm) {
            (name, Some(sm)) => format!("{name} (sm_{sm})"),
            (name, None) => name,
        }
    }

    /// The driver's version, `none` for work on the CPU, or `unknown`.
    pub fn driver_name(&self) -> String {
        self.of_card(self.driver.as_deref())
    }

    fn of_card(&self, fact: Option<&str>) -> String {
        let on_cpu = self.device == Some(DeviceKind::Cpu);
        one_line(fact.unwrap_or(if on_cpu { NONE } else { UNKNOWN }))
    }

    pub fn facts(&self) -> Vec<Fact> {
        let mut facts = vec![Fact::new("card", self.card_name())];
        if self.device == Some(DeviceKind::Cpu) {
            facts.extend([
                Fact::known("CPU threads", self.cpu_threads),
                Fact::known("CPU vectors", self.cpu_vectors.as_ref()),
            ]);
        } else {
            facts.extend([
                Fact::new("driver", self.driver_name()),
                Fact::known("driver's CUDA", self.driver_cuda.as_ref()),
                Fact::known("libcuda", self.libcuda.as_ref()),
                Fact::known("libcuda route", self.libcuda_route.as_ref()),
            ]);
        }
        facts.extend([
            Fact::known("architecture", self.architecture.as_ref()),
            Fact::known("OS", self.os.as_ref()),
            Fact::known("kernel", self.kernel.as_ref()),
        ]);
        facts
    }
}
