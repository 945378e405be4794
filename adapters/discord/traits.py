"""Discord's traits."""

from adapters.traits import Traits

TRAITS = Traits(
    shows_relations=False,  # its developer policy forbids that
    digest_unasked=False,  # a server's default must not put one in each of its channels
    opens_past=True,
    lanes_have_roots=True,
    member_ids=r"[0-9]+(?::.+)?",
)
