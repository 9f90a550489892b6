"""Translate standard input with a Transformer under CTranslate2, on one thread.

The model's folder is in CTranslate2's format, and also has the `sentencepiece.model` of both sides.
"""

import argparse
import sys
from pathlib import Path

import ctranslate2
import sentencepiece


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--beam", type=int, default=4)
    parser.add_argument("--batch", type=int, default=32, help="sentences of like length that are translated together")
    options = parser.parse_args()
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(options.model / "sentencepiece.model"))
    translator = ctranslate2.Translator(str(options.model), compute_type="int8", intra_threads=1)
    sources = pieces.encode(sys.stdin.read().splitlines(), out_type=str, num_threads=1)
    for result in translator.translate_batch(sources, beam_size=options.beam, max_batch_size=options.batch):
        print(pieces.decode(result.hypotheses[0]))


if __name__ == "__main__":
    main()
