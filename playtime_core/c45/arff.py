"""Write a training set in Weka's ARFF format, so that anyone can check us there."""

from collections.abc import Iterable, Sequence
from typing import Any

from scipy import sparse

from playtime_core.c45 import inputs

_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def to_arff(X: Any, y: Any, *, feature_names: Sequence[str] | None = None) -> str:
    """Give `X` and `y` as ARFF text, declared just as C45Classifier and CFSSelector see them.

    The class is the last attribute. Sparse input gives sparse ARFF. Save the text as UTF-8.
    """
    categories = inputs.find_categories(X)
    matrix = inputs.encode_features(X, categories)
    classes, labels = inputs.encode_classes(y, matrix)
    n_features = matrix.shape[1]
    given = inputs.column_names(X) if feature_names is None else feature_names
    names, target = inputs.name_features(given, n_features), "class"
    while target in names:
        target += "_"
    declared = {j: _quoted(values) for j, values in categories.items() if len(values)}
    declared[n_features] = _quoted(classes)

    def cell(j: int, value: float) -> str:
        if value != value:
            return "?"
        return declared[j][int(value)] if j in declared else repr(value).removesuffix(".0")

    lines = ["@relation training"]
    for j, name in enumerate(_quoted([*names, target])):
        kind = "{" + ",".join(declared[j]) + "}" if j in declared else "numeric"
        lines.append(f"@attribute {name} {kind}")
    lines.append("@data")
    zeros = [cell(j, 0.0) for j in range(n_features + 1)]
    for start, stop, label in zip(matrix.indptr, matrix.indptr[1:], labels, strict=False):
        columns, values = matrix.indices[start:stop].tolist(), matrix.data[start:stop].tolist()
        row = dict(zip(columns, values, strict=True)) | {n_features: label}
        if sparse.issparse(X):
            lines.append("{" + ",".join(f"{j} {cell(j, value)}" for j, value in row.items()) + "}")
        else:
            cells = zeros.copy()
            for j, value in row.items():
                cells[j] = cell(j, value)
            lines.append(",".join(cells))
    return "\n".join(lines) + "\n"


def _quoted(values: Iterable[Any]) -> list[str]:
    return [f"'{str(value).translate(_ESCAPES)}'" for value in values]
