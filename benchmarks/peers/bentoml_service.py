"""BentoML over a scikit-learn pipeline, with and without adaptive batching."""

import bentoml
import joblib
import numpy as np


@bentoml.service(workers=1, metrics={"enabled": False}, logging={"access": {"enabled": False}})
class Pipeline:
    def __init__(self) -> None:
        self.model = joblib.load("model.joblib")

    @bentoml.api
    async def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.model.predict(rows)

    @bentoml.api(batchable=True, max_batch_size=16)
    async def batched(self, rows: np.ndarray) -> np.ndarray:
        return self.model.predict(rows)
