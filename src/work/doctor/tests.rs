//! Machines that the cases in `tests/data/cases` do not cover, each a change to a sound one.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::Cause::*;
use super::*;
use crate::formats::testing::{damaged, seeded};
use crate::work::node::{Wishes, plan};

const KEPLER: &str = "10de:102d";
const PASCAL: &str = "10de:1b06";
const ADA: &str = "10de:2805";
const BLACKWELL: &str = "10de:2b85";

fn machine(cards: &[&str], changes: Value) -> Value {
    let cards: Vec<Value> = cards.iter().map(|id| json!({"pci_id": id})).collect();
    let mut facts = json!({
        "os": {"id": "ubuntu", "version": "24.04"},
        "cards": cards,
        "driver": driver("580.178.04", "proprietary"),
        "toolkit": "12.9.86",
        "gcc": "13.3.0",
    });
    for (name, value) in changes.as_object().unwrap() {
        facts[name] = value.clone();
    }
    json!({"facts": facts})
}

fn driver(version: &str, flavour: &str) -> Value {
    json!({"kernel_module": version, "flavour": flavour, "libcuda": version})
}

fn unloaded(libcuda: Option<&str>) -> Value {
    json!({"kernel_module": null, "flavour": null, "libcuda": libcuda})
}

fn examine(cards: &[&str], changes: Value) -> Diagnosis {
    diagnose(&Facts::parse(&machine(cards, changes).to_string()).unwrap())
}

#[track_caller]
fn finds(cause: Cause, mention: &str, cards: &[&str], changes: Value) {
    let Diagnosis { verdict, findings } = examine(cards, changes);
    let expected = match cause {
        Healthy => Verdict::Sound,
        CouldNotTell => Verdict::CouldNotTell,
        _ => Verdict::Broken,
    };
    assert_eq!(
        (findings[0].cause, verdict),
        (cause, expected),
        "{findings:#?}"
    );
    assert!(findings[0].to_string().contains(mention), "{}", findings[0]);
}

#[test]
fn a_module_must_fit_every_card() {
    finds(Healthy, "4060 Ti", &[PASCAL, ADA], json!({}));
    finds(CardsNeedDifferentModules, "470", &[ADA, KEPLER], json!({}));
    finds(WrongModuleFlavour, "open module", &[BLACKWELL], json!({}));
    finds(DriverTooNewForCard, "470", &[KEPLER], json!({}));
    finds(
        DriverTooNewForCard,
        "580",
        &[ADA, PASCAL],
        json!({"driver": driver("595.71.05", "open")}),
    );
    finds(
        DriverTooOldForCard,
        "570",
        &[BLACKWELL],
        json!({"driver": driver("550.90.07", "open")}),
    );
    let on_disk = json!({"driver": unloaded(Some("580.65.06")), "installed_flavour": "Open", "secure_boot": true});
    finds(WrongModuleFlavour, "proprietary", &[PASCAL], on_disk);
    finds(CardTooOld, "Fermi", &["10de:0a65"], json!({}));
}

#[test]
fn a_missing_module_has_one_reason() {
    let missing = |more: Value| {
        let mut changes = json!({"driver": unloaded(Some("580.65.06")), "kernel": "6.8.0-2"});
        changes
            .as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        changes
    };
    finds(ModuleNotLoaded, "modprobe", &[ADA], missing(json!({})));
    finds(
        ModuleMissingForKernel,
        "6.8.0-2",
        &[ADA],
        missing(json!({"secure_boot": true, "module_built_for": ["6.8.0-1"]})),
    );
    finds(
        ModuleMissingForKernel,
        "headers",
        &[ADA],
        missing(json!({"kernel_headers_installed": false})),
    );
    finds(
        SecureBootRejectsModule,
        "mokutil",
        &[ADA],
        missing(json!({"secure_boot": true})),
    );
    finds(
        ModuleNotLoaded,
        "reboot",
        &[ADA],
        missing(json!({"secure_boot": true, "module_signer": "Canonical Ltd."})),
    );
    finds(
        DriverNotInstalled,
        "580",
        &[PASCAL],
        json!({"driver": unloaded(None), "secure_boot": true}),
    );
}

#[test]
fn a_reboot_is_advised_only_where_it_helps() {
    let mixed = |library: &str, installed: &str| json!({"driver": {"kernel_module": "580.65.06", "libcuda": library}, "installed_module": installed});
    finds(
        DriverLibraryMismatch,
        "reboot to load",
        &[PASCAL],
        mixed("580.178.04", "580.178.04"),
    );
    finds(
        DriverLibraryMismatch,
        "will not mend",
        &[PASCAL],
        mixed("575.51.03", "580.65.06"),
    );
    finds(
        DriverTooNewForCard,
        "595",
        &[PASCAL],
        mixed("595.71.05", "595.71.05"),
    );
    let findings = examine(&[PASCAL], mixed("580.65.06", "595.71.05")).findings;
    assert_eq!(
        (findings[1].cause, findings[1].severity),
        (DriverTooNewForCard, Severity::Warning)
    );
    let compatible = json!({"driver": {"kernel_module": "535.54.03", "libcuda": "580.65.06"}, "libcuda_works": true, "toolkit": "13.0"});
    finds(Healthy, "13.0", &["10de:2330"], compatible);
}

