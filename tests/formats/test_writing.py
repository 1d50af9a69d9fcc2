import csv

import igraph
import networkx as nx
import pandas as pd
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st

from abc_netid import Graph, InputError, as_graph, write_network
from abc_netid.formats import check_writable, load_network, writing

NAMES = ["a.txt", "a.csv", "a.TSV", "a.gml", "a.graphml", "a.mtx", "a.npz", "a.edges.gz"]
AWKWARD = ["=1+1", "@a", "-b", "+c", "a,=1", "a;=1", "#", "% x", '"', "'", "", " a", "a b", "Li, A"]
AWKWARD += ["source", "target", "007", "7", "1.0", "&amp;", "<b>", "a\nb", "a\tb", "e\u0301", "é"]


@st.composite
def graphs(draw):
    n_nodes = draw(st.integers(1, 7))
    edges = draw(st.lists(st.tuples(*[st.integers(0, n_nodes - 1)] * 2), max_size=12))
    texts = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=["C"]), max_size=4)
    kinds = [
        st.lists(kind, min_size=n_nodes, max_size=n_nodes, unique=True)
        for kind in (texts, st.integers(-3, 9))
    ]
    return Graph(n_nodes, edges, draw(st.one_of(st.none(), *kinds)))


def round_trip(graph, path):
    write_network(graph, path)
    back = load_network(path).graph
    assert back == graph
    if graph.labels is not None and graph.labels.tolist() != list(range(graph.n_nodes)):
        assert list(map(str, back.labels)) == list(map(str, graph.labels))


@pytest.mark.parametrize("name", NAMES)
@given(graph=graphs())
def test_what_is_written_reads_back(tmp_path_factory, name, graph):
    round_trip(graph, tmp_path_factory.getbasetemp() / name)


@pytest.mark.parametrize("name", NAMES)
def test_awkward_labels_read_back(tmp_path, name):
    round_trip(
        Graph(len(AWKWARD), list(nx.path_graph(len(AWKWARD)).edges), AWKWARD), tmp_path / name
    )


@pytest.mark.parametrize("name", NAMES)
def test_nodes_that_share_a_label_stay_apart(tmp_path, name):
    graph = Graph(3, [(0, 2)], ["a", "a", "b"])
    write_network(graph, tmp_path / name)
    assert load_network(tmp_path / name).graph == graph


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
def test_no_cell_is_a_formula_however_it_is_split(tmp_path, name, separator):
    write_network(
        Graph(len(AWKWARD), list(nx.path_graph(len(AWKWARD)).edges), AWKWARD), tmp_path / name
    )
    rows = csv.reader((tmp_path / name).read_text("utf-8").splitlines(), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.strip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("a.txt", lambda path: igraph.Graph.Read_Edgelist(str(path))),
        ("a.csv", pd.read_csv),
        ("a.gml", nx.read_gml),
        ("a.graphml", nx.read_graphml),
        ("a.graphml", lambda path: igraph.Graph.Read_GraphML(str(path))),
        ("a.mtx", scipy.io.mmread),
    ],
)
def test_other_libraries_read_what_we_write(tmp_path, name, reader):
    graph = as_graph(nx.karate_club_graph())
    write_network(graph, tmp_path / name)
    assert as_graph(reader(tmp_path / name)) == graph


def test_ids_in_order_need_no_comments(tmp_path):
    round_trip(as_graph([(30, 5), (5, 9)]), tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text() == "5 9\n5 30\n"


def test_a_bad_path_is_refused_beforehand(tmp_path):
    (tmp_path / "folder.gml").mkdir()
    causes = {"a.png": "extension", "no/a.gml": "no folder", "folder.gml": "a folder"}
    for name, cause in (causes | {"a" * 300 + ".gml": "cannot be written"}).items():
        with pytest.raises(InputError, match=cause):
            check_writable(tmp_path / name)


def test_a_failed_write_loses_nothing(tmp_path, monkeypatch):
    def full_disk(graph):
        yield "graph ["
        raise OSError(28, "No space left on device")

    (tmp_path / "a.gml").write_text("old")
    monkeypatch.setitem(writing._WRITERS, ".gml", full_disk)
    with pytest.raises(InputError, match="No space"):
        write_network([(0, 1)], tmp_path / "a.gml")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.gml", "old")]
