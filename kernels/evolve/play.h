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
    // Only the low 32 bits count: the carries into the others depend on the cut into tasks.
    u64 digest;
};

struct PlayArguments {
    Contest contest;
    // Duels against scripts are short and uneven, so they go in larger tasks, whose lanes take the
    // next duel as they finish. This many make a task.
    u32 scripted_task_duels;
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
// Those that it does not need come out empty. The scripted tasks, being the longest, go first.
INLINE Task task_of(const PlayArguments& arguments, u32 item) {
    const Contest& contest = arguments.contest;
    const u32 size = arguments.scripted_task_duels;
    const u32 pieces = (contest.duels + size - 1) / size;
    const u32 scripted_items = contest.entrants * pieces;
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

// A task's part of a Tally. Its 256 duels at most overflow no sum but the digest.
struct TaskTally {
    TeamSum points;
    TeamSum won;
    TeamSum lost;
    TeamSum steps;
    TeamSum digest;

    INLINE void clear() {
        points.clear();
        won.clear();
        lost.clear();
        steps.clear();
        digest.clear();
    }

    INLINE void add(Mask finished, const Verdict& verdict, Word serial_number) {
        points.add(finished, verdict.points);
        won.add(finished & verdict.won, spread(1u));
        lost.add(finished & verdict.lost, spread(1u));
        steps.add(finished, verdict.steps);
        digest.add(finished, hash(verdict.fingerprint ^ serial_number));
    }

    INLINE void add_to(Tally& tally) const {
        points.add_to(tally.points);
        won.add_to(tally.won);
        lost.add_to(tally.lost);
        steps.add_to(tally.steps);
        digest.add_to(tally.digest);
    }
};

// What a lane is playing.
struct Seat {
    Script script;
    Duel duel;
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
    const bool pressed = is_pressed(contest, task.opponent);
    const float step_limit = to_real(pressed ? pressed_steps(contest) : contest.steps);
    TEAM_LOCAL TaskTally tally;
    tally.clear();

    Seat seat = {};
    Word number = {};
    u32 next_number = task.first_duel;
    Mask vacant = !Mask{};
    u32 vacancies = team_vote(vacant);
    do {
        number = select(vacant, votes_below(vacancies) + next_number, number);
        next_number += vote_count(vacancies);
        // A lane left without a duel of the task plays on uncounted, to keep the team in step.
        const Mask playing = number < task.end_duel;
        where(vacant & playing, seat, [&](Seat& fresh) {
            fresh.script = script_in(contest, key, number);
            spawn(fresh.duel, duel_key(key, number));
        });

        do {
            Actions actions[SIDES];
            decide(brain, seat.duel, scripted, seat.script, actions);
            advance(seat.duel, actions);
            vacant = playing & is_over(seat.duel, step_limit);
            vacancies = team_vote(vacant);
        } while (vacancies == 0);

        Verdict result = verdict(seat.duel, step_limit);
        if (pressed) {
            result.points +=
                select(result.won | result.lost, spread(0u), pressed_draw_points(seat.duel));
        }
        tally.add(vacant, result, number + task.entrant * contest.duels);
        // Every lane that finishes takes a number, so all are idle once LANES numbers are spare.
    } while (next_number + vote_count(vacancies) < task.end_duel + LANES);

    const u32 line = is_match(contest) ? task.entrant / contest.groups : task.entrant;
    tally.add_to(arguments.tallies[0]);
    tally.add_to(arguments.tallies[1 + line]);
}

} // namespace
