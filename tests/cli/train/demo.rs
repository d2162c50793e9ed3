//! `crucible demo`.

use super::*;

#[test]
fn it_leaves_its_files_in_one_folder_and_can_be_run_again() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        let ran = sandbox.run("demo --device cpu --gens 1").succeeds();
        assert!(
            ran.stdout.contains("Open crucible-demo/report.html"),
            "{}",
            ran.stdout
        );
        assert_eq!(names_in(&sandbox, "."), ["crucible-demo"]);
        assert_eq!(
            names_in(&sandbox, "crucible-demo"),
            [
                "champ.bin",
                "demo.state",
                "demo.state.record.json",
                "exam.tsv",
                "gens.tsv",
                "report.html"
            ]
        );
    }
}

#[test]
fn it_spares_another_runs_files() {
    let sandbox = Sandbox::new();
    sandbox.write("run/champ.bin", "precious");
    assert_refused(
        sandbox.run("demo --dir run"),
        1,
        "holds another run's files",
    );
    assert_eq!(names_in(&sandbox, "run"), ["champ.bin"]);
}

#[test]
#[ignore = "takes under a minute of CPU"]
fn it_learns() {
    let sandbox = Sandbox::new();
    sandbox.run("demo").succeeds();
    let wins: f64 = rows(&sandbox, "crucible-demo/exam.tsv")[0][1]
        .parse()
        .unwrap();
    assert!(wins > 0.8, "{wins}");
}
