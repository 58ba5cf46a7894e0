"""From odor words to a network, after Kumar and others, "Understanding the Odour Spaces".

    table = tag_table(datasets, NetworkSettings(), progress)
    network = network_of(table)                  # a word has one index in both
    found = communities(network, "count", resolution=1.0, seed=0)
    found = split_community(network, found, label)
    for figures in statistics(network, seed, progress):
        ...                                      # ever fuller; the last is `complete`

- `table.materials_with([word])` and `table.materials_with([source, target])` give the rows behind
  a word or a link; `table.materials`, `table.sources` and `table.words_of(row)` describe them.
- `table.changes` says what became of each raw word. To change that, make the table again with
  `merges.with_word(raw, other)`, `with_word(raw, raw)` (undo a merge), `with_word(raw, None)`
  (drop) or `merges.without(raw)` (back to the lexicon).
- `table.cut` and `table.cut_range` are None unless a table of ratings was cut into tags.
- A word with no link is a community by itself. These come last, and need no color of their own.
- `matched(network.words, vocabulary.primary)` marks the words that a POPD vocabulary keeps, and
  `matching_words` says which descriptor stands for which.
- `compare_with_language(table, corpus, None, progress)` takes `text_corpus(path)` or
  `brown_corpus(progress)`. The latter downloads unless `BROWN.at_hand()`.
- `olfgui.report.network` has the sentences, the tables, the degree plot and `write_network`.

Importing this package loads numpy only. Call `warm_up` in the background to compile the kernels.
"""

from olfgui.model.network.compiling import warm_up
from olfgui.model.network.corpus import BROWN, Corpus, brown_corpus, text_corpus
from olfgui.model.network.figures import Statistics, all_statistics, part_statistics, statistics
from olfgui.model.network.graph import Network, WeightKind, network_of
from olfgui.model.network.grouping import Communities, communities, split_community
from olfgui.model.network.language import LanguageComparison, compare_with_language
from olfgui.model.network.lexicon import Merges
from olfgui.model.network.matching import matched, matching_words
from olfgui.model.network.power_law import PowerLaw
from olfgui.model.network.tags import Change, NetworkSettings, TagTable, tag_table

__all__ = [
    "BROWN",
    "Change",
    "Communities",
    "Corpus",
    "LanguageComparison",
    "Merges",
    "Network",
    "NetworkSettings",
    "PowerLaw",
    "Statistics",
    "TagTable",
    "WeightKind",
    "all_statistics",
    "brown_corpus",
    "communities",
    "compare_with_language",
    "matched",
    "matching_words",
    "network_of",
    "part_statistics",
    "split_community",
    "statistics",
    "tag_table",
    "text_corpus",
    "warm_up",
]
