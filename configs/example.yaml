# One system on the bundled corpus:  hiero run configs/example.yaml
# Only `train` is required. Paths are relative to this file. docs/experiments.md lists every key.

source_lang: fr
target_lang: en

train:
  source: ../examples/train.fr
  target: ../examples/train.en
  # monolingual: [more.en]  # more text for the language models

# What the weights are tuned on. Without it, some training pairs are held out.
dev:
  source: ../examples/dev.fr
  target: ../examples/dev.en  # or a list, for several references

# Any number of test sets, each under a name.
test:
  example:
    source: ../examples/test.fr
    target: ../examples/test.en

# Each step has a section. Change a value and run again: only the steps that depend on it are repeated.
lm:
  order: 4
extract:
  max_span: 10
tune:
  method: mira  # or mert, pro
score:
  metrics: [bleu, chrf, ter]
