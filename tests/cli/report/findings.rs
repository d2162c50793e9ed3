//! What a report makes of the files that it is given.

use std::fs;

use serde_json::{Value, json};

use super::{HEADER, each, fleet, items, original_run, report, rising_gens};
use crate::common::Sandbox;

fn has_note(report: &Value, words: &str) -> bool {
    items(&report["notes"])
        .iter()
        .any(|note| note.as_str().unwrap().contains(words))
}

#[test]
fn the_originals_ten_columns_are_charted_and_their_toolchain_is_unknown() {
    let sandbox = original_run();
    let report = report(&sandbox, "run/gens.tsv");
    let island = &report["islands"][0];
    assert_eq!(
        island["rows"],
        sandbox.text("run/gens.tsv").lines().count() - 1
    );
    assert_eq!(
        island["curves"]["best"][0],
        json!([0, 0, 4.4399, 4.4399, 4.4399])
    );
    assert_eq!(island["curves"]["speed"][0][2], 2.5723e9);
    assert_eq!(island["curves"]["yardstick"][0][0], 9);
    assert_eq!(island["curves"]["ladder"], json!([]));
    assert_eq!(report["origins"]["toolchains"], json!([]));
    assert_eq!(
        report["origins"]["unrecorded"][0]["generations"],
        island["generations"]
    );
    assert!(has_note(&report, "--champion"));
}

#[test]
fn the_same_files_give_the_same_page() {
    let [one, other] = [original_run(), original_run()].map(|sandbox| {
        report(&sandbox, &format!("'{}'", sandbox.path("run").display()));
        sandbox.read("report.html")
    });
    assert!(one == other);
}

#[test]
fn each_gens_file_of_a_folder_is_a_line_and_other_files_are_passed_over() {
    let sandbox = Sandbox::new();
    let as_windows_saves = format!(
        "\u{feff}\r\n{}",
        rising_gens(4).to_uppercase().replace('\n', "\r\n")
    );
    sandbox.write("runs/one.tsv", rising_gens(4));
    sandbox.write("runs/two.TSV", as_windows_saves);
    sandbox.write("runs/unborn.tsv", HEADER);
    sandbox.write("runs/prices.tsv", "item\tprice\n");
    sandbox.write("runs/editor.json", "{}");
    let report = report(&sandbox, "runs");
    let islands = &report["islands"];
    assert_eq!(
        each(islands, "name"),
        json!(["one.tsv", "two.TSV", "unborn.tsv"])
    );
    assert_eq!(each(islands, "tankSteps"), json!([2e6, 2e6, 0.0]));
    assert_eq!(islands[0]["curves"], islands[1]["curves"]);
    assert_eq!(islands[0]["yardstick"], json!([0.9, 0.0, 0.1]));
    assert!(has_note(&report, "unborn.tsv holds no generations"));
    assert!(!has_note(&report, "editor.json"));
}

#[test]
fn two_hundred_thousand_generations_make_a_small_page() {
    let sandbox = Sandbox::new();
    sandbox.write("gens.tsv", rising_gens(200_000));
    let report = report(&sandbox, "gens.tsv");
    assert_eq!(report["islands"][0]["generations"], json!([0, 199_999]));
    assert!(sandbox.read("report.html").len() < 250_000);
}

#[test]
fn replays_obey_the_rules_of_the_game() {
    let report = report(&original_run(), "run");
    let duels = items(&report["contenders"][0]["matches"][0]["duels"]);
    let won = duels.iter().filter(|duel| duel["outcome"] == "won").count();
    assert!(
        won >= 3,
        "a net that wins 0.82 of its duels won {won} of {}",
        duels.len()
    );
    let number = |value: &Value| value.as_f64().unwrap();
    let mut sightings = 0;
    for duel in duels {
        let frames = items(&duel["frames"]);
        let alive = [0, 1].map(|side| frames.last().unwrap()[0][side][3] != 0);
        assert_eq!(duel["outcome"] == "won", alive == [true, false]);
        assert_eq!(duel["outcome"] == "lost", alive == [false, true]);
        for frame in frames {
            let [own, foe] = [0, 1].map(|side| [0, 1, 2].map(|part| number(&frame[0][side][part])));
            for ray in (0..12).filter(|ray| frame[2].as_u64().unwrap() >> ray & 1 == 1) {
                let (sin, cos) = (own[2] + 30.0 * ray as f64).to_radians().sin_cos();
                let length = number(&frame[1][ray]);
                let reach = (own[0] + length * cos - foe[0]).hypot(own[1] + length * sin - foe[1]);
                assert!(
                    (reach - 1.0).abs() < 0.15,
                    "a ray that sees the foe ends {reach} from it"
                );
                sightings += 1;
            }
        }
    }
    assert!(sightings > 0);
}

