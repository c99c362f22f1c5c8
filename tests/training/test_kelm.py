import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.sparse import csr_array
from scipy.stats import multivariate_normal
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import euclidean_distances, laplacian_kernel, rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from firedamp_models.inference.kernel import Kernel
from firedamp_training import GasaKelmRegressor, PhhoKelmClassifier
from firedamp_training.config import SearchBudget, TrainingConfig
from firedamp_training.dataset import encode
from firedamp_training.fit import fit_table
from firedamp_training.grey import grey_grades
from firedamp_training.kelm import solvers, tuning
from firedamp_training.kelm.design import SMOOTHNESSES, Design
from firedamp_training.kelm.evidence import Evidence
from firedamp_training.kelm.paper import LeaveOneOut, fit_paper
from firedamp_training.kelm.priors import CLASSIFICATION, REGRESSION
from firedamp_training.kelm.pruning import pruned
from tests.support import GAS, OUTBURST, gas_frame, outburst_frame, table_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def dataset():
    return table_of(GAS, gas_frame(40)).dataset


def paper_inputs(dataset, x):
    scaled = (x - dataset.factors.low) / dataset.factors.span
    return np.column_stack([scaled[:, :2], x[:, 2] == 0, x[:, 2] == 1])


def kernel_ridge(sigma, c):
    return KernelRidge(kernel="rbf", gamma=1 / (2 * sigma**2), alpha=1 / c)


@pytest.mark.parametrize(
    ("shape", "reference"),
    [
        ("rbf", lambda a, b: rbf_kernel(a, b, gamma=1)),
        ("laplace", lambda a, b: laplacian_kernel(a, b, gamma=1)),
        ("hyperbolic", lambda a, b: 1 / (1 + euclidean_distances(a, b))),
        ("cauchy", lambda a, b: 1 / (1 + euclidean_distances(a, b, squared=True))),
    ],
)
def test_kernels_equal_their_definitions(rng, shape, reference):
    rows, centres = rng.normal(size=(5, 3)), rng.normal(size=(7, 3))
    assert Kernel(shape, centres, np.zeros(3))(rows) == pytest.approx(reference(rows, centres))


def test_the_kelm_equals_kernel_ridge(dataset, rng):
    fitted = fit_paper(dataset, np.ones(3, bool), "gasa", SearchBudget(10, 5), rng)
    reference = kernel_ridge(fitted.tuning.sigma, fitted.tuning.C)
    reference.fit(paper_inputs(dataset, dataset.x), dataset.y)
    new = dataset.factors.clip(dataset.x * [0.97, 1.05, 1])
    scores = fitted.kelm.score(dataset.factors.along_axis(new))
    assert scores == pytest.approx(reference.predict(paper_inputs(dataset, new)), abs=1e-6)


@pytest.mark.parametrize(("log_sigma", "log_c"), [(-0.5, 1), (0.3, 3)])
def test_closed_form_leave_one_out_equals_brute_force(dataset, rng, log_sigma, log_c):
    reference = kernel_ridge(10**log_sigma, 10**log_c)
    refitted = cross_val_predict(reference, paper_inputs(dataset, dataset.x), dataset.y, cv=40)
    fitness = LeaveOneOut(dataset, np.ones(3, bool), rng)(np.array([[log_sigma, log_c]]))
    assert fitness[0] == pytest.approx(np.mean((refitted - dataset.y) ** 2))


@pytest.mark.parametrize("group_size", [1, 4])
@pytest.mark.parametrize("landmarks", [False, True])
def test_held_out_scores_equal_refitting_without_the_group(rng, group_size, landmarks):
    x, groups = rng.normal(size=(10 * group_size, 2)), np.repeat(np.arange(10), group_size)
    y, no_features = np.sin(x).sum(axis=1), (csr_array((len(x), 1)), np.zeros((1, 0)))
    covariance = solvers.Covariance(*no_features, [(Kernel("rbf", x, np.zeros(2)), 1.0)], groups)
    solver = (
        solvers.LandmarkSolver(covariance, rng) if landmarks else solvers.ExactSolver(covariance)
    )
    solver.fit(y, np.full(len(y), 0.1))
    reference = KernelRidge(kernel="rbf", gamma=1, alpha=0.1)
    refitted = cross_val_predict(reference, x, y, groups=groups, cv=LeaveOneGroupOut())
    assert solver.solution().held_out == pytest.approx(refitted, abs=1e-4)


