"""A table's rows as a transformer's examples."""

from itertools import compress

import numpy as np

from geoloc_rs.io.tables import Table
from geoloc_rs.labelled import Labelled, refuse_leak
from geoloc_rs.places.gold import read_links
from geoloc_rs.places.linker import Knowledge
from geoloc_rs.regions import prefectures
from geoloc_rs.support.arrays import Mask
from geoloc_rs.support.columns import Column
from geoloc_rs.tables import read_texts
from geoloc_rs.training import examples
from geoloc_rs.training.folds import folds_of, independent_groups
from geoloc_rs.transformer.examples import Examples


def read_examples(
    table: Table, data: Labelled, location: str | None, links: str | None, gazetteer: Knowledge
) -> Examples:
    """The labelled rows, with the columns of profiles' locations and of gold links, if named."""
    location = table.column("location-column", location, required=False)
    links = table.column("links-column", links, required=False)
    refuse_leak(data.columns, location, links)
    locations = None if location is None else read_texts(table, [location])[data.rows]
    if links is None:
        return Examples(data.texts, data.labels, locations)
    # Every row is read, so that an error names the row as the file numbers it.
    every = read_links(read_texts(table, [links]), read_texts(table, data.columns.text), gazetteer)
    return Examples(data.texts, data.labels, locations, [every[row] for row in data.rows])


def three_parts(whole: Examples, groups: Column | None) -> list[Examples]:
    """Three fifths to train on, one to validate on and one to test on, with no group in two."""
    labelled = examples.Examples.of(whole.texts, whole.labels, prefectures(), groups)
    folds = folds_of(independent_groups(labelled), seed=0)
    if len(np.unique(folds)) < 3:
        raise ValueError("train, valid and test need at least three different groups or texts")
    return [_chosen(whole, rows) for rows in (folds > 1, folds == 1, folds == 0)]


def _chosen(whole: Examples, rows: Mask) -> Examples:
    columns = (None if column is None else list(compress(column, rows)) for column in whole)
    return Examples._make(columns)
