"""Speed against BLEU, one line for each engine."""

from pathlib import Path

_STYLES = {
    "phrasewright": ("Phrasewright", "tab:blue"),
    "phrasewright-exact": ("Phrasewright, no pruning or first pass", "tab:cyan"),
    "ctranslate2": ("CTranslate2", "tab:orange"),
}


def draw_chart(points: list[tuple[str, int, float, float]], path: Path) -> None:
    """Each point is an engine, a beam, sentences a second and BLEU."""
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for engine, (label, colour) in _STYLES.items():
        line = [point[1:] for point in points if point[0] == engine]
        axes.plot([speed for _, speed, _ in line], [bleu for _, _, bleu in line], "o-", label=label, color=colour)
        for beam, speed, bleu in line:
            axes.annotate(f"beam {beam}", (speed, bleu), xytext=(5, 4), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Sentences a second", ylabel="BLEU")
    axes.margins(0.12)
    axes.set_xlim(left=0)
    axes.legend(loc="lower left", fontsize=8)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)
