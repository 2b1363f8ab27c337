"""Whether a query's names, labels and label values exist. A misspelt one is only ever empty."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import promql_parser as promql

from stack.deploy.monitoring_prometheus import Prometheus


@dataclass(frozen=True)
class Query:
    name: str
    text: str
    shown_labels: tuple[str, ...] = ()
    """Those that its legend or its annotations print."""


def faults_of(query: Query, prometheus: Prometheus, recorded: Mapping[str, str]) -> list[str]:
    """`recorded` gives each recording rule's query, since a new network has no history for them."""
    try:
        prometheus.query(query.text)
    except ValueError as error:
        return [f"{query.name}: {error}"]
    walk = _Walk(prometheus, recorded)
    walk.require(query.shown_labels, walk.labels_of(promql.parse(query.text)))
    return [f"{query.name}: {each}" for each in dict.fromkeys(walk.faults)]


@dataclass
class _Walk:
    prometheus: Prometheus
    recorded: Mapping[str, str]
    faults: list[str] = field(default_factory=list)

    def require(self, labels: tuple[str, ...] | list[str], present: set[str]) -> None:
        self.faults += [f"has no label {each!r}" for each in labels if each not in present]

    def labels_of(self, node: promql.Expr) -> set[str]:
        """Return the labels that the node's result can have, and note each fault below it."""
        match node:
            case promql.VectorSelector():
                return self._of_selector(node)
            case promql.MatrixSelector():
                return self._of_selector(node.vector_selector)
            case promql.ParenExpr() | promql.UnaryExpr() | promql.SubqueryExpr():
                return self.labels_of(node.expr)
            case promql.AggregateExpr():
                inner, named = self.labels_of(node.expr), node.modifier and node.modifier.labels
                self.require(named or [], inner)
                without = node.modifier and node.modifier.type == promql.AggModifierType.Without
                return inner - set(named or ()) if without else set(named or ())
            case promql.BinaryExpr():
                sides = self.labels_of(node.lhs), self.labels_of(node.rhs)
                if node.modifier and node.modifier.matching:
                    self.require(node.modifier.matching.labels, sides[0] & sides[1])
                    self.require(node.modifier.group_labels or [], sides[0] | sides[1])
                return sides[0] | sides[1]
            case promql.Call():
                labels = {label for each in node.args for label in self.labels_of(each)}
                if node.func.name == "histogram_quantile":
                    self.require(["le"], labels)
                return labels | ({node.args[1].val} if node.func.name == "label_replace" else set())
        return set()

    def _of_selector(self, node: promql.VectorSelector) -> set[str]:
        matchers = node.matchers.matchers
        if node.name and node.name in self.recorded:
            labels = self.labels_of(promql.parse(self.recorded[node.name]))
            self.require([each.name for each in matchers], labels)
            return labels
        whole = ", ".join(map(str, matchers))
        found = self._series(f"{node.name}{{{whole}}}")
        labels = {label for each in found for label in each}
        if found:
            self.require([each.name for each in matchers], labels)
        # A misspelt exclusion, or one misspelt word of several, would still match something.
        for matcher in matchers if found else ():
            if matcher.op != promql.MatchOp.Equal:
                for value in matcher.value.split("|"):
                    self._series(f'{node.name}{{{matcher.name}=~"{value}"}}')
        return labels

    def _series(self, selector: str) -> list[dict[str, str]]:
        if not (found := self.prometheus.query(selector)):
            self.faults.append(f"no series matches {selector}")
        return [each["metric"] for each in found]
