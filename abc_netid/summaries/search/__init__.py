"""Breadth-first search from 512 sources at once.

Each node holds the set of sources that have reached it, as 512 bits. One step outwards is, for each
node, the union of its neighbours' sets, and the bits that are set count the pairs within that
radius. So one vector instruction does the work of 512 queues.

    bits      the set, as one vector
    tiles     the graph, laid out for sweeps
    sweep     one step outwards
    passes    512 sources, from their start to their last sweep
    queues    the ordinary search, which plans the passes
    bounds    when a search may give up
    pairs     totals over all sources
    sizes     a count for each of some chosen sources
"""
