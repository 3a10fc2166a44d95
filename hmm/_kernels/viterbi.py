"""Viterbi by token passing (Young et al., 1989), which touches only the states inside the beam.

The surviving paths form a tree of tokens, one for each frame of each path. A token is freed once it
has no children, and when the root has just one child, all paths agree on that child: it is settled.
"""

import numpy as np

from ..jit import inner, kernel

# A token's fields. STEP is 2 * state, plus 1 if entered through a junction. CHILD_XOR is the
# exclusive or of its children, so it names the last one left. A free token's PARENT is the next free.
STEP, PARENT, N_CHILDREN, CHILD_XOR = range(4)
# The search's counters.
N_ACTIVE, ROOT, FREE, N_FREE, LAG = range(5)


@inner
def _release(tokens: np.ndarray, counters: np.ndarray, dropped: np.ndarray) -> None:
    """Free those of the tokens that have no children, and the ancestors that this leaves childless."""
    n_dropped, free, n_freed = 0, np.uint32(counters[FREE]), 0
    for token in dropped:
        dropped[np.uint64(n_dropped)] = token
        n_dropped += tokens[token, N_CHILDREN] == 0
    # A generation at a time, so that no branch depends on the shape of the tree.
    while n_dropped:
        n_freed += n_dropped
        generation, n_dropped = n_dropped, 0
        for index in range(generation):
            token = dropped[index]
            parent = tokens[token, PARENT]
            tokens[token, PARENT], free = free, token
            tokens[parent, N_CHILDREN] -= 1
            tokens[parent, CHILD_XOR] ^= token
            dropped[np.uint64(n_dropped)] = parent
            n_dropped += tokens[parent, N_CHILDREN] == 0
    counters[FREE] = free
    counters[N_FREE] += n_freed


@kernel
def expand(arcs: tuple, n_states: int, active: tuple, n_active: int, reached: tuple) -> int:
    """Follow the arcs out of the active states and on through junctions. Returns how many nodes it met.

    `reached` gets those nodes and, by node, the best score and 2 * its token + came through a junction.
    """
    first, target, log_weight = arcs
    active_nodes, active_scores, active_tokens = active
    nodes, scores, links = reached
    count = 0
    for index in range(n_active + len(scores) - 2 - n_states):
        if index < n_active:
            node, score, token = np.int64(active_nodes[index]), active_scores[index], active_tokens[index]
        else:
            node = n_states + index - n_active
            score, token = scores[node], links[node] >> 1
            if score == -np.inf:
                continue
        link = 2 * token + (node >= n_states)
        for arc in range(np.uint64(first[node]), np.uint64(first[node + 1])):
            to = target[arc]
            held, offered = scores[to], score + log_weight[arc]
            if held == -np.inf and offered > held:
                nodes[np.uint64(count)] = to
                count += 1
            # Arithmetic, since the compiler would make a conditional store an unpredictable branch.
            links[to] += (link - links[to]) * (offered > held)
            scores[to] = offered if offered > held else held
    return count


@kernel
def commit(active: tuple, tokens: np.ndarray, counters: np.ndarray, room: tuple, n_open: int) -> None:
    """Drop the paths that differ from the best one anywhere but in the last `n_open` frames.

    `room` has a place for each state, and one for each token.
    """
    (nodes, scores, held), (dropped, ancestor) = active, room
    n_active = counters[N_ACTIVE]
    # Each token's ancestor at the last frame that is decided, plus one, so that no stretch is walked twice.
    for token in range(len(ancestor)):
        ancestor[token] = 0
    best = 0
    for index in range(n_active):
        best = index if scores[index] > scores[best] else best
        known, steps = held[index], 0
        while ancestor[known] == 0 and steps < n_open:
            known, steps = tokens[known, PARENT], steps + 1
        if ancestor[known] == 0:
            ancestor[known] = known + 1
        token = held[index]
        while token != known:
            ancestor[token] = ancestor[known]
            token = tokens[token, PARENT]
    chosen, kept = ancestor[held[best]], 0
    for index in range(n_active):
        if ancestor[held[index]] == chosen:
            nodes[kept], scores[kept], held[kept] = nodes[index], scores[index], held[index]
            kept += 1
        else:
            dropped[index - kept] = held[index]
    _release(tokens, counters, dropped[: n_active - kept])
    counters[N_ACTIVE] = kept


@kernel
def take_settled(tokens: np.ndarray, counters: np.ndarray, steps: np.ndarray) -> int:
    """Move the root along the stretch that all paths share, writing its steps. Returns their number."""
    count = 0
    while tokens[counters[ROOT], N_CHILDREN] == 1:
        root = counters[ROOT]
        counters[ROOT] = tokens[root, CHILD_XOR]
        tokens[root, PARENT], counters[FREE] = counters[FREE], root
        steps[count] = tokens[counters[ROOT], STEP]
        count += 1
    counters[N_FREE] += count
    counters[LAG] -= count
    return count


@kernel
def advance(
    arcs: tuple,
    columns: np.ndarray,
    frames: np.ndarray,
    beam: float,
    max_lag: int,
    active: tuple,
    reached: tuple,
    tokens: np.ndarray,
    counters: np.ndarray,
    room: tuple,
    settled: np.ndarray,
) -> tuple:
    """Consume frames until they end, free tokens run short or no path survives.

    Returns how many it consumed, how many steps it wrote to `settled`, and what it took off the scores.
    """
    active_nodes, active_scores, active_tokens = active
    nodes, scores, links = reached
    n_states, previous = len(columns), room[0]
    frame, n_settled, offset = 0, 0, 0.0
    while frame < len(frames) and counters[N_FREE] >= n_states:
        n_previous = counters[N_ACTIVE]
        n_reached = expand(arcs, n_states, active, n_previous, reached)
        best = -np.inf
        for index in range(n_reached):
            node = nodes[index]
            score = scores[node] + frames[frame, np.uint64(columns[node])] if node < n_states else -np.inf
            scores[node] = score
            best = score if score > best else best
        if best == -np.inf:
            break
        for index in range(n_previous):
            previous[index] = active_tokens[index]
        n_active, free = np.uint64(0), np.uint32(counters[FREE])
        for index in range(n_reached):
            node = nodes[index]
            score = scores[node] - best
            scores[node] = -np.inf
            if score > -beam:
                token, parent = np.uint32(free), np.uint32(links[node] >> 1)
                free = tokens[token, PARENT]
                tokens[token, STEP], tokens[token, PARENT] = 2 * node + (links[node] & 1), parent
                tokens[token, N_CHILDREN] = tokens[token, CHILD_XOR] = 0
                tokens[parent, N_CHILDREN] += 1
                tokens[parent, CHILD_XOR] ^= token
                active_nodes[n_active], active_scores[n_active], active_tokens[n_active] = node, score, token
                n_active += np.uint64(1)
        counters[N_ACTIVE], counters[FREE] = n_active, free
        counters[N_FREE] -= np.int64(n_active)
        counters[LAG] += 1
        _release(tokens, counters, previous[:n_previous])
        if counters[LAG] > max_lag and tokens[counters[ROOT], N_CHILDREN] > 1:
            commit(active, tokens, counters, room, max_lag)
        n_settled += take_settled(tokens, counters, settled[n_settled:])
        offset += best
        frame += 1
    return frame, n_settled, offset


@kernel
def trace(tokens: np.ndarray, token: int, steps: np.ndarray) -> None:
    """Write the last steps of the path that ends in `token`."""
    for index in range(len(steps) - 1, -1, -1):
        steps[index] = tokens[token, STEP]
        token = tokens[token, PARENT]
