"""FastAPI over a scikit-learn pipeline, and an empty route as the floor."""

import joblib
import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel

app, model = FastAPI(), joblib.load("model.joblib")


class Columns(BaseModel):
    columns: list[list[float]]


@app.post("/predict")
async def predict(body: Columns) -> list[float]:
    return model.predict(np.array(body.columns).T).tolist()


@app.post("/empty")
async def empty() -> list[float]:
    return []
