//! Files and sizes that cannot work are refused in one sentence, before any `#` line.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use super::*;

const OUTPUT_FLAGS: [&str; 5] = ["--save", "--out", "--export", "--exam", "--record"];

fn tiny(sandbox: &Sandbox, flags: &str) -> Ran {
    sandbox.run(&format!("{TINY} {flags}"))
}

#[test]
fn an_output_with_nowhere_to_go() {
    let sandbox = Sandbox::new();
    sandbox.write("folder/file", "");
    std::os::unix::fs::symlink("loop", sandbox.path("loop")).unwrap();
    for flag in OUTPUT_FLAGS {
        for path in ["missing/a", "folder", "new/", "folder/file/a", "loop"] {
            assert_refused(
                tiny(&sandbox, &format!("{flag} {path}")),
                1,
                &format!("cannot write {path}: "),
            );
        }
    }
    assert_eq!(names_in(&sandbox, "."), ["folder", "loop"]);
}

#[test]
fn a_read_only_folder_or_file() {
    const NOBODY: u32 = 65534;
    let sandbox = Sandbox::new();
    sandbox.write("folder/a", "");
    sandbox.write("file", "");
    for (name, mode) in [(".", 0o777), ("folder", 0o555), ("file", 0o444)] {
        fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
    }
    // Root may write anywhere, and another user may be unable to reach root's build.
    let is_root = rustix::process::geteuid().is_root();
    if is_root {
        let copied = Command::new("cp")
            .arg(PROGRAM)
            .arg(sandbox.path("program"))
            .status();
        assert!(copied.unwrap().success());
    }
    for flag in OUTPUT_FLAGS {
        for path in ["folder/b", "file"] {
            let mut command = Command::new(if is_root { "./program" } else { PROGRAM });
            command
                .args(TINY.split_whitespace())
                .args([flag, path])
                .current_dir(sandbox.root());
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            assert_refused(Ran::of(&mut command), 1, "a place that you may write to");
        }
    }
    fs::set_permissions(sandbox.path("folder"), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn an_output_that_would_destroy_another_file() {
    let sandbox = stocked();
    for flags in [
        "--save a --export ./a",
        "--load seed7.state --export seed7.state",
        "--ladder seed7.bin --exam seed7.bin",
        "--save a --out a.record.json",
    ] {
        assert_refused(tiny(&sandbox, flags), 2, "give each a file of its own");
    }
    sandbox.write("notes.txt", "Not a table\n");
    assert_refused(
        tiny(&sandbox, "--out notes.txt"),
        1,
        "not a table of generations",
    );
    assert_eq!(sandbox.text("notes.txt"), "Not a table\n");
}

#[test]
fn a_state_that_is_short_corrupt_or_lying() {
    let sandbox = stocked();
    sandbox.train("--save good.state");
    let (good, original) = (sandbox.read("good.state"), sandbox.read("seed7.state"));
    let with = |bytes: &[u8], place: usize, new: &[u8]| {
        [&bytes[..place], new, &bytes[place + new.len()..]].concat()
    };
    for (bytes, cause) in [
        (good[..good.len() / 2].to_vec(), "that its header promises"),
        (good[..good.len() - 1].to_vec(), "not a whole trailer"),
        (with(&good, 5000, &[good[5000] ^ 1]), "checksum"),
        (
            with(&good, 8, &i32::MAX.to_le_bytes()),
            "claims 2147483647 individuals",
        ),
        (
            with(&good, 20, &5u32.to_le_bytes()),
            "claims 5 nets in the hall",
        ),
        (with(&good, 0, b"3urc"), "the WORLD game"),
        (with(&original, 4000, &f32::NAN.to_le_bytes()), "NaN"),
    ] {
        sandbox.write("bad.state", &bytes);
        assert_refused(
            sandbox.run("--elite 1 --load bad.state --save bad.state"),
            1,
            cause,
        );
        assert!(sandbox.read("bad.state") == bytes);
    }
    for (flags, code, cause) in [
        ("--load missing", 1, "cannot load missing: No such file"),
        ("--load /dev/zero", 1, "not an ordinary file"),
        (
            "--load good.state --pop 32",
            1,
            "saved with --pop 16, not 32",
        ),
        ("--load good.state --cap 5", 1, "saved with --cap 4, not 5"),
        (
            "--load good.state --gens 2147483647",
            1,
            "use a smaller --gens",
        ),
        ("--load good.state --elite 17", 2, "--elite"),
    ] {
        assert_refused(sandbox.run(flags), code, cause);
    }
    sandbox.train("--hidden 48 --save wide.state");
    assert_refused(
        tiny(&sandbox, "--load wide.state --hidden 32"),
        1,
        "use --hidden 48",
    );
}

#[test]
#[ignore = "saves many large states, and needs Linux's ulimit -v"]
fn a_run_that_is_let_start_has_the_memory_to_save() {
    let sandbox = Sandbox::new();
    let mut codes = Vec::new();
    for megabytes in (50..=290).step_by(20) {
        let limit = format!("ulimit -v {megabytes}000");
        let ran = limited(&sandbox, &limit, "--gens 1 --cap 2500 --save /dev/null");
        codes.push(ran.code);
        if ran.code != Some(0) {
            assert_refused(ran, 1, "crucible: ");
        }
    }
    assert!(codes.contains(&Some(0)) && codes.contains(&Some(1)));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces ulimit -v")]
fn a_size_that_cannot_fit_in_memory() {
    const ONE_GIGABYTE: &str = "ulimit -v 1000000";
    let sandbox = stocked();
    assert_refused(
        limited(&sandbox, ONE_GIGABYTE, "--pop 1000000 --hidden 64"),
        1,
        "use a smaller --pop",
    );
    assert_refused(
        limited(&sandbox, ONE_GIGABYTE, "--pop 100000"),
        1,
        "use a smaller --pop",
    );

    // A file with holes is as long as its header says.
    let mut header = sandbox.read("seed7.state")[..24].to_vec();
    header[8..12].copy_from_slice(&1_000_000u32.to_le_bytes());
    sandbox.write("huge.state", header);
    let huge = File::options()
        .write(true)
        .open(sandbox.path("huge.state"))
        .unwrap();
    huge.set_len(24 + 1_000_002 * NET_BYTES as u64).unwrap();
    assert_refused(
        limited(
            &sandbox,
            ONE_GIGABYTE,
            "--load huge.state --pop 1000000 --cap 2",
        ),
        1,
        "GB of memory",
    );
}
