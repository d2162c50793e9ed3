//! `node plan`. `apply` is tested on a throwaway root, in `src/work/node/tests.rs`.

use serde_json::{Value, json};

use crate::common::{Ran, Sandbox, data};

const PASCAL: &str = "10de:1b06";
const ADA: &str = "10de:2805";
const BLACKWELL: &str = "10de:2b85";

/// The plan for a machine with no driver, unless `facts` give it one.
fn plan(release: &str, cards: &[&str], mut facts: Value, variables: &[(&str, &str)]) -> Ran {
    let sandbox = Sandbox::new();
    facts["os"] = json!({"id": "ubuntu", "version": release});
    facts["cards"] = cards.iter().map(|id| json!({"pci_id": id})).collect();
    sandbox.write("facts.json", json!({"facts": facts}).to_string());
    let mut command = sandbox.command("node plan --from facts.json");
    Ran::of(
        command
            .env_remove("DRIVER")
            .env_remove("CUDA")
            .envs(variables.iter().copied()),
    )
}

#[track_caller]
fn in_order(ran: Ran, parts: &[&str]) -> String {
    let text = ran.succeeds().stdout;
    parts.iter().fold(text.as_str(), |rest, part| {
        rest.split_once(part)
            .unwrap_or_else(|| panic!("no {part:?} in {text}"))
            .1
    });
    text
}

#[test]
fn each_release_gets_its_own_driver_keyring_and_toolkit() {
    let held = [
        "Pin-Priority: 100",
        "Prompt=never",
        "apt-get update",
        "nvidia-headless-no-dkms-580-server",
        "ubuntu2404",
        "d2a6b11c",
        "cuda-compiler-12-9",
        "probe",
    ];
    in_order(plan("24.04", &[ADA, PASCAL], json!({}), &[]), &held);
    let current = [
        "linux-modules-nvidia-595-server-generic\n",
        "ubuntu2604",
        "f7f474b5",
        "cuda-compiler-13-4",
    ];
    let text = in_order(plan("26.04", &[ADA], json!({}), &[]), &current);
    assert!(
        !text.contains("Prompt") && !text.contains("cuda-toolkit"),
        "{text}"
    );
}

#[test]
fn the_module_package_follows_the_card_and_the_kernel() {
    let module = |card: &str, facts: Value, package: &str| {
        in_order(plan("24.04", &[card], facts, &[]), &[package])
    };
    module(
        ADA,
        json!({"kernel": "6.8.0-45-generic"}),
        "nvidia-580-server-generic\n",
    );
    module(
        ADA,
        json!({"kernel": "7.0.0-38-generic"}),
        "nvidia-580-server-generic-hwe-24.04\n",
    );
    module(
        ADA,
        json!({"kernel": "6.14.0-1010-aws"}),
        "nvidia-580-server-aws\n",
    );
    module(
        ADA,
        json!({"kernel": "6.8.0-45-generic", "packages": ["linux-image-virtual-hwe-24.04"]}),
        "server-generic-hwe-24.04\n",
    );
    module(
        ADA,
        json!({"packages": ["nvidia-kernel-common-570", "nvidia-dkms-570-open"]}),
        "no-dkms-570-open nvidia-utils-570 linux-headers-generic\n",
    );
    module(BLACKWELL, json!({}), "nvidia-580-server-open-generic\n");
}

#[test]
fn driver_and_toolkit_can_be_chosen_and_an_installed_driver_is_kept() {
    let wishes = [("DRIVER", "595-server"), ("CUDA", "13-4")];
    in_order(
        plan("24.04", &[ADA], json!({}), &wishes),
        &["nvidia-utils-595-server", "cuda-compiler-13-4"],
    );
    let installed = json!({"packages": ["nvidia-kernel-common-580"]});
    in_order(
        plan("24.04", &[ADA], installed, &wishes),
        &["580 is installed and is kept", "nvidia-utils-580 "],
    );
    let by_hand = in_order(
        plan(
            "24.04",
            &[ADA],
            json!({"installed_module": "590.44.01"}),
            &[],
        ),
        &["is kept"],
    );
    assert!(!by_hand.contains("nvidia-utils"), "{by_hand}");
}

#[test]
fn an_impossible_pair_is_refused_before_any_step() {
    let refused =
        |release: &str, cards: &[&str], facts: Value, variables: &[(&str, &str)], cause: &str| {
            assert_eq!(
                plan(release, cards, facts, variables)
                    .fails(1, cause)
                    .stdout,
                ""
            );
        };
    refused(
        "26.04",
        &[ADA, PASCAL],
        json!({}),
        &[],
        "install Ubuntu 24.04",
    );
    refused("22.04", &[ADA], json!({}), &[], "not ubuntu 22.04");
    refused("24.04", &[], json!({}), &[], "no NVIDIA card");
    refused(
        "24.04",
        &["10de:102d"],
        json!({}),
        &[],
        "older than Maxwell",
    );
    refused("24.04", &["10de:3340"], json!({}), &[], "unknown");
    refused(
        "24.04",
        &[PASCAL, BLACKWELL],
        json!({}),
        &[],
        "only one can be loaded",
    );
    refused("24.04", &[ADA], json!({"wsl": true}), &[], "WSL2");
    refused(
        "24.04",
        &[PASCAL],
        json!({"packages": ["nvidia-kernel-common-595"]}),
        &[],
        "remove the installed driver 595",
    );
    refused(
        "24.04",
        &[PASCAL],
        json!({}),
        &[("CUDA", "13-4")],
        "keep CUDA 12 on this card (CUDA=12-9)",
    );
    refused(
        "24.04",
        &[PASCAL],
        json!({}),
        &[("DRIVER", "595-server")],
        "last branch is 580",
    );
    refused(
        "24.04",
        &[PASCAL],
        json!({}),
        &[("DRIVER", "580-open")],
        "open kernel module",
    );
    refused(
        "24.04",
        &[ADA],
        json!({}),
        &[("DRIVER", "570"), ("CUDA", "13.4")],
        "too old",
    );
    refused("26.04", &[ADA], json!({}), &[("CUDA", "12-9")], "gcc 15");
    refused(
        "24.04",
        &[ADA],
        json!({}),
        &[("DRIVER", "580; reboot")],
        "no driver branch",
    );
    refused(
        "24.04",
        &[ADA],
        json!({}),
        &[("CUDA", "12-7")],
        "no toolkit",
    );
}

#[test]
fn a_nix_node_needs_no_repository() {
    let sandbox = Sandbox::new();
    let case = data("cases/healthy-4060ti-595-cuda13.4.json");
    sandbox.write("facts.json", std::fs::read(case).unwrap());
    let text = in_order(
        sandbox.run("node plan --no-toolkit --from facts.json"),
        &["nvidia-utils-595-server"],
    );
    assert!(!text.contains("cuda"), "{text}");
}
