"""The features of phrase order, with default weights for a language-model weight of 1."""

MAX_SPAN = 5  # by default, the words a side in the longest pair whose orientations are counted

DISTORTION = "Distortion"
# In the order of model.pxd.
ORIENTATION_FEATURES = tuple(
    direction + orientation
    for direction in ("Previous", "Next")
    for orientation in ("Monotone", "Swap", "Discontinuous")
)
DEFAULT_WEIGHTS = {DISTORTION: 0.25, **dict.fromkeys(ORIENTATION_FEATURES, 0.5)}


def names(lexicalised: bool) -> list[str]:
    """A stack search's features, in the order of its graph's columns."""
    return [DISTORTION, *(ORIENTATION_FEATURES if lexicalised else ())]
