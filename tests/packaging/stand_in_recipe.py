"""Stands in for one of Conan Center's recipes, with its names for CMake. $STAND_INS/<name> has its files."""

import os
from pathlib import Path

from conan import ConanFile
from conan.tools.files import collect_libs, copy

CMAKE_NAMES = {
    "bzip2": ("BZip2", "BZip2::BZip2"),
    "dlpack": ("dlpack", "dlpack::dlpack"),
    "nlohmann_json": ("nlohmann_json", "nlohmann_json::nlohmann_json"),
    "xsimd": ("xsimd", "xsimd"),
    "xz_utils": ("LibLZMA", "LibLZMA::LibLZMA"),
    "zlib": ("ZLIB", "ZLIB::ZLIB"),
}


class StandIn(ConanFile):
    def _files(self) -> Path:
        return Path(os.environ["STAND_INS"]) / self.name

    def configure(self) -> None:
        self.package_type = "static-library" if any(self._files().glob("lib/*.a")) else "header-library"

    def package(self) -> None:
        for pattern in ("include/*", "lib/*.a"):
            copy(self, pattern, str(self._files()), self.package_folder)

    def package_info(self) -> None:
        package, target = CMAKE_NAMES[self.name]
        self.cpp_info.set_property("cmake_file_name", package)
        self.cpp_info.set_property("cmake_target_name", target)
        if self.package_type == "static-library":
            self.cpp_info.libs = collect_libs(self)
