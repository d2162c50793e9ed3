//! The page in a real browser. `SCREENSHOTS=FOLDER` also saves pictures of it.

use super::chromium::Chromium;
use super::{HEADER, fleet, items, original_run, report, rising_gens};
use crate::common::Sandbox;

const DESK: u32 = 1280;
const PHONE: u32 = 360;
const SCRUBBER: &str = ".track input";
/// Long enough for a playing duel to advance by some steps.
const A_WHILE: &str = "new Promise((done) => setTimeout(() => requestAnimationFrame(done), 400))";

fn open(sandbox: &Sandbox, width: u32) -> Chromium {
    let mut browser = Chromium::start();
    browser.open(&sandbox.path("report.html"), width, "light");
    browser
}

fn step(browser: &mut Chromium) -> usize {
    browser.get(SCRUBBER, "valueAsNumber").as_u64().unwrap() as usize
}

/// Where the champion's tank is drawn.
fn place(browser: &mut Chromium) -> [f64; 2] {
    ["e", "f"].map(|axis| {
        let property = format!("transform.baseVal[0].matrix.{axis}");
        browser.get(".champion .tank", &property).as_f64().unwrap()
    })
}

fn overflows(browser: &mut Chromium) -> bool {
    browser.evaluate("document.documentElement.scrollWidth > innerWidth") == true
}

