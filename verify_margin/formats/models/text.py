"""What LIBSVM's and LIBLINEAR's files share: lines of `key values`, a keyword, then lines of numbers."""

from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from ... import progress
from ...errors import InputError


class Lines:
    """A model file, read once from top to bottom. Nothing is allocated on the header's word."""

    def __init__(self, path: Path, text: Iterable[str]) -> None:
        self.path = path
        self._number = 0
        self._lines = self._filled(text)
        self._header: dict[str, tuple[int, list[str]]] = {}

    def _filled(self, text: Iterable[str]) -> Iterator[str]:
        for self._number, line in enumerate(text, 1):
            if line.isspace():
                continue
            if not line.endswith("\n"):  # the only trace of a cut within the last line
                raise InputError(
                    f"{self.path} ends within line {self._number}, so it may be cut short; "
                    "copy it again, or end it with a line break if it is whole"
                )
            yield line

    def damaged(self, fault: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}, line {line or self._number}: {fault}; save or copy the model again")

    def read_header(self, keys: Collection[str], end: str) -> None:
        for line in self._lines:
            key, *words = line.split()
            if key == end and not words:
                return
            if key not in keys or key in self._header:
                raise self.damaged(f"{key[:30]!r} does not belong here in the header")
            self._header[key] = self._number, words
        raise self.damaged(f"the file ends before the line {end!r}")

    def values[Value](self, key: str, kind: Callable[[str], Value], count: int) -> list[Value]:
        if key not in self._header:
            raise self.damaged(f"the header has no {key}")
        line, words = self._header[key]
        if len(words) != count:
            raise self.damaged(f"{key} has {len(words)} values and needs {count}", line)
        try:
            return [kind(word) for word in words]
        except ValueError:
            raise self.damaged(f"{' '.join(words)[:40]!r} is not a valid {key}", line) from None

    def value[Value](self, key: str, kind: Callable[[str], Value]) -> Value:
        return self.values(key, kind, 1)[0]

    def labels(self) -> list[int]:
        n_classes = self.value("nr_class", natural)
        if n_classes < 2:
            raise InputError(
                f"{self.path} has fewer than two classes; train on two or more, with whole numbers as labels"
            )
        labels = self.values("label", int, n_classes)
        if len(set(labels)) < n_classes:
            raise self.damaged("a label occurs twice", self._header["label"][0])
        return labels

    def body(self, count: int, what: str) -> Iterator[str]:
        """The rest of the file, which must be `count` lines."""
        done = 0
        for done, line in enumerate(self._lines, 1):
            if done > count:
                raise self.damaged(f"there are more than the {count} {what} that the header announces")
            if done % 4096 == 0:
                progress.advance("Reading the model", done, count)
            yield line
        if done < count:
            raise self.damaged(f"the file ends after {done} of its {count} {what}")

    def numbers(self, words: list[str], count: int) -> list[float]:
        if len(words) != count:
            raise self.damaged(f"it has {len(words)} values and needs {count}")
        try:
            return list(map(float, words))
        except ValueError as error:
            raise self.damaged(f"{str(error).partition(': ')[2][:40]} is not a number") from None


def natural(word: str) -> int:
    """A count or an index, which both libraries keep in a C int."""
    if not 0 <= (number := int(word)) < 2**31:
        raise ValueError(word)
    return number
