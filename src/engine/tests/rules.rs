//! Recorded duels against the f64 model, one step at a time: whole duels are chaotic.
//! `docs/determinism.md` lists the tolerances.

use super::model::{self, Circle, Referee, Tank, distance, wrap};
use super::trained_net;
use crate::device::Device;
use crate::engine::replay::{TankRecord, trace};
use crate::formats::settings::{Brain, Settings};

const SEED: u32 = 8;
const LENGTH_TOLERANCE: f64 = 2e-3;

struct Duel {
    number: u32,
    pillars: Vec<Circle>,
    frames: Vec<[TankRecord; 2]>,
    score: f64,
}

fn settings(brain: Brain, hidden: u32) -> Settings {
    Settings {
        brain,
        hidden,
        seed: SEED,
        ..Settings::default()
    }
}

fn random_net(hidden: u32, key: u32) -> Vec<f32> {
    let weights = settings(Brain::F32, hidden).shape().weights() as u32;
    (0..weights)
        .map(|index| 0.3 * model::gauss(model::mix(&[key, index])) as f32)
        .collect()
}

fn duels(settings: &Settings, net: &[f32], opponent: Option<&[f32]>, count: u32) -> Vec<Duel> {
    let cpu = Device::cpu(Some(1)).unwrap();
    let duel = |number| {
        let (record, frames) = trace(&cpu, settings, net, opponent, number).unwrap();
        let pillars = record
            .pillars
            .map(|[x, y, radius]| ([x.into(), y.into()], radius.into()));
        Duel {
            number,
            pillars: pillars.to_vec(),
            frames,
            score: record.score.into(),
        }
    };
    (0..count).map(duel).collect()
}

/// Fights against the yardstick, and random nets' wandering into pillars and edges.
fn varied_duels(brain: Brain) -> Vec<Duel> {
    let settings = settings(brain, 32);
    let mut all = duels(&settings, &trained_net(), None, 24);
    all.extend(duels(
        &settings,
        &random_net(32, 1),
        Some(&random_net(32, 2)),
        4,
    ));
    all
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64, what: &str) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{what} is {actual}, not {expected}"
    );
}

#[test]
fn the_model_gives_the_specifications_own_numbers() {
    assert_eq!(model::hash(1), 0x6889_90c0);
    assert_eq!(model::mix(&[1, 2]), 0x20da_0001);
    assert_near(
        0.3 * model::gauss(model::mix(&[8, 1])),
        0.36199,
        1e-5,
        "the second weight",
    );
    let ([x, y], radius) = model::spawn(model::mix(&[8, 0, 0, 1])).0[0];
    for (actual, expected) in [(x, 20.16814), (y, 8.80509), (radius, 2.61541)] {
        assert_near(actual, expected, 1e-5, "the first pillar");
    }
}

#[test]
fn arenas_and_starts_follow_from_their_keys() {
    let brief = Settings {
        steps: 1,
        ..settings(Brain::F32, 32)
    };
    for duel in duels(&brief, &trained_net(), None, 400) {
        let (pillars, starts) = model::spawn(model::mix(&[SEED, 0, 0, duel.number + 1]));
        for (actual, expected) in duel.pillars.iter().zip(pillars) {
            assert_near(
                distance(actual.0, expected.0),
                0.0,
                2e-5,
                "a pillar's offset",
            );
            assert_near(actual.1, expected.1, 1e-5, "a radius");
        }
        for (tank, (position, heading)) in duel.frames[0].map(Tank::from).into_iter().zip(starts) {
            assert_near(
                distance(tank.position, position),
                0.0,
                2e-5,
                "a start's offset",
            );
            assert_near(
                wrap(tank.heading - heading),
                0.0,
                2e-6,
                "a heading's offset",
            );
        }
    }
}

#[test]
fn senses_match_the_model() {
    for (brain, slack, tolerance) in [(Brain::F32, 0.005, 1e-3), (Brain::Int8, 0.15, 1.0 / 127.0)] {
        let mut foes_seen = 0;
        for duel in varied_duels(brain) {
            for (frame, side) in duel
                .frames
                .iter()
                .flat_map(|frame| [(frame, 0), (frame, 1)])
            {
                let (tank, enemy) = (Tank::from(frame[side]), Tank::from(frame[1 - side]));
                // Widening a circle over a ray's origin would hide it instead.
                if distance(tank.position, enemy.position) < 1.0 + slack {
                    continue;
                }
                let bounds = [
                    [-slack, -slack],
                    [slack, slack],
                    [-slack, slack],
                    [slack, -slack],
                ]
                .map(|wider| model::senses(&duel.pillars, &tank, &enemy, wider));
                for (index, &sense) in frame[side].senses.iter().enumerate() {
                    let values = bounds.each_ref().map(|senses| senses[index]);
                    let low = values.into_iter().fold(f64::MAX, f64::min);
                    let high = values.into_iter().fold(f64::MIN, f64::max);
                    let nearest = f64::from(sense).clamp(low, high);
                    assert_near(
                        sense.into(),
                        nearest,
                        tolerance,
                        &format!("{brain:?} sense {index}"),
                    );
                    foes_seen += u32::from(index < 24 && index % 2 == 1 && sense > 0.0);
                }
            }
        }
        assert!(foes_seen > 1000);
    }
}

