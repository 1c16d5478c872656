"""The addresses of the served pages. Names go in the query, where any text is safe."""

from urllib.parse import urlencode

from flask import g, request

from flavorwatch.web.addresses import Links


class ServedLinks(Links):
    """The board, the days and the runs lie where they do on disk."""

    def pulse(self) -> str | None:
        """Only a page that was made from the current state, and by no form, reloads itself."""
        if "revision" not in g or request.method != "GET":
            return None
        return "/pulse.js?daemon" if request.endpoint == "shared.board" else "/pulse.js"

    def search(self) -> str:
        return "/search"

    def sample(self, sample_id: str) -> str:
        return _link("lot", id=sample_id)

    def certificate(self, sample_id: str) -> str:
        return _link("certificate", id=sample_id)

    def pdf(self, sample_id: str, paper: str, customer: str = "") -> str:
        return _link(f"certificate-{paper}.pdf", id=sample_id, customer=customer)

    def why(self, sample_id: str, gate: str) -> str:
        """What leads to the first evidence for a gate."""
        return _link("why", id=sample_id, gate=gate)

    def history(self, sample_or_run: str) -> str:
        return _link("history", id=sample_or_run)

    def compound(self, run_id: str, compound: str) -> str:
        return _link("compound", run=run_id, name=compound)

    def across(self, run_id: str, compound: str) -> str:
        return _link("across", run=run_id, name=compound)

    def scans(self, run_id: str) -> str:
        return f"/scans/{run_id}"


LINKS = ServedLinks("/")


def _link(page: str, **query: str) -> str:
    return f"/{page}?{urlencode(query)}"
