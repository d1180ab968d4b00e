title: finpuds
description: >-
  Augment training data, audit its labels, and prove whether either helped. The workflows run on the sample
  in corpus/sample. For your own files, put the folder before the variables:
  `spacy project run ner . --vars.ner_data my.conll --vars.lang en`.

vars:
  lang: da
  seed: 0
  gpu_id: -1
  out: output
  corpus: corpus
  # Empty names take the usual columns.
  text_column: ""
  label_column: ""

  # sentiment: any labels. With the same file for both, a fifth of it is for testing.
  train: corpus/sample/sentiment_train.csv
  test: corpus/sample/sentiment_test.csv
  clean: false
  text_config: configs/categories/frozen.cfg
  text_encoder: ""
  policy: configs/policies/danlp.cfg
  # For a policy with such a variable: a table, a WN-LMF file, or assets/dannet.
  synonyms: corpus/sample/synonyms.tsv
  seeds: 3

  # ner: a file, or a folder of files.
  ner_data: corpus/sample/ner.conll
  ner_config: configs/entities/frozen.cfg
  ner_encoder: ""
  folds: 5
  # "document" or a column's name; empty makes folds by sentence.
  group_by: ""

  # distill: entities or categories. The teacher is trained on the gold data, and then labels the texts.
  gold: corpus/sample/ner.conll
  texts: corpus/sample/unlabelled.txt
  # A shipped config's name, or a file.
  teacher_config: frozen
  teacher_encoder: ""
  student_config: student

