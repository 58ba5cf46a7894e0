"""The layout's hot loops. Neither looks at all pairs of a large community."""

import numpy as np

from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.compiled import compiled

MOST_REPELLING = 96
GRAVITY = 0.6


@compiled
def unfold(points: Floats, sources: Ints, targets: Ints, pulls: Floats, starts: Ints) -> None:
    """Move `points` as links pull and words repel each other, one step for each of `starts`.

    In a large community a word is repelled by a run of the others, which begins at the step's
    start and stands for them all. The words must therefore be in random order.
    """
    count = len(points)
    repelling = min(count, MOST_REPELLING)
    forces = np.empty((count, 2))
    for step in range(len(starts)):
        for word in range(count):
            x, y = points[word, 0], points[word, 1]
            push_x = push_y = 0.0
            other = (word + starts[step]) % count
            for _ in range(repelling):
                dx, dy = x - points[other, 0], y - points[other, 1]
                push = 1 / (dx * dx + dy * dy + 0.01 * count / repelling)
                push_x += dx * push
                push_y += dy * push
                other = other + 1 if other + 1 < count else 0
            forces[word, 0] = push_x * count / repelling - GRAVITY * x
            forces[word, 1] = push_y * count / repelling - GRAVITY * y
        for link in range(len(sources)):
            for axis in range(2):
                pull = pulls[link] * (points[targets[link], axis] - points[sources[link], axis])
                forces[sources[link], axis] += pull
                forces[targets[link], axis] -= pull
        longest_move = 0.4 * count**0.5 * (1 - step / len(starts)) ** 2
        for word in range(count):
            force = (forces[word, 0] ** 2 + forces[word, 1] ** 2) ** 0.5
            scale = min(0.2, longest_move / (force + 1e-12))
            points[word, 0] += forces[word, 0] * scale
            points[word, 1] += forces[word, 1] * scale


@compiled
def push_apart(points: Floats, rooms: Floats, left_to_right: Ints) -> float:
    """One sweep that parts overlapping discs. Returns the least distance, as a share of the due."""
    widest, tightest = 0.0, 1.0
    for word in range(len(rooms)):
        widest = max(widest, rooms[word])
    before = points.copy()
    for place in range(len(left_to_right)):
        word = left_to_right[place]
        for later in range(place + 1, len(left_to_right)):
            other = left_to_right[later]
            dx, dy = before[other, 0] - before[word, 0], before[other, 1] - before[word, 1]
            if dx > rooms[word] + widest:
                break
            due = rooms[word] + rooms[other]
            if dx * dx + dy * dy < due * due:
                distance = (dx * dx + dy * dy) ** 0.5 + 1e-9
                tightest = min(tightest, distance / due)
                # The smaller disc gives way.
                push = 0.7 * (due - distance) / distance / due
                points[word, 0] -= dx * push * rooms[other]
                points[word, 1] -= dy * push * rooms[other]
                points[other, 0] += dx * push * rooms[word]
                points[other, 1] += dy * push * rooms[word]
    return tightest
