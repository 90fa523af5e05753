"""python -m benchmarks [name ...] runs the `main()` of each named module here, or of them all."""

import importlib
import os
import sys
import traceback
from pathlib import Path

# Before NumPy loads, and inherited by the peers: every figure is for one core.
for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"


def run(names: list[str]) -> int:
    modules = sorted(Path(__file__).parent.glob("[!_]*.py"))
    known = [path.stem for path in modules if "\ndef main(" in path.read_text("utf-8")]
    if set(names) - set(known):
        print(f"{__doc__}\nThe names are: {', '.join(known)}")
        return 2
    failed = False
    for name in names or known:
        print(f"\n== {name} ==", flush=True)
        try:
            importlib.import_module(f"benchmarks.{name}").main()
        except Exception:  # one broken benchmark must not cost the others' results
            traceback.print_exc()
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
