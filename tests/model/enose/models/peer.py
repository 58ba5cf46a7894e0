"""The paper's pipeline as a scikit-learn user would write it."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import ElasticNet, Lasso, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from olfgui.model.enose.models import paper
from olfgui.model.enose.models.fitting import sample_folds

KINDS = {"SVM on PCA": "svm", "Logistic regression on PCA": "logistic", "L1 SVM": "sparse svm"}


def searched(name, x, y, inner):
    """The fitted search for the model of that name."""
    steps, scoring = [("scale", StandardScaler())], "neg_mean_squared_error"
    alphas = np.array(paper.ALPHAS)
    if name == "Ridge":
        last, grid = Ridge(), {"alpha": 2 * len(y) * alphas}
    elif name == "Lasso":
        last, grid = Lasso(max_iter=20_000), {"alpha": alphas * y.std()}
    elif name == "Elastic net":
        last, grid = ElasticNet(max_iter=20_000), {"alpha": alphas, "l1_ratio": paper.L1_RATIOS}
    else:
        if name.endswith("PCA"):
            steps.append(("pca", PCA(paper.COMPONENTS)))
        last = paper.estimator(KINDS.get(name, "sparse logistic"))
        grid = {"C": paper.COSTS} if "SVM" in name else {"alpha": 1 / np.array(paper.COSTS)}
        scoring = "accuracy"
    grid = {f"model__{key}": values for key, values in grid.items()}
    folds = [(fold.train, fold.test) for fold in inner]
    pipeline = Pipeline([*steps, ("model", last)])
    return GridSearchCV(pipeline, grid, scoring=scoring, cv=folds).fit(x, y)


def peer_scores(study, names):
    """For each row, the outer folds' mean test accuracy or mean absolute error.

    A reduced model takes its features from the last full one before it.
    """
    y, errors = study.y, {name: [] for name in names}
    for fold in sample_folds(study.samples, y, 0, paper.OUTER_FOLDS):
        x = np.exp(study.levels[:, :2, study.good_sensors(fold.train)])
        x = x.transpose(0, 2, 1).reshape(len(y), -1)
        inner = sample_folds(study.samples[fold.train], y[fold.train], 0, paper.INNER_FOLDS)
        full = None
        for name in names:
            model, _, size = name.partition(", ")
            used = np.arange(x.shape[1])
            if size:
                weights = np.abs(full.best_estimator_[-1].coef_).reshape(-1, 2)
                best = np.argsort(-weights.sum(axis=1))[: int(size[0])]
                used = 2 * best + weights[best].argmax(axis=1)
            search = searched(model, x[fold.train][:, used], y[fold.train], inner)
            errors[name].append(np.abs(search.predict(x[fold.test][:, used]) - y[fold.test]).mean())
            full = full if size else search
    means = np.mean(list(errors.values()), axis=1)
    return 1 - means if study.target.classes else means
