//! `apply` on a throwaway root.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use tempfile::TempDir;

use super::apply::Node;
use super::journal::{BACKUPS, Journal};
use super::plan::PIN;
use super::step::Step;
use super::*;
use crate::compat::Version;
use crate::formats::digest;
use crate::machine::facts::{Facts, Seen};
use crate::machine::{Host, apt};

const KEYRING: &str = "the keyring package";
const SOURCE: &str = "/etc/apt/sources.list.d/cuda-ubuntu2404-x86_64.list";
const REPOSITORY: &str =
    "https://developer.download.nvidia.com/compute/cuda/repos/ubuntu2404/x86_64/";
/// What NVIDIA's keyring package installs beside the source.
const NVIDIA_PIN: (&str, &str) = (
    "/etc/apt/preferences.d/cuda-repository-pin-600",
    "Package: nsight-compute\nPin: origin *ubuntu.com*\nPin-Priority: -1\n\nPackage: *\nPin: release l=NVIDIA CUDA\nPin-Priority: 600\n",
);
const UPGRADES: &str = "[DEFAULT]\n# Prompt=lts is the default.\nPrompt=lts\n";

/// Ubuntu 24.04 with two Pascal cards, and a package manager that only keeps books.
struct FakeNode {
    root: TempDir,
    host: Host,
    /// Each package, and whether it is configured or only unpacked.
    packages: BTreeMap<String, bool>,
    commands: Vec<String>,
    /// The number of the command that dies halfway.
    dies_at: Option<usize>,
    download: &'static str,
    has_nouveau: bool,
    is_loaded: bool,
    has_kernels: bool,
    computes_wrongly: bool,
}

impl FakeNode {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let node = Self {
            host: Host::at(root.path()),
            root,
            packages: BTreeMap::new(),
            commands: Vec::new(),
            dies_at: None,
            download: KEYRING,
            has_nouveau: false,
            is_loaded: false,
            has_kernels: true,
            computes_wrongly: false,
        };
        node.write(apt::RELEASE_UPGRADES, UPGRADES);
        node.write("/var/lib/dpkg/status", "");
        node
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.host.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn plan(&mut self, wishes: &Wishes) -> Plan {
        let mut plan = plan(&self.facts(None), wishes).unwrap();
        for step in &mut plan.steps {
            if let Step::Keyring { sha256, .. } = step {
                *sha256 = digest::of_bytes(KEYRING.as_bytes());
            }
        }
        plan
    }

    fn set_up(&mut self) -> Result<Ending> {
        apply(&self.plan(&Wishes::default()), self, |_| ())
    }

    fn has_module(&self) -> bool {
        self.packages.get("linux-modules-nvidia-580-server-generic") == Some(&true)
    }

    fn unpack(&mut self, name: &str) -> Result<()> {
        match name {
            "cuda-keyring" => {
                self.write(SOURCE, &format!("deb {REPOSITORY} /\n"));
                self.write(NVIDIA_PIN.0, NVIDIA_PIN.1);
            }
            "nvidia-headless-no-dkms-580-server" => {
                self.packages
                    .insert("nvidia-kernel-common-580-server".to_owned(), true);
            }
            "cuda-compiler-12-9" => {
                ensure!(
                    self.host.has("/var/lib/apt/lists/nvidia"),
                    "unable to locate {name}"
                );
                self.write("/usr/local/cuda-12.9/bin/nvcc", "");
            }
            _ => {}
        }
        self.packages.entry(name.to_owned()).or_insert(false);
        Ok(())
    }

    /// One that `dies` unpacks its first package and configures none.
    fn install(&mut self, names: &[&str], dies: bool) -> Result<()> {
        ensure!(
            self.packages.values().all(|&configured| configured),
            "dpkg was interrupted"
        );
        for name in names.iter().take(if dies { 1 } else { names.len() }) {
            self.unpack(name)?;
        }
        if !dies {
            self.configure();
        }
        Ok(())
    }

    fn configure(&mut self) {
        self.packages
            .values_mut()
            .for_each(|configured| *configured = true);
    }

    /// Every file but the log.
    fn files(&self) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        let mut folders = vec![self.root.path().to_owned()];
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    files.insert(self.host.name_of(&path), fs::read_to_string(&path).unwrap());
                }
            }
        }
        files.remove(LOG);
        files
    }
}

impl Node for FakeNode {
    fn host(&self) -> &Host {
        &self.host
    }

