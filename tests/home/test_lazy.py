import ast
import importlib
from pathlib import Path

import pytest

import cells

PACKAGES = sorted(Path(cells.__file__).parent.glob("*/__init__.py"))


@pytest.mark.parametrize("path", PACKAGES, ids=lambda path: path.parent.name)
def test_every_name_that_a_type_checker_sees_can_be_imported(path):
    package = importlib.import_module(f"cells.{path.parent.name}")
    imports = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
    names = [alias.name for node in imports for alias in node.names if alias.asname == alias.name]
    assert [name for name in names if not hasattr(package, name)] == []


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError, match="no_such_name"):
        from cells.home import no_such_name  # noqa: F401