#[test]
#[ignore = "needs Chromium"]
fn a_replay_plays_pauses_and_scrubs() {
    let sandbox = original_run();
    let data = report(&sandbox, "run");
    let duels = items(&data["contenders"][0]["matches"][0]["duels"]);
    let frames = items(&duels[0]["frames"]);
    let browser = &mut open(&sandbox, DESK);
    let start = place(browser);
    browser.evaluate(A_WHILE);
    assert_eq!(step(browser), 0);

    browser.click("[aria-label=Play]");
    browser.wait_for(&format!("document.querySelector({SCRUBBER:?}).value > 3"));
    browser.click("[aria-label=Pause]");
    let paused = (step(browser), place(browser));
    assert_ne!(paused.1, start);
    browser.evaluate(A_WHILE);
    assert_eq!((step(browser), place(browser)), paused);

    browser.click("[aria-label=Play]");
    browser.drag(SCRUBBER, 0.2, 0.5);
    browser.evaluate(A_WHILE);
    let middle = step(browser);
    assert!(
        middle.abs_diff(frames.len() / 2) <= 2,
        "{middle} of {}",
        frames.len()
    );
    for (axis, drawn) in place(browser).into_iter().enumerate() {
        assert!((drawn - frames[middle][0][0][axis].as_f64().unwrap()).abs() < 1e-3);
    }
    browser.press("ArrowRight", 39);
    assert_eq!(step(browser), middle + 1);

    assert_eq!(
        browser.get(".ray-ends", "getAttribute('d').match(/M/g).length"),
        12
    );
    browser.click(".theatre .chip");
    assert_eq!(
        browser.evaluate("getComputedStyle(document.querySelector('.sight')).display"),
        "none"
    );

    browser.drag(SCRUBBER, 0.5, 0.95);
    assert_eq!(browser.get(".verdict", "hidden"), true);
    browser.click("[aria-label=Play]");
    browser.wait_for("!document.querySelector('.verdict').hidden");
    assert_eq!(step(browser), frames.len() - 1);
    assert_eq!(browser.text(".verdict").to_lowercase(), duels[0]["outcome"]);
    assert_eq!(browser.count("[aria-label=Play]"), 1);

    browser.click(".duels button:nth-child(2)");
    assert_eq!(
        browser.get(SCRUBBER, "max"),
        (items(&duels[1]["frames"]).len() - 1).to_string()
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_fleet_reads_in_light_in_dark_and_on_a_phone_without_a_network() {
    let sandbox = fleet();
    let data = report(&sandbox, "fleet");
    let browser = &mut Chromium::start();
    for (name, width, scheme) in [
        ("light", DESK, "light"),
        ("dark", DESK, "dark"),
        ("phone", PHONE, "light"),
    ] {
        browser.open(&sandbox.path("report.html"), width, scheme);
        let [paper, ink] = ["backgroundColor", "color"].map(|property| {
            let red = format!("+getComputedStyle(document.body).{property}.match(/\\d+/)");
            browser.evaluate(&red).as_i64().unwrap()
        });
        let lead = if scheme == "dark" {
            ink - paper
        } else {
            paper - ink
        };
        assert!(lead > 180, "{name}: ink {ink} on paper {paper}");
        assert!(!overflows(browser), "{name}");
        browser.screenshot(name);
    }

    let lineage = items(&data["fleet"]["lineage"]);
    let milestones: Vec<_> = lineage
        .iter()
        .filter_map(|segment| segment["milestone"].as_str())
        .collect();
    assert_eq!(browser.count(".lineage .milestone"), milestones.len());
    let segments = "#ladder > :last-child tbody tr";
    assert_ne!(browser.count(segments), lineage.len());
    browser.click("#ladder > :last-child .more");
    assert_eq!(browser.count(segments), lineage.len());
    assert!(browser.text("#toolchains").contains("rustc 1."));
    browser.click("[aria-label=Opponent] button:last-child");
    assert!(
        browser
            .text(".score .foe")
            .contains(milestones.last().unwrap())
    );

    let speeds = "#learning > :last-child .trace";
    assert_eq!(browser.count(speeds), items(&data["islands"]).len());
    browser.click(".legend .chip:nth-child(2)");
    assert_eq!(browser.count(speeds), 1);
    assert_eq!(browser.count(&format!("{speeds}.tint-1")), 1);

    browser
        .requests
        .retain(|address| !address.starts_with("data:"));
    let page = format!("file://{}", sandbox.path("report.html").display());
    assert_eq!(browser.requests, [&*page; 3]);
}

#[test]
#[ignore = "needs Chromium"]
fn charts_can_be_read_from_no_generations_to_two_hundred_thousand() {
    let sandbox = Sandbox::new();
    sandbox.write("gens.tsv", rising_gens(200_000));
    report(&sandbox, "gens.tsv");
    let browser = &mut open(&sandbox, DESK);
    assert!(browser.text(".tiles").contains("200,000"));
    assert!(browser.count("*").as_u64().unwrap() < 500);
    browser.drag(".chart", 0.5, 0.999);
    let readout = browser.text(".readout");
    assert!(
        readout.contains("199,999") && readout.contains("gens.tsv"),
        "{readout}"
    );
    browser.click("[aria-label^=Axis] button:last-child");
    let labels = "[...document.querySelector('.chart').querySelectorAll('.across')]\
        .map((label) => label.textContent.replace(/\\s/, '')).join(' ')";
    assert_eq!(browser.evaluate(labels), "0 10 100 1k 10k 100k");
    browser.screenshot("long");

    for (table, wins) in [(rising_gens(1), "90.0%"), (HEADER.to_owned(), "–")] {
        sandbox.write("gens.tsv", table);
        report(&sandbox, "gens.tsv");
        browser.open(&sandbox.path("report.html"), PHONE, "light");
        assert_eq!(browser.text(".figure"), wins);
        assert_eq!(
            browser.evaluate("/NaN|undefined|∞/.test(document.body.innerHTML)"),
            false
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn names_stay_text() {
    let name = format!(
        "<img src=x onerror=alert(1)><!--<script>&amp;\"{}",
        "long".repeat(30)
    );
    let markup = "</script><h4>compiler</h4>";
    let sandbox = original_run();
    sandbox.write(&format!("{name}/{name}.tsv"), rising_gens(5));
    sandbox.write(&format!("{name}.bin"), sandbox.read("run/champ.bin"));
    sandbox.train(&format!("--out '{name}/gens.tsv' --ladder '{name}.bin' --exam '{name}/exam.tsv' --record '{name}/r.json'"));
    let record = format!("{name}/r.json");
    sandbox.write(
        &record,
        sandbox
            .text(&record)
            .replace("\"rustc ", &format!("\"{markup}")),
    );
    report(&sandbox, &format!("'{name}' --champion '{name}.bin'"));
    let browser = &mut open(&sandbox, PHONE);
    assert_eq!(browser.text("h1"), name);
    for part in [".legend", ".score", "#islands", "#ladder", "#toolchains"] {
        assert!(browser.text(part).contains(&name), "{part}");
    }
    assert!(browser.text(".facts").contains(markup));
    assert_eq!(browser.count("img, h4"), 0);
    assert!(!overflows(browser));
    browser.screenshot("names");
}