# spaCy pastes the variables into its commands unescaped, and ends in a traceback if that breaks them.
# A list with a section in it breaks sooner, and spaCy then shows this key as the error.
variables:
  A variable has a dollar sign, a double quote or a backslash, which spaCy cannot pass on. Write paths with /, or rename the file.: >-
    ["${vars.out} ${vars.corpus} ${vars.text_column} ${vars.label_column} ${vars.train} ${vars.test}
    ${vars.text_config} ${vars.text_encoder} ${vars.policy} ${vars.synonyms} ${vars.ner_data} ${vars.ner_config}
    ${vars.ner_encoder} ${vars.group_by} ${vars.gold} ${vars.texts} ${vars.teacher_config}
    ${vars.teacher_encoder} ${vars.student_config}", ${env}]

assets:
  - dest: assets/europarl/train.jsonl
    description: "Europarl sentiment (Alexandra Institute, CC BY-SA 4.0)"
    url: https://raw.githubusercontent.com/saattrupdan/ScandEval/4787f58c4be4760e427d3bda3487e8b56bc4ac04/datasets/europarl/train.jsonl
    checksum: "2243480338c107e828e4b5797e4d4a9a"
  - dest: assets/europarl/test.jsonl
    description: "Europarl sentiment (Alexandra Institute, CC BY-SA 4.0)"
    url: https://raw.githubusercontent.com/saattrupdan/ScandEval/4787f58c4be4760e427d3bda3487e8b56bc4ac04/datasets/europarl/test.jsonl
    checksum: "730a6c5c7f59eab4632d7529594cb2f7"
  - dest: assets/dane/train.jsonl
    description: "DaNE (Hvingelby et al. 2020, CC BY-SA 4.0)"
    url: https://raw.githubusercontent.com/saattrupdan/ScandEval/c0b6e7a3b5c3983916c983c2c76f1b80fea91e6c/datasets/dane/train.jsonl
    checksum: "9b82054a5fb17295474410cbc604662c"
  - dest: assets/dane/test.jsonl
    description: "DaNE (Hvingelby et al. 2020, CC BY-SA 4.0)"
    url: https://raw.githubusercontent.com/saattrupdan/ScandEval/c0b6e7a3b5c3983916c983c2c76f1b80fea91e6c/datasets/dane/test.jsonl
    checksum: "b5f93a495547e6e7bcdc833dd538fa80"
  - dest: assets/dannet/words.csv
    description: "DanNet 2.2 (University of Copenhagen and DSL, DanNet licence)"
    url: https://raw.githubusercontent.com/jeppebundsgaard/DanNet2HunspellThesaurus/cf71630dd197228e588107c8c19e1acbc2ff7af2/DanNet-2.2/words.csv
    checksum: "3f069991c6466c4fc0c01db42a7cc1c1"
  - dest: assets/dannet/wordsenses.csv
    description: "DanNet 2.2 (University of Copenhagen and DSL, DanNet licence)"
    url: https://raw.githubusercontent.com/jeppebundsgaard/DanNet2HunspellThesaurus/cf71630dd197228e588107c8c19e1acbc2ff7af2/DanNet-2.2/wordsenses.csv
    checksum: "2c37b79866384d4ace05bf202ba4cce3"
  - dest: assets/dannet/LICENSE.txt
    description: "DanNet 2.2 (University of Copenhagen and DSL, DanNet licence)"
    url: https://raw.githubusercontent.com/jeppebundsgaard/DanNet2HunspellThesaurus/cf71630dd197228e588107c8c19e1acbc2ff7af2/DanNet-2.2/LICENSE.txt
    checksum: "0e7d140f1b34c53d93b10046a21c9989"
  - dest: assets/conll2003/train.txt
    description: "CoNLL-2003 (Tjong Kim Sang & De Meulder 2003; Reuters text, research use only)"
    url: https://raw.githubusercontent.com/kamalkraj/BERT-NER/e5be564156f194f1becb0d82aeaf6e762d9eb9ed/data/train.txt
    checksum: "a595d83962c932f2b59fb52227a16086"
    extra: true
  - dest: assets/conll2003/valid.txt
    description: "CoNLL-2003 (Tjong Kim Sang & De Meulder 2003; Reuters text, research use only)"
    url: https://raw.githubusercontent.com/kamalkraj/BERT-NER/e5be564156f194f1becb0d82aeaf6e762d9eb9ed/data/valid.txt
    checksum: "d9492db1858f07a26cbb1f3b3f98a49f"
    extra: true
  - dest: assets/conll2003/test.txt
    description: "CoNLL-2003 (Tjong Kim Sang & De Meulder 2003; Reuters text, research use only)"
    url: https://raw.githubusercontent.com/kamalkraj/BERT-NER/e5be564156f194f1becb0d82aeaf6e762d9eb9ed/data/test.txt
    checksum: "9cdd4db35b65db782ea91c80f62d074e"
    extra: true
  - dest: assets/conll2003_corrected/test.conllpp.txt
    description: "CoNLL++, for scoring only (Wang et al. 2019; Reuters text, research use only)"
    url: https://raw.githubusercontent.com/ZihanWangKi/CrossWeigh/77d0c2dbf1a039211426f0fecb11daabba8e7bd1/data/conllpp_test.txt
    checksum: "e0a90f168bfe82745c137ae2f76a6c64"
    extra: true
  - dest: assets/twitter_sent/train.jsonl
    description: "TwitterSent (Alexandra Institute); not for download, so bring your own copy"
    checksum: "df6016f6aacd24f6fea6a28e66ec60bd"
    extra: true
  - dest: assets/twitter_sent/test.jsonl
    description: "TwitterSent (Alexandra Institute); not for download, so bring your own copy"
    checksum: "afa560408502450f3cb3628961b06225"
    extra: true

workflows:
  all:
    - check-texts
    - split-texts
    - compare-texts
    - check-entities
    - convert-entities
    - make-folds
    - train-folds
    - export-audit
    - summarise
  sentiment:
    - check-texts
    - split-texts
    - compare-texts
  ner:
    - check-entities
    - convert-entities
    - make-folds
    - train-folds
    - export-audit
  distill:
    - check-gold
    - train-teacher
    - train-student

commands:
  # __init__.py holds the version, so that a new release trains again.
  # "/." changes no path. Without it, spaCy joins neighbouring variables in a list into one.
  # The checks have no deps, since spaCy's own message about a missing one does not say what to do.
  - name: check-texts
    help: Run `finpuds check` on the texts, and stop if they are missing or damaged
    no_skip: true
    script:
      - >-
        python scripts/check_step.py "${vars.train}" ${vars.lang} --test "${vars.test}" --resource "${vars.synonyms}"
        --text-column "${vars.text_column}" --label-column "${vars.label_column}"

  - name: split-texts
    help: Split the texts 80/20 into training and dev data, and convert all to DocBins
    script:
      - >-
        python scripts/sentiment_steps.py split "${vars.train}" "${vars.test}" "${vars.corpus}/sentiment"
        ${vars.lang} ${vars.clean} --seed ${vars.seed}
        --text-column "${vars.text_column}" --label-column "${vars.label_column}"
    deps:
      - ${vars.train}/.
      - ${vars.test}/.
    outputs:
      - ${vars.corpus}/sentiment

  - name: compare-texts
    help: Train the baseline, the augmented model and one with negations, and say what helped
    script:
      - >-
        python scripts/sentiment_steps.py compare "${vars.corpus}/sentiment" "${vars.out}/sentiment"
        ${vars.lang} ${vars.clean} "${vars.text_config}" "${vars.policy}" --synonyms "${vars.synonyms}"
        --encoder "${vars.text_encoder}" --seeds ${vars.seeds} --seed ${vars.seed} --gpu-id ${vars.gpu_id}
    deps:
      - ${vars.corpus}/sentiment
      - ${vars.text_config}/.
      - ${vars.policy}/.
      - ${vars.synonyms}/.
      - components/finpuds/__init__.py
    outputs:
      - ${vars.out}/sentiment/comparison.json
      - ${vars.out}/sentiment/report.html
      - ${vars.out}/sentiment/model-best/meta.json

  - name: check-entities
    help: Run `finpuds check` on the entity data, and stop if it is missing or damaged
    no_skip: true
    script:
      - >-
        python scripts/check_step.py "${vars.ner_data}" ${vars.lang}
        --text-column "${vars.text_column}" --label-column "${vars.label_column}"

  - name: convert-entities
    help: Convert the entity data to DocBins, with the given tokens and documents
    script:
      - >-
        python scripts/ner_steps.py convert "${vars.ner_data}" "${vars.corpus}/ner" ${vars.lang}
        --text-column "${vars.text_column}" --label-column "${vars.label_column}"
    deps:
      - ${vars.ner_data}/.
    outputs:
      - ${vars.corpus}/ner

  - name: make-folds
    help: Make seeded folds, with near-duplicates in one
    script:
      - >-
        python scripts/ner_steps.py folds "${vars.corpus}/ner" "${vars.out}/ner/folds" ${vars.lang}
        ${vars.folds} --seed ${vars.seed} --group-by "${vars.group_by}"
    deps:
      - ${vars.corpus}/ner
    outputs:
      - ${vars.out}/ner/folds/folds.csv

  - name: train-folds
    help: Train a model per fold, and keep its probabilities for the sentences that it did not see
    script:
      - >-
        python scripts/ner_steps.py train "${vars.corpus}/ner" "${vars.out}/ner/folds" "${vars.out}/ner/crossval"
        ${vars.lang} "${vars.ner_config}" --encoder "${vars.ner_encoder}" --seed ${vars.seed}
        --gpu-id ${vars.gpu_id}
    deps:
      - ${vars.corpus}/ner
      - ${vars.out}/ner/folds/folds.csv
      - ${vars.ner_config}/.
      - components/finpuds/__init__.py
    outputs:
      - ${vars.out}/ner/crossval/pred_probs.npz

  - name: export-audit
    help: Export the probabilities for cleanlab, rank the suspected errors, and write the review page
    script:
      - >-
        python scripts/ner_steps.py export "${vars.corpus}/ner" "${vars.out}/ner/crossval" "${vars.out}/ner/audit"
        ${vars.lang}
    deps:
      - ${vars.corpus}/ner
      - ${vars.out}/ner/crossval/pred_probs.npz
    outputs:
      - ${vars.out}/ner/audit/pred_probs.npz
      - ${vars.out}/ner/audit/sentences.csv
      - ${vars.out}/ner/audit/issues.csv
      - ${vars.out}/ner/audit/report.html

  - name: check-gold
    help: Run `finpuds check` on the gold data, and stop if it or the texts are missing or damaged
    no_skip: true
    script:
      - >-
        python scripts/check_step.py "${vars.gold}" ${vars.lang} --texts "${vars.texts}"
        --text-column "${vars.text_column}" --label-column "${vars.label_column}"

  - name: train-teacher
    help: Train a good, slow model on the gold data
    script:
      - >-
        python scripts/steps.py train "${vars.gold}" --lang ${vars.lang} --out "${vars.out}/distill/teacher"
        --config "${vars.teacher_config}" --encoder "${vars.teacher_encoder}" --seed ${vars.seed}
        --text-column "${vars.text_column}" --label-column "${vars.label_column}" --gpu-id ${vars.gpu_id}
    deps:
      - ${vars.gold}/.
      - components/finpuds/__init__.py
    outputs:
      - ${vars.out}/distill/teacher/manifest.json

  - name: train-student
    help: Let the teacher label the texts, and train a small model that needs only spaCy
    script:
      - >-
        python scripts/steps.py distill "${vars.out}/distill/teacher" "${vars.texts}" --gold "${vars.gold}"
        --out "${vars.out}/distill/student" --config "${vars.student_config}" --seed ${vars.seed}
        --text-column "${vars.text_column}" --label-column "${vars.label_column}" --gpu-id ${vars.gpu_id}
    deps:
      - ${vars.out}/distill/teacher/manifest.json
      - ${vars.gold}/.
      - ${vars.texts}/.
    outputs:
      - ${vars.out}/distill/student/distillation.json
      - ${vars.out}/distill/student/model-best/meta.json

  - name: summarise
    help: Say what both pipelines found, and which files to open
    no_skip: true
    script:
      - python scripts/summarise.py "${vars.out}/sentiment" "${vars.out}/ner/audit"
    deps:
      - ${vars.out}/sentiment/comparison.json
      - ${vars.out}/ner/audit/issues.csv