#[test]
fn a_record_leads_to_the_champion_the_exam_the_rung_and_the_toolchain() {
    let sandbox = original_run();
    sandbox.train("--out log.tsv --save s.state");
    sandbox.train(
        "--out log.tsv --load s.state --save s.state --record again.json --hidden 48 \
         --ladder run/champ.bin --export best.bin --exam marks.tsv",
    );
    sandbox.train("--seed 2 --out other.tsv --record other.json");
    let report = report(&sandbox, "log.tsv --champion run/champ.bin");
    assert_eq!(report["notes"], json!([]));
    assert_eq!(
        each(&report["contenders"], "name"),
        json!(["champ.bin", "best.bin"])
    );
    let matches = |contender: usize| &report["contenders"][contender]["matches"];
    assert_eq!(
        each(matches(1), "opponent"),
        json!(["yardstick", "champ.bin"])
    );
    assert_eq!(each(matches(0), "mirror"), json!([false, true]));
    assert_eq!(each(matches(1), "mirror"), json!([false, false]));
    let names = [
        "champion vs yardstick",
        "champ.bin vs yardstick",
        "champion vs champ.bin",
    ];
    assert_eq!(each(&report["exam"], "name"), json!(names));

    let record: Value = serde_json::from_str(&sandbox.text("again.json")).unwrap();
    let toolchain = &report["origins"]["toolchains"][0];
    assert!(items(&toolchain["facts"]).contains(&json!(["rustc", record["toolchain"]["rustc"]])));
    assert_eq!(
        each(&toolchain["results"], "digest"),
        json!([record["result"]])
    );
    assert_eq!(each(&toolchain["results"], "generations"), json!([[3, 5]]));
    // The second run replaced the first one's record.
    assert_eq!(
        each(&report["origins"]["unrecorded"], "generations"),
        json!([[0, 2]])
    );
}

#[test]
fn a_state_alone_gives_its_champion() {
    let sandbox = Sandbox::new();
    sandbox.train("--out gens.tsv --save island.state --export exported.bin");
    fs::remove_file(sandbox.path("island.state.record.json")).unwrap();
    let contenders = &report(&sandbox, ". --champion exported.bin")["contenders"];
    assert_eq!(
        each(contenders, "name"),
        json!(["exported.bin", "island.state"])
    );
    assert!(contenders[0]["matches"] == contenders[1]["matches"]);
}

#[test]
fn a_fleet_shows_its_lineage_and_each_segments_toolchain() {
    let sandbox = fleet();
    let record = "fleet/segments/x-b-0001/record.json";
    sandbox.write(
        record,
        sandbox.text(record).replace("\"rustc ", "\"another rustc "),
    );
    let report = report(&sandbox, "fleet");
    assert_eq!(report["notes"], json!([]));
    let lineage = items(&report["fleet"]["lineage"]);
    assert_eq!(
        lineage.len(),
        sandbox.text("fleet/lineage.tsv").lines().count() - 1
    );
    for segment in lineage {
        let index = segment["toolchain"].as_u64().unwrap() as usize;
        let toolchain = &report["origins"]["toolchains"][index];
        assert!(items(&each(&toolchain["results"], "name")).contains(&segment["name"]));
        assert_eq!(
            toolchain["facts"].to_string().contains("another"),
            segment["name"] == "x-b-0001"
        );
    }
    let newest = items(&report["fleet"]["ladder"]).last().unwrap();
    assert!(
        sandbox
            .path(&format!(
                "fleet/milestones/{}.bin",
                newest.as_str().unwrap()
            ))
            .exists()
    );
    assert_eq!(
        each(&report["contenders"][0]["matches"], "opponent"),
        json!(["yardstick", newest])
    );
    assert_eq!(report["islands"][1]["name"], "island b");
    assert_eq!(
        report["islands"][1]["rows"],
        lineage.last().unwrap()["generation"]
    );
}

#[test]
fn damage_in_a_fleet_is_named_and_spoils_only_its_part() {
    let sandbox = fleet();
    let record = "fleet/segments/x-a-0001/record.json";
    sandbox.write(
        record,
        sandbox
            .text(record)
            .replace("\"result\": \"", "\"result\": \"0"),
    );
    sandbox.write("fleet/segments/x-b-0001/gens.tsv", "rubbish\n");
    let report = report(&sandbox, "fleet");
    assert!(has_note(&report, "x-a-0001/record.json") && has_note(&report, "x-b-0001/gens.tsv"));
    assert_eq!(
        each(&report["origins"]["unrecorded"], "name"),
        json!(["x-a-0001"])
    );
    assert_eq!(report["fleet"]["lineage"][0]["toolchain"], Value::Null);
    assert_eq!(items(&report["contenders"]).len(), 1);
}

#[test]
fn bad_input_is_refused_by_name_and_nothing_is_written() {
    let sandbox = original_run();
    sandbox.write("empty/notes.txt", "");
    sandbox.write("bad.tsv", rising_gens(3).replacen("1000000", "fast", 1));
    let before = sandbox.read("run/gens.tsv");
    for (words, code, cause) in [
        ("missing", 1, "cannot read missing"),
        ("empty", 1, "empty holds neither a fleet nor a gens file"),
        ("bad.tsv", 1, "line 2"),
        (
            "run --champion empty/notes.txt",
            1,
            "the champion empty/notes.txt",
        ),
        ("run --out nowhere/page.html", 1, "nowhere/page.html"),
        ("run --out run/gens.tsv", 2, "would replace run/gens.tsv"),
    ] {
        let ran = sandbox.run(&format!("report {words}")).fails(code, cause);
        assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
    }
    assert!(!sandbox.path("report.html").exists());
    assert_eq!(sandbox.read("run/gens.tsv"), before);
}
