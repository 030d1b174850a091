//! The figures that the shooter adds to those of every game. Each is one row: a ratio of two counts of a
//! [`Tally`], with its names, where it is shown, and what it is worth.

use crate::Tally;
use crate::decision::{COVER, PEEK};
use retick_study::Topic::{Cheating, Score, Shooter, Target};
use retick_study::Unit::{Metres, Millis, PerMinute, Percent, PercentDifference};
use retick_study::{Metric, MetricRow};

/// A frame at 60 Hz.
const FRAME_MICROS: i64 = 16_667;

/// Any fight has a few peeks. A scenario of peeks has one for every few kills.
fn is_about_peeks(it: &Tally) -> bool {
    it.peek_kills + it.peek_deaths > 0 && 2 * it.peeks_seen >= it.kills
}

fn has_projectiles(it: &Tally) -> bool {
    it.projectiles_faced > 0
}

/// A projectile is on nobody when the trigger is pulled.
fn is_hitscan(it: &Tally) -> bool {
    !has_projectiles(it)
}

fn has_hiding(it: &Tally) -> bool {
    it.hidden_frames > 0
}

fn has_abilities(it: &Tally) -> bool {
    it.abilities > 0
}

/// Every figure of the shooter's own, in the order of the table.
#[rustfmt::skip]
pub static METRICS: &[MetricRow<Tally>] = &[
    Metric::new("on_target_misses", "On-target shots that miss", Percent,
        "of the shots that were on a target in the shooter's picture, with both players alive, those that did not hit it")
        .headline(Shooter)
        .worth(1.0, "This is the unit: a well-aimed shot that the netcode takes away.")
        .counted(|it: &Tally| [it.on_living_target - it.on_living_target_hits, it.on_living_target])
        .only_if(is_hitscan),
    Metric::new("hits_denied", "Seen hits denied", Percent,
        "of the hits that the shooter was shown, with both players alive, those that then missed or hit elsewhere")
        .headline(Shooter)
        .worth(2.0, "Most also count as on-target misses. The false hit marker adds half as much again.")
        .counted(|it| [it.living_seen_hits - it.living_confirmed, it.living_seen_hits]),
    Metric::new("accuracy", "Shots that hit", Percent,
        "of the shots that were both seen to go off and fired, those that hit anyone")
        .higher_is_better()
        .headline(Shooter)
        .worth(1.0, "A projectile is aimed where its target will be, so a lost hit shows only here.")
        .counted(|it: &Tally| [it.confirmed + it.changed + it.gifted, it.seen_hits + it.gifted + it.missed])
        .only_if(has_projectiles),
    Metric::new("agreement", "Seen hits confirmed", Percent,
        "of all the hits that the shooter was shown, also those at or by the dead, those that stood in target and zone")
        .higher_is_better()
        .counted(|it| [it.confirmed, it.seen_hits + it.voided_hits]),
    Metric::new("living_agreement", "Seen hits confirmed, both alive", Percent,
        "of the seen hits with both players alive, those that were not denied")
        .higher_is_better()
        .counted(|it| [it.living_confirmed, it.living_seen_hits]),
    Metric::new("already_dead", "Seen hits at or by the dead", Percent,
        "of the seen hits, those at whose tick the shooter or the target was already dead")
        .counted(|it| [it.dead_seen_hits, it.dead_seen_hits + it.living_seen_hits]),
    Metric::new("on_target_hits", "On target and hit", Percent,
        "of all the shots that were on a target in the shooter's picture, also those at or by the dead, those that hit it")
        .higher_is_better()
        .counted(|it| [it.on_target_hits, it.on_target]),
    Metric::new("on_living_target_hits", "On target and hit, both alive", Percent,
        "of the shots on a target with both players alive, those that hit it")
        .higher_is_better()
        .counted(|it| [it.on_living_target_hits, it.on_living_target]),
    Metric::new("off_target_hits", "Hits that were off target", Percent,
        "of the hits with both players alive, those that were not on their victim in the shooter's picture")
        .counted(|it| [it.off_living_target_hits, it.living_hits]),
    Metric::new("misses_that_hit", "Seen misses that hit", Percent,
        "of the shots that were both seen to go off and fired, those that were shown to miss and then hit")
        .counted(|it| [it.gifted, it.seen_hits + it.gifted + it.missed]),
    Metric::new("claims_refused", "Honest claims refused", Percent,
        "of the hits that a shooter was shown and claimed, with both players alive, those that the server's check refused")
        .about(Shooter)
        .counted(|it| [it.honest_claims_refused, it.honest_claims]),
    Metric::new("denied_ahead", "Denied shots that were ahead", Percent,
        "of the denied hitscan shots at a moving target, those that were on its leading half in the shooter's picture")
        .counted(|it| [it.denied_ahead, it.denied_ahead + it.denied_behind]),
    Metric::new("gifted_ahead", "Gifted shots that were ahead", Percent,
        "of the gifted hitscan shots at a moving target, those that passed ahead of it in the shooter's picture")
        .counted(|it| [it.gifted_ahead, it.gifted_ahead + it.gifted_behind]),
    Metric::new("own_kills_taken_back", "Own kills taken back", Percent,
        "of the kills of their own that a player was shown, those whose victim then stood up again")
        .about(Shooter)
        .worth(3.0, "It is worse than a miss, but there is one kill for about three hits, and most were trades.")
        .counted(|it| [it.own_kills_taken_back, it.own_kills_shown]),
    Metric::new("confirm_delay", "Trigger to confirmed hit", Millis,
        "from the trigger until the shooter's machine knows that the hit is final, less the flight of a projectile")
        .headline(Shooter)
        .worth(40.0, "The hit is shown at once, so only what follows from it waits.")
        .counted(|it| [it.confirm_micros, it.final_hits]),

    Metric::new("behind_cover", "Hits behind cover", Percent,
        "of the hits that a player took, those that reached them when their own screen showed them safe behind the level")
        .headline(Target)
        .worth(1.0, "It is the same wrong as an on-target miss, seen from the other side.")
        .decided_in(COVER)
        .counted(|it| [it.behind_cover, it.hits_taken]),
    Metric::new("behind_cover_time", "Time behind cover", Millis,
        "how long the victim of such a hit had been safe on their own screen")
        .counted(|it| [it.behind_cover_micros, it.behind_cover]),
    Metric::new("behind_cover_longest", "Longest time behind cover", Millis,
        "the longest such time in a match, averaged over the matches that had any")
        .counted(|it| [it.longest_behind_cover_micros, it.behind_cover.min(1)]),
    Metric::new("behind_cover_distance", "Distance behind cover", Metres,
        "how far the victim of such a hit was from where they had become safe")
        .counted(|it| [it.behind_cover_millimetres, it.behind_cover]),
    Metric::new("dodged_hits", "Dodged and hit anyway", Percent,
        "of the projectiles that hit a player, those that their own screen had shown coming and passing them by")
        .headline(Target)
        .worth(1.0, "It is to a projectile what a hit behind cover is to a bullet.")
        .counted(|it: &Tally| [it.dodged_hits, it.projectile_hits_taken])
        .only_if(has_projectiles),
    Metric::new("projectile_appears", "Projectile appears at", Metres,
        "how far from the muzzle its target's screen first had it; the whole way if it never did in time")
        .about(Target)
        .counted(|it: &Tally| [it.appeared_millimetres, it.projectiles_faced])
        .only_if(has_projectiles),
    Metric::new("reaction_lost", "Time to react lost", Millis,
        "how much less time than offline a target had to get out of a projectile's way")
        .headline(Target)
        .worth(20.0, "Delay on the network costs about half as much as input delay.")
        .counted(|it: &Tally| [it.reaction_lost_micros, it.projectiles_faced])
        .only_if(has_projectiles),
    Metric::new("peek_sight_lead", "Peeker's lead in sight", Millis,
        "how much sooner a player who swings round a corner sees the one who holds it, each on their own screen, beyond the lead that the same peeks have without lag")
        .signed()
        .headline(Target)
        .worth(20.0, "Delay on the network costs about half as much as input delay.")
        .decided_in(PEEK)
        .counted(|it: &Tally| [it.peek_sight_micros - it.peek_corner_micros, it.peeks_seen])
        .only_if(is_about_peeks),
    Metric::new("peek_shot_lead", "Peeker's lead in shots", Millis,
        "how much sooner the peeker's first shot came than the holder's, on the authority's timeline")
        .signed()
        .counted(|it| [it.peek_shot_micros, it.peeks_fought]),
    Metric::new("peek_wins", "Peeker's win rate", Percent,
        "of the kills that ended a peek, the peeker's")
        .counted(|it| [it.peek_kills, it.peek_kills + it.peek_deaths]),
    Metric::new("peek_wins_added", "Peeker's wins added by lag", PercentDifference,
        "how many more of every hundred peeks the peeker wins than in the same matches without lag")
        .signed()
        .headline(Target)
        .worth(10.0, "It says how much the lead decides in this game. Each player is the peeker as often as not.")
        .decided_in(PEEK)
        .counted(|it: &Tally| [it.peek_added_win_millionths, it.peeks_compared])
        .only_if(is_about_peeks),
    Metric::new("own_deaths_taken_back", "Own deaths taken back", Percent,
        "of the deaths of their own that a player was shown, those after which they lived on")
        .about(Target)
        .worth(1.0, "It takes the controls away, and gives them back.")
        .counted(|it| [it.own_deaths_taken_back, it.own_deaths_shown]),
    Metric::new("kills_taken_back", "Any death taken back", Percent,
        "of the deaths that a player's picture showed, those after which it showed the victim alive again")
        .counted(|it| [it.kills_taken_back, it.kills_shown]),
    Metric::new("wallhack_exposure", "Wallhack exposure", Percent,
        "of the time in which an enemy was hidden from a player, that in which the player's machine held the enemy's place")
        .about(Cheating)
        .counted(|it: &Tally| [it.exposed_frames, it.hidden_frames])
        .only_if(has_hiding),
    Metric::new("pop_in", "Pop-in", Millis,
        "how much later an enemy who came into sight was drawn than they would have been without fog of war")
        .rare(FRAME_MICROS)
        .about(Target)
        .worth(20.0, "It is a lead in sight for the other player, as a peeker's is.")
        .counted(|it: &Tally| [it.pop_in_micros, it.appearances])
        .only_if(has_hiding),
    Metric::new("host_advantage", "Host's advantage", Millis,
        "how much fresher the host's picture of the others is than a guest's, where a player's machine runs the server")
        .about(Target)
        .counted(|it| [it.host_lead_micros, it.guests]),
    Metric::new("host_wins", "Host's win rate", Percent,
        "of that host's kills and deaths among equal players, the kills")
        .about(Target)
        .counted(|it| [it.host_kills, it.host_kills + it.host_deaths]),

    Metric::new("own_corrections", "Corrections of oneself", PerMinute,
        "how often a rollback or replay moved a player on their own machine, by 1 mm or more")
        .headline(Target)
        .counted(|it: &Tally| [it.own_corrections, it.machine.played_micros])
        .only_if(has_abilities),
    Metric::new("own_correction_size", "Correction of oneself", Metres,
        "how far it moved them, before smoothing")
        .counted(|it| [it.own_correction_millimetres, it.own_corrections]),
    Metric::new("other_corrections", "Corrections of others", PerMinute,
        "how often a rollback moved another player in a player's picture, by 1 mm or more")
        .headline(Shooter)
        .counted(|it: &Tally| [it.other_corrections, it.machine.played_micros])
        .only_if(has_abilities),
    Metric::new("other_correction_size", "Correction of another", Metres,
        "how far it moved them, before smoothing")
        .counted(|it| [it.other_correction_millimetres, it.other_corrections]),

    Metric::new("kills", "Kills", PerMinute, "a player's kills on the confirmed timeline")
        .higher_is_better()
        .about(Score)
        .counted(|it| [it.kills, it.game_micros]),
    Metric::new("deaths", "Deaths", PerMinute, "a player's deaths on the confirmed timeline")
        .counted(|it| [it.deaths, it.game_micros]),
    Metric::new("abilities", "Abilities used", PerMinute,
        "abilities that took effect on the confirmed timeline")
        .counted(|it| [it.abilities, it.game_micros]),
    Metric::new("late_inputs", "Inputs late", Percent,
        "ticks for which the server or relay lacked a player's input, and repeated an older one")
        .counted(|it| [it.late_inputs, it.served_ticks]),
    Metric::new("refusals", "Refused by the server", PerMinute,
        "a player's stamps that it moved, inputs that came too far ahead, and impossible packets")
        .counted(|it| [it.refused_stamps + it.refused_inputs + it.refused_packets, it.served_micros]),
];
