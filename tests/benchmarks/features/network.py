"""The odor network of a list of materials and their words."""

from pathlib import Path

import numpy as np

from tests.benchmarks.meter import answer_dialogs

COMMANDS = ["network words.csv", "network words.csv --out network.graphml"]


def make(times, seed):
    rng = np.random.default_rng(seed)
    materials, words, families = 4000 * times, 600 * times, 12 * times
    letters = np.array(list("bdfgkmnprtvz"))
    names = ["a".join(rng.choice(letters, 5)) + "o" for _ in range(words)]
    lines = ["Material,Descriptors"]
    for material in range(materials):
        count = rng.integers(2, 9)
        family = np.where(rng.random(count) < 0.75, *rng.zipf(1.2, 2) % families)
        chosen = family + families * (rng.zipf(1.3, count) % (words // families))
        lines.append(f"m{material},{';'.join(names[at] for at in set(chosen.tolist()))}")
    Path("words.csv").write_text("\n".join(lines))
    return f"{materials} materials and {words} words"


def api():
    from olfgui.model import network
    from olfgui.model.data.reading import read_dataset

    dataset = read_dataset(Path("words.csv"))
    yield "Imports and reading"
    graph = network.build_network(network.tag_table([dataset]))
    network.find_communities(graph)
    yield "Network and communities"
    network.network_statistics(graph)
    yield "Statistics"


def window(window):
    window.open_path(Path("words.csv"), with_preview=False)
    yield "Open the file"
    tab = window.tabs.turn_to("Odor network")
    yield "First picture", lambda: tab.network_page.canvas.frame
    yield "Statistics"
    tab.network_page.pick_word(0)
    yield "Click a word"
    for title in ("Word merges", "Lists", "Hubs", "Statistics", "Degrees", "Network"):
        tab.pages.turn_to(title)
        yield title
    answer_dialogs("network.gexf")
    tab.export_button.click()
    yield "Export GEXF"
    answer_dialogs("network.pdf")
    window.save_report()
    yield "Report"
