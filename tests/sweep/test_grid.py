import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abc_netid.config.source import load_config
from abc_netid.errors import InputError
from abc_netid.workflows.sweep.grid import expand, folder_name, identity


def cells(section, **config):
    return [values for values, _ in expand(load_config({"sweep": section, **config}))]


def test_the_last_key_runs_fastest_and_repeats_are_dropped():
    assert cells({"a": [1, 2, 1.0], "b": {"c": ["x", "y"]}, "d": 5}) == [
        {"a": a, "b.c": c, "d": 5} for a in (1, 2) for c in "xy"
    ]


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ({"first": 3, "last": 5}, [3, 4, 5]),
        ({"first": 0, "last": 0.3, "count": 4}, [0, 0.1, 0.2, 0.3]),
        ({"First": 0.001, "Last": 1, "count": 4, "scale": "log"}, [0.001, 0.01, 0.1, 1]),
        (np.array([0.5, 0.25]), [0.5, 0.25]),
        (range(2), [0, 1]),
    ],
)
def test_ranges(written, values):
    assert cells({"p": written}) == [{"p": value} for value in values]


def test_patterns_are_found_from_the_config_and_keep_how_files_are_read(tmp_path):
    folder = tmp_path / "odd [name]"
    (folder / "data" / "folder.txt").mkdir(parents=True)
    for name in ("b.txt", "a.txt", "c.gml", "[x].csv"):
        (folder / "data" / name).touch()
    (folder / "sweep.yaml").write_text(
        "network: {largest_component: true}\nsweep: {network: ['data/*.txt', 'data/[x].csv']}"
    )
    assert [overrides for _, overrides in expand(load_config(folder / "sweep.yaml"))] == [
        {"network": {"largest_component": True, "path": f"data/{name}"}}
        for name in ("a.txt", "b.txt", "[x].csv")
    ]


def test_a_section_is_set_before_the_keys_inside_it():
    source = load_config(
        {"sweep": {"sampler.particles": [9], "sampler": [{"method": "rejection"}]}}
    )
    ((_, overrides),) = expand(source)
    assert source.changed(overrides).data["sampler"] == {"method": "rejection", "particles": 9}


@pytest.mark.parametrize(
    ("section", "message"),
    [
        (None, "give the keys to vary"),
        ([1, 2], "give the keys to vary"),
        ({"seed": []}, "sweep.seed: list from 1"),
        ({"seed": None}, "sweep.seed: list from 1"),
        ({"cluster.workers": [1, 2]}, "cannot be swept"),
        ({"network": "absent/*.gml"}, "no file matches"),
        ({"p": {"first": 0.1, "last": 0.5}}, "how many values"),
        ({"p": {"first": 5, "last": 1}}, "last must be from first"),
        ({"p": {"first": 0, "last": 1, "count": 3, "scale": "log"}}, "above 0"),
        ({"p": {"first": 0, "last": 1, "cout": 3}}, "Did you mean 'count'"),
        (dict.fromkeys("abcdef", range(100)), "over the limit of 100,000"),
    ],
)
def test_mistakes(section, message):
    with pytest.raises(InputError, match=message):
        cells(section)


VALUES = st.recursive(st.integers() | st.text() | st.floats(-9, 9), st.lists, max_leaves=3)


@given(st.lists(st.dictionaries(st.text(), VALUES, min_size=1, max_size=3), min_size=2, max_size=2))
def test_folder_names_are_safe_and_tell_cells_apart(pair):
    names = [folder_name(values) for values in pair]
    assert all(re.fullmatch(r"[\w][\w.-]{7,70}", name, re.ASCII) for name in names)
    if pair[0] != pair[1]:
        assert names[0].lower() != names[1].lower()


@given(
    st.dictionaries(
        st.sampled_from("abc"), st.lists(st.integers(), min_size=1, max_size=4), min_size=1
    )
)
def test_every_combination_comes_once(section):
    found = [identity(values) for values in cells(section)]
    assert len(set(found)) == len(found) == math.prod(len(set(each)) for each in section.values())
