"""Race every step against its fastest peer, print the ratios, and draw model score against time."""

import race_decoders
import race_steps
from measure import main

PARTS = {
    "decoding": race_decoders.decoding,
    "curves": race_decoders.curves,
    "lists": race_decoders.lists,
    "resources": race_decoders.resources,
    "extraction": race_steps.extraction,
    "alignment": race_steps.alignment,
    "lm": race_steps.language_model,
    "mert": race_steps.mert,
}

if __name__ == "__main__":
    main(__doc__, PARTS, needs_peers=True)
