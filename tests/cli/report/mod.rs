//! `crucible report`: what it finds in files here, and what its page does in `browser`.
#![allow(clippy::unwrap_used)]

mod browser;
mod chromium;
mod findings;

use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::common::{Sandbox, data};

const HEADER: &str = "gen\tbest\tmean\tplay_s\tsteps_per_s\tnet_gflops\thall\t\
    yard_win\tyard_draw\tyard_loss\tladder_score\tladder_top\n";

/// A gens file whose wins rise to 0.9 at its end, at a million tank-steps a second.
fn rising_gens(generations: u32) -> String {
    let mut table = HEADER.to_owned();
    for number in 0..generations {
        let won = 0.9 * f64::from(number + 1) / f64::from(generations);
        let (best, lost) = (won + f64::from(number % 7) / 10.0, 1.0 - won);
        let measured = format!("{won:.4}\t0\t{lost:.4}\t0.25\t0.125");
        writeln!(
            table,
            "{number}\t{best:.4}\t-1\t0.5\t1000000\t4.3\t1\t{measured}"
        )
        .unwrap();
    }
    table
}

/// A sandbox whose folder `run` holds what the original program leaves: no record.
fn original_run() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, sample) in [
        ("run/gens.tsv", "seed7-gens.tsv"),
        ("run/champ.bin", "seed7-champion.bin"),
    ] {
        sandbox.write(name, fs::read(data(sample)).unwrap());
    }
    sandbox
}

/// A sandbox with a copy of the committed fleet in `fleet`.
fn fleet() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut copy = std::process::Command::new("cp");
    assert!(
        copy.arg("-R")
            .arg(data("fleet"))
            .arg(sandbox.root())
            .status()
            .unwrap()
            .success()
    );
    sandbox
}

/// Writes `report.html`, and gives the data embedded in it.
#[track_caller]
fn report(sandbox: &Sandbox, words: &str) -> Value {
    let ran = sandbox.run(&format!("report {words}")).succeeds();
    assert_eq!(ran.stdout, "");
    let page = sandbox.text("report.html");
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// One field of each of a list's items.
fn each(list: &Value, field: &str) -> Value {
    items(list).iter().map(|item| item[field].clone()).collect()
}
