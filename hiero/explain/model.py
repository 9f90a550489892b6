"""Any stored model as a translator."""

from hiero import store
from hiero.decoder import KIND, Decoder
from hiero.extract.index import Index
from hiero.text.files import FilePath
from hiero.text.processor import TextProcessor
from hiero.translator import Translator


def load_model(folder: FilePath) -> Translator:
    """A trained model; or a packed one, which then reads and writes tokens."""
    parts = store.load(folder, KIND)[1]
    if "translator" in parts:
        return Translator.from_parts(parts).with_added_in(folder)
    decoder, tokens = Decoder.from_parts(parts), TextProcessor("none")
    index = next((rules for rules in decoder.grammars if isinstance(rules, Index)), None)
    return Translator(tokens, tokens, decoder, index=index)
