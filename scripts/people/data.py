"""A folder of tracks and shots, of people or of bots: reading it, writing it, and cutting it to fights."""

import csv
import gzip
import io
import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

Row = TypeVar("Row")

# A player counts from this long before a hit that they deal or take, until this long after it.
BEFORE_SECONDS = 2
AFTER_SECONDS = 1

TICK_COLUMNS = ["match", "clip", "player", "tick", "health", "x_m", "y_m", "z_m", "yaw_deg", "pitch_deg"]
KEY_COLUMNS = ["fit_forward", "fit_right"]
OPTIONAL_COLUMNS = [*KEY_COLUMNS, "fit_air", "fit_cap_mps"]
SHOT_COLUMNS = ["match", "tick", "player", "weapon", "hit_player", "zone", "range_m"]
ZONES = ["head", "body", "legs"]


class BadData(Exception):
    """What is wrong with the data or the request, in words for the user."""


class Pose(NamedTuple):
    """A player in one tick. `keys` is forward and right, each -1, 0 or 1."""

    tick: int
    health: float
    x: float
    y: float
    z: float
    yaw: float
    pitch: float
    keys: tuple[int, int] | None
    in_air: bool = False
    top_speed: float = 0


class Track(NamedTuple):
    """One player's poses in ticks that follow each other."""

    match: str
    player: str
    poses: list[Pose]


class Shot(NamedTuple):
    match: str
    tick: int
    player: str
    weapon: str
    target: str | None
    zone: str
    metres: float


@dataclass
class Data:
    tick_rate: int
    tracks: list[Track]
    shots: list[Shot]

    def matches(self) -> set[str]:
        return {track.match for track in self.tracks}

    def extent(self) -> str:
        minutes = sum(len(track.poses) for track in self.tracks) / self.tick_rate / 60
        return f"{minutes:.0f} player-minutes and {sum(it.target is not None for it in self.shots)} hits"

    def of_matches(self, matches: set[str]) -> "Data":
        if unknown := matches - self.matches():
            raise BadData(f"the data has no fight in match {min(unknown)!r}, only in {sorted(self.matches())}")
        tracks = [track for track in self.tracks if track.match in matches]
        return Data(self.tick_rate, tracks, [shot for shot in self.shots if shot.match in matches])

    def around_hits(self) -> "Data":
        """Only the ticks near a hit that the player deals or takes."""
        near: dict[tuple[str, str], set[int]] = defaultdict(set)
        before, after = BEFORE_SECONDS * self.tick_rate, AFTER_SECONDS * self.tick_rate
        for shot in self.shots:
            for player in [shot.player, shot.target] if shot.target is not None else []:
                near[shot.match, player].update(range(shot.tick - before, shot.tick + after + 1))
        tracks = [
            part
            for match, player, poses in self.tracks
            for part in unbroken(match, player, [it for it in poses if it.tick in near[match, player]])
        ]
        return Data(self.tick_rate, tracks, self.shots)


def unbroken(match: str, player: str, poses: list[Pose]) -> Iterator[Track]:
    """The poses as tracks, with a new one after each gap and each death."""
    start = 0
    for at, pose in enumerate(poses, 1):
        if at == len(poses) or poses[at].tick != pose.tick + 1 or pose.health <= 0:
            yield Track(match, player, poses[start:at])
            start = at


def number(row: dict[str, str], column: str, default: float | None = None) -> float:
    text = row.get(column, "").strip()
    if not text and default is not None:
        return default
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:
        advice = ". Write a decimal point, and no comma" if "," in text else ""
        raise BadData(f"`{column}` must be a number, but is {text!r}{advice}")
    return value


def within(row: dict[str, str], column: str, lowest: float, highest: float) -> float:
    value = number(row, column)
    if not lowest <= value <= highest:
        raise BadData(f"`{column}` must be from {lowest} to {highest}, but is {value:g}")
    return value


def whole(row: dict[str, str], column: str, lowest: float, highest: float) -> int:
    value = number(row, column)
    if not (value.is_integer() and lowest <= value <= highest):
        raise BadData(f"`{column}` must be a whole number from {lowest} to {highest}, but is {value:g}")
    return int(value)


def label(row: dict[str, str], column: str) -> str:
    """A name, as of a match or a player. Data frames write a column of whole numbers as `3.0`."""
    if not (name := row[column].strip()):
        raise BadData(f"`{column}` is empty")
    return name.removesuffix(".0")


