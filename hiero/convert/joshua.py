"""Joshua's models: joshua.config with its grammars. Its language model and word penalty have the units used here."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from hiero.convert.exporting import LM_UNKNOWN, Export
from hiero.convert.importing import UNKNOWN_WORD_VALUE, Converted, PeerModel, import_model, read_glue
from hiero.convert.tables import Form, Table
from hiero.errors import HieroError, InputError
from hiero.forest.scoring import LANGUAGE_MODEL, PER_WORD, WORD_PENALTY
from hiero.grammar.builtin import PASS_THROUGH
from hiero.lm.ngrams import BEGIN, END
from hiero.search.settings import SearchSettings
from hiero.text.files import FilePath, read_blocks, read_lines, split_tokens
from hiero.text.lattice import COST
from hiero.weights import Weights, read_weights

_GLUE_OWNER, _GLUE_SPAN, _ANY_SPAN = "glue", -1, 100_000
_PHRASE_PENALTY = "PhrasePenalty"
_DEFAULTS = {"defaultnonterminal": "X", "goalsymbol": "GOAL", "numtranslationoptions": "20"}
# Settings that change the model, unless they have these values.
_FIXED = {
    "search": "cky",
    "markoovs": "false",
    "lowercase": "false",
    "parse": "false",
    "useposlabels": "false",
    "fuzzymatching": "false",
    "segmentoovs": None,
    "oovlist": None,
    "weightoverwrite": None,
}
_ESCAPES = str.maketrans({"[": "-lsb-", "]": "-rsb-", "|": "-pipe-"})
_OPTION = re.compile(r"-[a-zA-Z]\S+")

Line = tuple[int, list[str]]  # its number, and the tokens after the equals sign


def read_joshua(config: FilePath, folder: FilePath) -> Converted:
    """Convert the model of a joshua.config into `grammar` and `weights` in the folder."""
    model, settings = PeerModel(config), dict(_DEFAULTS)
    lists: dict[str, list[Line]] = {"tm": [], "featurefunction": []}
    for number, line in enumerate(read_lines(config), 1):
        name, equals, value = line.partition("=")
        key, tokens = re.sub(r"[-_\s]", "", name).lower(), split_tokens(value if equals else line)
        if key.startswith("#") or not (key or tokens):
            continue
        if not equals and len(tokens) == 2:
            model.table_weights[tokens[0]] = model.number(number, tokens[1])
        elif not equals or not tokens:
            raise InputError(config, number, "expected 'setting = value' or 'feature weight'")
        elif key in lists:
            lists[key].append((number, tokens))
        elif key == "lm":  # an older form, with the file last
            lists["featurefunction"].append((number, ["LanguageModel", "-lm_file", tokens[-1]]))
        elif key in _FIXED and tokens[0].lower() != _FIXED[key]:
            raise model.refuse(number, " ".join(split_tokens(line)))
        else:
            settings[key] = tokens[0]
    if "weightsfile" in settings:
        model.table_weights = read_weights(model.find(settings["weightsfile"])) | model.table_weights
    model.unknown_label = settings["defaultnonterminal"].strip("[]")
    model.set_limit("max_targets", [model.number(None, settings["numtranslationoptions"])])
    penalised = _add_features(model, lists["featurefunction"])
    _add_tables(model, lists["tm"], penalised, settings["goalsymbol"].strip("[]"))
    return import_model(model, folder)


def _options(tokens: list[str]) -> dict[str, str]:
    """Each `-option`, with the value that follows it if there is one."""
    pairs = pairwise([*tokens, ""])
    return {key[1:]: "" if _OPTION.match(value) else value for key, value in pairs if _OPTION.match(key)}


def _add_features(model: PeerModel, features: list[Line]) -> str | None:
    """Return the owner whose rules have a phrase penalty."""
    given, weights, penalised = model.table_weights, model.decoder_weights, None
    for line, (kind, *tokens) in features:
        options, weight = _options(tokens), given.get(kind, 0.0)
        if kind in ("LanguageModel", "StateMinimizingLanguageModel"):
            if model.lm or "class_map" in options:
                raise model.refuse(line, "a second language model, lm_1," if model.lm else "a class language model")
            if not options.get("lm_file"):
                raise InputError(model.config, line, f"{kind} has no -lm_file")
            model.lm, weights[LANGUAGE_MODEL] = model.find(options["lm_file"]), given.get("lm_0", 0.0)
            weights |= {LM_UNKNOWN: given.get("lm_0_oov", 0.0)} if "oov_feature" in options else {}
        elif kind == "WordPenalty":
            weights[WORD_PENALTY] = weight * model.number(line, options.get("value", str(PER_WORD))) / PER_WORD
        elif kind == "OOVPenalty":
            weights[PASS_THROUGH] = weight * UNKNOWN_WORD_VALUE
        elif kind in ("SourcePath", "SourcePathFF"):
            weights[COST] = given.get("SourcePath", 0.0)
        elif kind == _PHRASE_PENALTY and not penalised:
            penalised = options.get("owner", "pt")
        else:
            raise model.refuse(line, kind)
    return penalised


def _add_tables(model: PeerModel, lines: list[Line], penalised: str | None, goal: str) -> None:
    def table_of(path: FilePath, owner: str) -> Table:
        return Table(path, Form.JOSHUA, f"tm_{owner}", counters=(_PHRASE_PENALTY,) if owner == penalised else ())

    model.glue, spans = [], []
    for line, (kind, *tokens) in lines:
        options = _options(tokens) or dict(zip(("owner", "maxspan", "path"), tokens, strict=False))
        if not options.keys() >= {"owner", "maxspan", "path"}:
            raise InputError(model.config, line, "expected 'tm = TYPE -owner NAME -maxspan N -path FILE'")
        if kind in ("moses", "phrase"):
            raise model.refuse(line, "a phrase-based model")
        path, span = model.find(options["path"]), model.number(line, options["maxspan"])
        if path.is_dir():
            raise InputError(model.config, line, f"{path} is packed; name the text grammar that it was made from")
        if span == _GLUE_SPAN or options["owner"] == _GLUE_OWNER:
            model.glue += read_glue(table_of(path, options["owner"]), read_blocks(path))
        else:
            model.tables.append(table_of(path, options["owner"]))
            spans.append(span)
    if not model.glue:  # Joshua then makes its own
        rules = _glue_rules(goal, model.unknown_label, "0", "-1", "0")
        model.glue = read_glue(table_of(model.config, _GLUE_OWNER), [(1, rules.encode())])
    model.set_limit("max_span", spans)


def write_joshua(
    grammars: Sequence[FilePath],
    folder: FilePath,
    weights: Weights | None = None,
    lm: FilePath | None = None,
    settings: SearchSettings | None = None,
    threads: int | None = None,
) -> Path:
    """Write a sorted grammar and return the path of its joshua.config."""
    settings = settings or SearchSettings()
    if settings.search == "stack":
        raise HieroError("a stack search cannot be carried over to Joshua")
    export = Export(grammars, folder, weights, lm, settings, _respell)
    columns, own = export.add_table("grammar", Form.JOSHUA, False, threads), export.weights
    glue = export.add_file("glue-grammar", _glue_rules(settings.goal, "X", "1 -1", "-1 0", "0 0"))
    lines = [
        f"tm = thrax -owner pt -maxspan {settings.max_span or _ANY_SPAN} -path {export.folder / 'grammar'}",
        f"tm = thrax -owner {_GLUE_OWNER} -maxspan {_GLUE_SPAN} -path {glue}",
        f"goal-symbol = {settings.goal}",
        f"num-translation-options = {settings.max_targets}",
        "feature-function = OOVPenalty",
        "feature-function = WordPenalty",
    ]
    if export.lm:
        options = f"-lm_type kenlm -lm_order {export.lm.order} -lm_file {export.lm_path} -oov_feature"
        lines += [f"feature-function = LanguageModel {options}", ""]
        lines += [f"lm_0 {own[LANGUAGE_MODEL]:.10g}", f"lm_0_oov {own[LM_UNKNOWN]:.10g}"]
    lines += [f"OOVPenalty {own[PASS_THROUGH] / UNKNOWN_WORD_VALUE:.10g}", f"WordPenalty {own[WORD_PENALTY]:.10g}"]
    for owner, values in (("pt", columns), (_GLUE_OWNER, export.glue_weights())):
        lines += (f"# {name}\ntm_{owner}_{i} {weight:.10g}" for i, (name, weight) in enumerate(values.items()))
    config = export.add_file("joshua.config", "\n".join([*lines, ""]))
    export.write()
    return config


def _respell(word: str) -> str:
    """Joshua escapes its input in this way, so the rules must match."""
    return f"-lt-{word[1:-1]}-gt-" if word in (BEGIN, END) else word.translate(_ESCAPES)


def _glue_rules(goal: str, label: str, begin_costs: str, join_costs: str, end_costs: str) -> str:
    sides = ((BEGIN, begin_costs), (f"[{goal},1] [{label},2]", join_costs), (f"[{goal},1] {END}", end_costs))
    return "".join(f"[{goal}] ||| {side} ||| {side} ||| {costs}\n" for side, costs in sides)
