"""What each node is made from. Its key is the hash of these ingredients, and a changed one is the reason to rebuild."""

import json
from collections.abc import Mapping

from regpress.data.database import bound_names
from regpress.pipeline.hashing import digest_of, engine_digest
from regpress.pipeline.plan.files import Files
from regpress.pipeline.plan.loading import Node, Spec
from regpress.spec.parts import FilePath

Ingredients = dict[str, str]


def own_ingredients(spec: Spec, node: Node, files: Files) -> Ingredients:
    part, written = spec.parts[node], json.dumps(spec.trees[node], ensure_ascii=False)
    bound = bound_names(getattr(part, "sql", None) or "")
    found = {"regpress or a package": engine_digest(), "its entry in the spec": digest_of([node, written])}
    for name, value in spec.params.items():
        if f"params.{name}" in written or name in bound:
            found[f"the parameter {name}"] = f"{type(value).__name__} {value}"
    found |= {f"the file {path}": files.digest(path) for path in part.find(FilePath)}
    if node.section in ("tables", "figures"):
        found["`labels`"] = digest_of({name: label.source for name, label in spec.outline.labels.items()})
        found["`theme`"] = digest_of([spec.outline.theme.font, spec.outline.theme.colors])
    return found


def reason(now: Mapping[str, str], before: Mapping[str, str] | None) -> str:
    if before is None:
        return "it is new"
    changed = [name for name in {**now, **before} if now.get(name) != before.get(name)]
    return f"{', '.join(changed)} changed" if changed else "its cached copy is missing or damaged"