#[test]
fn wsl_needs_no_module() {
    let wsl = |windows: &str| json!({"wsl": true, "windows_driver": windows, "driver": unloaded(Some("wsl"))});
    finds(Healthy, "582.16", &[PASCAL], wsl("582.16"));
    finds(DriverTooNewForCard, "Windows", &[PASCAL], wsl("591.44"));
    let linux = json!({"wsl": true, "driver": unloaded(Some("580.65.06")), "cuda_error": 100});
    finds(LinuxDriverUnderWsl, "/usr/lib/wsl/lib", &[ADA], linux);
}

#[test]
fn a_toolkit_must_fit_card_driver_compiler_and_library() {
    finds(
        ToolkitTooNewForCard,
        "12.9",
        &[PASCAL],
        json!({"toolkit": "13.0", "driver": driver("570.26", "proprietary")}),
    );
    finds(
        ToolkitTooOldForCard,
        "11.8",
        &[ADA],
        json!({"toolkit": "11.7", "gcc": 11}),
    );
    finds(
        Healthy,
        "11.7",
        &[ADA],
        json!({"toolkit": "11.7", "gcc": 11, "code": "ptx"}),
    );
    finds(
        DriverTooOldForToolkit,
        "525.60.13",
        &[PASCAL],
        json!({"driver": driver("470.256.02", "proprietary")}),
    );
    finds(Healthy, "580", &[PASCAL], json!({"code": "ptx"}));
    finds(
        PtxTooNewForDriver,
        "615",
        &[ADA],
        json!({"toolkit": "13.4", "cuda_error": 222}),
    );
    finds(
        GccTooNew,
        "g++-14",
        &[PASCAL],
        json!({"gcc": "15.2.0", "glibc": "2.43"}),
    );
    finds(
        GlibcTooNew,
        "13.2",
        &[ADA],
        json!({"toolkit": "13.1", "glibc": "2.42"}),
    );
    finds(
        Healthy,
        "12.9",
        &[PASCAL],
        json!({"glibc": "2.42", "toolkit_headers_patched": true}),
    );
    finds(
        Healthy,
        "CPU",
        &[],
        json!({"gcc": "16", "driver": unloaded(Some("stub"))}),
    );
}

#[test]
fn an_error_code_gives_way_to_the_toolkit_that_caused_it() {
    let dropped = json!({"toolkit": "13.0", "cuda_error": 209});
    finds(ToolkitTooNewForCard, "12.9", &[PASCAL], dropped);
    let early =
        json!({"toolkit": "12.6", "driver": driver("570.133.07", "open"), "cuda_error": 209});
    finds(ToolkitTooOldForCard, "12.8", &[BLACKWELL], early);
    let ahead =
        json!({"toolkit": "13.0", "driver": driver("535.104.05", "open"), "cuda_error": 35});
    finds(DriverTooOldForToolkit, "580", &[ADA], ahead);
    finds(CudaError, "209", &[ADA], json!({"cuda_error": 209}));
    let unrelated = json!({"toolkit": "13.0", "cuda_error": 999});
    finds(CudaError, "nvidia_uvm", &[PASCAL], unrelated);
}

#[test]
fn a_module_on_disk_is_not_called_missing() {
    let refused = |flavour: Option<&str>, line: &str| {
        json!({
            "driver": {"kernel_module": null, "flavour": flavour, "libcuda": "580.65.06"},
            "installed_module": "580.65.06",
            "kernel_headers_installed": false,
            "secure_boot": true,
            "kernel_cmdline": line,
        })
    };
    finds(SecureBootRejectsModule, "key", &[ADA], refused(None, ""));
    finds(NouveauBound, "add", &[ADA], refused(Some("nouveau"), ""));
    let fallback = refused(Some("nouveau"), "modprobe.blacklist=nova_core,nouveau");
    finds(SecureBootRejectsModule, "key", &[ADA], fallback);
}

