import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from rule_cases import person_time

from modelreview import cli, saved
from modelreview.cli.flags import as_typed
from modelreview.examples import EXAMPLES
from modelreview.plan import Plan

BIRTHS, ALTERED = (str(EXAMPLES[name].path) for name in ("birth_weight", "altered"))
MODEL = shlex.split("--outcome bwt --exposure smoke --covariates age lwt race ht ui --categorical race")


def command(*arguments, **environment):
    return subprocess.run([sys.executable, *arguments], capture_output=True, env=os.environ | environment)


def test_exit_codes(capsys):
    assert cli.main(["check", BIRTHS, *MODEL]) == 0
    assert "−361 (−566 to −155)" in capsys.readouterr().out
    assert cli.main(["check", ALTERED, *MODEL]) == 1
    assert "Row 60" in capsys.readouterr().out
    assert cli.main(["check", BIRTHS, "--outcome", "weight", "--exposure", "smoke"]) == 2
    assert "no column 'weight'" in capsys.readouterr().err


def test_flags_make_the_plan(tmp_path, capsys):
    flags = (
        "--reference race=2 --transforms age=spline --interactions smoke:ht --missing-codes lwt=80,85 --no-repeated "
        "--labels bwt=Weight=mass --value-labels race:2=Black --steps lwt=10 --important-difference 100 --json"
    )
    cli.main(["check", BIRTHS, *MODEL, *flags.split(), "--save", str(tmp_path / "saved.json")])
    first = json.loads(capsys.readouterr().out)
    plan = saved.load((tmp_path / "saved.json").read_text()).plan
    assert (plan.interactions, plan.repeated, plan.labels) == ((("smoke", "ht"),), False, {"bwt": "Weight=mass"})
    assert (plan.value_labels, plan.steps, first["rows_used"]) == ({"race": {"2": "Black"}}, {"lwt": 10}, 186)
    cli.main(["check", BIRTHS, "--plan", str(tmp_path / "saved.json"), "--json"])
    assert json.loads(capsys.readouterr().out) == first


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "--outcome"),
        ([*MODEL, "--reference", "race"], "COLUMN=LEVEL"),
        ([*MODEL, "--steps", "age=ten"], "steps"),
        ([*MODEL, "--report", "paper.pdf"], ".docx or .html"),
        ([*MODEL, "--script", "nowhere/script.R"], "no folder"),
        ([*MODEL, "--plan", "saved.json"], "already holds the plan"),
        (["--plan", "absent.json"], "cannot be opened"),
        (["--plan", BIRTHS], "damaged"),
    ],
)
def test_bad_flags_are_refused(flags, message, capsys):
    assert cli.main(["check", BIRTHS, *flags]) == 2
    assert message in capsys.readouterr().err


