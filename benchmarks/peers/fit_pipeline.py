"""Fit the model that a peer serves, with its own scikit-learn, and predict the test rows."""

import json
import sys

import joblib
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

x, y, new, path = json.load(sys.stdin)
model = make_pipeline(StandardScaler(), KernelRidge(kernel="rbf", alpha=0.1, gamma=0.05)).fit(x, y)
joblib.dump(model, path)
print(json.dumps(model.predict(new).tolist()))
