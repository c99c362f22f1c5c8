"""The usual way to tune a KELM: mealpy's HHO, 30 hawks by 100 iterations, over 10-fold refits."""

import json
import sys
import time

import numpy as np
from mealpy import HHO, FloatVar
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.preprocessing import MinMaxScaler

x, y, new, seed = json.load(sys.stdin)
start = time.perf_counter()
scaler = MinMaxScaler().fit(x)
x, y, folds = scaler.transform(x), np.array(y), KFold(10, shuffle=True, random_state=seed)


def kelm(point):
    return KernelRidge(kernel="rbf", gamma=0.5 / 100 ** point[0], alpha=10 ** -point[1])


def error(point):
    return -cross_val_score(kelm(point), x, y, cv=folds, scoring="neg_mean_squared_error").mean()


problem = {"obj_func": error, "bounds": FloatVar((-1.5, -2), (1.5, 5)), "minmax": "min"}
best = HHO.OriginalHHO(epoch=100, pop_size=30).solve(problem | {"log_to": None}, seed=seed)
model = kelm(best.solution).fit(x, y)
print(json.dumps([time.perf_counter() - start, model.predict(scaler.transform(new)).tolist()]))
