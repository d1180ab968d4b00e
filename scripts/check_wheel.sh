#!/usr/bin/env bash
# Builds a wheel from the last commit, and uses it in a new environment outside the checkout.
set -euo pipefail
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export FINPUDS_CACHE=$scratch/cache

"$checkout/.venv/bin/python" -m venv env
url=$(env/bin/python -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$checkout")
env/bin/pip wheel --quiet --no-deps "git+$url"
env/bin/pip install --quiet --no-compile --constraint "$checkout/requirements.txt" finpuds-*.whl
export PATH=$scratch/env/bin:$PATH
cp "$checkout"/corpus/sample/{ner.conll,sentiment_train.csv} .

finpuds check ner.conll --lang da >/dev/null
finpuds augment ner.conll more.spacy --lang da --policy names
finpuds audit ner.conll --lang da --out audit --config cnn --folds 2 --set training.max_steps=50
finpuds train sentiment_train.csv --lang da --out model --policy light --config quick --encoder sentence-transformers/all-MiniLM-L6-v2

# A stranger's config, which names one of our augmenters.
python -m spacy init config stranger.cfg --lang da --pipeline ner >/dev/null
sed -i.bak '1,/^augmenter = null/s/^augmenter = null/augmenter = {"@augmenters": "finpuds.char_delete.v1"}/' stranger.cfg
python -m spacy train stranger.cfg --paths.train more.spacy --paths.dev more.spacy --training.max_steps 5 \
  --training.dev_corpus corpora.train --training.train_corpus corpora.dev >/dev/null

mkdir packages
python -m spacy package model/model-best packages --name reviews --build none >/dev/null
pip install --quiet --no-deps packages/da_reviews-*/
rm -r model cache
HF_HUB_OFFLINE=1 HF_HOME=$scratch/none python -c 'import spacy; assert spacy.load("da_reviews")("God mad").cats'
echo "The wheel works."
