"""From a European spreadsheet with holes to predictions, a report, a script and back again."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.serving import ROOT, settle


def flats():
    rng = np.random.default_rng(3)
    area, district = rng.uniform(30, 120, 80).round(1), rng.choice(["Süd", "Nord"], 80)
    price = (50 + 3 * area + 40 * (district == "Süd") + rng.normal(0, 20, 80)).round(2)
    frame = pd.DataFrame({"Nr": [f"{i:03}" for i in range(80)], "Größe": area, "Lage": district})
    frame["Preis"] = price
    frame.loc[[4, 17, 30], "Größe"], frame.loc[[7, 30, 51], "Preis"] = np.nan, np.nan
    return frame


def download(page, label, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=label, exact=True).click()
    started.value.save_as(path := Path(folder, started.value.suggested_filename))
    return path


def test_upload_predict_save_reopen_and_script(open_link, server, tmp_path):
    flats().to_csv(tmp_path / "flats.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    page = open_link(f"{server.url}/your_data")
    page.locator('input[type="file"]').set_input_files(tmp_path / "flats.csv")
    expect(page.get_by_text("6 blanks", exact=True)).to_be_visible()
    page.get_by_role("button", name="Predict", exact=True).click()
    expect(page.locator("h1")).to_contain_text("'Preis'")
    expect(page.get_by_role("slider", name="Größe")).to_be_visible()
    settle(page)
    page.get_by_role("radio", name="Many rows").click()
    predictions = download(page, "Predictions as CSV", tmp_path).read_bytes()
    table = pd.read_csv(tmp_path / "predictions.csv", dtype={"Nr": str})
    assert table["Nr"].tolist() == ["007", "030", "051"]
    known = table.dropna(subset="Größe")
    truth = 50 + 3 * known["Größe"] + 40 * (known["Lage"] == "Süd")
    assert ((known["lower 95%"] < truth) & (truth < known["upper 95%"])).all()

    answer = page.locator(".st-key-headline").inner_text()
    page.get_by_role("button", name="Download", exact=True).click()
    saved, script, report, one = (
        download(page, label, tmp_path)
        for label in ("Save the analysis", "Python script", "Report", "This prediction as CSV")
    )

    later = open_link(f"{server.url}/hurricanes")
    later.locator('input[type="file"]').set_input_files(saved)
    expect(later.locator(".st-key-headline")).to_have_text(answer)
    assert download(later, "Predictions as CSV", tmp_path).read_bytes() == predictions

    # The script imports `unseen`, which this link makes of the checkout.
    (tmp_path / "unseen").symlink_to(ROOT)
    ran = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    printed = re.findall(r"\[(.*?)\]", ran.stdout.splitlines()[-1])
    expected = pd.read_csv(one)[["median", "mean", "lower 95%", "upper 95%"]].iloc[0]
    assert list(map(float, printed)) == pytest.approx(expected.tolist(), abs=1e-7), ran.stderr

    offline = open_link(report.as_uri(), offline=True)
    expect(offline.get_by_text(answer)).to_be_visible()
    expect(offline.locator(".js-plotly-plot .main-svg").first).to_be_visible()
    assert offline.locator("h2").all_inner_texts() == [
        "Data",
        "Model and priors",
        "Results",
        "Missing values",
        "Checks",
        "Assumptions",
    ]
    assert "Left out" not in offline.locator("body").inner_text()
