"""Builds the binary into the wheel. It needs Go, and the checkout around this directory."""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BinaryBuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root).parent
        self.build_directory = tempfile.TemporaryDirectory()
        binary = Path(self.build_directory.name, "settle")
        build = ["go", "build", "-trimpath", "-ldflags=-s", "-o", str(binary), "./cmd/settle"]
        subprocess.run(build, cwd=checkout, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["force_include"][str(binary)] = "settle/bin/settle"
        build_data["force_include"][str(checkout / "LICENSE")] = "settle/LICENSE"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.build_directory.cleanup()
