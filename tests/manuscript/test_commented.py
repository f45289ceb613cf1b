"""The author's own file, given back with comments, and the command line."""

import io
import json
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

import modelreview
from modelreview import cli
from modelreview.examples import EXAMPLES
from modelreview.manuscript import check_draft, commented, read_text, read_word
from modelreview.manuscript.checking import context_of

BIRTHS = EXAMPLES["birth_weight"]
MODEL = ["check", str(BIRTHS.path), "--outcome", "bwt", "--exposure", "smoke", "--covariates", "age"]


@pytest.fixture
def draft():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft 3"
    paragraph = document.add_paragraph("In 189 women, the adjusted difference was −2")
    paragraph.add_run("84 g (95% CI −495 to −73), and\t30 of 74 (45%) were small.").italic = True
    document.add_comment(paragraph.runs[0], "Is this the last version?", "Co-author")
    inserted = f'<w:ins {nsdecls("w")} w:id="90" w:author="A"><w:r><w:t> Two outliers were removed.</w:t></w:r></w:ins>'
    paragraph._p.append(parse_xml(inserted))
    table = document.add_table(2, 3)
    for cell, text in zip(table._cells, ["", "Difference", "95% CI", "Smoking", "361", "155 to 566"], strict=True):
        cell.text = text
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def letters(data):
    """Each character with its formatting, and with what holds its run."""
    body = docx.Document(io.BytesIO(data)).element.body
    return [
        (letter, run.rPr is not None and run.rPr.xml, run.getparent().tag)
        for run in body.iter(qn("w:r"))
        for letter in run.text
    ]


def marked(data):
    texts, now = {}, set()
    for element in docx.Document(io.BytesIO(data)).element.body.iter():
        if element.tag in (qn("w:commentRangeStart"), qn("w:commentRangeEnd")):
            now ^= {int(element.get(qn("w:id")))}
        for each in now if element.tag == qn("w:t") else ():
            texts[each] = texts.get(each, "") + element.text
    return texts


def test_each_comment_is_at_its_place_and_nothing_else_changes(draft):
    check = check_draft(modelreview.review(BIRTHS.path, BIRTHS.plan), read_word(draft))
    commented(check)
    result = commented(check)  # as when the button is pressed twice
    theirs, *ours = docx.Document(io.BytesIO(result)).comments
    assert (theirs.author, theirs.text) == ("Co-author", "Is this the last version?")
    expected = {
        "−284 g (95% CI −495 to −73)": "crude",
        "30 of 74 (45%)": "41%",
        "361": "reference reversed",
        "outliers were removed": "Source: Van den Broeck",
    }
    assert [marked(result)[comment.comment_id] for comment in ours] == list(expected)
    assert all(said in comment.text for comment, said in zip(ours, expected.values(), strict=True))
    assert letters(result) == letters(draft)
    before, after = (zipfile.ZipFile(io.BytesIO(data)) for data in (draft, result))
    assert before.namelist() == after.namelist()
    changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed == {"word/document.xml", "word/comments.xml"}


def test_nothing_that_is_said_identifies_a_patient():
    random, who = np.random.default_rng(1), np.repeat(np.arange(14), 4)
    visits = pd.DataFrame({"name": [f"Canary {chr(65 + n)}" for n in who], "dose": random.integers(0, 2, 56)})
    visits["age"] = np.linspace(31.37, 97.53, 56)
    visits["pain"] = 4 * visits.dose + random.normal(50, 5, 56) + 60 * (visits.index == 41)
    review = modelreview.review(
        visits, modelreview.Plan(outcome="pain", exposures=["dose"], covariates=["name", "age"])
    )
    estimates = [*review.fit.estimates(review.fit.design.contrasts(["name"]))]
    estimates += [refit.estimates[0] for refit in review.stress_tests]
    assert any("row 42" in refit.label for refit in review.stress_tests)
    lines = [
        f"For dose and name, the difference was {e.estimate:.2f} (95% CI {e.ci_low:.2f} to {e.ci_high + slip:.2f})."
        for e in estimates
        for slip in (0, 0.1)
    ]
    check = check_draft(review, read_text(" ".join([*lines, "Median age was 64.45 (range 31.37 to 97.00)."])))
    said = " ".join(each.explanation for each in check.numbers)
    assert len(check.remarks) > 10 and [word for word in ("canary", "row 42", "97.5") if word in said.lower()] == []


