"""What a formula does, where the advice needs to know it. A recipe's formula and a typed one are told alike."""

from modelreview.formula.syntax import COMPARISONS, Call, Constant, Node, Reference, carried, columns_in, walk

LENIENT = ("COALESCE", "MIN", "MAX", "ISBLANK")


def cut_from(tree: Node) -> str | None:
    """The one column that it sorts into groups by limits."""
    names = columns_in(tree)
    limits = (node for node in walk(tree) if isinstance(node, Call) and node.name in COMPARISONS[2:])
    has_limit = any(any(isinstance(side, Reference) for side in limit.operands) for limit in limits)
    is_grouped = all(isinstance(each, Constant) for each in carried(tree))
    return names[0] if len(names) == 1 and has_limit and is_grouped else None


def passed_over(tree: Node) -> set[str]:
    """The columns whose blanks it can take to mean "none", as it does a blank date of death."""
    calls = (node for node in walk(tree) if isinstance(node, Call))
    lenient = (
        call.operands[:-1] if call.name == "COALESCE" else call.operands for call in calls if call.name in LENIENT
    )
    bare = (_unwrapped(operand) for operands in lenient for operand in operands)
    return {operand.name for operand in bare if isinstance(operand, Reference)}


def is_status(tree: Node) -> bool:
    """Whether it gives one of a few fixed values, by whether some column is blank."""
    tests_a_blank = any(isinstance(node, Call) and node.name == "ISBLANK" for node in walk(tree))
    return tests_a_blank and all(isinstance(each, Constant) for each in carried(tree))


def _unwrapped(node: Node) -> Node:
    """A date is still blank once its time of day is taken off."""
    return node.operands[0] if isinstance(node, Call) and node.name == "INT" else node


def change_between(tree: Node) -> tuple[str, str] | None:
    """The later and the earlier column of a difference, which may be scaled, or taken as a share of the earlier."""
    if not isinstance(tree, Call) or len(tree.operands) != 2:
        return None
    match tree.name, *tree.operands:
        case "-", Reference(name=later), Reference(name=baseline):
            return later, baseline
        case ("*" | "/", inner, Constant()) | ("*", Constant(), inner):
            return change_between(inner)
        case "/", inner, Reference(name=baseline) if (found := change_between(inner)) and baseline in found:
            return found[0] if found[1] == baseline else found[1], baseline
    return None