def test_a_held_decision_is_reported_everywhere(corrected, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("saved.json").write_text(saved.save(*corrected))
    Path("changed.csv").write_text(Path(ALTERED).read_text().replace("32250", "3250"))
    arguments = ["check", "changed.csv", "--plan", "saved.json"]
    files = ["--report", "paper.html", "--audit", "audit.html", "--script", "a.R", "--script", "a.py"]
    assert cli.main([*arguments, *files]) == 1
    for text in (capsys.readouterr().out, *(Path(name).read_text(encoding="utf-8") for name in files[1::2])):
        assert "held" in text and "not applied" in text
    cli.main([*arguments, "--json"])
    assert json.loads(capsys.readouterr().out)["held_decisions"][0]["patient"] == "M060"


def test_help_has_every_field_and_loads_nothing_heavy():
    done = command("-X", "importtime", "-m", "modelreview", "check", "--help")
    loaded = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert done.returncode == 0 and not loaded & {"pandas", "numpy", "streamlit"}
    for name in Plan.model_fields.keys() - {"decisions", "withdrawn", "secondary", "reading"}:
        assert f"--{name.replace('_', '-')}" in done.stdout.decode()


def test_an_ascii_console_gets_plain_inert_text():
    labels = ["--labels", "smoke=\x1b[2J\x07体重"]
    done = command("-m", "modelreview", "check", BIRTHS, *MODEL, *labels, PYTHONIOENCODING="ascii")
    assert done.returncode == 0 and b"-361" in done.stdout and b"TiZhong" in done.stdout
    assert b"\x1b" not in done.stdout and b"\x07" not in done.stdout


def test_the_wizard_is_private_whatever_the_environment(tmp_path):
    """Streamlit settles its options as usual, and reports them in place of starting a server."""
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text("[server]\nenableCORS = false\nallowedHosts = ['*']\n")
    names = ["server.address", "browser.gatherUsageStats", "server.enableCORS", "server.allowedHosts", "server.port"]
    program = (
        "import json, os, streamlit.web.bootstrap as web; from streamlit import config; from modelreview import cli;"
        f"os.chdir({str(tmp_path)!r});"
        f"web.run_asgi_app = lambda *_, **__: print(json.dumps([config.get_option(name) for name in {names}]));"
        "cli.main(['--server.port', '8611'])"
    )
    done = command("-c", program, STREAMLIT_SERVER_ADDRESS="0.0.0.0", STREAMLIT_BROWSER_GATHER_USAGE_STATS="true")
    assert json.loads(done.stdout) == ["127.0.0.1", False, True, ["127.0.0.1", "localhost"], 8611]


@pytest.mark.parametrize("flags", ["--server.address 0.0.0.0", "--server.address=", "--browser.gatherUsageStats=true"])
def test_flags_cannot_open_the_wizard_to_others(flags):
    with pytest.raises(cli.ReviewError, match="stay on this computer"):
        cli.wizard.streamlit_arguments(flags.split())


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_shown_on_a_terminal_only(is_terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert cli.main(["check", BIRTHS, *MODEL, "--purpose", "prediction", "--penalty", "lasso", "--json"]) < 2
    out, err = capsys.readouterr()
    assert json.loads(out)["rows_used"] == 189
    assert ("Fitting the model" in err) == ("in resamples... 50%" in err) == is_terminal
    assert not err.rstrip("\r").rpartition("\r")[2].strip()


def test_notes_on_unused_columns_do_not_bury_the_verdict(tmp_path, capsys):
    lines = ["y,x,spare", *(f"{n % 7},{'NA' if n == 3 else n},{'NA' if n == 4 else n}" for n in range(40))]
    (path := tmp_path / "study.csv").write_text("\n".join(lines).replace("NA", "n/a"))
    cli.main(["check", str(path), "--outcome", "y", "--exposure", "x", "--family", "linear"])
    said = capsys.readouterr().out
    assert "'x'" in said and "'spare'" not in said and "1 note on how" in said


def test_the_terminal_gives_the_flag_that_answers_a_query(tmp_path, capsys):
    person_time()[0].rename(columns={"weeks": "weeks seen"}).to_csv(path := tmp_path / "visits.csv", index=False)
    asked = ["check", str(path), *shlex.split("--outcome ftv --family poisson --exposure smoke --covariates age")]
    cli.main(asked)
    said = " ".join(capsys.readouterr().out.split())
    assert "[Keep the next sentence only if weeks seen is a time or a population.]" in said
    cli.main([*asked, *shlex.split(said.rpartition(", add ")[2].partition(" - ")[0])])
    assert "may be the time at risk" not in capsys.readouterr().out


def test_an_exposure_that_a_trial_did_not_assign(capsys):
    cli.main(["check", BIRTHS, *MODEL, "--sampling", "trial", "--randomised", "smoke=no"])
    assert "No check can see a confounder" in capsys.readouterr().out


def test_the_terminal_gives_the_flags_of_a_remedy(capsys):
    asked = [
        "check",
        str(EXAMPLES["seizures"].path),
        *shlex.split("--outcome seizures --exposure trt --family poisson --not-times base"),
    ]
    cli.main(asked)
    assert "Use negative binomial regression: --family negbin" in capsys.readouterr().out


def test_typed_flags_give_back_their_fields(tmp_path, capsys):
    fields = {"transforms": {"age": "spline"}, "interactions": (("smoke", "ht"),), "repeated": False}
    fields |= {"missing_codes": {"lwt": ("80", "85")}, "important_difference": 100.0}
    cli.main(["check", BIRTHS, *MODEL, *shlex.split(as_typed(fields)), "--save", str(tmp_path / "saved.json")])
    plan = saved.load((tmp_path / "saved.json").read_text()).plan
    assert plan.but(**fields) == plan


def test_the_terminal_says_which_flags_a_remedy_takes_away(capsys):
    flags = shlex.split("--outcome low --event 1 --time age --exposure smoke --sampling case_control")
    cli.main(["check", BIRTHS, *flags])
    assert "--family logistic, and leave out --time" in capsys.readouterr().out
