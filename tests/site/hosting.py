"""A built site on loopback, under a path of its own."""

import threading
from contextlib import contextmanager

from linreg_sym.site.serving import server_for

PATH = "course/tools"
ASK = """async ([name, request]) => {
  const engine = await import(new URL("engine.js", document.querySelector(".brand").href));
  return engine.ask(name, request);
}"""


@contextmanager
def hosted(root):
    with server_for(root) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{PATH}/"
        finally:
            server.shutdown()


def ask(page, kind, **request):
    """Straight to the page's worker."""
    return page.evaluate(ASK, [kind, request])
