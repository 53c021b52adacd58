"""A real Dask cluster on 127.0.0.1. Run as a module, this is one of its processes."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from support.loopback import forbid_outside

# Left to itself, Dask serves HTTP on all interfaces even with no dashboard, and finds its own
# address by opening a socket towards a public one.
ON_LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
OUTSIDE = "reached outside:"


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self._processes = []

    def __enter__(self):
        self.scheduler = self._start([], self.folder, {})
        self.address = self.scheduler.address
        return self

    def add_worker(self, cwd=None, **variables):
        """A worker with one thread, and these variables beside the test's."""
        return self._start([self.address], cwd or self.folder, variables)

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.communicate()
        assert not [p.log for p in self._processes if OUTSIDE in p.log.read_text("utf-8")]

    def _start(self, arguments, cwd, variables):
        log = self.folder / f"node-{len(self._processes)}.log"
        own = {"PYTHONPATH": str(Path(__file__).parents[1]), "TMPDIR": str(self.folder)}
        with log.open("wb") as errors:
            process = subprocess.Popen(
                [sys.executable, "-B", "-m", __name__, *arguments],
                cwd=cwd,
                env=os.environ | own | variables,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        self._processes.append(process)
        process.log, process.address = log, process.stdout.readline().strip()
        assert process.address.startswith("tcp://127.0.0.1:"), log.read_text("utf-8")
        return process


async def serve(scheduler=None):
    from distributed import Scheduler, Worker

    import privgauge

    privgauge.__version__ = os.environ.get("PRETENDED_VERSION", privgauge.__version__)
    if scheduler:
        node = Worker(scheduler, nthreads=1, memory_limit=0, **ON_LOOPBACK)
    else:
        node = Scheduler(port=0, **ON_LOOPBACK)
    async with node:
        print(node.address, flush=True)
        await node.finished()


if __name__ == "__main__":
    forbid_outside(lambda attempt: print(OUTSIDE, attempt, file=sys.stderr, flush=True))
    asyncio.run(serve(*sys.argv[1:]))
