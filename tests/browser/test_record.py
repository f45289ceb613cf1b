"""The record of decisions, through a restart and under an impatient hand."""

import json

import pandas as pd
from browser.driver import Wizard, serving
from playwright.sync_api import expect

from modelreview.decisions import declaration
from modelreview.examples import EXAMPLES


def page_of(user):
    return user.page.get_by_test_id("stMainBlockContainer").inner_text()


def test_the_paper_is_the_same_after_saving_restarting_and_reopening(start, browser, tmp_path):
    user = start()
    user.click("altered for teaching")
    user.click("Skip to the verdict")
    user.click("Check row 60")
    user.choose("It is wrong, and I have the true value")
    user.write("The true value", "3,225 g")
    user.select("Reason", "Typing error; the source record has the true value")
    user.click("Record this")
    user.click("out of the model")
    user.select("Why?", "It is the same measurement in another unit")
    user.click("Apply")
    user.next()
    paper, content = page_of(user), user.download("Save review")
    assert "−453" in paper and "the list was changed afterwards" in paper
    (file := tmp_path / "review.json").write_bytes(content)
    pd.read_csv(EXAMPLES["altered"].path)[::-1].to_csv(newer := tmp_path / "newer.csv", index=False)

    with serving(folder=tmp_path) as address:
        later = Wizard.start(browser, address)
        later.visit()
        later.upload(file)
        later.go_to("Paper")
        assert page_of(later) == paper and later.download("Save review") == content
        later.go_to("Data")
        later.unfold("Open another file")
        later.upload(newer)
        later.go_to("Advice")
        assert "−453" in later.text and "row 130 (patient M060)" in later.text
        later.page.context.close()


def test_a_double_click_decides_one_card_and_undoes_one_decision(start, tmp_path):
    def double_click(name):
        """Slowly enough for the page to have changed under the pointer."""
        button = user.button(name)
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        user.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        with user.acting():
            user.page.mouse.down()
            user.page.mouse.up()
        user.page.mouse.down(click_count=2)
        user.page.mouse.up(click_count=2)
        user.page.wait_for_timeout(1000)  # nothing should happen, so there is nothing else to wait for
        user.settle()
        return len(json.loads(user.download("Save review"))["plan"]["decisions"])

    births = pd.read_csv(EXAMPLES["birth_weight"].path).drop_duplicates()
    births.loc[3, "age"], births.loc[7, "lwt"] = 999, 999
    births.to_csv(file := tmp_path / "codes.csv", index=False)
    user = start()
    user.upload(file)
    user.next()
    user.select("Outcome", "bwt")
    user.select("Exposure", "smoke")
    user.select("Adjust for", "age", "lwt")
    user.go_to("Data check")
    assert double_click("The source records confirm it") == 1
    user.click("The source records confirm it")
    assert double_click("Undo") == 1


def test_a_refusal_and_a_forest_plot_fit_a_small_window(start):
    user = start()
    user.page.set_viewport_size({"width": 420, "height": 620})
    user.click("altered for teaching")
    user.click("Skip to the verdict")
    user.wait_for_charts()
    chart = user.page.get_by_test_id("stVegaLiteChart").filter(visible=True).first.bounding_box()
    assert chart["x"] + chart["width"] <= 420
    user.click("Keep my analysis and declare")
    user.click("Declare it")
    expect(user.page.locator(".refusal")).to_be_in_viewport(ratio=0.99)
    user.select("Why keep it?", declaration.REASONS[0])
    user.click("Declare it")
    assert "Declared" in user.text
