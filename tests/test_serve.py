import json
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from conftest import ROOT
from libretranslatepy import LibreTranslateAPI

from hiero.errors import HieroError
from hiero.experiment.train import train
from hiero.serve.app import create_app
from hiero.serve.server import serve
from hiero.serve.settings import ServerSettings
from hiero.text.files import read_lines
from hiero.translator import Translator

EXAMPLES = ROOT / "examples"
CAR, CAR_EN = "Je ne vois pas la voiture rouge.", "I do not see the red car."
CAT, CAT_EN = "Le chat dort.", "The cat is sleeping."
PAIR = {"source": "fr", "target": "en"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve") / "model"
    train(EXAMPLES / "train.fr", EXAMPLES / "train.en", output=folder, source_language="fr", target_language="en")
    return folder


@pytest.fixture(scope="module")
def translator(model):
    return Translator.load(model)


@pytest.fixture(scope="module")
def client(translator):
    settings = ServerSettings(max_characters=500, allow_host=["mt.test"], allow_origin=["https://friend.test"])
    return create_app(translator, settings).test_client()


@contextmanager
def running(*arguments):
    command = [sys.executable, "-m", "hiero", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            first = process.stderr.readline()
            assert first.startswith("serving on http://127.0.0.1:"), first
            yield first.split()[-1]
        finally:
            process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.stderr.read()


@pytest.fixture(scope="module")
def url(model):
    with running(model) as address:
        yield address


def ask(client, **fields):
    return client.post("/translate", json=PAIR | fields).json


def post(url, **fields):
    request = Request(f"{url}translate", json.dumps(PAIR | fields).encode(), {"Content-Type": "application/json"})
    try:
        with urlopen(request, timeout=30) as response:
            return response.status, json.load(response)
    except HTTPError as error:
        return error.code, json.load(error)


def test_an_existing_client(url):
    client = LibreTranslateAPI(url, api_key="ignored")
    assert client.translate(CAR, "fr", "en") == client.translate(CAR, "auto", "en") == CAR_EN
    assert client.detect("le chat sleeps here") == [{"confidence": 50, "language": "fr"}]
    assert client.languages() == [
        {"code": "fr", "name": "French", "targets": ["en"]},
        {"code": "en", "name": "English", "targets": []},
    ]


def test_the_shapes_of_answers(client):
    detected = {"confidence": 100, "language": "fr"}
    assert ask(client, q=CAR, source="FR-ca") == {"translatedText": CAR_EN}
    assert ask(client, q=CAR, source="auto") == {"translatedText": CAR_EN, "detectedLanguage": detected}
    one, many = ask(client, q=CAR, alternatives=3), ask(client, q=[CAR, ""], source="auto", alternatives="3")
    assert len({CAR_EN, *one["alternatives"]}) == 4
    assert many == {
        "translatedText": [CAR_EN, ""],
        "detectedLanguage": [detected] * 2,
        "alternatives": [one["alternatives"], []],
    }
    for content_type in ("application/x-www-form-urlencoded", "multipart/form-data"):
        assert (
            client.post("/translate", data=PAIR | {"q": CAR, "alternatives": 3}, content_type=content_type).json == one
        )


def test_line_breaks_and_indents_are_kept(client, translator):
    answer = ask(client, q=f"\n  {CAR}\r\n\r\n{CAT} {CAR} \r{CAT}\n", alternatives=1)
    assert answer["translatedText"] == f"\n  {CAR_EN}\r\n\r\n{translator.translate(f'{CAT} {CAR}')} \r{CAT_EN}\n"
    assert answer["alternatives"][0].count("\n") == 4


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (
            f"<!DOCTYPE html><p id='le chat'>{CAR}</p>\n<p>Le chat\ndort.</p><!-- le chat -->",
            f"<!DOCTYPE html><p id='le chat'>{CAR_EN}</p>\n<p>{CAT_EN}</p><!-- le chat -->",
        ),
        (
            'Je ne vois pas <a href="?a&amp;b" hidden>la voiture rouge</a>.',
            'I do not see <a href="?a&amp;b" hidden>the red car</a>.',
        ),
        ("Je ne vois pas <code>le <b>chat</b> &lt;</code>.", "I do not see <code>le <b>chat</b> &lt;</code>."),
        (f"&lt;script&gt;{CAT}", f"&lt;script&gt;{CAT_EN}"),
        (
            f"<script>le < chat</script><div translate=no><div>le</div> chat</div>{CAT}",
            f"<script>le < chat</script><div translate=no><div>le</div> chat</div>{CAT_EN}",
        ),
    ],
)
def test_html(client, given, wanted):
    assert ask(client, q=given, format="html") == {"translatedText": wanted}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"q": ""}, "Invalid request: missing q parameter"),
        ({"q": []}, "Invalid request: missing q parameter"),
        ({"source": None}, "Invalid request: missing source parameter"),
        ({"target": ""}, "Invalid request: missing target parameter"),
        ({"q": [1]}, "Invalid request: q parameter is not text"),
        ({"q": "\ud800"}, "Invalid request: q parameter is not text"),
        ({"target": ["en"]}, "Invalid request: target parameter is not text"),
        ({"source": "de"}, "de is not supported"),
        ({"target": "fr"}, "fr is not supported"),
        ({"format": "pdf"}, "pdf format is not supported"),
        ({"alternatives": "some"}, "Invalid request: alternatives parameter is not a number"),
        ({"alternatives": 21}, "Invalid request: alternatives parameter must be <= 20"),
        ({"q": ["a" * 300] * 2}, "Invalid request: request (600) exceeds text limit (500)"),
        ({"q": [""] * 501}, "Invalid request: request (501) exceeds text limit (500)"),
    ],
)
def test_bad_requests(client, fields, message):
    response = client.post("/translate", json=PAIR | {"q": CAR} | fields)
    assert (response.status_code, response.json) == (400, {"error": message})


