"""Generated tables whose truth is known."""

import numpy as np
import pandas as pd


def sensors(rows, columns, seed=0):
    """Correlated, each with mean 10 and spread 1."""
    random = np.random.default_rng(seed)
    values = 10 + 0.8 * random.normal(size=(rows, columns)) + 0.6 * random.normal(size=(rows, 1))
    return pd.DataFrame(values).add_prefix("s")


def planted(rows, columns=8, seed=0):
    """Three rules, each right nine times in ten, and a few failures that nothing explains."""
    table, luck = sensors(rows, columns, seed), np.random.default_rng(seed + 1).random(rows)
    holds = table.eval("(s0 > 11.5 & s1 < 10) | (s2 > 11.5 & s3 > 11.5) | s4 < 7.7").to_numpy()
    return table, luck < np.where(holds, 0.9, 0.002)


def gradual(rows, columns=8, seed=0):
    """Risk that rises smoothly with six sensors, which no few rules describe exactly."""
    table = sensors(rows, columns, seed)
    score = (table.to_numpy()[:, :6] - 10) @ [1.5, 1.2, -1, 1, -0.8, 0.6]
    return table, score + 0.6 * np.random.default_rng(seed + 1).logistic(size=rows) > 3.8


def pumps(rows=1_200, seed=0):
    """Three exact causes of failure, and the rows that each of them strikes."""
    random = np.random.default_rng(seed)
    inlet = random.normal(60, 8, rows).round(1)
    table = pd.DataFrame(
        {
            "Inlet [°C]": inlet,
            "Outlet [°C]": (inlet + random.normal(12, 2, rows)).round(1),
            "Load": random.integers(20, 100, rows),
            "Seal age": random.integers(0, 400, rows),
            "Maker": random.choice(["Ajax", "Brio", "Cole"], rows),
        }
    )
    causes = {
        "hot": table["Outlet [°C]"] - inlet > 15.55,
        "overload": table["Load"] >= 97,
        "worn": (table["Seal age"] >= 350) & (table["Maker"] == "Brio"),
    }
    return table, pd.DataFrame(causes)
