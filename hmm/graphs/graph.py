"""The factor graph: p(states) = exp(-sum of the factors' energies) / Z."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Factors:
    """Factors of one shape, stored together. Also the key to their marginals."""

    scopes: np.ndarray
    """(..., order): the variables of each factor."""
    energies: np.ndarray
    """(..., states of the first variable, states of the second, ...), or one table that all share."""

    @property
    def order(self) -> int:
        return self.scopes.shape[-1]

    @property
    def count(self) -> int:
        return self.scopes.size // self.order

    @property
    def table_shape(self) -> tuple[int, ...]:
        return self.energies.shape[-self.order :]

    @property
    def shared(self) -> bool:
        return self.energies.ndim == self.order


class FactorGraph:
    """Discrete variables, numbered as they are added, and factors of any order over them.

    Wherever a variable is asked for, its number or its name will do.
    """

    def __init__(self) -> None:
        self.state_counts = np.zeros(0, np.intp)
        self.names: dict[str, int] = {}
        self.factors: list[Factors] = []

    def __repr__(self) -> str:
        factors = sum(group.count for group in self.factors)
        return f"<FactorGraph: {len(self.state_counts)} variables, {factors} factors>"

    def add_variable(self, name: str | None = None, *, states: int) -> int:
        """Add one variable that takes the values 0 to `states` - 1, and return its number."""
        if name is not None and (not isinstance(name, str) or name in self.names):
            raise ValueError(f"a variable's name must be a string not used before, got {name!r}")
        number = int(self.add_variables((), states=states))
        if name is not None:
            self.names[name] = number
        return number

    def add_variables(self, shape: int | tuple[int, ...], *, states: int) -> np.ndarray:
        """Add an array of variables, such as one per pixel, and return their numbers in that shape."""
        require_count("states", states, least=1)
        added = np.full(shape, states, np.intp)
        first = len(self.state_counts)
        self.state_counts = np.concatenate([self.state_counts, added.ravel()])
        return np.arange(first, first + added.size).reshape(added.shape)

    def add_factors(
        self, scopes: ArrayLike, *, energies: ArrayLike | None = None, potentials: ArrayLike | None = None
    ) -> Factors:
        """Add one factor, or an array of factors of one shape.

        `scopes` is (..., order): its last axis lists the variables of a factor. Give either `energies`
        (costs; infinity forbids) or `potentials` (exp(-energy); zero forbids), as one table that all the
        factors share, with an axis for each variable, or as (..., *table) with a table for each factor.
        """
        numbers = self.numbers(scopes)
        if numbers.ndim == 0 or numbers.shape[-1] == 0:
            raise ValueError(f"a factor's scope must be a list of one or more variables, got {scopes!r}")
        group = Factors(numbers, _as_energies(energies, potentials))
        self._check_shapes(group)
        if group.count:
            self.factors.append(group)
        return group

    def copy(self) -> "FactorGraph":
        """Return a graph that can grow without changing this one. The tables are shared, not copied."""
        graph = FactorGraph()
        graph.state_counts, graph.names, graph.factors = self.state_counts, {**self.names}, [*self.factors]
        return graph

    def given(self, variables: ArrayLike, states: ArrayLike) -> "FactorGraph":
        """Return a copy of the graph in which `variables` are observed to be in `states`."""
        numbers = self.numbers(variables)
        observed = self._checked_states(numbers, np.broadcast_to(states, numbers.shape))
        graph, counts = self.copy(), self.state_counts[numbers]
        for count in np.unique(counts):
            alike = counts == count
            graph.add_factors(
                numbers[alike][:, None], potentials=observed[alike][:, None] == np.arange(count)
            )
        return graph

    def energy(self, states: ArrayLike) -> float:
        """Return the total energy of `states`, which holds one state for every variable."""
        states = self._checked_states(np.arange(len(self.state_counts)), np.asarray(states))
        total = 0.0
        for group in self.factors:
            entry = tuple(states[group.scopes].reshape(-1, group.order).T)
            table = 0 if group.shared else np.arange(group.count)
            total += group.energies.reshape(-1, *group.table_shape)[table, *entry].sum()
        return float(total)

    def numbers(self, variables: ArrayLike) -> np.ndarray:
        """Turn a variable, or an array of them, into checked numbers of the same shape."""
        found = np.asarray(variables)
        if found.dtype.kind in "UO":
            # NumPy would turn the numbers in a mixed list into text.
            mixed = np.asarray(variables, dtype=object)
            found = np.array([self.names.get(item, item) for item in mixed.flat]).reshape(mixed.shape)
            if unknown := [item for item in mixed.flat if isinstance(item, str) and item not in self.names]:
                raise ValueError(f"the graph has no variable named {unknown[0]!r}")
        if found.size and found.dtype.kind not in "iu":
            raise ValueError(f"variables are whole numbers or names, got {found.dtype} values")
        outside = found[(found < 0) | (found >= len(self.state_counts))]
        if outside.size:
            raise ValueError(f"the graph has {len(self.state_counts)} variables, none numbered {outside[0]}")
        return found.astype(np.intp)

    def _check_shapes(self, group: Factors) -> None:
        scopes = group.scopes.reshape(-1, group.order)
        ordered = np.sort(scopes)
        repeats = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)
        if repeats.any():
            raise ValueError(f"a factor names a variable twice: {scopes[repeats][0].tolist()}")
        if not group.count:
            return
        counts = self.state_counts[scopes]
        if (counts != counts[0]).any():
            raise ValueError("factors added together must have tables of one shape; add each shape by itself")
        table = tuple(counts[0].tolist())
        allowed = dict.fromkeys([table, group.scopes.shape[:-1] + table])
        if group.energies.shape not in allowed:
            raise ValueError(
                f"scopes of shape {group.scopes.shape} need values of shape "
                f"{' or '.join(map(str, allowed))}, got {group.energies.shape}"
            )

    def _checked_states(self, numbers: np.ndarray, states: np.ndarray) -> np.ndarray:
        if states.shape != numbers.shape or (states.size and states.dtype.kind not in "iub"):
            raise ValueError(
                f"states must be whole numbers of shape {numbers.shape}, got {states.dtype} {states.shape}"
            )
        outside = (states < 0) | (states >= self.state_counts[numbers])
        if outside.any():
            raise ValueError(f"variable {numbers[outside][0]} has no state {states[outside][0]}")
        return states.astype(np.intp)


def require_count(name: str, value: int, *, least: int) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")


def _as_energies(energies: ArrayLike | None, potentials: ArrayLike | None) -> np.ndarray:
    if (energies is None) == (potentials is None):
        raise ValueError("give either energies or potentials")
    if potentials is None:
        table = np.array(energies, dtype=float, order="C")
        problem = "energies must be finite or +inf, not NaN or -inf"
    else:
        with np.errstate(divide="ignore", invalid="ignore"):
            table = -np.log(np.asarray(potentials, dtype=float))
        problem = "potentials must be finite and not negative"
    if not (table > -np.inf).all():
        raise ValueError(problem)
    return table
