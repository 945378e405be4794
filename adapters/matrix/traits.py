"""Matrix's traits."""

from adapters.traits import Traits

# Element stops an unknown /command with a dialog, so "!" is the prefix that the bot advertises.
TRAITS = Traits(
    prefixes="!/",
    has_ephemeral_posts=False,
    subscriber_pause=10,  # half of what Synapse allows an account by default
    lanes_have_roots=True,
    member_ids=r"@\S+:\S+",
)
