"""Finding the numbers, and refusing what cannot be read."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from modelreview.errors import ReviewError
from modelreview.manuscript import read_text, read_word, word_file
from modelreview.manuscript.cells import quotes_of


def numbers(manuscript):
    return [{role: typed.value for role, typed in quote.numbers.items()} for quote in quotes_of(manuscript)]


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def of_xml(*elements):
    document = docx.Document()
    for place, element in enumerate(parse_xml(f"<w:body {nsdecls('w')}>{''.join(elements)}</w:body>")):
        document.element.body.insert(place, element)
    return saved(document)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.mark.parametrize(
    "text",
    [
        "OR 1.84 (95% CI 1.10–3.07)",
        "(odds ratio, 1.84; 95% confidence interval [CI], 1.10 to 3.07)",
        "OR = 1.84, 95% CI [1.10, 3.07]",
        "aOR 1·84 [1·10–3·07]",
        "OR 1,84 (95%-KI 1,10–3,07)",
        "OR = 1,84 ; IC à 95 % : 1,10–3,07",
        "(hazard ratio 1.84, 1.10 to 3.07)",
        "HR 1.84 per 10 years (95%CI:1.10,3.07)",
        "1.84 times the odds of a weight under 2500 g (95% CI 1.10-3.07)",
        "odds ratio 1·84 (95 per cent c.i. 1·10 to 3·07)",
        "OR 1.84 (95% uncertainty interval 1.10 to 3.07)",
        "Variable\tOR\t95% CI\nSmoking\t1.84\t1.10–3.07",
        "Variable\tOR\tLower\tUpper\nSmoking\t1,840\t1,100\t3,070",
        "| | Odds ratio | Std. err. | [95% conf. | interval] |\n|--|--|\n| Smoking | 1.84 | 0.48 | 1.10 | 3.07 |",
    ],
)
def test_an_interval_is_read_as_journals_print_it(text):
    assert numbers(read_text(text)) == [{"value": 1.84, "low": 1.10, "high": 3.07}]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Mean weight was 3,235 g in smokers and 3,488 g in the others.", [3235, 3488]),
        ("Median stay was 4.5 vs 6.0 days.", [4.5, 6]),
        ("Mean age was 54.1 for A, 55.2 for B, and 56.3 for C.", [54.1, 55.2, 56.3]),
        ("Mean age was 54.1 years and 12 in total were lost.", [54.1]),
        ("Mean age was 54.1 in men, and 12 were lost.", [54.1]),
    ],
)
def test_a_further_group_borrows_the_name_of_the_first(text, values):
    assert numbers(read_text(text)) == [{"value": value} for value in values]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("−361 g (95% CI −566 to −155; P = .001)", {"value": -361, "low": -566, "high": -155, "p": 0.001}),
        ("a difference of –0.5 (–1.2–0.2)", {"value": -0.5, "low": -1.2, "high": 0.2}),
        ("β = -3.1 (-5.0--1.2)", {"value": -3.1, "low": -5, "high": -1.2}),
        ("β = −0,99 [−4,35 ; 2,37]", {"value": -0.99, "low": -4.35, "high": 2.37}),
        ("74 women (39.2%)", {"n": 74, "percent": 39.2}),
        ("30 (41%) of 74", {"n": 30, "percent": 41, "total": 74}),
        ("40,5 % (30/74)", {"n": 30, "percent": 40.5, "total": 74}),
        ("1\u2009234 of 12,345", {"n": 1234, "total": 12345}),
        ("mean [SD] age, 23.2 [5.3] years", {"value": 23.2, "sd": 5.3}),
        ("2,945 ± 729 g", {"value": 2945, "sd": 729}),
        ("median 259 days (IQR 168–399)", {"value": 259, "low": 168, "high": 399}),
        ("(N = 1,189)", {"n": 1189}),
        ("189 pregnant women", {"n": 189}),
        ("p = 3 × 10⁻⁵", {"p": pytest.approx(3e-5)}),
    ],
)
def test_each_kind_of_result_is_read(text, expected):
    assert numbers(read_text(text)) == [expected]


def test_dates_citations_and_references_are_no_results():
    text = """From 1/2010 to 3/12/2015 [3-5], as in 2019 (12-15), we gave 95% confidence intervals (Table 2).
