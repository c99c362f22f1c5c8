import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.stats import multivariate_normal
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import euclidean_distances, laplacian_kernel, rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from firedamp_models.inference.kernel import Kernel
from firedamp_training import GasaKelmRegressor, PhhoKelmClassifier
from firedamp_training.config import SearchBudget
from firedamp_training.grey import grey_grades
from firedamp_training.kelm import solvers
from firedamp_training.kelm.curves import Curves
from firedamp_training.kelm.evidence import Evidence
from firedamp_training.kelm.paper import LeaveOneOut, fit_paper
from firedamp_training.kelm.priors import CLASSIFICATION, REGRESSION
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
    scores, _ = fitted.kelm.score(dataset.factors.along_axis(new))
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
    covariance = solvers.Covariance(*no_features, Kernel("rbf", x, np.zeros(2)), 1.0, groups)
    solver = (
        solvers.LandmarkSolver(covariance, rng) if landmarks else solvers.ExactSolver(covariance)
    )
    solver.fit(y, np.full(len(y), 0.1))
    reference = KernelRidge(kernel="rbf", gamma=1, alpha=0.1)
    refitted = cross_val_predict(reference, x, y, groups=groups, cv=LeaveOneGroupOut())
    assert solver.solution().held_out == pytest.approx(refitted, abs=1e-4)


def evidence_for(prior):
    task, frame = (OUTBURST, outburst_frame(30)) if prior.logistic else (GAS, gas_frame(30))
    dataset = table_of(task, frame).dataset
    y = dataset.y if prior.logistic else (dataset.y - dataset.y.mean()) / dataset.y.std()
    curves, offset = Curves.of(dataset.factors, dataset.x), np.linspace(-0.2, 0.2, 30)
    return Evidence(prior, curves, dataset.x, y, offset, np.arange(30) // 2), len(dataset.factors)


def test_the_evidence_is_the_normal_density():
    evidence, factors = evidence_for(REGRESSION)
    value = evidence.value(REGRESSION.parameters(np.zeros(REGRESSION.size(factors))))
    density = multivariate_normal(evidence.offset, evidence.gram + np.diag(evidence.noise))
    assert value + 15 * np.log(2 * np.pi) == pytest.approx(-density.logpdf(evidence.y))


@pytest.mark.parametrize("prior", [REGRESSION, CLASSIFICATION], ids=["normal", "logistic"])
def test_the_evidences_slopes_equal_finite_differences(prior, rng):
    evidence, factors = evidence_for(prior)
    point = rng.normal(0, 0.5, prior.size(factors))

    def value(deviates):  # thrice, for the mode to settle fully
        return [evidence.value(prior.parameters(deviates)) for _ in range(3)][-1]

    expected = approx_fprime(point, value, 1e-6)
    value(point)
    assert prior.pull_back(evidence.gradient()) == pytest.approx(expected, abs=1e-3)


def test_landmarks_bound_the_model_and_keep_it_accurate(monkeypatch):
    monkeypatch.setattr(solvers, "MOST_EXACT_ROWS", 100)
    monkeypatch.setattr(solvers, "LANDMARKS", 60)
    old, new = (table_of(GAS, gas_frame(300, seed)) for seed in (0, 1))
    regressor = GasaKelmRegressor().fit(old.frame, old.y)
    assert len(regressor.predictor_.kelm.weights) == 60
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
