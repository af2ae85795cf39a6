"""An interactive shell in the checkout, to type into as a reader of the docs would."""

import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

from rig import GRPCURL, PATIENCE_S, ROOT, wait_for

PROMPT = r"<status (\d+)>"


class Terminal:
    def __init__(self, env):
        self._keys, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 200))
        os.set_blocking(self._keys, False)
        path = f"{env['PATH']}:{os.path.dirname(GRPCURL)}"
        env = env | {"PS1": "<status $?>", "TERM": "dumb", "HISTFILE": "/dev/null", "PATH": path}
        command = ["setsid", "--ctty", "bash", "--norc", "--noediting", "-i"]
        self._shell = subprocess.Popen(command, cwd=ROOT, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        self._screen = ""
        self.finish()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._keys)
        self._shell.wait(PATIENCE_S)

    def type(self, line):
        os.write(self._keys, f"{line}\n".encode())
        # The line's own echo is not output.
        echo = self.wait_for(re.escape(line))
        self._screen = self._screen[echo.end() :]

    def interrupt(self):
        os.write(self._keys, b"\x03")

    def wait_for(self, pattern, timeout_s=PATIENCE_S):
        def found():
            with suppress(BlockingIOError):
                while True:
                    self._screen += os.read(self._keys, 65536).decode(errors="replace")
            return re.search(pattern, self._screen)

        return wait_for(found, lambda: f"{pattern} after:\n{self._screen[-3000:]}", timeout_s)

    def finish(self):
        """The status and the output of the last line."""
        prompt = self.wait_for(PROMPT)
        output, self._screen = self._screen[: prompt.start()], ""
        return int(prompt[1]), output
