"""The Conan 2 recipe, which packages the checkout that it is in."""

import re
from pathlib import Path
from typing import Any, ClassVar

from conan import ConanFile
from conan.errors import ConanException
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy

SOURCES = ("CMakeLists.txt", "bindings/c/*", "cmake/*", "include/*", "src/*", "tools/*")
DEPENDENCIES = (
    "bzip2/[>=1.0.8 <2]",
    "dlpack/[>=1.0 <2]",
    "nlohmann_json/[>=3.11 <4]",
    "xsimd/[>=8.1 <15]",
    "xz_utils/[>=5.4 <6]",
    "zlib/[>=1.2.11 <2]",
)


class Tenspan(ConanFile):  # type: ignore[misc]
    name = "tenspan"
    description = "A header-only C++20 tensor library"
    # Conan replaces these two with objects of its own.
    settings: Any = "os", "arch", "compiler", "build_type"
    options: ClassVar[Any] = {"with_c": [True, False]}
    default_options: ClassVar = {"with_c": False}

    def _checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def _has_c(self) -> bool:
        return bool(self.options.get_safe("with_c"))

    def set_version(self) -> None:
        found = re.search(r"project\(tenspan VERSION (\S+)", (self._checkout() / "CMakeLists.txt").read_text())
        if found is None:
            raise ConanException("Tenspan's CMakeLists.txt gives no version")
        self.version = found[1]

    def export_sources(self) -> None:
        for pattern in SOURCES:
            copy(self, pattern, str(self._checkout()), self.export_sources_folder)

    def configure(self) -> None:
        self.package_type = "shared-library" if self._has_c() else "header-library"

    def requirements(self) -> None:
        for reference in DEPENDENCIES:
            self.requires(reference, transitive_headers=True, transitive_libs=True)

    def validate(self) -> None:
        # A user of the C library alone needs no C++.
        if not self._has_c():
            check_min_cppstd(self, 20)

    def package_id(self) -> None:
        if not self.info.options.with_c:
            self.info.clear()

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables.update(
            TENSPAN_BUILD_C=self._has_c(),
            TENSPAN_BUILD_EXAMPLES=False,
            TENSPAN_BUILD_TESTS=False,
            TENSPAN_OBTAIN_OPTIONAL_DEPENDENCIES=False,
        )
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        # Only Tenspan's own CMake package can add the targets that the user's build compiles.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["share/cmake/tenspan"]
        if self._has_c():
            self.cpp_info.libs = ["tenspan_c"]
        else:
            self.cpp_info.bindirs = []
            self.cpp_info.libdirs = []
        if self.settings.os in ("Linux", "FreeBSD"):
            self.cpp_info.system_libs = ["pthread"]
