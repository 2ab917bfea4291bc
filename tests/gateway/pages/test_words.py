"""The pages' catalogues, against each other and against the sentences that they translate."""

import re
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from alerts.evidence import TABLE
from alerts.languages import PLACEHOLDER, languages
from farm.reasons import REASONS, describe
from farm.risks import Reason
from gateway.daemon.health import Health, Problem
from gateway.views.alerts import alerts_view
from gateway.views.sentences import LOCALES, recognise
from gateway.views.visit import Visit
from gateway.views.words import PageWords
from image_ingest import judgement
from image_ingest.flaws import FLAWS
from store.marks import set_mark
from store.risks import latest_risks
from tests.gateway.pages.valley import NOW


def texts(file):
    return {entry.id: entry.string for entry in read_po(file.read_text().splitlines()) if entry.id}


ENGLISH = texts(LOCALES / "en.po")
JOINTS = (
    r"^; |^ is | since $| before; |(?<= has) (?=been passed)"  # where the source puts a sentence together
)


@pytest.mark.parametrize("language", [code for code in languages(None) if code != "en"])
def test_every_language_of_the_alerts_has_every_text(language):
    def blanks(catalogue):
        return {key: set(PLACEHOLDER.findall(text)) for key, text in catalogue.items()}

    reasons = {f"reason.{key}": text for key, text in REASONS.items()}
    assert blanks(texts(LOCALES / f"{language}.po")) == blanks(ENGLISH | reasons)


def test_stored_sentences_are_translated(farm):
    words = PageWords(farm.config, "zh", NOW)
    doubts = [judgement.TORN, judgement.FOREIGN, judgement.UNPROVEN, judgement.LABORATORY]
    for sentence in [*FLAWS, *doubts, *(row.why for row in TABLE), "a person saw it, and it is spreading"]:
        assert not re.search("[a-z]", words.translate(sentence).replace("train photos", "")), sentence
    assert words.translate("the modem is on fire") == "the modem is on fire"


def test_a_name_is_not_translated(farm):
    words = PageWords(farm.config, "es", NOW)
    assert words.translate("Sensor unverified has a low battery") == "El sensor unverified tiene poca batería"


def test_no_translated_sentence_has_been_reworded_at_its_source():
    root = LOCALES.parents[2]
    packages = ("alerts", "forecaster", "gateway", "image_ingest", "sensors", "store")
    source = "".join(Path.read_text(file) for package in packages for file in (root / package).rglob("*.py"))
    for text in [text for key, text in ENGLISH.items() if key.startswith("said.")]:
        for part in PLACEHOLDER.split(text.removeprefix("stale: "))[::2]:
            assert all(words in source for words in re.split(JOINTS, part)), text


def test_each_reason_is_known_again_by_its_words():
    for key, text in REASONS.items():
        for number in (1, 12.5):
            reason = Reason(key, dict.fromkeys(PLACEHOLDER.findall(text), number))
            assert key == "out_of_stage" or recognise(describe(reason)).key == key


def test_what_the_admin_reads_is_in_the_pages_language(farm):
    words = PageWords(farm.config, "zh", NOW)
    causes = [c for m in alerts_view(Visit(farm.db, farm.config, NOW, words)).messages for c in m.causes]
    lines = [line for cause in causes for line in (cause.why, *cause.evidence)]
    assert len(lines) > 10
    assert not [
        line for line in lines if not re.search("[一-鿿]", line) or re.search("[a-z]+ [a-z]+ [a-z]", line)
    ]

    farm.health = Health(
        (Problem("sms", "sms to owner fails: the phone is off or out of range (error 30003)"),)
    )
    set_mark(farm.db, "failing", "sms by twilio", "cannot reach Twilio")
    page = farm.web.get("/alerts?lang=es").text
    assert "SMS a owner falla: el teléfono está apagado o sin cobertura (error 30003)" in page
    assert "SMS por twilio: no se puede conectar con Twilio" in page


def test_a_stored_count_stays_whole(farm):
    reasons = [describe(day.reason) for risk in latest_risks(farm.db) for day in risk.days]
    assert reasons
    assert not [reason for reason in reasons if re.search(r"\.0 (\w+ )?(hours|days)", reason)]
