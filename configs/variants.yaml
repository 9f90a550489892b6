# What do gaps, word classes and the aligner add?  hiero run configs/variants.yaml

source_lang: fr
target_lang: en
train: {source: ../examples/train.fr, target: ../examples/train.en}
dev: {source: ../examples/dev.fr, target: ../examples/dev.en}
test:
  example: {source: ../examples/test.fr, target: ../examples/test.en}

save_models: no  # only the scores are wanted

# Each variant is the settings above with its own on top. They share every step that they have in common,
# and the report tests each against the first.
variants:
  baseline: {}
  no-gaps:
    extract:
      max_gaps: 0
  no-classes:
    class_lm.classes: 0  # a dotted key stands for a nested one
  ibm1:
    align.method: ibm1
