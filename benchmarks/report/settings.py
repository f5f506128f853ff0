"""What CMake recorded about a build of the benchmarks."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    """The built program, and how to compile against Tenspan and xtensor."""

    program: str
    compiler: str
    compiler_name: str
    optimization: list[str]
    instruction_flags: list[str]
    library_flags: dict[str, list[str]]


def read_settings(build_directory: Path) -> Settings:
    """Reads the file of `name=value` lines that benchmarks/CMakeLists.txt generates."""
    lines = (build_directory / "benchmark-settings.txt").read_text().splitlines()
    values = dict(line.split("=", 1) for line in lines)

    def flags(name: str) -> list[str]:
        return [flag for flag in values[name].split(";") if flag not in ("", "-I", "-D")]

    return Settings(
        program=values["program"],
        compiler=values["compiler"],
        compiler_name=values["compiler_name"],
        optimization=flags("optimization"),
        instruction_flags=flags("instruction_flags"),
        library_flags={"Tenspan": flags("tenspan_flags"), "xtensor": flags("xtensor_flags")},
    )
