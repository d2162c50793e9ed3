use std::fs;
use std::path::Path;
use std::process::Command;

use super::{json, says, with_fixtures};
use crate::common::{Ran, Sandbox};

#[test]
fn the_cpu_gives_the_shipped_digests_and_agrees_with_burn() {
    let sandbox = with_fixtures();
    let ran = sandbox
        .run("probe --device cpu --record a.json --against burn.json")
        .succeeds();
    for line in [
        "vector add of 1048576 floats: correct\n",
        "matmul 256x256 on the CPU: largest difference from the CPU 1.30e-5 -> ok\n",
        "step   0: loss 1.0000\nstep  50: loss 0.6930\n",
        " s: loss 1.0000 -> 0.0367 -> learning\n",
        "probe passed\n",
        "\nwithin tolerance: ",
    ] {
        says(&ran, 0, line);
    }
    assert_eq!(ran.stderr, "");

    // Only the game's stages may ever change, with the version of its arithmetic.
    let [now, first] =
        ["a.json", "probe.json"].map(|name| json(&sandbox, name)["work"]["probe"].take());
    for stage in 0..3 {
        assert_eq!(
            now["stages"][stage]["sha256"],
            first["stages"][stage]["sha256"]
        );
    }
}

#[test]
fn its_files_are_checked_before_it_starts() {
    let sandbox = with_fixtures();
    for (flags, code, cause) in [
        ("--against none.json", 1, "none.json"),
        ("--against train.json", 2, "crucible verify"),
        ("--record no/a.json", 1, "cannot write no/a.json"),
    ] {
        assert_eq!(
            sandbox
                .run(&format!("probe {flags}"))
                .fails(code, cause)
                .stdout,
            ""
        );
    }
}

/// Builds the source with one piece of text replaced in each of some kernel files.
fn build_with_faults(sandbox: &Sandbox, faults: &[(&str, &str, &str)]) -> Command {
    let mut copy = Command::new("cp");
    copy.current_dir(env!("CARGO_MANIFEST_DIR")).arg("-R");
    copy.args([
        "Cargo.toml",
        "Cargo.lock",
        "build.rs",
        "build",
        "kernels",
        "src",
    ]);
    Ran::of(copy.arg(sandbox.root())).succeeds();
    // Under another name it shares the compiled dependencies, yet leaves the real program alone.
    let rename = ("Cargo.toml", "name = \"crucible\"", "name = \"faulty\"");
    for (file, sound, faulty) in faults.iter().chain([&rename]) {
        let text = sandbox.text(file);
        assert!(text.contains(sound), "{file} no longer holds {sound}");
        sandbox.write(file, text.replacen(sound, faulty, 1));
    }
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("..");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(sandbox.root()).env("CRUCIBLE_SM", "cpu");
    Ran::of(
        cargo
            .args(["build", "--offline", "--target-dir"])
            .arg(&target),
    )
    .succeeds();
    fs::copy(target.join("debug/faulty"), sandbox.path("faulty")).expect("the faulty program");
    let mut faulty = Command::new(sandbox.path("faulty"));
    faulty.current_dir(sandbox.root());
    faulty
}

#[test]
#[ignore = "builds the program again with cargo, which takes a minute"]
fn planted_kernel_faults_are_caught_and_named() {
    let sandbox = Sandbox::new();
    sandbox
        .run("probe --device cpu --record sound.json")
        .succeeds();
    let faults = [
        // One sum in a million is wrong.
        (
            "kernels/probe/probe.h",
            "pair.right[index];",
            "pair.right[index] + (index == 777777);",
        ),
        // A rounding is added: the net learns as well as ever, so only the digest can tell.
        (
            "kernels/probe/net.h",
            "fused(decay, means[index], (",
            "(decay * means[index] + (",
        ),
        // Mutations are a little too large.
        ("kernels/portable/random.h", "* -2.0f)", "* -2.0001f)"),
    ];
    let mut faulty = build_with_faults(&sandbox, &faults);
    let flags = "probe --device cpu --record faulty.json --against sound.json";
    let ran = Ran::of(faulty.args(flags.split(' ')));
    let ran = ran.fails(
        1,
        "computes wrongly, in vector-add, adam, game-int8, game-f32;",
    );
    for text in [
        "floats: WRONG",
        "-> ok",
        "-> learning",
        "different: stage vector-add",
    ] {
        says(&ran, 1, text);
    }
    sandbox
        .run("verify --device cpu faulty.json")
        .fails(1, "stage vector-add");
}
