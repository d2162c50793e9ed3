// Who meets whom, and in which arenas.
#pragma once

#include "../tanks/game.h"

namespace {

enum class Pairing : u32 {
    // Each individual draws one opponent and its own arenas, with the original's keys.
    SOLO,
    // Everybody meets the same few opponents in the same arenas.
    SHARED,
    // One net is measured against the yardstick: an entrant is a group of duels.
    YARDSTICK,
    // One net is measured against each rung in turn, over `groups` entrants each.
    LADDER,
};

// Entrants each play `duels` duels, which are cut into `bouts` runs with one opponent each.
struct Contest {
    Pairing pairing;
    u32 seed;
    u32 generation;
    u32 entrants;
    u32 groups;
    u32 duels;
    u32 bouts;
    u32 steps;
    float sparring_share;
    float ladder_share;
    u32 rungs;
    u32 hall_count;
    u32 hall_next;
    u32 hall_slots;
};

// Half the draws from the hall are from its newest few.
constexpr u32 NEWEST_CHAMPIONS = 16;
// Stands where an individual's number would in the keys of what everybody shares.
constexpr u32 EVERYBODY = 0xffffffffu;

enum class Source { SCRIPT, LADDER, HALL };

struct Opponent {
    Source source;
    u32 index;
};

INLINE bool is_match(const Contest& contest) {
    return contest.pairing == Pairing::YARDSTICK || contest.pairing == Pairing::LADDER;
}

// Nets learn to wait for a script to come to them, so two of them never meet, and a draw in
// opposite corners teaches nothing. A shared pairing therefore presses its duels between nets: they
// get a third of the steps, and a draw counts for more the nearer the tanks have come to a fight.
INLINE bool is_pressed(const Contest& contest, Opponent opponent) {
    return contest.pairing == Pairing::SHARED && opponent.source != Source::SCRIPT;
}

INLINE u32 pressed_steps(const Contest& contest) {
    return (contest.steps + 2) / 3;
}

// What a pressed draw gains, from minus one score to plus one.
INLINE Word pressed_draw_points(const Duel& duel) {
    return nearest_integer(fused(engagement(duel), 2.0f * SCORE_ONE, -1.0f * SCORE_ONE));
}

INLINE u32 first_duel_of(const Contest& contest, u32 bout) {
    return bout * contest.duels / contest.bouts;
}

// Tells an entrant's arenas from the others'.
INLINE u32 entrant_key(const Contest& contest, u32 entrant) {
    const u32 own = is_match(contest) ? entrant % contest.groups : entrant;
    return mix(contest.seed, contest.generation,
               contest.pairing == Pairing::SHARED ? EVERYBODY : own);
}

INLINE Word duel_key(u32 entrant_key, Word duel) {
    return mix(entrant_key, duel + 1u);
}

INLINE u32 draw_from_hall(const Contest& contest, u32& stream) {
    if (draw(stream) < 0.5f) {
        const u32 age = draw_index(stream, least(contest.hall_count, NEWEST_CHAMPIONS));
        return (contest.hall_next + contest.hall_slots - 1 - age) % contest.hall_slots;
    }
    return draw_index(stream, contest.hall_count);
}

// Scripted bouts always come first.
INLINE Opponent opponent_in(const Contest& contest, u32 entrant, u32 bout) {
    if (is_match(contest)) {
        const Source source = contest.pairing == Pairing::LADDER ? Source::LADDER : Source::SCRIPT;
        return {source, entrant / contest.groups};
    }
    const u32 key = entrant_key(contest, entrant);
    u32 stream = key;
    float lot = draw(stream);
    float lots = 1;
    if (contest.pairing == Pairing::SHARED) {
        // Evenly spaced lots split each generation as nearly as whole bouts can, and the random
        // start makes the shares exact over many generations. Dropping the lot's last bits keeps
        // the sum exact, and so below the number of lots.
        lot = fused(to_real(stream >> 16), 1.0f / (1 << 16), to_real(bout));
        lots = to_real(contest.bouts);
        // The complement keeps a bout's stream apart from every duel's.
        stream = mix(key, ~bout);
    }
    if (lot < contest.sparring_share * lots) {
        return {Source::SCRIPT, 0};
    }
    if (contest.rungs > 0 && lot < (contest.sparring_share + contest.ladder_share) * lots) {
        return {Source::LADDER, draw_index(stream, contest.rungs)};
    }
    return {Source::HALL, draw_from_hall(contest, stream)};
}

// How many of an entrant's first duels are against a script.
INLINE u32 scripted_duels(const Contest& contest, u32 entrant) {
    u32 bouts = 0;
    while (bouts < contest.bouts && opponent_in(contest, entrant, bouts).source == Source::SCRIPT) {
        ++bouts;
    }
    return first_duel_of(contest, bouts);
}

INLINE Script script_in(const Contest& contest, u32 entrant_key, Word duel) {
    if (is_match(contest)) {
        return yardstick();
    }
    if (contest.pairing == Pairing::SHARED) {
        // Each arena has its own partner, so no generation is ranked on one script's quirks.
        return draw_sparring_partner(mix(duel_key(entrant_key, duel), EVERYBODY));
    }
    u32 stream = entrant_key;
    // The first draw was the lot.
    draw(stream);
    return draw_sparring_partner(spread(stream));
}

} // namespace
