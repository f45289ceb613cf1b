"""Print the advice on textbook data sets, to be read beside what the books say. Needs R with the packages named below.

python benchmarks/textbook.py [NAME ...]
"""

import io
import subprocess
import sys

import pandas as pd

from modelreview import Plan, review


def plan(outcome: str, exposure: str, covariates: str, **fields) -> Plan:
    return Plan(
        outcome=outcome, exposures=[exposure], covariates=covariates.split(), selection="prespecified", **fields
    )


STUDIES = {
    "carData::Duncan": plan("prestige", "income", "education"),
    "carData::Prestige": plan("prestige", "income", "education women"),
    "carData::Davis": plan("repwt", "weight", "sex"),
    "carData::Ornstein": plan("interlocks", "nation", "assets sector", family="poisson"),
    "carData::Mroz": plan("lfp", "wc", "k5 k618 age hc lwg inc"),
    "datasets::stackloss": plan("stack.loss", "Air.Flow", "Water.Temp Acid.Conc."),
    "datasets::longley": plan("Employed", "GNP", "GNP.deflator Unemployed Armed.Forces Population Year"),
    "datasets::mtcars": plan("mpg", "wt", "hp disp cyl"),
    "datasets::warpbreaks": plan("breaks", "wool", "tension", family="poisson"),
    "datasets::ChickWeight": plan("weight", "Diet", "Time", categorical=["Diet"]),
    "datasets::airquality": plan("Ozone", "Temp", "Wind Solar.R", family="linear"),
    "datasets::infert": plan("case", "spontaneous", "induced age parity", sampling="matched"),
    "MASS::hills": plan("time", "dist", "climb"),
    "MASS::Boston": plan("medv", "lstat", "rm crim nox ptratio dis"),
    "MASS::Melanoma": plan("status", "ulcer", "sex age thickness", time="time", event=1),
    "robustbase::hbk": plan("Y", "X1", "X2 X3"),
    "survival::veteran": plan("status", "karno", "trt age celltype", time="time"),
    "survival::pbc": plan("status", "bili", "age albumin protime edema", time="time", event=2),
    "survival::colon": plan("status", "rx", "sex age nodes", time="time"),
}


def from_r(name: str) -> pd.DataFrame:
    package, data = name.split("::")
    code = f"data(list = '{data}', package = '{package}'); write.csv({name}, stdout(), row.names = FALSE)"
    return pd.read_csv(io.BytesIO(subprocess.run(["Rscript", "-e", code], capture_output=True, check=True).stdout))


if __name__ == "__main__":
    for name in sys.argv[1:] or STUDIES:
        result = review(from_r(name), STUDIES[name])
        print(f"\n{name}: {result.verdict.headline} {result.verdict.reason}")
        for card in result.cards:
            print(f"  [{card.level}] {card.title}\n      {card.saw}\n      {card.changes}")
            if card.explains:
                print(f"      Also explains: {'; '.join(card.explains)}")
