import spacy

from finpuds import api, formats


def test_an_audits_arrays_fit_its_data(expected):
    audit = api.load_audit("audit")
    sentences = [sentence for doc in formats.read("data.conll", spacy.blank("da")) for sentence in doc.sents]
    assert audit.tokens == [[token.text for token in sentence] for sentence in sentences]
    assert [audit.classes[label] for own in audit.labels for label in own] == [
        token.ent_type_ or "O" for sentence in sentences for token in sentence
    ]
    assert [probs.shape for probs in audit.pred_probs] == [(len(s), len(audit.classes)) for s in sentences]


def test_an_audits_probabilities_can_be_ranked_anew_in_its_own_folder(expected):
    before = api.load_audit("audit")
    again = api.audit("data.conll", lang="da", out="audit", probs="audit")
    assert len(again.findings.sentences) == len(before.tokens)
    assert api.load_audit("audit").labels == before.labels
