import pytest

from abc_netid import InputError
from abc_netid.formats import load_network


@pytest.fixture
def load(tmp_path):
    """Save some content under a name, and read it."""

    def run(content, name="network.txt", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_network(path, **options)

    return run


@pytest.fixture
def drawn(load):
    """What some content reads as, by label: "a-b b-c d" is two edges and an isolated node."""

    def run(*arguments, **options):
        graph = load(*arguments, **options).graph
        names = [str(label) for label in graph.labels]
        edges = ["-".join(sorted((names[u], names[v]))) for u, v in graph.edges]
        alone = [name for name, degree in zip(names, graph.degrees, strict=True) if not degree]
        return " ".join(sorted(edges) + sorted(alone))

    return run


@pytest.fixture
def refusal(load):
    """The message with which some content is refused."""

    def run(*arguments, **options):
        with pytest.raises(InputError) as caught:
            load(*arguments, **options)
        return str(caught.value)

    return run