def test_bad_bodies(client, url):
    for body in (b"{", b"[]", b"\xff", b"[" * 5000):
        assert client.post("/translate", data=body, content_type="application/json").json == {
            "error": "Invalid JSON format"
        }
    status, answer = post(url, q="a" * 300_000)
    assert (status, list(answer)) == (413, ["error"])


def test_a_model_without_language_codes_answers_to_any(translator):
    nameless = replace(translator, source_language=None, target_language=None)
    assert ask(create_app(nameless).test_client(), q=CAR, source="xx", target="yy") == {"translatedText": CAR_EN}
    named = create_app(nameless, ServerSettings(source_lang="br", target_lang="cy")).test_client()
    assert [language["code"] for language in named.get("/languages").json] == ["br", "cy"]


@pytest.mark.parametrize(
    ("headers", "page", "api"),
    [
        ({"Host": "127.0.0.1:5000", "Origin": "http://127.0.0.1:5000"}, 200, 200),
        ({"Host": "[::1]:5000"}, 200, 200),
        ({"Host": "mt.test", "Origin": "https://mt.test"}, 200, 200),
        ({"Host": "other.test:5000", "Origin": "http://other.test:5000"}, 403, 403),
        ({"Host": "localhost.other.test"}, 403, 403),
        ({"Origin": "http://localhost:8000"}, 403, 403),
        ({"Origin": "null"}, 403, 403),
        ({"Origin": "https://friend.test"}, 403, 200),
    ],
)
def test_other_sites_cannot_read_the_training_text(client, headers, page, api):
    responses = [client.post(path, data=PAIR | {"q": CAR}, headers=headers) for path in ("/", "/translate")]
    assert [response.status_code for response in responses] == [page, api]
    assert ("training pair" in responses[0].text) == (page == 200)
    shared_with = [response.access_control_allow_origin for response in responses]
    assert shared_with == [None, headers["Origin"] if page != api else None]


def test_a_full_server_refuses_without_waiting(translator, monkeypatch):
    entered, released, choose = threading.Event(), threading.Event(), Translator.choose

    def held(*arguments):
        entered.set()
        assert released.wait(30)
        return choose(*arguments)

    monkeypatch.setattr(Translator, "choose", held)
    app = create_app(translator, ServerSettings(max_requests=1))
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(ask, app.test_client(), q=CAR)
        assert entered.wait(30)
        refused = app.test_client().post("/translate", json=PAIR | {"q": CAT})
        released.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert refused.json["error"].startswith("Slowdown:")
    assert first.result() == ask(app.test_client(), q=CAR) == {"translatedText": CAR_EN}


@pytest.mark.parametrize(("clients", "statuses"), [(12, {200}), (48, {200, 429})])
def test_under_load_each_client_gets_its_own_answer(url, translator, clients, statuses):
    lines = [f"{line} {number}" for number, line in enumerate(list(read_lines(EXAMPLES / "test.fr")) * 8)]
    with ThreadPoolExecutor(clients) as pool:
        answers = list(pool.map(lambda line: post(url, q=line), lines))
    assert {200} <= {status for status, _ in answers} <= statuses
    for line, (status, answer) in zip(lines, answers, strict=True):
        assert status == 429 or answer == {"translatedText": translator.translate(line)}


def test_clear_errors_at_the_start(translator, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(HieroError, match="cannot listen on"):
        serve(translator, ServerSettings(port=taken.getsockname()[1]))
    monkeypatch.setitem(sys.modules, "waitress.server", None)
    with pytest.raises(HieroError, match="'serve' extra"):
        serve(translator)


def test_the_page_in_a_browser(url):
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("there is no Chromium on PATH")
    markup = "</textarea><script>document.title='run'</script>"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(viewport={"width": 360, "height": 700})
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(url)
        expect(page.get_by_label("Text")).to_be_focused()
        for keys in (f"{CAR}\n{markup}", "I do not see the zebra."):
            page.keyboard.insert_text(keys)
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator(".translation").first).to_have_text(CAR_EN)
        expect(page.locator(".verdict mark").last).to_have_text("zebra")
        expect(page.locator("h2").last).to_have_text(markup)
        expect(page.get_by_label("Text")).to_have_value(f"{CAR}\n{markup}")

        training_words = page.locator("#line1-1-rule1 mark").first
        expect(training_words).to_be_hidden()
        page.locator(".trees a").nth(1).press("Enter")
        expect(training_words).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        light = page.evaluate("getComputedStyle(document.body).color")
        page.emulate_media(color_scheme="dark")
        expect(page.locator("body")).not_to_have_css("color", light)
        assert (page.title(), requests, complaints) == ("French to English · Hiero", [url, url], [])

        page.get_by_label("Text").fill("chat\n" * 21)
        page.get_by_role("button", name="Translate").click()
        expect(page.get_by_role("alert")).to_contain_text("at most 20 lines")
