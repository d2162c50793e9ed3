//! Gathering, from fake trees that hold real programs and a real shared library.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use super::{fake_nvcc, script};
use crate::common::{Ran, Sandbox, data};

const LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";
const KERNEL: &str = "6.8.0-45-generic";

struct Tree(Sandbox);

impl Tree {
    /// Ubuntu with no card.
    fn bare() -> Self {
        let tree = Self(Sandbox::new());
        tree.0
            .write("etc/os-release", "ID=ubuntu\nVERSION_ID=\"24.04\"\n");
        tree.0.write("proc/sys/kernel/osrelease", KERNEL);
        tree.device("00", ["0x8086", "0x1b06", "0x030000"]);
        tree
    }

    /// A sound Pascal node.
    fn pascal() -> Self {
        let tree = Self::bare();
        tree.device("01", ["0x10de", "0x1b06", "0x030000"]);
        tree.device("02", ["0x10de", "0x10ef", "0x040300"]);
        let banner = "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.178.04  Fri May 31 09:35:42 UTC 2026\n";
        tree.0.write("proc/driver/nvidia/version", banner);
        tree.0.write(
            &format!("lib/modules/{KERNEL}/modules.dep"),
            "kernel/nvidia-580srv/nvidia.ko:\n",
        );
        script(
            &tree.0,
            "usr/sbin/modinfo",
            "printf 'version:  580.178.04\\nlicense:  NVIDIA\\n'",
        );
        script(
            &tree.0,
            "usr/bin/nvidia-smi",
            "echo '0x1B0610DE, 580.178.04, NVIDIA GeForce GTX 1080 Ti, 6.1'",
        );
        tree.compiler(13, 39);
        fake_nvcc(&tree.0, "usr/local/cuda/bin/nvcc", "12.9.86");
        tree.driver_library("580.178.04", "return 0");
        tree
    }

    fn device(&self, slot: &str, values: [&str; 3]) {
        for (name, value) in ["vendor", "device", "class"].into_iter().zip(values) {
            self.0
                .write(&format!("sys/bus/pci/devices/{slot}/{name}"), value);
        }
    }

    fn compiler(&self, gcc: u32, glibc: u32) {
        let macros = format!(
            "'__GNUC__ {gcc}' '__GNUC_MINOR__ 3' '__GNUC_PATCHLEVEL__ 0' '__GLIBC__ 2' '__GLIBC_MINOR__ {glibc}'"
        );
        script(
            &self.0,
            "usr/bin/gcc",
            &format!("printf '#define %s\\n' {macros}"),
        );
    }

    /// Builds a library whose `cuInit` has the body `init`.
    fn library(&self, name: &str, init: &str) {
        self.0.write(name, "");
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", &format!("-DINIT={init}"), "-o"]);
        Ran::of(compiler.arg(self.0.path(name)).arg(data("fake-libcuda.c"))).succeeds();
    }

    fn driver_library(&self, version: &str, init: &str) {
        self.library(&format!("{LIBRARIES}/libcuda.so.{version}"), init);
        let link = self.0.path(&format!("{LIBRARIES}/libcuda.so.1"));
        let _ = fs::remove_file(&link);
        symlink(format!("libcuda.so.{version}"), link).expect("a link");
    }

    fn remove(&self, folder: &str) {
        fs::remove_dir_all(self.0.path(folder)).expect(folder);
    }

    /// The report, whose first finding must have this `cause`.
    #[track_caller]
    fn shows(&self, cause: &str, variables: &[(&str, &str)]) -> Value {
        let mut command = self.0.command("doctor --json --root .");
        command
            .env_clear()
            .env("PATH", "/usr/bin")
            .envs(variables.iter().copied());
        let report = super::json(&Ran::of(&mut command));
        assert_eq!(report["findings"][0]["cause"], cause, "{report:#}");
        report
    }
}

#[test]
fn a_machine_with_no_card_is_sound_and_one_with_no_bus_is_unknown() {
    let tree = Tree::bare();
    let report = tree.shows("healthy", &[]);
    assert_eq!(
        (&report["ok"], &report["facts"]["cards"]),
        (&json!(true), &json!([]))
    );
    tree.remove("sys");
    tree.shows("could-not-tell", &[]);
}

#[test]
fn a_sound_node_gives_every_fact() {
    let facts = Tree::pascal().shows("healthy", &[])["facts"].take();
    assert_eq!(
        facts["cards"],
        json!([{"pci_id": "10de:1b06", "name": "NVIDIA GeForce GTX 1080 Ti", "compute_cap": "6.1"}])
    );
    assert_eq!(
        facts["driver"],
        json!({"kernel_module": "580.178.04", "flavour": "proprietary", "libcuda": "580.178.04"})
    );
    let names = [
        "installed_module",
        "installed_flavour",
        "toolkit",
        "gcc",
        "glibc",
    ];
    assert_eq!(
        names.map(|name| &facts[name]),
        ["580.178.04", "proprietary", "12.9.86", "13.3.0", "2.39"]
    );
}

