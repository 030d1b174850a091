"""Refuses telemetry in other units, axes or names than the manual's, which would give wrong figures without a word."""

import cmath
import math
from collections import Counter
from collections.abc import Iterator
from statistics import median

from .data import BadData, Data, Pose, Shot
from .figures import percentiles, turn, velocities

FASTEST_MPS = 50
# A game may measure a range from the eye, and before or after the step.
RANGE_FACTOR = 1.5
WIDEST_AIM_DEGREES = 20


def placed_hits(data: Data) -> list[tuple[Shot, Pose, Pose]]:
    """The hits in whose tick both players have a row, with the shooter's and the target's."""
    poses = {(match, player, pose.tick): pose for match, player, track in data.tracks for pose in track}
    placed = [
        (shot, own, other)
        for shot in data.shots
        if shot.target is not None
        and (own := poses.get((shot.match, shot.player, shot.tick)))
        and (other := poses.get((shot.match, shot.target, shot.tick)))
    ]
    if not placed:
        raise BadData(
            "no hit of shots.csv has a row in ticks.csv for both its `player` and its `hit_player`."
            " The two files must name matches and players alike, and count the same ticks"
        )
    return placed


def doubts(data: Data) -> Iterator[str]:
    """Shots that change the figures and are likely slips, though some games do have them. `data` is uncut."""
    known = {(track.match, track.player) for track in data.tracks}
    copies = Counter(data.shots)
    for what, shots in {
        "name a player who has no row in that match of ticks.csv": [
            it for it in data.shots if any(who and (it.match, who) not in known for who in (it.player, it.target))
        ],
        "repeat another, and count as further shots": [
            it for it, count in copies.items() if it.weapon == "rifle" for _ in range(count - 1)
        ],
        "have a `weapon` that is not exactly rifle, and count in no burst": [
            it for it in data.shots if "rifle" in it.weapon and it.weapon != "rifle"
        ],
    }.items():
        if shots:
            first = shots[0]
            yield (
                f"{len(shots)} of the {len(data.shots)} rows of shots.csv {what}."
                f" The first is of player {first.player!r} at tick {first.tick} of match {first.match!r}"
            )


def measurable(data: Data) -> None:
    """The names and the units, which every figure rests on."""
    hits = placed_hits(data)
    weapons = {shot.weapon for shot in data.shots}
    if "rifle" not in weapons:
        raise BadData(f"no shot has the `weapon` rifle, only {sorted(weapons)}. Write rifle for the automatic ones")
    stated = median(shot.metres for shot, _, _ in hits)
    apart = median(math.dist((a.x, a.y, a.z), (b.x, b.y, b.z)) for _, a, b in hits)
    if not apart / RANGE_FACTOR <= stated <= apart * RANGE_FACTOR:
        raise BadData(
            f"the median `range_m` of a hit is {stated:.1f}, but by `x_m`, `y_m` and `z_m` the players"
            f" are {apart:.1f} apart. Both must be in metres"
        )
    speeds = (math.hypot(*it) for track in data.tracks for it in velocities(track.poses, data.tick_rate).values())
    [fast] = percentiles("speed", speeds, [90])
    if fast > FASTEST_MPS:
        raise BadData(f"the players run at {fast:.0f} m/s. Positions must be in metres, and --tick-rate the data's")


def fittable(data: Data) -> None:
    """The axes, the yaw and the keys, which only the fit sets against each other."""
    aim = median(abs(turn(math.degrees(math.atan2(b.y - a.y, b.x - a.x)), a.yaw)) for _, a, b in placed_hits(data))
    if aim > WIDEST_AIM_DEGREES:
        raise BadData(
            f"in the median a player who hits looks {aim:.0f}° away from their target."
            " `yaw_deg` must be in degrees, anticlockwise from +x, and z must be up"
        )
    ahead = aside = 0.0
    for _, _, poses in data.tracks:
        for at, velocity in velocities(poses, data.tick_rate).items():
            forward, right = poses[at].keys or (0, 0)
            own = complex(*velocity) * cmath.rect(1, -math.radians(poses[at].yaw))
            ahead += forward * own.real
            aside -= right * own.imag
    if ahead < 0:
        raise BadData("the players move against `fit_forward`, which must be 1 for ahead and -1 for back")
    if aside < 0:
        raise BadData(
            "the players move against `fit_right`, which must be 1 for right and -1 for left."
            " If your axes are left-handed, negate `y_m` and `yaw_deg`"
        )
