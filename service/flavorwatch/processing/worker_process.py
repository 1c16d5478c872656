"""The far side of `Worker`: pickled requests on standard input, and answers on standard output."""

import os
import pickle
import queue
import sys
import threading
from typing import Any, BinaryIO

from flavorwatch.errors import RefusedError, own_fault
from flavorwatch.processing.measuring import Measurement, measure


def main() -> None:
    """Warm up if the first request says so, and then measure a file for each further one."""
    # Whatever a library prints must not land among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # On Windows, a library can hang as it loads while a thread waits on standard input.
    line = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(line, requests), daemon=True).start()
    compiled = False
    if requests.get():
        from flavorwatch.processing.warm_up import warm_up

        compiled = warm_up()
    _send(compiled, answers)
    while True:
        _send(_answer(requests.get()), answers)


def _listen(line: BinaryIO, requests: queue.SimpleQueue[Any]) -> None:
    """Pass requests on. When the parent dies they end, and so does this process, busy or not."""
    try:
        while True:
            requests.put(pickle.load(line))
    finally:
        os._exit(1)


def _answer(request: Any) -> Measurement | Exception:
    try:
        return measure(*request)
    except (RefusedError, OSError) as error:
        return error
    except MemoryError:
        os._exit(1)
    except Exception as error:
        return RefusedError(own_fault(error))


def _send(answer: object, answers: BinaryIO) -> None:
    try:
        answers.write(pickle.dumps(answer))
        answers.flush()
    except BrokenPipeError:
        os._exit(1)


if __name__ == "__main__":
    main()