    fn run(&mut self, words: &[&str], _: &Journal) -> Result<()> {
        let dies = self.dies_at == Some(self.commands.len());
        self.commands.push(words.join(" "));
        // Once dead, it stays dead until the test revives it.
        ensure!(
            self.dies_at.is_none_or(|at| self.commands.len() <= at + 1),
            "killed"
        );
        match words {
            ["apt-get", "install", rest @ ..] => {
                let names: Vec<&str> = rest
                    .iter()
                    .copied()
                    .filter(|word| !word.starts_with('-'))
                    .collect();
                self.install(&names, dies)?;
            }
            ["dpkg", _, "--install", file] => {
                assert_eq!(self.host.read(file).unwrap(), KEYRING);
                self.install(&["cuda-keyring"], dies)?;
            }
            ["curl", .., "--output", file, _, _, _, _, _] => {
                self.write(file, if dies { "the key" } else { self.download })
            }
            _ if dies => {}
            ["dpkg", "--configure", _] => self.configure(),
            ["apt-get", "update"] if self.host.has(SOURCE) => {
                self.write("/var/lib/apt/lists/nvidia", "")
            }
            ["modprobe", "nvidia"] => self.is_loaded = self.has_module() && !self.has_nouveau,
            ["crucible", "probe", ..] => {
                ensure!(self.is_loaded && !self.computes_wrongly, "the probe failed")
            }
            ["apt-get", "update"] | ["ldconfig"] => {}
            _ => bail!("unexpected command {words:?}"),
        }
        assert!(
            !self.host.has(SOURCE) || self.host.has(PIN),
            "the repository is live before its pin"
        );
        let stanza = |(name, &configured): (&String, &bool)| {
            format!(
                "Package: {name}\nStatus: install ok {}\n\n",
                if configured { "installed" } else { "unpacked" }
            )
        };
        self.write(
            "/var/lib/dpkg/status",
            &self.packages.iter().map(stanza).collect::<String>(),
        );
        ensure!(!dies, "killed");
        Ok(())
    }

    fn facts(&mut self, nvcc: Option<&str>) -> Facts {
        let version = |is_there: bool| is_there.then_some("580.178.04");
        let card = serde_json::json!({"pci_id": "10de:1b06", "bound_to": self.has_nouveau.then_some("nouveau")});
        let json = serde_json::json!({"facts": {
            "os": {"id": "ubuntu", "version": "24.04"},
            "kernel": "6.8.0-45-generic",
            "cards": [card, card],
            "driver": {"kernel_module": version(self.is_loaded), "libcuda": version(self.has_module())},
            "installed_module": version(self.has_module()),
        }});
        let mut facts = Facts::parse(&json.to_string()).unwrap();
        facts.toolkit = nvcc.and(Version::parse("12.9.86")).into();
        apt::gather(&self.host, &mut facts);
        facts
    }

    fn prober(&self, _: &[u32]) -> Option<String> {
        self.has_kernels.then(|| "crucible".to_owned())
    }
}

#[test]
fn a_bare_node_is_set_up_held_and_probed_on_each_card() {
    let mut node = FakeNode::new();
    assert!(matches!(node.set_up().unwrap(), Ending::Done(_)));
    assert!(
        node.commands
            .ends_with(&["0", "1"].map(|card| format!("crucible probe --device cuda:{card}")))
    );
    let files = node.files();
    assert_eq!(
        files[apt::RELEASE_UPGRADES],
        "[DEFAULT]\n# Prompt=lts is the default.\nPrompt=never\n"
    );
    assert_eq!(
        files[&format!("{BACKUPS}{}.1", apt::RELEASE_UPGRADES)],
        UPGRADES
    );
    assert!(node.host.read(LOG).unwrap().contains("cuda-compiler-12-9"));

    let facts = node.facts(Some("nvcc"));
    assert_eq!(facts.nvidia_repo_pin_priority, Seen::Is(100));
    let findings = crate::work::doctor::diagnose(&facts).findings;
    assert_eq!(findings.len(), 4, "{findings:?}");
    assert!(
        findings[1..]
            .iter()
            .all(|hold| hold.message.ends_with("is in force")),
        "{findings:?}"
    );

    let shell = "PATH=/bin; . \"$0\"; . \"$0\"; echo \"$PATH\"";
    let path = Command::new("/bin/sh")
        .args(["-c", shell])
        .arg(node.host.path("/etc/profile.d/cuda.sh"))
        .output();
    assert_eq!(path.unwrap().stdout, b"/usr/local/cuda-12.9/bin:/bin\n");

    assert!(matches!(node.set_up().unwrap(), Ending::Done(_)));
    assert_eq!(node.files(), files, "a second run changed something");
}

#[test]
fn a_run_interrupted_anywhere_is_finished_by_the_next() {
    let mut whole = FakeNode::new();
    let step_count = whole.plan(&Wishes::default()).steps.len();
    whole.set_up().unwrap();
    let finish = |mut node: FakeNode, place: String| {
        node.dies_at = None;
        assert!(matches!(node.set_up(), Ok(Ending::Done(_))), "{place}");
        assert_eq!(node.files(), whole.files(), "{place}");
    };
    for steps_taken in 0..step_count {
        let mut node = FakeNode::new();
        let mut plan = node.plan(&Wishes::default());
        plan.steps.truncate(steps_taken);
        assert!(apply(&plan, &mut node, |_| ()).is_err());
        finish(node, format!("after {steps_taken} steps"));
    }
    for (number, command) in whole.commands.iter().enumerate() {
        let mut node = FakeNode {
            dies_at: Some(number),
            ..FakeNode::new()
        };
        assert!(!matches!(node.set_up(), Ok(Ending::Done(_))), "{command}");
        finish(node, format!("during {command}"));
    }
}

