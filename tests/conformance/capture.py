"""What a fresh process does for test_guest.py. It imports little, so that it starts quickly."""

import torch

from millrace._library import library

from .call import Placement


def replayed_results(calls, workspaces, later_calls):
    """Captures the calls in one graph, and replays it on the values of each list of later ones."""
    assert library.cache_info().currsize == 0, "the library has been used in this process"
    placements = [Placement(c, "cuda", size) for c, size in zip(calls, workspaces, strict=True)]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for placement in placements:
            placement.run()
    replays = []
    for later in later_calls:
        for placement, call in zip(placements, later, strict=True):
            placement.load(call)
        graph.replay()
        replays.append([placement.results() for placement in placements])
    return replays
