//! `crucible bench`.

use serde_json::Value;

use crate::common::Sandbox;

#[test]
fn each_row_is_the_work_that_its_flags_name() {
    let sandbox = Sandbox::new();
    let json = sandbox
        .run("bench --device cpu --pop 1 --json")
        .succeeds()
        .stdout;
    let table: Value = serde_json::from_str(&json).unwrap();
    let rows = table["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 4);
    for row in rows {
        let flags = row["flags"].as_str().unwrap();
        sandbox
            .run(&format!("{flags} --device cpu --record bench.json"))
            .succeeds();
        let steps = format!("\"tank_steps\": {}", row["tank_steps"]);
        assert!(sandbox.text("bench.json").contains(&steps), "{flags}");
    }
}

#[test]
fn an_empty_population_is_a_bad_flag() {
    Sandbox::new().run("bench --pop 0").fails(2, "--pop");
}