#[test]
fn a_keyring_with_another_digest_is_not_installed() {
    let mut node = FakeNode {
        download: "something else",
        ..FakeNode::new()
    };
    let error = format!("{:#}", node.set_up().unwrap_err());
    assert!(error.contains("sha256"), "{error}");
    assert!(!node.host.has(SOURCE));
}

#[test]
fn only_a_passed_probe_is_done() {
    let mut node = FakeNode {
        has_nouveau: true,
        ..FakeNode::new()
    };
    assert!(matches!(node.set_up().unwrap(), Ending::RebootNeeded(why) if why.contains("nouveau")));
    (node.has_nouveau, node.has_kernels) = (false, false);
    assert!(matches!(node.set_up().unwrap(), Ending::NotProbed(_)));
    (node.has_kernels, node.computes_wrongly) = (true, true);
    assert!(node.set_up().is_err());
    assert!(!node.host.read(LOG).unwrap().contains("done"));
}

#[test]
fn a_nix_node_gets_the_driver_alone() {
    let mut node = FakeNode::new();
    let plan = node.plan(&Wishes {
        no_toolkit: true,
        ..Wishes::default()
    });
    assert!(matches!(
        apply(&plan, &mut node, |_| ()).unwrap(),
        Ending::Done(_)
    ));
    assert!(
        node.packages.keys().all(|name| name.contains("nvidia")),
        "{:?}",
        node.packages
    );
}

#[test]
fn two_runs_cannot_work_at_once() {
    let mut node = FakeNode::new();
    let _first = Journal::open(&node.host, |_| ()).unwrap();
    assert!(node.set_up().unwrap_err().to_string().contains("another"));
    assert!(node.commands.is_empty());
}

#[test]
fn a_real_program_is_logged_and_its_failure_named() {
    let fake = FakeNode::new();
    fake.write("/script", "echo $DEBIAN_FRONTEND; echo oops >&2; exit 100");
    std::os::unix::fs::symlink("/bin/sh", fake.host.path("/sh")).unwrap();
    let journal = Journal::open(&fake.host, |_| ()).unwrap();
    let script = fake.host.path("/script").display().to_string();
    let error = ThisMachine(Host::at(fake.root.path())).run(&["/sh", &script], &journal);
    assert!(
        error
            .unwrap_err()
            .to_string()
            .ends_with("failed (exit status: 100)")
    );
    assert_eq!(fake.host.read(LOG).unwrap(), "noninteractive\noops\n");
}

/// apt reads package lists that the test lays down, so nothing is fetched.
#[test]
#[ignore = "needs apt-cache"]
fn real_apt_keeps_ubuntus_driver_because_of_the_pin() {
    let mut node = FakeNode::new();
    node.set_up().unwrap();
    let entry = |name: &str, version: &str| {
        format!("Package: {name}\nVersion: {version}\nArchitecture: all\n\n")
    };
    let nvidia =
        "/var/lib/apt/lists/developer.download.nvidia.com_compute_cuda_repos_ubuntu2404_x86%5f64";
    node.write(
        &format!("{nvidia}_Release"),
        "Origin: NVIDIA\nLabel: NVIDIA CUDA\n",
    );
    node.write(
        &format!("{nvidia}_Packages"),
        &(entry("libnvidia-compute", "615") + &entry("cuda-compiler-12-9", "12.9")),
    );
    node.write(
        "/etc/apt/sources.list",
        "deb http://archive.example/ubuntu /\n",
    );
    node.write(
        "/var/lib/apt/lists/archive.example_ubuntu_Packages",
        &entry("libnvidia-compute", "580"),
    );
    node.write("/var/lib/dpkg/status", "");
    let root: &Path = node.root.path();
    let settings = format!(
        "Dir \"{0}\";\nDir::State::status \"{0}/var/lib/dpkg/status\";\nDir::Cache::pkgcache \"\";\nDir::Cache::srcpkgcache \"\";\n",
        root.display()
    );
    node.write("/apt.conf", &settings);
    let candidate = |package: &str| {
        let mut apt = Command::new("apt-cache");
        let output = apt
            .env("APT_CONFIG", root.join("apt.conf"))
            .env("LC_ALL", "C")
            .args(["policy", package])
            .output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        text.lines()
            .find_map(|line| line.trim().strip_prefix("Candidate: "))
            .expect(&text)
            .to_owned()
    };
    let priority = || {
        let mut facts = Facts::default();
        apt::gather(&node.host, &mut facts);
        facts.nvidia_repo_pin_priority
    };
    assert_eq!(
        (candidate("libnvidia-compute").as_str(), priority()),
        ("580", Seen::Is(100))
    );
    assert_eq!(candidate("cuda-compiler-12-9"), "12.9");
    fs::remove_file(node.host.path(PIN)).unwrap();
    assert_eq!(
        (candidate("libnvidia-compute").as_str(), priority()),
        ("615", Seen::Is(600))
    );
}
