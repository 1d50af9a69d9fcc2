import json

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

import abc_netid as an


def test_the_power_grid_has_the_published_signature(shared):
    found = an.signature(an.read_network(shared / "networks" / "power.gml"), max_radius=50)
    published = np.loadtxt(shared / "reference" / "power-grid-signature.txt")
    assert np.abs(found.dimension - published).max() < 1e-4


def test_a_ring_has_dimension_one_and_a_torus_two():
    assert an.signature(nx.cycle_graph(2001), 1000).dimension == pytest.approx(1, abs=1e-10)
    torus = nx.grid_2d_graph(21, 21, periodic=True)
    for inner in ({}, {"ratio": 0.7, "rounding": "ceil"}):
        assert an.signature(torus, 10, **inner).dimension == pytest.approx(2, abs=1e-10)


def test_the_default_radius_is_the_diameter_but_at_most_50():
    assert an.signature(nx.path_graph(8)).radius.tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert len(an.signature(nx.path_graph(80)).radius) == 50
    assert an.signature(nx.empty_graph(3)).dimension.tolist() == [0]


def test_the_dimension_is_half_the_mean_degree_at_first_and_zero_once_all_is_reached():
    found = an.signature(nx.complete_graph(601), max_radius=4)
    assert found.dimension.tolist() == [300, 0, 0, 0]
    assert np.isfinite(found.error).all()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("max_radius", value) for value in (0, 2.5, True, "3", 10**9)),
        *(("sources", value) for value in (0, -1, 3, "some", 64.5, True)),
        *(("ratio", value) for value in (0, 1.0, float("nan"), "half", [0.5])),
        ("threads", 0),
        ("seed", -1),
        ("rounding", "up"),
        ("rounding", ["floor"]),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(an.InputError, match=name):
        an.signature(nx.path_graph(100), **{name: value})


def test_a_network_with_no_nodes_is_refused():
    with pytest.raises(an.InputError, match="no nodes"):
        an.signature(an.Graph(0))


def test_signatures_share_axes():
    ax = Figure().subplots()
    low, high = an.signature(nx.path_graph(9)), an.signature(nx.karate_club_graph())
    assert low.plot(ax) is high.plot(ax, label="karate") is ax
    assert np.array_equal(ax.lines[1].get_ydata(), high.dimension)
    assert ax.get_ylim()[0] == 0
    assert ax.get_ylim()[1] > high.dimension.max()


@pytest.fixture
def ring(tmp_path):
    nx.write_edgelist(nx.cycle_graph(101), tmp_path / "ring.txt", data=False)
    return tmp_path / "ring.txt"


def test_the_command_prints_a_table(cli, ring):
    header, *rows = map(str.split, cli("signature", ring, "--max-radius", 3).out.splitlines())
    assert header == ["radius", "dimension", "error"]
    assert [row[:2] for row in rows] == [["1", "1.0000"], ["2", "1.0000"], ["3", "1.0000"]]


def test_the_command_says_and_records_how_it_counted(cli, ring):
    exact = cli("signature", ring, "--json")
    written = json.loads(exact.out)
    assert list(written)[:5] == ["nodes", "edges", "radius", "dimension", "error"]
    assert (written["nodes"], written["edges"], written["sources"]) == (101, 101, "all")
    assert "sampled" not in exact.err

    sampled = cli("signature", ring, "--json", "--sources", 40, "--seed", 7)
    assert json.loads(sampled.out).items() >= {"sources": 40, "seed": 7}.items()
    assert "40 of the 101 nodes, sampled with seed 7" in sampled.err


def test_the_command_saves_a_plot(cli, ring, tmp_path):
    assert cli("signature", ring, "--plot", tmp_path / "ring.PNG").status == 0
    assert (tmp_path / "ring.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["missing/ring.png", "ring", "ring.txt", "ring.pgf"])
def test_a_plot_that_cannot_be_saved_loses_nothing(cli, ring, tmp_path, name):
    before = ring.read_bytes()
    outcome = cli("signature", ring, "--plot", tmp_path / name)
    assert outcome.status == 2
    assert str(tmp_path / name) in outcome.err
    assert "1.0000" in outcome.out
    assert ring.read_bytes() == before
