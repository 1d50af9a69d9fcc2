import gzip
import json

import numpy as np
import pytest

import abc_netid as an
from abc_netid.formats.stored_signature import as_stored_signature

VALUES = [1.25, 2.0, 2.375]
RECORD = {"nodes": 8, "edges": 10, "radius": [1, 2, 3], "dimension": VALUES, "error": [0, 0, 0]}


@pytest.fixture
def read(tmp_path):
    def run(content):
        path = tmp_path / "file"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return as_stored_signature(path)

    return run


@pytest.mark.parametrize(
    "content",
    [
        "1.25\n2\n2.375",
        "\ufeffOur grid, 2024\r\n\r\nd\r\n1.25\r\n\r\n2.0\r\n 2.375 \r\n",
        "# made by np.savetxt\n1.25e+00\n2.0e+00\n2.375e+00\n",
        "1,25;;\n2;;\n2,375;;\n",
        "radius   dimension     error\n     1      1.2500    0.1\n 2 2.0000 0.1\n 3 2.3750 0.1\n",
        ",Radius,Dimension,Error\n0,1,1.25,0.1\n1,2,2.0,0.1\n2,3,2.375,0.1\n",
        "radius,dimension,note\n1,1.25,a\n2,2,b\n3,2.375,c\n",
        "dimension;radius\n1,25;1\n2;2\n2,375;3\n",
        "R\td\n1\t1.25\n2\t2\n3\t2.375\n",
        "1.25\n2\n2.375\n".encode("utf-16"),
        gzip.compress(b"1.25\n2\n2.375\n", mtime=0),
    ],
)
def test_columns_as_people_save_them(read, content):
    stored = read(content)
    assert (stored.dimension.tolist(), stored.nodes, stored.edges) == (VALUES, None, None)


def test_json_brings_its_counts_and_inner_radii(read):
    stored = read(json.dumps(RECORD, indent=2))
    assert (stored.dimension.tolist(), stored.nodes, stored.edges) == (VALUES, 8, 10)
    assert stored.inner_radius.tolist() == [0, 1, 1]
    assert read(json.dumps({**RECORD, "rounding": "ceil"})).inner_radius.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "content",
    [
        "1 2\n2 3\n3 1\n",
        "1 2 0.5\n2 3 1.5\n",
        "3\n1 2\n2 3\n",
        "1\n2\n3\n4\n5 6\n",
        pytest.param("".join(f"{node}\n" for node in range(300)) + "0 1\n", id="nodes first"),
        "a b\nb c\n",
        "source,target,dimension\n1,2,0.5\n",
        "0 0.5\n0.5 0\n",
        '{"nodes": [{"id": 1, "dimension": [2]}], "links": []}',
        b"\0\1\2",
        "",
    ],
)
def test_a_network_is_not_taken_for_a_signature(read, content):
    assert read(content) is None


def test_nor_is_a_network_in_memory():
    for network in (np.array([[0, 1]]), [(0, 1)], an.Graph(2), an.Graph(2).to_scipy()):
        assert as_stored_signature(network) is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1.25\n2.0\nn/a\n2.5\n", "file, line 3: a signature needs one number here, not 'n/a'"),
        ("1.25\n2.0 2.1\n2.5\n", "line 2"),
        ("1.25\n-2.0\n", "at R = 2 must be a number of at least 0"),
        ("radius,dimension\n2,1.5\n3,1.7\n", "each of R = 1, 2"),
        ("radius,dimension\n1,n/a\n2,1.7\n", "line 2"),
        ("// ours\n" + json.dumps(RECORD), "line 1: the JSON is broken"),
        (json.dumps(RECORD)[:-5], "line 1: the JSON is broken"),
        (json.dumps({**RECORD, "dimension": [1.25, None, 2]}), "at R = 2"),
        (json.dumps({**RECORD, "nodes": "many"}), "nodes must be a whole number"),
        (json.dumps({"points": 9, "dimension": VALUES}), "signature of points"),
    ],
)
def test_a_damaged_signature_is_refused_with_the_cause(read, content, message):
    with pytest.raises(an.InputError, match=message):
        read(content)
