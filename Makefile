PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
CONDA := $(firstword $(foreach client,micromamba mamba conda,$(shell command -v $(client))))
export PATH := $(BIN):$(PATH)

.PHONY: run test lint setup wheel-check requirements

# The quick configs spare a first look the download of the larger encoders.
run: setup
	.venv/bin/python -m spacy project run all . \
		--vars.text_config configs/categories/quick.cfg --vars.ner_config configs/entities/quick.cfg

test: setup
	OMP_NUM_THREADS=1 .venv/bin/pytest -n 2 --dist loadfile

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

wheel-check: setup
	bash scripts/check_wheel.sh

setup: .venv/installed .venv/danish

.venv/installed: requirements.txt pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet -r requirements.txt
	.venv/bin/python -m pip install --quiet --no-deps --editable .
	touch $@

# The conda package is pure Python, so its two folders work in any environment.
.venv/danish: | .venv/installed
ifdef CONDA
	rm -rf .venv/conda
	"$(CONDA)" create --yes --quiet --prefix "$(CURDIR)/.venv/conda" --override-channels --channel conda-forge \
		--no-deps spacy-model-da_core_news_md \
	&& find .venv/conda -type d -name 'da_core_news_md*' -prune -exec cp -R {} .venv/lib/python3*/site-packages \; \
	|| .venv/bin/python -m spacy download da_core_news_md
	rm -rf .venv/conda
else
	.venv/bin/python -m spacy download da_core_news_md
endif
	.venv/bin/python -c "import importlib.metadata as m; m.version('da_core_news_md')"
	touch $@

# Pins what pyproject.toml resolves to today. torch brings its own GPU packages, which differ by platform.
requirements:
	$(PYTHON) -m venv --clear build/requirements
	build/requirements/bin/pip install --quiet torch==2.13.0 ".[dask,dev]"
	{ echo "# Generated from pyproject.toml by \`make requirements\`."; \
	  build/requirements/bin/pip freeze --exclude finpuds | grep -vE '^(nvidia|cuda|triton)' \
	  | sed -e 's/+.*//' -e "/^gensim/s/$$/; python_version < '3.14'/"; \
	} > requirements.txt
	rm -rf build
