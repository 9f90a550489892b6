# The three translation models in one report:  hiero run configs/systems.yaml

source_lang: fr
target_lang: en
train: {source: ../examples/train.fr, target: ../examples/train.en}
dev: {source: ../examples/dev.fr, target: ../examples/dev.en}
test:
  example: {source: ../examples/test.fr, target: ../examples/test.en}

variants:
  hiero: {}  # rules with gaps
  itg:  # phrases, joined straight or inverted
    system: itg
  phrase:  # phrases, taken in any order within a distortion limit
    system: phrase
