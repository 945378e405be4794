"""What the search feature adds to the core."""

from bot.core.feature import Feature
from bot.features.search.find import FIND
from bot.features.search.indexes import SearchIndexes
from bot.features.search.segmenting import Segmenter

SEARCH = Feature(commands=(FIND,), components=(SearchIndexes, Segmenter))