def text_of(path: Path) -> str:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            return file.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise BadData(f"{path}:{line}: this is not UTF-8 text. Save the file as CSV in UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise BadData(f"{path}: {error}") from None


def table(folder: Path, name: str, columns: list[str], parse: Callable[[dict[str, str]], Row]) -> list[Row]:
    """The rows of NAME.csv, or else of NAME.csv.gz."""
    if not folder.is_dir():
        raise BadData(f"{folder} is not a folder. Name the one that holds ticks.csv and shots.csv")
    paths = [folder / f"{name}.csv", folder / f"{name}.csv.gz"]
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        raise BadData(f"{folder} has neither {name}.csv nor {name}.csv.gz")
    text = text_of(path)
    first = text.lstrip().partition("\n")[0]
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=first.count), strict=True)
    filled = (cells for cells in lines if any(map(str.strip, cells)))
    try:
        header = [column.strip().lower() for column in next(filled, [])]
        if not header:
            raise BadData("the file is empty")
        for column in [*columns, *(it for it in OPTIONAL_COLUMNS if it in header)]:
            if header.count(column) != 1:
                raise BadData(f"there must be one column `{column}`, but the header is {', '.join(header)[:200]!r}")
        rows = []
        for cells in filled:
            if len(cells) != len(header):
                raise BadData(f"the row has {len(cells)} cells, and the header {len(header)}")
            rows.append(parse(dict(zip(header, cells, strict=True))))
        if not rows:
            raise BadData("the file has a header, but no rows")
        return rows
    except (BadData, csv.Error) as error:
        raise BadData(f"{path}:{max(lines.line_num, 1)}: {error}") from None


def parse_pose(row: dict[str, str]) -> tuple[tuple[str, str, str], Pose]:
    has_keys = all(row.get(column, "").strip() for column in KEY_COLUMNS)
    pose = Pose(
        whole(row, "tick", 0, 2**32),
        number(row, "health"),
        number(row, "x_m"),
        number(row, "y_m"),
        number(row, "z_m"),
        number(row, "yaw_deg"),
        within(row, "pitch_deg", -90, 90),
        (whole(row, "fit_forward", -1, 1), whole(row, "fit_right", -1, 1)) if has_keys else None,
        number(row, "fit_air", 0) != 0,
        number(row, "fit_cap_mps", 0),
    )
    return (label(row, "match"), label(row, "clip"), label(row, "player")), pose


def parse_shot(row: dict[str, str]) -> Shot:
    match, player, weapon = label(row, "match"), label(row, "player"), label(row, "weapon").lower()
    zone = row["zone"].strip().lower()
    # A miss may leave `hit_player` empty, but a row with a zone is a hit.
    target = label(row, "hit_player") if row["hit_player"].strip() or zone in ZONES else "-1"
    tick = whole(row, "tick", 0, 2**32)
    if target == "-1":
        return Shot(match, tick, player, weapon, None, "", 0)
    if zone not in ZONES:
        raise BadData(f"the `zone` of the hit on {target!r} must be head, body or legs, but is {zone!r}")
    return Shot(match, tick, player, weapon, target, zone, within(row, "range_m", 0, 10**6))


def read(folder: Path, tick_rate: int) -> Data:
    clips: dict[tuple[str, str, str], list[Pose]] = defaultdict(list)
    for clip, pose in table(folder, "ticks", TICK_COLUMNS, parse_pose):
        clips[clip].append(pose)
    tracks: list[Track] = []
    for (match, name, player), poses in clips.items():
        [(tick, count)] = Counter(pose.tick for pose in poses).most_common(1)
        if count > 1:
            raise BadData(
                f"{folder}: in ticks.csv, player {player!r} has a tick twice in clip {name!r} of match {match!r}: {tick}"
            )
        tracks.extend(unbroken(match, player, sorted(poses, key=lambda pose: pose.tick)))
    shots = sorted(table(folder, "shots", SHOT_COLUMNS, parse_shot), key=lambda shot: shot.tick)
    return Data(tick_rate, tracks, shots)


def write(data: Data, folder: Path) -> None:
    fired = {(shot.match, shot.player, shot.tick) for shot in data.shots}
    hit_by = {(shot.match, shot.target, shot.tick): shot.player for shot in data.shots}
    with gzip.open(folder / "ticks.csv.gz", "xt", compresslevel=3, encoding="utf-8", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow([*TICK_COLUMNS, "shot", "hit_by", *KEY_COLUMNS])
        for clip, (match, player, poses) in enumerate(data.tracks):
            for pose in poses:
                now = (match, player, pose.tick)
                numbers = [f"{it:.10g}" for it in (pose.health, pose.x, pose.y, pose.z, pose.yaw, pose.pitch)]
                shots = [int(now in fired), hit_by.get(now, -1)]
                out.writerow([match, clip, player, pose.tick, *numbers, *shots, *(pose.keys or ["", ""])])
    with open(folder / "shots.csv", "x", encoding="utf-8", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(SHOT_COLUMNS)
        for shot in data.shots:
            hit = [-1, "", ""] if shot.target is None else [shot.target, shot.zone, f"{shot.metres:.1f}"]
            out.writerow([shot.match, shot.tick, shot.player, shot.weapon, *hit])
