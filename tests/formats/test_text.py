import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finpuds.errors import FinpudsError
from finpuds.formats import limits, read_text

QUICK = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@QUICK
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), min_size=1),
    st.sampled_from([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]),
)
def test_any_unicode_text_survives(saved, text, form):
    mark, encoding = form
    assert read_text(saved("a.txt", mark + text, encoding)) == text


@QUICK
@given(st.text("abcÆØÅæøåéü ;,\n", min_size=1), st.sampled_from(["", " € ", " ”ja” ", " – …"]))
def test_danish_survives_windows_1252_however_short(saved, text, extra):
    assert read_text(saved("a.txt", text + extra, "cp1252")) == text + extra


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("padding", [65_535, 200_000])
def test_the_first_danish_letter_may_come_late(saved, encoding, padding):
    text = "a" * padding + "æøå\n"
    assert read_text(saved("a.txt", text, encoding)) == text


def test_bytes_that_are_no_text_are_refused(saved):
    with pytest.raises(FinpudsError, match="save it as UTF-8"):
        read_text(saved("a.txt", "ok\n".encode("utf-16-le")))


@pytest.mark.parametrize(
    ("limit", "name", "content", "message"),
    [
        ("FILE_BYTES", "a.csv", "text\nhej med dig\n", "more than 5 bytes"),
        ("FILE_LINES", "a.conll", "a O\n" * 6, "more than 5 lines"),
        ("WORD_CHARACTERS", "a.conll", "a O\nlangt_ord O\n", "line 2: more than 5 characters in one word"),
        ("DOCUMENT_WORDS", "a.conll", "-DOCSTART-\n\n" + "a O\n\n" * 6, "line 3: more than 5 words"),
        ("LABELS", "a.csv", "text,label\n" + "".join(f"a,{i}\n" for i in range(6)), "more than 5 different"),
    ],
)
def test_input_past_a_limit_is_refused(monkeypatch, load, limit, name, content, message):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(FinpudsError, match=message):
        load(name, content)
