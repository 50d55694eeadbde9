import threading
from http.server import ThreadingHTTPServer

from regpress.cli.preview import Preview, _handler
from regpress.pipeline.request import Request

LONG_BODY = "A paragraph.\n\n" * 200


def started(project):
    project.write("spec.yaml", "document: {body: body.md}")
    project.write("body.md", LONG_BODY)
    preview = Preview(Request(project.spec, project.out), None)
    preview.rebuild()
    return preview


def test_a_file_that_is_empty_for_a_moment_is_not_built(project):
    preview = started(project)
    project.write("body.md", "")
    assert not preview.is_due(now=0) and not preview.is_due(now=1)
    assert preview.is_due(now=3)
    project.write("body.md", "Saved.")
    assert preview.is_due(now=0)


def test_the_page_keeps_its_place_and_shows_warnings_and_a_stopped_server(project, page):
    preview = started(project)
    with ThreadingHTTPServer(("127.0.0.1", 0), _handler(preview)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        page.evaluate("scrollTo(0, 2000)")
        for body, words in (("Short.", "Short."), (LONG_BODY + r"\emph{x}", "is printed as it stands")):
            project.write("body.md", body)
            preview.rebuild()
            page.get_by_text(words).wait_for()
        page.wait_for_function("scrollY === 2000")
        assert page.locator("#regpress-stopped").is_hidden()
        server.shutdown()
    # A page that asks after the server has gone.
    page.set_content(preview.page.decode())
    page.get_by_text("The preview has stopped").wait_for()
