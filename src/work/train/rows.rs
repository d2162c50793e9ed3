//! The engine's counts as the rows that tables hold.

use crate::engine::{Exam, Generation, Outcomes, Play};
use crate::formats::net::Shape;
use crate::formats::record::{Role, Training};
use crate::formats::{exam, gens};

/// A row with its number and timings alone.
pub fn of_play(generation: u32, play: Play, shape: Shape) -> gens::Row {
    let steps_per_second = if play.seconds > 0.0 {
        play.tank_steps as f64 / play.seconds
    } else {
        0.0
    };
    gens::Row {
        generation,
        play_seconds: play.seconds,
        steps_per_second,
        // The original's formula, which credits a scripted tank with a net's arithmetic.
        net_gflops: steps_per_second * 2.0 * shape.products() as f64 / 1e9,
        ..gens::Row::default()
    }
}

pub fn of_generation(generation: &Generation, shape: Shape) -> gens::Row {
    let score = |outcomes: &Outcomes| {
        let [won, _, lost] = outcomes.shares();
        won - lost
    };
    let rungs = &generation.ladder;
    gens::Row {
        best: generation.best,
        mean: generation.mean,
        hall: generation.hall_count,
        yardstick: generation.yardstick.map(Outcomes::shares),
        ladder: rungs.last().map(|top| gens::Ladder {
            score: rungs.iter().map(score).sum::<f64>() / rungs.len() as f64,
            top: score(top),
        }),
        ..of_play(generation.number, generation.play, shape)
    }
}

/// The yardstick, the newest rung against the yardstick, then each rung by its file's name.
pub fn of_exam(exam: &Exam, training: &Training) -> Vec<exam::Row> {
    let row = |opponent: String, outcomes: Outcomes| {
        let [win, draw, loss] = outcomes.shares();
        exam::Row {
            opponent,
            win,
            draw,
            loss,
            duels: outcomes.duels(),
        }
    };
    let rungs = training
        .inputs
        .iter()
        .filter(|input| input.role == Role::Ladder);
    let names: Vec<String> = rungs
        .map(|rung| rung.name().display().to_string())
        .collect();
    let mut rows = vec![row(exam::YARDSTICK.to_owned(), exam.yardstick)];
    if let Some((name, outcomes)) = names.last().zip(exam.newest_rung) {
        rows.push(row(format!("{}{name}", exam::NEWEST_RUNG_PREFIX), outcomes));
    }
    rows.extend(
        names
            .into_iter()
            .zip(&exam.rungs)
            .map(|(name, &outcomes)| row(name, outcomes)),
    );
    rows
}
