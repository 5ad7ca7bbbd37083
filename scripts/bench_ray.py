"""One evolution on a real small model: in one process, on a local Ray cluster of two nodes, and with one killed."""

import json
import os
import sys
import tempfile
import threading
import time
from pathlib import Path
from unittest.mock import patch

from figures import print_table

from evolution import evolve
from evolution.models.budget import Budget
from evolution.models.calls import Call
from evolution.pipeline.watcher import Watcher
from evolution.store.runs import CALLS, RunFolder

MODEL, ITEMS, KILL_AFTER = "local:HuggingFaceTB/SmolLM2-135M-Instruct", 12, 8
CANDIDATE = {"signature": {"instructions": "Write one short calculation that reaches the goal."}, "demos": []}


class Killer(Watcher):
    """Kills a node, with the replica on it, once some calls have been sent."""

    def __init__(self, cluster, node) -> None:
        self._kill = lambda: cluster.remove_node(node, allow_graceful=False)
        self.killed_at: int | None = None

    def started(self, run: str, budget: Budget, most_calls: int | None) -> None:
        def wait() -> None:
            while budget.calls < KILL_AFTER:
                time.sleep(0.01)
            self.killed_at = budget.calls
            self._kill()

        threading.Thread(target=wait, daemon=True).start()


def trial(watcher: Watcher | None = None, **options: object) -> tuple[str, list[tuple[float, float]], dict[str, str]]:
    """The verdict, the scores and the replies of a run in a new home."""
    with tempfile.TemporaryDirectory() as home:
        (candidate := Path(home, "candidate.json")).write_text(json.dumps({"generate": CANDIDATE, "revise": CANDIDATE}))
        manifest = evolve(model=MODEL, home=home, candidate=candidate, items=ITEMS, watcher=watcher, **options).manifest
        calls = RunFolder.find(Path(home), manifest.run).read_lines(CALLS, Call)
        scores = [(pair.baseline.score, pair.candidate.score) for pair in manifest.pairs]
        return manifest.verdict, scores, {call.key: call.reply.text for call in calls}


def main() -> None:
    # The second keeps every process of the cluster on the loopback interface.
    os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    import ray
    from ray.cluster_utils import Cluster

    runs, cluster = {"one process": trial()}, Cluster(enable_token_auth=False)
    try:
        # Ray's API server is not needed, and asks which cloud it is in even when usage reporting is off.
        with patch("ray._private.node.Node.start_api_server"):
            cluster.add_node(include_dashboard=False)
        killer = Killer(cluster, cluster.add_node())
        runs["two nodes"] = trial(ray=cluster.address, concurrency=2)
        wounded = trial(killer, ray=cluster.address, concurrency=2)
        runs[f"two nodes, one killed at call {killer.killed_at}"] = wounded
    finally:
        ray.shutdown()
        cluster.shutdown()
    verdict, scores, replies = runs["one process"]
    rows = [
        [name, found, str(pairs == scores), f"{len(texts.items() & replies.items())} of {len(texts)}"]
        for name, (found, pairs, texts) in runs.items()
    ]
    print_table(f"{MODEL} (real model)", ["Run", "Verdict", "Same scores", "Same replies"], rows)
    sys.exit(killer.killed_at is None or any(found != verdict for found, *_ in runs.values()))


if __name__ == "__main__":
    main()