#[test]
fn the_libcuda_that_would_load_is_the_one_judged() {
    let tree = Tree::pascal();
    // A stub wins even from the end of the path, by its name.
    tree.library("opt/cuda/libcuda.so", "return 34");
    tree.shows(
        "stub-libcuda",
        &[("LD_LIBRARY_PATH", &format!("/{LIBRARIES}:/opt/cuda"))],
    );
    tree.shows("libcuda-not-found", &[("IN_NIX_SHELL", "impure")]);
    tree.driver_library("580.200.01", "return 803");
    tree.shows("driver-library-mismatch", &[]);
    tree.driver_library("580.178.04", "return 100");
    let report = tree.shows("cuda-error", &[("CUDA_VISIBLE_DEVICES", "")]);
    assert!(
        report["findings"][0]
            .to_string()
            .contains("CUDA_VISIBLE_DEVICES")
    );
    tree.0
        .write(&format!("{LIBRARIES}/libcuda.so.1"), "cut short");
    tree.shows("libcuda-broken", &[]);
}

#[test]
fn a_crashing_libcuda_is_a_finding() {
    let tree = Tree::pascal();
    tree.driver_library("580.178.04", "return *(volatile int *)0");
    assert_eq!(
        tree.shows("libcuda-broken", &[])["facts"]["libcuda_failure"],
        "crashes"
    );
}

#[test]
fn a_hung_driver_is_a_finding() {
    let tree = Tree::pascal();
    tree.driver_library("580.178.04", "return pause()");
    // It stops itself, so that it has no child to outlive the test.
    script(&tree.0, "usr/bin/nvidia-smi", "kill -STOP $$");
    let facts = tree.shows("libcuda-broken", &[])["facts"].take();
    assert_eq!(
        (&facts["libcuda_failure"], &facts["nvidia_smi_hangs"]),
        (&json!("hangs"), &json!(true))
    );
}

#[test]
fn an_absent_module_is_traced_to_its_cause() {
    let tree = Tree::pascal();
    tree.remove("proc/driver");
    tree.driver_library("580.178.04", "return 100");
    script(&tree.0, "usr/bin/nvidia-smi", "exit 9");
    tree.shows("module-not-loaded", &[]);
    tree.0.write(
        "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c",
        [6, 0, 0, 0, 1],
    );
    tree.shows("secure-boot-rejects-module", &[]);
    symlink(
        "../../drivers/nouveau",
        tree.0.path("sys/bus/pci/devices/01/driver"),
    )
    .unwrap();
    assert_eq!(
        tree.shows("nouveau-bound", &[])["facts"]["driver"]["flavour"],
        "nouveau"
    );
    tree.0.write(
        &format!("lib/modules/{KERNEL}/modules.dep"),
        "kernel/nvidiafb.ko:\n",
    );
    tree.shows("module-missing-for-kernel", &[]);
}

#[test]
fn wsl_has_its_card_from_nvidia_smi() {
    let tree = Tree::bare();
    tree.0.write("dev/dxg", "");
    tree.library("usr/lib/wsl/lib/libcuda.so.1", "return 0");
    // An old nvidia-smi, which knows no capability.
    let answer = "case $1 in *compute_cap*) exit 2;; esac; echo '0x1F0810DE, 472.12, NVIDIA GeForce RTX 2060'";
    script(&tree.0, "usr/lib/wsl/lib/nvidia-smi", answer);
    let report = tree.shows("healthy", &[]);
    assert_eq!(
        report["findings"][0]["message"],
        "driver 472.12 serves the NVIDIA GeForce RTX 2060 (compute 7.5)"
    );
}

#[test]
fn a_toolkit_is_judged_by_its_own_headers() {
    let tree = Tree::pascal();
    let header = "usr/local/cuda/include/crt/math_functions.h";
    tree.compiler(14, 41);
    tree.0.write(header, "double cospi(double x);\n");
    tree.shows("glibc-too-new", &[]);
    tree.0.write(
        header,
        "double cospi(double x) noexcept (true);\ndouble rsqrt(double x);\n",
    );
    tree.shows("healthy", &[]);
    tree.compiler(14, 42);
    tree.shows("glibc-too-new", &[]);
    tree.shows("nvcc-broken", &[("NVCC", "/nowhere/nvcc")]);
}
