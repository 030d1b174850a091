#!/usr/bin/env python3
"""Plays bot matches over real WebRTC and in the simulator, and prints both as a Markdown table.

    scripts/live-table.py [--retick target/release/retick] [--matches 10] [--seconds 20] [--at-once 1]

It runs in a network namespace of its own, so it needs Linux, `unshare` and `ip`. The exit code is 1
if a live figure is outside the simulator's 95% interval for as many matches.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

MODELS = ["rollback", "rollback-lagcomp", "rewind", "no-rewind"]
# Each figure's numerator and denominator, from the counts of one match.
FIGURES = {
    "Agreement (%)": lambda c: (100 * c["confirmed"], c["seen_hits"] + c["voided_hits"]),
    "Rollback depth (ticks)": lambda c: (c["resimulated"], c["rollbacks"]),
    "Confirm delay (ms)": lambda c: (c["confirm_micros"] / 1000, c["final_hits"]),
}
LINK = ["--rtt", "80", "--jitter", "20", "--loss", "2"]
NAMESPACE = """ip link set lo up && ip link add name near type veth peer name far &&
    ip address add 10.99.0.1/24 dev near && ip link set near up && ip link set far up &&
    ip route add default dev near && exec "$@" """
INSIDE = "RETICK_IN_NAMESPACE"


def report(command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)}\n{done.stderr}")
    return json.loads(done.stdout)


def live(args, model, seed):
    """The reports of one match's host and guest."""
    port = str(4000 + seed * len(MODELS) + MODELS.index(model))
    host = ["host", "--port", port, "--model", model, "--seed", str(seed), "--seconds", args.seconds]
    commands = [host + LINK, ["join", f"ws://127.0.0.1:{port}"]]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda line: report([args.retick, *line, "--bot", "--json"]), commands))


def twin(args, model, seed):
    """The report of the same match in the simulator."""
    flags = ["--models", model, "--seed", str(seed), "--seconds", args.seconds, "--matches", "1"]
    return report([args.retick, "compare", *flags, *LINK, "--json"])


def pooled(reports, counts):
    """The ratio of the sums over matches, and its interval from their spread."""
    pairs = [counts(each["results"][0]) for each in reports]
    n, total = len(pairs), sum(below for _, below in pairs)
    if total == 0:
        return 0.0, 0.0
    ratio = sum(above for above, _ in pairs) / total
    variance = sum((above - ratio * below) ** 2 for above, below in pairs) * n / (n - 1) / total**2
    return ratio, student_975(n - 1) * variance**0.5


def student_975(freedom):
    """The 97.5th percentile of Student's t, within 1% from four degrees of freedom on."""
    return 1.96 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--retick", default="target/release/retick")
    parser.add_argument("--matches", type=int, default=10)
    parser.add_argument("--seconds", default="20")
    parser.add_argument("--at-once", type=int, default=1, help="live matches at a time")
    args = parser.parse_args()
    if args.matches < 5:
        parser.error("an interval needs at least 5 matches")
    if INSIDE not in os.environ:
        again = ["unshare", "--map-root-user", "--net", "sh", "-c", NAMESPACE, "sh", sys.executable]
        os.execvpe("unshare", again + sys.argv, {**os.environ, INSIDE: "1"})

    matches = [(model, seed) for seed in range(1, args.matches + 1) for model in MODELS]
    with ThreadPoolExecutor(args.at_once) as pool:
        played = dict(zip(matches, pool.map(lambda match: live(args, *match), matches)))
    load = os.getloadavg()[1]
    print("| Model | Figure | Simulator | Live | Within |\n|---|---|---|---|---|")
    all_within = True
    for model in MODELS:
        own = [match for match in matches if match[0] == model]
        twins, hosts = [twin(args, *match) for match in own], [played[match][0] for match in own]
        for label, counts in FIGURES.items():
            (value, reach), (real, real_reach) = pooled(twins, counts), pooled(hosts, counts)
            within = abs(real - value) <= reach
            all_within &= within
            cells = [f"`{model}`", label, f"{value:.2f} ±{reach:.2f}", f"{real:.2f} ±{real_reach:.2f}"]
            print("|", " | ".join(cells + ["yes" if within else "no"]), "|")
    paces = [machine["live"]["pace"] for match in played.values() for machine in match]
    late = sum(pace["late_turns"] for pace in paces) / sum(pace["turns"] for pace in paces)
    print(f"\n{late:.2%} of turns were over half a tick late. Load {load:.1f} on {os.cpu_count()} cores.")
    return 0 if all_within else 1


if __name__ == "__main__":
    sys.exit(main())