References
1. A trial in 189 women (OR 1.5, 95% CI 1.1 to 2.0).
Table 1. After the references
Group\tn (%)
All\t10 (20.0)"""
    assert numbers(read_text(text)) == [{"n": 10, "percent": 20}]


def test_each_paragraph_knows_its_section():
    lines = ["Abstract", "Objective", "One.", "Results", "Two.", "1. Introduction", "Three.", "Our design", "Four."]
    sections = {piece.text: piece.section for piece in read_text("\n".join(lines)).paragraphs}
    assert [sections[text] for text in lines[2::2]] == ["abstract", "abstract", "introduction", ""]


def test_a_table_past_words_own_width_is_refused():
    with pytest.raises(ReviewError, match="63 columns"):
        read_text("a" + "\t1" * 63)


def test_a_p_value_goes_with_its_own_estimate():
    before = "\tSig.\tExp(B)\t95% CI\tSig.\tExp(B)\t95% CI\nAge\t.04\t1.5\t1.0–2.2\t.30\t1.2\t0.8–1.8"
    assert [(each["value"], each["p"]) for each in numbers(read_text(before))] == [(1.5, 0.04), (1.2, 0.3)]
    shared = "\tOR (95% CI)\tp\nStage 2\t1.2 (0.8–1.8)\t0.002\nStage 3\t3.0 (1.6–5.6)\t"
    assert [len(each) for each in numbers(read_text(shared))] == [3, 1, 3]
    assert [len(each) for each in numbers(read_text("OR 1.2 (0.8–1.8; p for interaction = 0.01)"))] == [3, 1]


def test_tracked_changes_count_as_accepted():
    who = 'w:id="1" w:author="A"'
    deleted = f"<w:del {who}><w:r><w:delText>9.99</w:delText></w:r></w:del>"
    cell = f"<w:tc><w:p>{run('12 (50%)')}</w:p></w:tc>"
    data = of_xml(
        f"<w:p><w:pPr><w:rPr><w:del {who}/></w:rPr></w:pPr>{run('OR ')}{deleted}<w:ins {who}>{run('1.')}</w:ins></w:p>",
        f"<w:p>{run('84 (1.10')}<w:r><w:noBreakHyphen/></w:r><w:hyperlink>{run('3.07)')}</w:hyperlink>"
        f"<w:moveFrom {who}>{run(' in 99 patients')}</w:moveFrom>{run(' n = 7', '<w:vanish/>')}</w:p>",
        f"<w:tbl><w:tr><w:trPr><w:del {who}/></w:trPr>{cell}{cell}</w:tr></w:tbl>",
    )
    assert numbers(read_word(data)) == [{"value": 1.84, "low": 1.10, "high": 3.07}]


def test_a_raised_citation_is_no_digit_and_a_symbol_is_read():
    raised, sign = run("12", '<w:vertAlign w:val="superscript"/>'), '<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>'
    data = of_xml(f"<w:sdt><w:sdtContent><w:p>{run('23.2')}{sign}{run('5.3')}{raised}</w:p></w:sdtContent></w:sdt>")
    assert numbers(read_word(data)) == [{"value": 23.2, "sd": 5.3}]


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def rewritten(name, content):
    archive = zipfile.ZipFile(io.BytesIO(of_xml()))
    return zipped(**{each: archive.read(each) for each in archive.namelist()} | {name: content})


def locked():
    document = docx.Document()
    lock = f'<w:documentProtection {nsdecls("w")} w:edit="readOnly" w:enforcement="1"/>'
    document.settings.element.append(parse_xml(lock))
    return saved(document)


REFUSED = {
    "empty": lambda: b"",
    "not a .docx": lambda: b"%PDF-1.7",
    "old format": lambda: b"\xd0\xcf\x11\xe0" + bytes(600),
    "password": lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
    "protected against changes": locked,
    "cut short": lambda: of_xml()[:5000],
    "damaged or": lambda: rewritten("word/document.xml", "<w:document"),
    "not an ordinary": lambda: zipped(mimetype="application/vnd.oasis.opendocument.text"),
    "limit of 50 MB": lambda: bytes(word_file.MOST_BYTES + 1),
    "limit of 30 MB": lambda: rewritten("word/document.xml", bytes(word_file.MOST_XML_BYTES)),
    "limit of 100,000 words": lambda: of_xml(f"<w:p>{run('word ' * 100_001)}</w:p>"),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_read_is_refused_by_its_cause(reason):
    with pytest.raises(ReviewError, match=reason):
        read_word(REFUSED[reason]())


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("OR ,707; CI95%: ,549-1,011", {"value": 0.707, "low": 0.549, "high": 1.011}),
        ("β = -25,2; IC del 95 %: -47,0 a -3,4", {"value": -25.2, "low": -47, "high": -3.4}),
        ("aged 53.1 years on average (SD = 10.1)", {"value": 53.1, "sd": 10.1}),
        ("\tAll\nMen, % (n)\t57.7 (396)", {"n": 396, "percent": 57.7}),
        ("\tn/N\t%\nMen\t396/686\t57.7", {"n": 396, "total": 686, "percent": 57.7}),
    ],
)
def test_a_result_is_read_whole(text, read):
    assert numbers(read_text(text)) == [read]


def test_lines_stacked_in_cells_are_rows():
    document = docx.Document()
    header, row = document.add_table(2, 2).rows
    header.cells[1].text, row.cells[0].text, row.cells[1].text = "n (%)", "Sex\nMale\nFemale", "30 (60)\n20 (40)"
    quotes = quotes_of(read_word(saved(document)))
    assert [(q.cell.parent, q.cell.label, q.text) for q in quotes] == [
        ("Sex", "Male", "30 (60)"),
        ("Sex", "Female", "20 (40)"),
    ]
