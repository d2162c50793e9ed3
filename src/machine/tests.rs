//! The readers of system files. `tests/cli/doctor` covers the programs that are asked.

use std::fs;

use proptest::prelude::*;
use tempfile::TempDir;

use super::facts::{Flavour, Seen};
use super::*;
use crate::formats::testing::{damaged, seeded};

#[rustfmt::skip]
const FILES: [(&str, &str); 13] = [
    ("/etc/os-release", "ID_LIKE=debian\nID=ubuntu\nVERSION_ID=\"24.04\"\n"),
    ("/proc/sys/kernel/osrelease", "6.8.0-45-generic\n"),
    ("/proc/cmdline", "root=UUID=1 password=secret nouveau.modeset=0\n"),
    ("/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  565.77  Release Build\nGCC version:  gcc version 13.2.0\n"),
    ("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c", "\u{6}\0\0\0\u{1}"),
    ("/sys/bus/pci/devices/0/vendor", "0x10de\n"),
    ("/sys/bus/pci/devices/0/class", "0x030200\n"),
    ("/sys/bus/pci/devices/0/device", "0x2330\n"),
    ("/lib/modules/6.8.0-45-generic/modules.dep", "updates/dkms/nvidia.ko.zst:\n"),
    ("/var/lib/dpkg/status", "Package: cuda\nStatus: hold ok installed\n\nPackage: nvidia-kernel-common-595\nStatus: deinstall ok config-files\n\nPackage: nvidia-kernel-common-565-server\nStatus: install ok installed\n"),
    ("/etc/apt/sources.list", "deb https://developer.download.nvidia.com/compute /\n"),
    ("/etc/apt/preferences", "# low\nPackage: *\nPin: origin developer.download.nvidia.com\nPin-Priority: 100\n"),
    ("/etc/update-manager/release-upgrades", "[DEFAULT]\n#Prompt=never\nprompt = LTS\n"),
];

/// A tree of [`FILES`], each passed through `change`.
fn tree(change: impl Fn(&str) -> String) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, text) in FILES {
        let path = Host::at(root.path()).path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, change(text)).unwrap();
    }
    root
}

fn read(root: &TempDir) -> Facts {
    let host = Host::at(root.path());
    let mut facts = Facts::default();
    os::gather(&host, &mut facts);
    kernel::gather(&host, &mut facts);
    apt::gather(&host, &mut facts);
    cards::gather(&host, None, Vec::new(), &mut facts);
    facts
}

#[test]
fn a_device_file_tells_of_a_card_that_the_bus_hides() {
    let root = tree(str::to_owned);
    fs::remove_dir_all(root.path().join("sys/bus/pci")).unwrap();
    fs::create_dir(root.path().join("dev")).unwrap();
    fs::write(root.path().join("dev/nvidiactl"), "").unwrap();
    assert_eq!(read(&root).cards, Some(Vec::new()));
    fs::write(root.path().join("dev/nvidia3"), "").unwrap();
    let cards = read(&root).cards.unwrap();
    assert_eq!(cards[0].label(), "card behind /dev/nvidia3");
}

#[test]
fn files_give_their_facts_however_they_were_saved() {
    let facts = read(&tree(str::to_owned));
    let driver = facts.driver.clone().unwrap();
    assert_eq!(facts.ubuntu_version(), Some("24.04"));
    assert_eq!(facts.kernel_cmdline.as_deref(), Some("nouveau.modeset=0"));
    assert_eq!(driver.kernel_module.value().unwrap().to_string(), "565.77");
    assert_eq!(
        (driver.flavour, facts.secure_boot),
        (Seen::Is(Flavour::Open), Some(true))
    );
    assert_eq!(facts.cards.as_ref().unwrap()[0].sm(), Some(90));
    assert_eq!(
        facts.module_built_for.as_ref().unwrap(),
        &["6.8.0-45-generic"]
    );
    assert_eq!(
        facts.driver_package_branch,
        Seen::Is("565-server".to_owned())
    );
    assert_eq!(facts.apt_holds.as_ref().unwrap(), &["cuda"]);
    assert_eq!(facts.nvidia_repo_pin_priority, Seen::Is(100));
    assert_eq!(facts.release_upgrade_prompt.as_deref(), Some("lts"));
    assert_eq!(
        read(&tree(|text| format!(
            "\u{feff}{}",
            text.replace('\n', "\r\n")
        ))),
        facts
    );
}

#[test]
fn a_huge_file_is_not_read() {
    let root = TempDir::new().unwrap();
    fs::File::create(root.path().join("huge"))
        .unwrap()
        .set_len(1 << 32)
        .unwrap();
    assert_eq!(Host::at(root.path()).read("/huge"), None);
}

#[test]
fn a_damaged_file_still_gives_facts_that_read_back() {
    let root = tree(str::to_owned);
    let one_damaged = (0..FILES.len())
        .prop_flat_map(|index| (Just(FILES[index]), damaged(FILES[index].1.into())));
    proptest!(seeded(), |(((name, whole), bytes) in one_damaged)| {
        let path = Host::at(root.path()).path(name);
        // Writing over a file makes some file systems wait for the disk.
        let replace = |bytes: &[u8]| fs::remove_file(&path).and_then(|()| fs::write(&path, bytes));
        replace(&bytes).unwrap();
        let facts = read(&root);
        replace(whole.as_bytes()).unwrap();
        let json = serde_json::json!({"facts": facts}).to_string();
        prop_assert_eq!(Facts::parse(&json).unwrap(), facts);
    });
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_upgrade_prompt_always_ends_as_never(bytes in damaged(FILES[12].1.into())) {
        let edited = apt::without_upgrade_prompt(&String::from_utf8_lossy(&bytes));
        prop_assert_eq!(os::setting(&edited, "Prompt"), Some("never"));
    }
}
