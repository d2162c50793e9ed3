//! What a run prints and the tables that it writes, against the original's formats.

use super::*;

/// `text` with each number that has decimals reduced to its format: 12.50 is `9.99`.
fn formats_of(text: &str) -> String {
    let format_of = |piece: &str| match piece.trim_start_matches('-').split_once('.') {
        Some((_, decimals)) if piece.parse::<f64>().is_ok() => {
            format!("9.{}", "9".repeat(decimals.len()))
        }
        _ => piece.to_owned(),
    };
    let pieces = text.split_inclusive([' ', '\t', '/', '\n']);
    pieces
        .map(|piece| format_of(&piece[..piece.len() - 1]) + &piece[piece.len() - 1..])
        .collect()
}

/// Puts `N` for the whole numbers that depend on the machine's speed.
fn without_speeds(text: &str, column: usize) -> String {
    let line_of = |line: &str| {
        let mut fields: Vec<&str> = line.split('\t').collect();
        if fields
            .get(column)
            .is_some_and(|field| field.parse::<u64>().is_ok())
        {
            fields[column] = "N";
        }
        fields.join("\t") + "\n"
    };
    text.lines().map(line_of).collect()
}

#[test]
fn a_planners_segment_prints_and_writes_what_it_expects() {
    let sandbox = stocked();
    sandbox.train("--gens 2 --yard 2 --save island.state --export old.bin");
    let ran = sandbox.train(
        "--gens 2 --yard 2 --hidden 48 --load island.state --import seed7.bin --migrate seed7.bin \
         --ladder ./old.bin,seed7.bin --save island.state --export champ.bin --out gens.tsv --exam exam.tsv --exam-eps 21",
    );
    assert_eq!(ran.stderr, "");
    let (top, rest) = ran.stdout.split_at(ran.stdout.find("# memory").unwrap());
    assert!(top.starts_with("# device CPU, "), "{top}");
    assert!(
        top.contains("\n# net 32-48-48-3 (plain): 4083 weights (15.9 KB); play: int8"),
        "{top}"
    );
    assert_eq!(
        without_speeds(&formats_of(rest), 5),
        "# memory: population 9.9 MB x2, hall of fame 9.9 MB (4 champions)\n\
         # widened from 32-32-32-3 to 32-48-48-3: the new weights start at 0\n\
         # resumed island.state at generation 2, 2 in the hall of fame\n\
         # changed since it was saved: --hidden from 32 to 48\n\
         # imported 1 champion(s) into the hall of fame (3 there)\n\
         # 1 migrant(s) joined the population of 16\n\
         # ladder: 2 milestone(s), opponents 20% of the time\n\
         gen\tbest\tmean\tplay_s\tMsteps/s\tnet GFLOP/s\thall\tyardstick w/d/l\tladder all/top\n\
         2\t9.999\t9.999\t9.999\t9.9\tN\t3\t-\t-\n\
         3\t9.999\t9.999\t9.999\t9.9\tN\t4\t9.99/9.99/9.99\t9.99/9.99\n\
         # 2 generations in 9.9 s\n\
         # exported the champion to champ.bin (4083 weights)\n\
         # exam: old.bin 9.999/9.999/9.999\n\
         # exam: seed7.bin 9.999/9.999/9.999\n\
         # exam written to exam.tsv (2 milestone(s))\n\
         # saved island.state: the population and the hall of fame, generation 4\n"
    );
    let reads = "\t9.9999".repeat(5);
    assert_eq!(
        without_speeds(&formats_of(&sandbox.text("gens.tsv")), 4),
        format!(
            "gen\tbest\tmean\tplay_s\tsteps_per_s\tnet_gflops\thall\tyard_win\tyard_draw\tyard_loss\tladder_score\tladder_top\n\
             2\t9.9999\t9.9999\t9.9999\tN\t9.9\t3{reads}\n\
             3\t9.9999\t9.9999\t9.9999\tN\t9.9\t4{reads}\n"
        )
    );
    let shares = "\t9.9999".repeat(3);
    assert_eq!(
        formats_of(&sandbox.text("exam.tsv")),
        format!(
            "opponent\twin\tdraw\tloss\tduels\n\
             yardstick{shares}\t16\nyardstick@seed7.bin{shares}\t16\nold.bin{shares}\t16\nseed7.bin{shares}\t16\n"
        )
    );
    let (state, champion) = (sandbox.read("island.state"), sandbox.read("champ.bin"));
    let header: Vec<u32> = (0..7).map(|index| word(&state, index)).collect();
    assert_eq!(header, [0x6372_7532, 4083, 16, 4, 4, 4, 0]);
    assert!(champion.len() == 4 * 4083 && state[HEADER_BYTES..].starts_with(&champion));
}

#[test]
fn resuming_names_only_the_settings_that_changed() {
    let sandbox = Sandbox::new();
    sandbox.train("--seed 7 --save a.state");
    assert!(
        !sandbox
            .train("--seed 7 --load a.state")
            .stdout
            .contains("changed")
    );
    let stdout = sandbox
        .train("--sigma 0.1 --brain f32 --load a.state")
        .stdout;
    let line = "# changed since it was saved: --sigma from 0.03 to 0.1, --seed from 7 to 1, --brain from int8 to f32\n";
    assert!(stdout.contains(line), "{stdout}");
}

#[test]
fn a_bench_only_times() {
    let sandbox = Sandbox::new();
    sandbox.train("--save a.state --out gens.tsv");
    let table = sandbox.text("gens.tsv");
    let ran = sandbox.train("--bench --gens 2 --load a.state --save b.state --out gens.tsv");
    let stdout = without_speeds(&formats_of(&ran.stdout), 5);
    assert!(
        stdout.contains("\n3\t-\t-\t9.999\t9.9\tN\t-\t-\n4\t-\t-\t"),
        "{stdout}"
    );
    assert!(sandbox.read("a.state") == sandbox.read("b.state"));
    assert_eq!(sandbox.text("gens.tsv"), table);
}

#[test]
fn outputs_may_be_links_and_streams() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("disk")).unwrap();
    std::os::unix::fs::symlink("disk/a.state", sandbox.path("link")).unwrap();
    sandbox.train("--save link");
    let ran = sandbox
        .train("--load link --save link --exam /dev/stderr --out /dev/stderr --export /dev/null");
    assert!(
        ran.stderr.starts_with("gen\tbest") && ran.stderr.contains("\nopponent\twin"),
        "{}",
        ran.stderr
    );
    assert!(sandbox.path("link").is_symlink());
    assert_eq!(generation_of(&sandbox, "disk/a.state"), 6);
}