def test_the_command_line_lists_and_comments(draft, tmp_path, capsys):
    (path := tmp_path / "draft.docx").write_bytes(draft)
    out = tmp_path / "out.docx"
    assert cli.main([*MODEL, "--manuscript", str(path), "--commented", str(out), "--json"]) == 1
    said = json.loads(capsys.readouterr().out)
    assert [(each["text"], each["status"]) for each in said["manuscript"]][:3] == [
        ("189 women", "matches"),
        ("−284 g (95% CI −495 to −73)", "differs"),
        ("30 of 74 (45%)", "inconsistent"),
    ]
    assert "outliers" in [claim["kind"] for claim in said["manuscript_claims"]]
    assert len(docx.Document(str(out)).comments) > 3 and path.read_bytes() == draft
    (text := tmp_path / "draft.txt").write_text("We studied 189 women.")
    cli.main([*MODEL, "--manuscript", str(text)])
    assert "1 number checked: 1 matches" in capsys.readouterr().out
    refused = {"your draft": [path, path], "as a Word file": [text, out], "cannot be opened": [tmp_path / "no", out]}
    for reason, (source, target) in refused.items():
        assert cli.main([*MODEL, "--manuscript", str(source), "--commented", str(target)]) == 2
        assert reason in capsys.readouterr().err


def add_notes(document, kind, *notes):
    """Each note is the paragraph that takes its mark, and its text."""
    written = ""
    for number, (paragraph, text) in enumerate(notes, 1):
        paragraph._p.append(parse_xml(f'<w:r {nsdecls("w")}><w:{kind}Reference w:id="{number}"/></w:r>'))
        written += f'<w:{kind} w:id="{number}"><w:p><w:r><w:{kind}Ref/><w:t>{text}</w:t></w:r></w:p></w:{kind}>'
    part = Part(
        PackURI(f"/word/{kind}s.xml"),
        f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}s+xml",
        f"<w:{kind}s {nsdecls('w')}>{written}</w:{kind}s>".encode(),
    )
    document.part.relate_to(part, f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}s")


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_notes_are_read_and_commented_on_at_their_marks(kind):
    document = docx.Document()
    document.add_paragraph("Results")
    text, caption = document.add_paragraph("We studied 189 women."), document.add_paragraph("Table 1. The mothers")
    table = document.add_table(2, 2)
    for cell, words in zip(table._cells, ["", "All", "Age, mean (SD)", "23.2 (5.3)"], strict=True):
        cell.text = words
    add_notes(
        document,
        kind,
        (text, "The adjusted difference was −284 g (95% CI −495 to −73)."),
        (text, "Jones A. Stepwise regression in obstetrics. BMJ 2001;12:30-4."),
        (caption, "References"),
        (table.cell(1, 1).paragraphs[0], "Two outliers were removed."),
    )
    document.save(stream := io.BytesIO())
    check = check_draft(modelreview.review(BIRTHS.path, BIRTHS.plan), read_word(draft := stream.getvalue()))
    assert [each.status for each in check.numbers] == ["matches", "differs", "matches"]
    assert context_of(check.numbers[1].quote).startswith(f"In the {kind}s: The adjusted")
    assert context_of(check.numbers[2].quote).startswith("Table 1, row")
    assert [claim.kind for claim in check.claims] == ["outliers"]

    result = docx.Document(io.BytesIO(data := commented(check)))
    assert f"in this {kind}: −284 g (95% CI −495 to −73). This is the crude" in next(iter(result.comments)).text
    after = [start.getnext()[0] for start in result.element.body.iter(qn("w:commentRangeStart"))]
    assert [(mark.tag, mark.get(qn("w:id"))) for mark in after] == [(qn(f"w:{kind}Reference"), n) for n in "14"]
    assert letters(data) == letters(draft)
    assert len({zipfile.ZipFile(io.BytesIO(each)).read(f"word/{kind}s.xml") for each in (data, draft)}) == 1


def test_damaged_notes_are_refused():
    document = docx.Document()
    add_notes(document, "footnote", (document.add_paragraph("Text"), "<"))
    document.save(stream := io.BytesIO())
    with pytest.raises(modelreview.ReviewError, match="damaged"):
        read_word(stream.getvalue())
