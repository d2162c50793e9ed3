// Plays a contest. A team takes one task: some duels of one entrant, against one net or against
// scripts. A duel's start follows from its number, and its results are added as integers, so
// neither the cut into tasks nor the lane that plays a duel can change anything.
#pragma once

#include "../brain/brain.h"
#include "pairing.h"

namespace {

// Sums over duels.
struct Tally {
    u64 points;
    u64 won;
    u64 lost;
    u64 steps;
    u64 digest;
};

struct PlayArguments {
    Contest contest;
    // Duels against scripts are short and uneven, so they go in larger tasks, whose lanes take the
    // next duel as they finish. This many make a task.
    u32 scripted_task_duels;
    // Whether those tasks are started before the others, as the longer kind should be.
    u32 scripted_first;
    // Nets in the brain's own form.
    const void* learners;
    const void* hall;
    const void* ladder;
    // The whole contest's, then one for each individual, or for each opponent in a match.
    Tally* tallies;
};

struct Task {
    u32 entrant;
    Opponent opponent;
    u32 first_duel;
    u32 end_duel;
};

// The host cannot know who drew a script, so each entrant is given items for both kinds of task.
// Those that it does not need come out empty.
INLINE Task task_of(const PlayArguments& arguments, u32 item) {
    const Contest& contest = arguments.contest;
    const u32 size = arguments.scripted_task_duels;
    const u32 pieces = (contest.duels + size - 1) / size;
    const u32 scripted_items = contest.entrants * pieces;
    const u32 bout_items = contest.entrants * contest.bouts;
    if (!arguments.scripted_first) {
        item = item < bout_items ? item + scripted_items : item - bout_items;
    }

    if (item < scripted_items) {
        const u32 entrant = item / pieces;
        const u32 first = item % pieces * size;
        const u32 end = least(first + size, scripted_duels(contest, entrant));
        return {entrant, {Source::SCRIPT, 0}, first, end};
    }
    const u32 entrant = (item - scripted_items) / contest.bouts;
    const u32 bout = (item - scripted_items) % contest.bouts;
    const Opponent opponent = opponent_in(contest, entrant, bout);
    const u32 end = opponent.source == Source::SCRIPT ? 0 : first_duel_of(contest, bout + 1);
    return {entrant, opponent, first_duel_of(contest, bout), end};
}

// What a lane is playing.
struct Seat {
    Word number;
    Script script;
    Duel duel;
};

// A lane's share of a Tally. A task has at most 256 duels, so two counts fit in one word.
struct LaneTally {
    static constexpr u32 LOSS = 1 << 16;

    Word points;
    Word decided;
    Word steps;
    Word digest;

    INLINE void add(const Verdict& verdict, Word key) {
        points += verdict.points;
        decided += select(verdict.won, 1u, select(verdict.lost, LOSS, 0u));
        steps += verdict.steps;
        digest += hash(verdict.fingerprint ^ key);
    }

    INLINE void add_to(Tally& tally) const {
        add_to_total(tally.points, points);
        add_to_total(tally.won, decided % LOSS);
        add_to_total(tally.lost, decided / LOSS);
        add_to_total(tally.steps, steps);
        add_to_total(tally.digest, digest);
    }
};

template <class Precision, u32 HIDDEN>
INLINE void play(const PlayArguments& arguments, u32 item) {
    const Contest& contest = arguments.contest;
    const Task task = task_of(arguments, item);
    if (task.first_duel >= task.end_duel) {
        return;
    }

    using Net = typename Precision::template Net<HIDDEN>;
    TEAM_LOCAL Brain<Precision, HIDDEN> brain;
    const u32 learner = is_match(contest) ? 0 : task.entrant;
    brain.load(LEARNER, static_cast<const Net*>(arguments.learners)[learner]);
    const bool scripted = task.opponent.source == Source::SCRIPT;
    if (!scripted) {
        const void* nets = task.opponent.source == Source::HALL ? arguments.hall : arguments.ladder;
        brain.load(OPPONENT, static_cast<const Net*>(nets)[task.opponent.index]);
    }

    const u32 key = entrant_key(contest, task.entrant);
    const bool trial = !scripted && contest.pairing == Pairing::SHARED;
    const bool close_quarters = trial && contest.trial_close;
    const float step_limit = to_real(trial ? contest.trial_steps : contest.steps);
    Seat seat = {};
    LaneTally tally = {};
    u32 next_duel = task.first_duel;
    Mask vacant = !Mask{};
    u32 vacancies = team_vote(vacant);
    do {
        // A lane left without a duel of the task plays on uncounted, to keep the team in step.
        const Word number = votes_below(vacancies) + next_duel;
        const bool first_round = next_duel == task.first_duel;
        next_duel += vote_count(vacancies);
        seat.number = select(vacant, number, seat.number);
        const Mask playing = seat.number < task.end_duel;
        where(first_round ? vacant : vacant & playing, seat, [&](Seat& fresh) {
            fresh.script = script_in(contest, key, number);
            spawn(fresh.duel, duel_key(key, number), close_quarters);
        });

        do {
            Actions actions[SIDES];
            actions[LEARNER] = decide(brain, seat.duel, LEARNER);
            actions[OPPONENT] = scripted ? scripted_actions(seat.duel, seat.script)
                                         : decide(brain, seat.duel, OPPONENT);
            advance(seat.duel, actions);
            vacant = playing & is_over(seat.duel, step_limit);
            vacancies = team_vote(vacant);
        } while (vacancies == 0);

        where(vacant, tally, [&](LaneTally& sums) {
            sums.add(verdict(seat.duel, step_limit), seat.number + task.entrant * contest.duels);
        });
        // Every lane that finishes takes a number, so all are idle once LANES numbers are spare.
    } while (next_duel + vote_count(vacancies) < task.end_duel + LANES);

    const u32 line = is_match(contest) ? task.entrant / contest.groups : task.entrant;
    tally.add_to(arguments.tallies[0]);
    tally.add_to(arguments.tallies[1 + line]);
}

} // namespace
