"""The `unseen` command."""

import argparse
import signal
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="unseen",
        description="Open the Unseen dashboard in a browser. It listens on this computer only.",
        epilog="Any other option goes to `streamlit run`, such as --server.maxUploadSize 50.",
        allow_abbrev=False,
    )
    parser.add_argument("--port", type=int, help="the port (default: the first free from 8501)")
    parser.add_argument("--no-browser", action="store_true", help="only start the server")
    known, options = parser.parse_known_args()
    if known.port is not None:
        options += ["--server.port", str(known.port)]
    if known.no_browser:
        options += ["--server.headless", "true"]

    from streamlit.web import cli  # slow to import, and --help does not need it

    # The server passes Ctrl-C on once it has stopped, which would print "Aborted!".
    signal.signal(signal.SIGINT, lambda *_: sys.exit())
    cli.main(["run", str(Path(__file__).with_name("app.py")), *options], prog_name="unseen")


if __name__ == "__main__":
    main()
