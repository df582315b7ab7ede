"""Seeded small problems with every kind of term. Their velocities grow at most linearly."""

import numpy as np

SMOOTH = [
    "sin({})",
    "cos(2*{})",
    "tanh({})",
    "atan({})",
    "exp(-({})^2)",
    "1/(1 + ({})^2)",
    "log(2 + sin({}))",
]
ROUGH = ["abs({})", "max(0, 1 - abs({}))", "min(1, max(0, {}))", "sqrt(0.5 + ({})^2)", "exp(-9*({})^2)"]


def random_problem(seed):
    rng = np.random.default_rng(seed)
    space, parameters = ["x", "y"][: rng.integers(1, 3)], ["a", "b"][: rng.integers(3)]

    def number():
        return f"({rng.uniform(0.2, 1) * rng.choice([-1, 1]):.2f})"

    def affine(names):
        chosen = rng.choice(names, rng.integers(1, min(2, len(names)) + 1), replace=False)
        return "(" + " + ".join([number(), *(f"{number()}*{name}" for name in chosen)]) + ")"

    def term(shapes, names):
        return rng.choice([number(), *parameters]) + "*" + rng.choice(shapes).format(affine(names))

    moving = ["t", *space, *space, *parameters]
    document = {
        "time": round(rng.uniform(0.5, 1.5), 2),
        "space": {name: [-1, round(rng.uniform(0, 2), 1)] for name in space},
        "parameters": {name: [0.3, round(rng.uniform(0.5, 1.2), 1)] for name in parameters},
        "velocity": {name: f"{term(SMOOTH, moving)} + {term(['{}'], space)}" for name in space},
        "initial": f"{term(ROUGH, space)} + {term(SMOOTH + ROUGH, space + parameters)}",
        "conservative": bool(rng.random() < 0.3),
    }
    return document | {key: term(SMOOTH, moving) for key in ("source", "damping") if rng.random() < 0.3}