#[test]
fn a_fix_does_not_lead_to_another_fault() {
    let old = driver("570.153.02", "open");
    let gcc = json!({"toolkit": "12.8", "gcc": "15", "driver": old});
    finds(GccTooNew, "CUDA 13.0 with driver 580", &[ADA], gcc);
    let both = json!({"gcc": "15", "glibc": "2.42"});
    finds(GccTooNew, "CUDA 13.2", &[ADA], both);
    let early = json!({"driver": driver("550.120", "proprietary")});
    finds(DriverTooOldForCard, "open module", &[BLACKWELL], early);
    let compat = json!({
        "driver": {"kernel_module": "535.129.03", "libcuda": "550.54.15"},
        "ld_library_path": "/usr/local/cuda/lib64:/usr/local/cuda/compat",
    });
    let mut elsewhere = compat.clone();
    elsewhere["libcuda_path"] = json!("/opt/lib/libcuda.so.550.54.15");
    finds(DriverLibraryMismatch, "cuda/compat off", &[ADA], compat);
    finds(DriverLibraryMismatch, "remove /opt/lib", &[ADA], elsewhere);
}

#[test]
fn a_card_that_is_seen_to_fail_is_not_called_sound() {
    let one = json!({"nvidia_smi_lists": [ADA]});
    finds(CardNotListed, "1080 Ti", &[ADA, PASCAL], one);
    let lent = json!({"nvidia_smi_lists": [ADA], "in_container": true});
    finds(Healthy, "4060 Ti", &[ADA, PASCAL], lent);
    let silent = json!({"nvidia_smi_works": false});
    finds(CouldNotTell, "nvidia-smi", &[ADA], silent);
    let wsl = |library: &str| json!({"wsl": true, "windows_driver": "576.52", "driver": unloaded(Some(library))});
    finds(LinuxDriverUnderWsl, "remove", &[ADA], wsl("535.183.01"));
    finds(Healthy, "576.52", &[ADA], wsl("575.57.04"));
}

#[test]
fn what_is_not_known_is_not_guessed() {
    finds(CouldNotTell, "cards", &[], json!({"cards": null}));
    finds(CouldNotTell, "10de:3340", &["10de:3340"], json!({}));
    finds(CouldNotTell, "module", &[ADA], json!({"driver": {}}));
    finds(
        ToolkitTooNewForCard,
        "12.9",
        &[PASCAL],
        json!({"driver": {}, "toolkit": "13.4"}),
    );
}

#[test]
fn whatever_could_undo_a_hold_is_a_warning() {
    let loose = json!({
        "packages": ["cuda-toolkit", "cuda-drivers"],
        "nvidia_repo_pin_priority": 600,
        "release_upgrade_prompt": "lts",
    });
    let Diagnosis { verdict, findings } = examine(&[PASCAL], loose.clone());
    let causes: Vec<Cause> = findings.iter().map(|finding| finding.cause).collect();
    assert_eq!(verdict, Verdict::Sound);
    assert_eq!(
        causes,
        [
            Healthy,
            UnversionedToolkitPackage,
            RepositoryNotPinned,
            DriverFollowsNewest,
            ReleaseUpgradePrompt,
            OsHold,
            DriverHold,
            ToolkitHold
        ]
    );
    assert!(
        findings[5..]
            .iter()
            .all(|hold| hold.message.ends_with("is not in force"))
    );
    assert!(findings[6].fix.contains("June 2028"));
    assert_eq!(examine(&[ADA], loose).findings.len(), 1);
    let held = json!({"packages": ["cuda-drivers"], "apt_holds": ["cuda-drivers"]});
    assert!(
        examine(&[PASCAL], held)
            .findings
            .iter()
            .all(|finding| finding.severity == Severity::Info)
    );
}

fn sample() -> Vec<u8> {
    let more = json!({"kernel": "6.8.0-45-generic", "packages": ["cuda", "nvidia-driver-580-server"], "cuda_error": 803, "glibc": "2.39"});
    machine(&[PASCAL, ADA], more).to_string().into_bytes()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damaged_facts_are_refused_or_judged_and_read_back(bytes in damaged(sample())) {
        if let Ok(facts) = Facts::parse(&String::from_utf8_lossy(&bytes)) {
            let Diagnosis { verdict, findings } = diagnose(&facts);
            prop_assert_eq!(verdict == Verdict::Broken, findings[0].is_error());
            prop_assert!(plan(&facts, &Wishes::default()).map_or(true, |plan| !plan.steps.is_empty()));
            prop_assert_eq!(Facts::parse(&json!({"facts": facts}).to_string()).unwrap(), facts);
        }
    }

    /// The doctor and the build's guard are separate code, and must never disagree.
    #[test]
    fn the_doctor_agrees_with_the_guard(capability in any::<prop::sample::Index>(), toolkit in any::<prop::sample::Index>()) {
        let table = crate::compat::table();
        let (sm, version) = (capability.get(&table.capabilities).sm, &toolkit.get(&table.toolkits).version);
        let findings = examine(&[], json!({"cards": [{"compute_cap": sm.to_string()}], "toolkit": version})).findings;
        let objects = findings.iter().any(|finding| matches!(finding.cause, ToolkitTooNewForCard | ToolkitTooOldForCard));
        prop_assert_eq!(objects, crate::compat::guard::check(version, &[sm]).is_err());
    }
}