def design_for(hyper):
    """With every part: curves, level slopes, interactions, coordinates and groups."""
    task, frame = (OUTBURST, outburst_frame(30)) if hyper.logistic else (GAS, gas_frame(30))
    east, north, own = np.random.default_rng(1).uniform(0, 900, (3, 30))
    frame = frame.assign(east_m=east, north_m=north, own=own, seam=["a", "b", "c"] * 10)
    design = Design(table_of(task, frame, np.arange(30) // 2).dataset, hyper)
    y = design.dataset.y
    return design, y if hyper.logistic else (y - y.mean()) / y.std()


def test_the_evidence_is_the_normal_density():
    design, y = design_for(REGRESSION)
    evidence = Evidence(design, np.arange(30), SMOOTHNESSES[0])
    value = evidence.value(tuning.untuned(design).parameters, y)
    density = multivariate_normal(cov=evidence.gram + np.diag(evidence.noise))
    assert value + 15 * np.log(2 * np.pi) == pytest.approx(-density.logpdf(y))


@pytest.mark.parametrize("smoothness", SMOOTHNESSES)
@pytest.mark.parametrize("hyper", [REGRESSION, CLASSIFICATION], ids=["normal", "logistic"])
def test_the_evidences_gradient_equals_finite_differences(hyper, smoothness, rng):
    design, y = design_for(hyper)
    evidence, prior = Evidence(design, np.arange(30), smoothness), design.prior
    point = rng.normal(0, 0.5, len(prior.names))

    def value(deviates):  # thrice, for the mode to settle fully
        return [evidence.value(prior.parameters(deviates), y) for _ in range(3)][-1]

    expected = approx_fprime(point, value, 1e-6)
    value(point)
    assert prior.loadings.T @ evidence.gradient() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("smoothness", SMOOTHNESSES)
def test_the_served_kelm_is_the_gaussian_process_that_was_tuned(smoothness, rng):
    design, y = design_for(REGRESSION)
    parameters = design.prior.parameters(rng.normal(0, 0.5, len(design.prior.names)))
    evidence = Evidence(design, np.arange(30), smoothness)
    evidence.value(parameters, y)
    without_groups = evidence.gram - parameters[design.group] * evidence.same_group
    solver = solvers.ExactSolver(design.covariance(parameters, smoothness))
    solver.fit(y, evidence.noise)
    kelm, dataset = design.kelm(parameters, solver.solution()), design.dataset
    served = kelm.score(dataset.factors.along_axis(dataset.x))
    assert served == pytest.approx(without_groups @ evidence.alpha, abs=1e-5)


def test_pruning_keeps_the_function_on_fewer_centres(rng):
    kernel = Kernel("cauchy", rng.normal(0, 0.4, (400, 3)), np.zeros(3))
    weights = rng.normal(size=400)
    fewer, new_weights = pruned(kernel, weights, within=0.01)
    moved = fewer(kernel.centres) @ new_weights - kernel(kernel.centres) @ weights
    assert len(new_weights) < 200
    assert np.sqrt(np.mean(moved**2)) <= 0.01


def test_the_search_finds_the_rough_kernel_that_gradients_cannot():
    def steps(rows, seed):
        x = np.random.default_rng(seed).uniform(size=(rows, 3))
        content = (
            4 + 6 * ((x[:, 0] > 0.5) & (x[:, 1] > 0.4)) + 3 * (x[:, 2] > 0.7) * (x[:, 0] < 0.3)
        )
        return pd.DataFrame(x, columns=list("abc")).assign(gas_content_m3_t=content)

    def error(search):
        model = fit_table(table_of(GAS, steps(200, 0)), TrainingConfig(search=search)).predictor
        new = steps(2000, 1)
        estimates = model.predict(model.transform(encode(model.factors, new)))
        return np.sqrt(np.mean((estimates - new.gas_content_m3_t) ** 2))

    assert error(None) < 0.95 * error("none")


@pytest.mark.parametrize(("task", "search"), [(GAS, "gasa"), (OUTBURST, "phho")])
def test_the_model_is_the_one_that_its_search_found(task, search, monkeypatch):
    """Steered to one kernel and then to the other, the search gives two models."""
    frame = gas_frame(40) if task is GAS else outburst_frame(60).assign(own=np.arange(60) % 7)
    kernels = []
    for favoured in SMOOTHNESSES:
        monkeypatch.setattr(
            tuning,
            "_loss",
            lambda block, setting, favoured=favoured: (
                -100.0 * (setting.smoothness is favoured and 0 < abs(setting.log_noise) < 1)
            ),
        )
        tuned = fit_table(table_of(task, frame), TrainingConfig()).tuning
        kernels.append((tuned.search, tuned.kernel))
    assert kernels == [(search, "cauchy"), (search, "laplace")]


def test_landmarks_bound_the_model_and_keep_it_accurate(monkeypatch):
    monkeypatch.setattr(solvers, "MOST_EXACT_ROWS", 100)
    monkeypatch.setattr(solvers, "LANDMARKS", 60)
    old, new = (table_of(GAS, gas_frame(300, seed)) for seed in (0, 1))
    regressor = GasaKelmRegressor().fit(old.frame, old.y)
    assert len(regressor.predictor_.kelm.interactions.weights) <= 60
    assert regressor.score(new.frame, new.y) > 0.97
    old, new = (table_of(OUTBURST, outburst_frame(300, seed)) for seed in (0, 1))
    assert PhhoKelmClassifier().fit(old.frame, old.y).score(new.frame, new.y) > 0.9


def test_grey_grades_by_hand():
    x = np.array([[0, 2], [1, 1], [2, 0.0]])
    assert grey_grades(x, np.array([5, 6, 7.0])) == pytest.approx([1, (1 / 3 + 1 + 1 / 3) / 3])


def test_the_paper_method_screens_out_a_factor_graded_under_a_half():
    frame = gas_frame(60)
    y = (frame.depth_m > 600) * 10.0
    X = frame[["depth_m"]].assign(opposite=-y)
    model = GasaKelmRegressor("paper", 10, 5).fit(X, y)
    assert model.predict(X) == pytest.approx(model.predict(X.assign(opposite=0.0)))


@pytest.mark.parametrize("smoothness", SMOOTHNESSES)
def test_the_average_information_equals_its_definition(smoothness, rng):
    design, y = design_for(REGRESSION)
    evidence = Evidence(design, np.arange(30), smoothness)
    logs = np.log(design.prior.parameters(rng.normal(0, 0.5, len(design.prior.names))))

    def covariance(logs):
        evidence.value(np.exp(logs), y)
        return evidence.gram + np.diag(evidence.noise)

    alpha = np.linalg.solve(covariance(logs), y)
    moves = approx_fprime(logs, lambda logs: covariance(logs) @ alpha, 1e-7)
    expected = moves.T @ np.linalg.solve(covariance(logs), moves) / 2
    assert evidence.information() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("hyper", [REGRESSION, CLASSIFICATION], ids=["normal", "logistic"])
def test_newtons_method_finds_the_evidence_that_l_bfgs_does(hyper):
    design, y = design_for(hyper)
    evidence, prior = Evidence(design, np.arange(30), SMOOTHNESSES[0]), design.prior

    def value(deviates):
        return evidence.value(prior.parameters(deviates), y) + deviates @ deviates / 2

    def gradient(deviates):
        value(deviates)
        return prior.loadings.T @ evidence.gradient() + deviates

    start = np.ones(len(prior.names))
    best = minimize(value, start, jac=gradient, method="L-BFGS-B").fun
    assert value(tuning._newton([evidence], y, start)) < best + 0.5 < value(start) - 5
