"""Which statements of the earlier cells a cell needs, judged by the names that they mention."""

import ast

DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
IMPORTS = ast.Import | ast.ImportFrom
# The names that these bind are their own, and not the cell's.
SCOPES = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def needed(cell: list[ast.stmt], earlier: list[ast.stmt]) -> list[ast.stmt]:
    """Those of `earlier` that set or change anything that `cell` reads, or that they read.

    For the cell `print(y)`, after `x = 1`, `z = 2` and `y = [x]`, that is the first and the last.
    """
    modules = {name for each in earlier if isinstance(each, IMPORTS) for name in _sets(each)}
    effects = {each: _sets(each) | (_changes(each) - modules) for each in earlier}
    wanted = _inherited(cell) | {"*"}  # there is no telling what `import *` sets
    while True:
        chosen = [each for each in earlier if effects[each] & wanted]
        if reads(chosen) <= wanted:
            return chosen
        wanted |= reads(chosen)


def reads(statements: list[ast.stmt]) -> set[str]:
    names = set()
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names.add(node.target.id)
    return names


def _inherited(cell: list[ast.stmt]) -> set[str]:
    """What the cell reads before it has surely set it."""
    inherited: set[str] = set()
    own: set[str] = set()
    for statement in cell:
        inherited |= reads([statement]) - own
        if isinstance(statement, ast.Assign | IMPORTS | DEFINITIONS):
            own |= _sets(statement)
    return inherited


def _sets(node: ast.AST) -> set[str]:
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.alias):
        return {(node.asname or node.name).partition(".")[0]}
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    if isinstance(node, SCOPES):
        return set()
    return {name for child in ast.iter_child_nodes(node) for name in _sets(child)}


def _changes(statement: ast.stmt) -> set[str]:
    """The names whose values it may change in place, as in `rows.append(1)` or `rows[0] = 1`."""
    targets = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if isinstance(node.value.func, ast.Attribute):
                targets.append(node.value.func.value)
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            targets.append(node.value)
    return {name for target in targets for name in reads([ast.Expr(target)])}
