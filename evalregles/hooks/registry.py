"""What the installed packages provide, found through the entry point group `evalregles`."""

import re
import sys
from collections.abc import Iterator
from functools import cached_property, lru_cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar

import pluggy

from evalregles.base.hashing import hash_of_source
from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.hooks.api import Hooks, Judge, Matcher, Normaliser, Reader, Similarity

T = TypeVar("T", Normaliser, Similarity, Matcher, Judge, Reader)
# Rules in format 1 could give these names to their own chains and plugins, which therefore come first.
YIELDING_NAMES = frozenset(
    "boolean country identifier language latex percent period quantity time url words".split()
)


class Package:
    """An installed distribution that has an entry point for evalregles."""

    def __init__(self, distribution: metadata.Distribution) -> None:
        self._distribution = distribution
        self.entry_modules: set[str] = set()  # the top-level ones that its entry points name

    @cached_property
    def _metadata(self) -> Any:
        return self._distribution.metadata

    @property
    def name(self) -> str:
        return str(self._metadata["Name"])

    @property
    def version(self) -> str:
        return str(self._metadata["Version"])

    @property
    def is_bundled(self) -> bool:
        return self.name == "evalregles"

    def modules(self) -> set[str]:
        """The top-level modules and packages that it installs."""
        files = (file for file in self._distribution.files or () if file.suffix == ".py")
        names = (file.parts[0].removesuffix(".py") for file in files)
        return {name for name in names if name.isidentifier() and not name.startswith("__")}

    def requirements(self) -> list[str]:
        lines = [line for line in self._distribution.requires or () if "extra ==" not in line]
        return sorted({re.split(r"[^\w.-]", line)[0] for line in lines} - {"evalregles"})


class Installed(Generic[T]):
    """A step, similarity, matcher, judge or reader, with the package and the module that supply it."""

    def __init__(self, plugin: T, package: Package, module: str) -> None:
        self.plugin: T = plugin
        self.package, self.module = package, module
        self._source_hash: str | None = None

    def source_hash(self) -> str | None:
        """None for what is built in, since the signature has evalregles' own source."""
        if self.module == "evalregles":
            return None
        if self._source_hash is None:
            names = self.package.entry_modules if self.package.is_bundled else self.package.modules()
            self._source_hash = hash_of_source(_roots((names | {self.module}) - {"evalregles"}))
        return self._source_hash

    def libraries(self) -> dict[str, str]:
        names = getattr(self.plugin, "libraries", None)
        versions = {}
        for name in self.package.requirements() if names is None else names:
            try:
                versions[name] = metadata.version(name)
            except metadata.PackageNotFoundError:
                continue  # required on another platform only
        return versions

    def failure(self, error: BaseException, doing: str) -> EvalreglesError:
        return EvalreglesError(
            f'"{self.plugin.name}", from the package {self.package.name} {self.package.version}, failed '
            f"{doing}: {type(error).__name__}: {error}. Fix or upgrade that package, or do without it."
        )


class Registry:
    """All that the installed packages supply, by name."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._suppliers: dict[str, tuple[Package, str]] = {}  # each plugin's package and top-level module
        self._manager = pluggy.PluginManager("evalregles")
        self._manager.add_hookspecs(Hooks)
        self._register_entry_points()
        self.normalisers = self._collect("evalregles_normalisers", Normaliser)
        self.similarities = self._collect("evalregles_similarities", Similarity)
        self.matchers = self._collect("evalregles_matchers", Matcher)
        self.judges = self._collect("evalregles_judges", Judge)
        self.readers = self._collect("evalregles_readers", Reader)

    def unknown(self, kind: str, name: str, known: list[str]) -> str:
        advice = did_you_mean(name, known) or f" Installed: {some(sorted(known), 30)}."
        return " ".join([f'unknown {kind} "{name}".{advice}', *self.warnings])

    def _register_entry_points(self) -> None:
        # One by one: pluggy's own loader skips a repeated name in silence, and stops at a broken plugin.
        packages: dict[int, Package] = {}
        for number, point in enumerate(metadata.entry_points(group="evalregles")):
            assert point.dist is not None
            package = packages.setdefault(id(point.dist), Package(point.dist))
            module = point.module.partition(".")[0]
            package.entry_modules.add(module)
            self._suppliers[str(number)] = package, module
            try:
                plugin = point.load()
                if not self._manager.is_registered(plugin):
                    self._manager.register(plugin, str(number))
            except (Exception, SystemExit) as error:
                self.warnings.append(
                    say(
                        'The plugin "{name}" of the package {package} could not be loaded: {cause}.',
                        name=point.name,
                        package=package.name,
                        cause=f"{type(error).__name__}: {error}",
                    )
                )
        self.warnings.sort()

    def _collect(self, hook: str, plugin_type: type[T]) -> dict[str, Installed[T]]:
        by_name: dict[str, Installed[T]] = {}
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            package, module = self._suppliers[implementation.plugin_name]
            try:
                plugins = list(implementation.function())
                if not all(isinstance(plugin, plugin_type) for plugin in plugins):
                    raise TypeError(f"it must return a list of {plugin_type.__name__}")
            except Exception as error:
                raise EvalreglesError(
                    f"The hook {hook} of the package {package.name} failed: "
                    f"{type(error).__name__}: {error}. Fix or uninstall that package."
                ) from error
            for plugin in plugins:
                rival = by_name.get(plugin.name)
                if rival and plugin.name in YIELDING_NAMES and rival.package.is_bundled != package.is_bundled:
                    if package.is_bundled:
                        continue
                elif rival:
                    raise EvalreglesError(
                        f"The packages {rival.package.name} and {package.name} both claim "
                        f'the name "{plugin.name}". Uninstall one, or rename what it provides.'
                    )
                by_name[plugin.name] = Installed(plugin, package, module)
        return by_name


def _roots(modules: set[str]) -> Iterator[Path]:
    for spec in filter(None, map(find_spec, modules)):
        yield from map(Path, spec.submodule_search_locations or filter(None, [spec.origin]))


def registry() -> Registry:
    return _registry(tuple(sys.path))


@lru_cache(maxsize=1)
def _registry(search_path: tuple[str, ...]) -> Registry:
    """The argument is only the cache's key: another `sys.path` may hold other packages."""
    return Registry()
