import math


def rows_of(dataset):
    """The rows as a person reads them: categories by name, None for missing, the label last."""

    def cell(feature, value):
        if math.isnan(value):
            return None
        return dataset.categories[feature][int(value)] if feature in dataset.categories else value

    return [
        [*map(cell, dataset.features, values), dataset.labels[label]]
        for values, label in zip(dataset.X.T.tolist(), dataset.y, strict=True)
    ]
