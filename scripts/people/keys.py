"""Writes the keys and view angles of players under fire as a table that a seat with the role `track` plays."""

import csv
import math
from collections import defaultdict
from pathlib import Path

from .data import BadData, Data, Pose, Shot, Track

FORWARD = {1: ["forward"], 0: [], -1: ["back"]}
RIGHT = {1: ["right"], 0: [], -1: ["left"]}


def write(data: Data, path: Path) -> None:
    """A clip for each track in which the player is hit. Its yaw is counted from the way to the first who hits them."""
    places = {(track.match, track.player, pose.tick): pose for track in data.tracks for pose in track.poses}
    hits: dict[tuple[str, str | None], list[Shot]] = defaultdict(list)
    for shot in data.shots:
        hits[shot.match, shot.target].append(shot)

    def way_to_shooter(track: Track) -> float | None:
        for hit in hits[track.match, track.player]:
            shooter = places.get((hit.match, hit.player, hit.tick))
            if shooter and track.poses[0].tick < hit.tick <= track.poses[-1].tick:
                target = track.poses[hit.tick - track.poses[0].tick]
                return math.degrees(math.atan2(shooter.y - target.y, shooter.x - target.x))
        return None

    clips = [(track.poses, way) for track in data.tracks if (way := way_to_shooter(track)) is not None]
    if not clips:
        raise BadData("nobody in the data is hit by a player whose place it has")
    rows = [
        [clip, (pose.tick - poses[0].tick) / data.tick_rate, *held(pose, way)]
        for clip, (poses, way) in enumerate(clips)
        for pose in poses
    ]
    with open(path, "x", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([["clip", "seconds", "keys", "yaw_deg", "pitch_deg"], *rows])


def held(pose: Pose, way: float) -> list[str]:
    """The data's yaw runs to the left, and a track's to the right."""
    if pose.keys is None:
        raise BadData(
            "a track needs the columns `fit_forward` and `fit_right`, filled in every row,"
            f" but ticks.csv lacks them at tick {pose.tick}"
        )
    forward, right = pose.keys
    yaw = (way - pose.yaw + 180) % 360 - 180
    return ["+".join(FORWARD[forward] + RIGHT[right]), f"{yaw:.1f}", f"{pose.pitch:.1f}"]
