#!/usr/bin/env python3
"""Times language servers from an edit of a file to its diagnostics, in turns.

Usage: tools/time-lsp.py FILE INCLUDE_FOLDER COMMAND...
"""

import json
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

EDITS = 21


class Server:
    def __init__(self, command: str, file: Path, folder: str) -> None:
        arguments = [*shlex.split(command), f"--tablegen-extra-dir={folder}"]
        self.process = subprocess.Popen(
            arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.uri, self.text = file.resolve().as_uri(), file.read_text()
        self.send(id=0, method="initialize", params={"capabilities": {}})
        self.send(method="initialized", params={})
        document = {"uri": self.uri, "languageId": "tablegen", "version": 0, "text": self.text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})
        if errors := self.errors():
            sys.exit(f"{command} finds errors: {errors}")

    def send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def errors(self) -> list[Any]:
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(length))
            if message.get("method") == "textDocument/publishDiagnostics":
                return [found for found in message["params"]["diagnostics"] if found["severity"] == 1]

    def time_edit(self, version: int) -> float:
        """Adds a record at the end, which is wrong every other time."""
        end = {"line": self.text.count("\n"), "character": 0}
        is_wrong = version % 2 == 0
        added = f"def added{version:02} : {'Absent' if is_wrong else 'Added '};"
        old_end = {**end, "character": 0 if version == 1 else len("class Added; " + added)}
        change = {"range": {"start": end, "end": old_end}, "text": "class Added; " + added}
        # An editor's user pauses too.
        time.sleep(0.1)
        start = time.perf_counter()
        document = {"uri": self.uri, "version": version}
        self.send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": [change]})
        assert bool(self.errors()) == is_wrong
        return time.perf_counter() - start


def main() -> None:
    file, folder, *commands = sys.argv[1:]
    servers = [Server(command, Path(file), folder) for command in commands]
    rounds = [[server.time_edit(version) for server in servers] for version in range(1, EDITS + 1)]
    for command, server, times in zip(commands, servers, zip(*rounds, strict=True), strict=True):
        print(f"{statistics.median(times) * 1000:8.1f} ms  {command}")
        server.process.kill()


if __name__ == "__main__":
    main()
