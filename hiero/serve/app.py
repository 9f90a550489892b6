"""The WSGI application: the API, and a page that translates and explains."""

from itertools import zip_longest

from flask import Flask, abort, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, HTTPException

from hiero.errors import HieroError
from hiero.explain.explainer import Explainer, Explanation
from hiero.explain.page import templates
from hiero.serve.api import Api
from hiero.serve.guards import Guards
from hiero.serve.settings import MOST_EXPLAINED_LINES, ServerSettings
from hiero.serve.texts import split_lines
from hiero.translator import Translator


def create_app(translator: Translator, settings: ServerSettings | None = None) -> Flask:
    settings = settings or ServerSettings()
    guards, explainer = Guards(settings), Explainer(translator)
    api = Api(translator, settings, guards)
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=settings.max_bytes, MAX_FORM_MEMORY_SIZE=None)
    app.before_request(guards.check_caller)
    app.after_request(guards.add_headers)
    app.post("/translate")(api.translate)
    app.post("/detect")(api.detect)
    app.get("/languages")(api.languages)

    @app.get("/health")
    def health() -> ResponseReturnValue:
        return {"status": "ok"}

    def render(explanations: list[Explanation], text: str = "", wanted: str = "", error: str | None = None) -> str:
        template = templates().get_template("serve/page.html")
        return template.render(explanations=explanations, text=text, wanted=wanted, error=error, api=api)

    @app.route("/", methods=["GET", "POST"])
    def page() -> ResponseReturnValue:
        text, wanted = request.form.get("q", ""), request.form.get("wanted", "")
        try:
            guards.check_size([text + wanted])
            pairs = [pair for pair in zip_longest(split_lines(text), split_lines(wanted), fillvalue="") if pair[0]]
            if len(pairs) > MOST_EXPLAINED_LINES:
                abort(400, f"This page explains at most {MOST_EXPLAINED_LINES} lines at a time")
            with guards.turn():
                return render([explainer.explain(*pair) for pair in pairs], text, wanted)
        except (HTTPException, HieroError) as error:
            refusal = _as_refusal(error)
            return render([], text, wanted, refusal.description), refusal.code or 400

    @app.errorhandler(HTTPException)
    @app.errorhandler(HieroError)
    def refuse(error: HTTPException | HieroError) -> ResponseReturnValue:
        refusal = _as_refusal(error)
        headers = [header for header in refusal.get_headers() if header[0] != "Content-Type"]
        return {"error": refusal.description}, refusal.code or 400, headers

    return app


def _as_refusal(error: HTTPException | HieroError) -> HTTPException:
    return error if isinstance(error, HTTPException) else BadRequest(f"Invalid request: {error}")