#[test]
fn driving_and_shells_match_the_model() {
    let (mut checked, mut too_close, mut pushes, mut hits) = (0, 0, 0, 0.0);
    for duel in varied_duels(Brain::F32) {
        for pair in duel.frames.windows(2) {
            let mut referee = Referee {
                closest_call: f64::MAX,
                pushes: 0,
            };
            let [mut first, mut second] = pair[0].map(Tank::from);
            hits += first.health + second.health;
            referee.drive(&duel.pillars, &mut first, pair[0][0].actions);
            referee.drive(&duel.pillars, &mut second, pair[0][1].actions);
            referee.fly(&duel.pillars, &mut first, &mut second);
            referee.fly(&duel.pillars, &mut second, &mut first);
            hits -= first.health + second.health;
            if referee.closest_call < LENGTH_TOLERANCE {
                too_close += 1;
                continue;
            }
            checked += 1;
            pushes += referee.pushes;
            for (actual, expected) in pair[1].map(Tank::from).into_iter().zip([first, second]) {
                let offset = distance(actual.position, expected.position);
                assert_near(offset, 0.0, LENGTH_TOLERANCE, "a tank's offset");
                assert_near(
                    wrap(actual.heading - expected.heading),
                    0.0,
                    2e-6,
                    "a heading's offset",
                );
                assert_near(actual.speed, expected.speed, 1e-5, "a speed");
                assert_eq!(
                    (actual.health, actual.reload, actual.shell_life),
                    (expected.health, expected.reload, expected.shell_life)
                );
                if expected.shell_life > 0.0 {
                    let offset = distance(actual.shell, expected.shell);
                    assert_near(offset, 0.0, LENGTH_TOLERANCE, "a shell's offset");
                }
            }
        }
    }
    assert!(
        too_close * 20 < checked,
        "{too_close} of {checked} steps were too close to call"
    );
    assert!(
        pushes > 100 && hits > 50.0,
        "only {pushes} pushes and {hits} hits"
    );
}

#[test]
fn the_yardstick_and_the_score_match_the_model() {
    for duel in duels(&settings(Brain::F32, 32), &trained_net(), None, 24) {
        let (last, played) = duel.frames.split_last().unwrap();
        let mut aim = 0.0;
        for frame in played {
            let [learner, script] = frame.map(Tank::from);
            let mut referee = Referee {
                closest_call: f64::MAX,
                pushes: 0,
            };
            let expected = referee.yardstick(&script, &learner);
            if referee.closest_call > 5e-3 {
                for (actual, expected) in frame[1].actions.into_iter().zip(expected) {
                    assert_near(actual.into(), expected, 1e-3, "a scripted action");
                }
            }
            let (sine, cosine) = model::bearing(&learner, &script).sin_cos();
            aim += cosine.max(0.0) * if sine * sine < 0.01 { 1.0 } else { 0.2 };
        }
        let [own, enemy] = last.map(|tank| f64::from(tank.health));
        let ending = 2.0 * (f64::from(enemy <= 0.0) - f64::from(own <= 0.0));
        assert_near(
            duel.score,
            own - enemy + ending + 0.5 * aim / 600.0,
            1e-3,
            "the score",
        );
    }
}

#[test]
fn both_brains_match_the_model_at_every_width() {
    let mut nets: Vec<_> = Settings::HIDDEN_WIDTHS
        .map(|hidden| (hidden, random_net(hidden, 3)))
        .into();
    nets.push((32, trained_net()));
    for (brain, mean_tolerance, worst_tolerance) in
        [(Brain::F32, 2e-4, 3e-3), (Brain::Int8, 0.02, 0.5)]
    {
        for (hidden, net) in &nets {
            let mut errors = Vec::new();
            for duel in duels(&settings(brain, *hidden), net, None, 3) {
                for [tank, _] in duel.frames {
                    let expected = model::net(net, *hidden as usize, &tank.senses);
                    let actual = tank.actions.map(f64::from);
                    errors.extend(
                        actual
                            .iter()
                            .zip(expected)
                            .map(|(left, right)| (left - right).abs()),
                    );
                }
            }
            let mean = errors.iter().sum::<f64>() / errors.len() as f64;
            let worst = errors.into_iter().fold(0.0, f64::max);
            assert_near(mean, 0.0, mean_tolerance, "the mean error");
            assert_near(worst, 0.0, worst_tolerance, "the worst error");
        }
    }
}

#[test]
fn the_largest_weights_saturate_cleanly() {
    let scale = crate::formats::net::WEIGHT_SIZE_MAX / 2.0;
    let huge: Vec<f32> = random_net(64, 4)
        .iter()
        .map(|weight| weight * scale)
        .collect();
    for brain in [Brain::F32, Brain::Int8] {
        for [tank, _] in &duels(&settings(brain, 64), &huge, None, 1)[0].frames {
            assert!(
                tank.actions
                    .iter()
                    .all(|action| (0.999..=1.001).contains(&action.abs()))
            );
        }
    }
}
