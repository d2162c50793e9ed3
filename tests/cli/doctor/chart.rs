use super::json;
use crate::common::Sandbox;

#[test]
fn one_card_is_found_by_name_capability_or_id() {
    let sandbox = Sandbox::new();
    for (query, sm) in [
        ("'GTX 675M'", 21),
        ("gtx 675mx", 30),
        ("6.1", 61),
        ("SM_89", 89),
        ("10DE:2805", 89),
        ("hopper", 90),
    ] {
        let answer = json(&sandbox.run(&format!("chart --json {query}")).succeeds());
        assert_eq!(answer["matches"].as_array().unwrap().len(), 1, "{query}");
        assert_eq!(answer["format"], 1);
        assert_eq!(answer["matches"][0]["sm"], sm, "{query}");
    }
    let text = sandbox.run("chart 'gtx 675m'").succeeds().stdout;
    assert!(
        text.contains("Fermi") && text.contains("to 8.0") && text.contains("up to 390"),
        "{text}"
    );
}

#[test]
fn an_ambiguous_name_lists_its_matches() {
    let ran = Sandbox::new().run("chart titan").succeeds();
    assert!(
        ran.stdout.contains("Kepler") && ran.stdout.contains("Volta"),
        "{ran:?}"
    );
    assert!(ran.stderr.contains("fits"));
}

#[test]
fn an_architecture_gives_its_capabilities_and_not_cards_named_after_it() {
    let ran = Sandbox::new().run("chart Pascal").succeeds();
    let rows = ran.stdout.lines().skip(1);
    let capabilities: Vec<&str> = rows.map(|row| &row[..3]).collect();
    assert_eq!(capabilities, ["6.0", "6.1", "6.2"]);
    assert_eq!(ran.stderr, "");
}

#[test]
fn what_the_chart_lacks_is_called_unknown() {
    let sandbox = Sandbox::new();
    for query in ["10de:3340", "6.3", "8.10", "'RTX 9999'", "''"] {
        sandbox.run(&format!("chart {query}")).fails(1, "unknown");
    }
    sandbox.run("chart 10de:0a65").fails(1, "older than Fermi");
}

#[test]
fn the_docs_copy_is_current() {
    let printed = Sandbox::new().run("chart --markdown").succeeds().stdout;
    let kept = include_str!("../../../docs/chart.md");
    assert!(
        printed == kept,
        "run `cargo run -- chart --markdown > docs/chart.md`"
    );
}
