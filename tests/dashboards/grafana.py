"""Asks Prometheus what Grafana would for a committed dashboard: first its variables, each with the
values of those before it, then its panels. check_drawing.py compares the escaping with Grafana's.
"""

import json
import re

from dashboards.prometheus import EPOCH
from harness import ROOT

DASHBOARDS = {path.stem: json.loads(path.read_text())
              for path in sorted((ROOT / "dashboards").glob("*.json"))}
STEP = 60


def escaped(values, as_regex):
    if not as_regex:
        return values[0].replace("\\", "\\\\")
    patterns = [re.sub(r"[$^*{}\[\]+?.()|]", r"\\\\\g<0>", value.replace("\\", "\\" * 4))
                for value in values]
    return patterns[0] if len(patterns) == 1 else f"({'|'.join(patterns)})"


class Dashboard:
    """`minutes` is the time range. `picks` are what a user picked, by the texts on offer."""

    def __init__(self, prometheus, name, minutes, **picks):
        self.prometheus, self.model = prometheus, DASHBOARDS[name]
        self.start, self.end = (EPOCH + 60 * minute for minute in minutes)
        self.panels = {panel["title"]: panel for panel in self.model["panels"]}
        self.offered, self.chosen = {}, {}
        self.texts = {"__range": f"{self.end - self.start}s", "__interval": f"{STEP}s",
                      "__rate_interval": f"{4 * STEP}s"}
        for variable in self.model["templating"]["list"]:
            if variable["type"] != "datasource":
                self._resolve(variable, picks.pop(variable["name"], None))
        assert not picks, f"{name} has no variables {picks}"

    def _options(self, variable):
        if variable["type"] == "custom":
            entries = (entry.split(" : ") for entry in variable["query"].split(","))
            return {entry[0]: entry[-1] for entry in entries}
        expression = re.fullmatch(r"query_result\((.+)\)", variable["query"])[1]
        pattern = variable["regex"].strip("/").replace("(?<", "(?P<")
        options = {}
        for series in self.instant(expression):
            text = ",".join(f'{key}="{value}"' for key, value in series["metric"].items())
            if found := re.search(pattern, text):
                options[found.groupdict().get("text", found[1])] = found[1]
        return options

    def _resolve(self, variable, pick):
        name, options = variable["name"], self._options(variable)
        self.offered[name] = list(options)
        if pick is None and variable.get("includeAll"):
            self.chosen[name], self.texts[name] = "All", variable["allValue"]
            return
        self.chosen[name] = pick = pick or next(iter(options), "")
        texts = [pick] if isinstance(pick, str) else pick
        values = [options[text] for text in texts] if pick else [""]
        self.texts[name] = escaped(values, variable.get("multi") or variable.get("includeAll"))

    def expand(self, expression):
        return re.sub(r"\$([a-z_]\w*)", lambda found: self.texts[found[1]], expression)

    def instant(self, expression):
        return self.prometheus.ask("query", query=self.expand(expression), time=self.end)

    def over_time(self, expression):
        return self.prometheus.ask("query_range", query=self.expand(expression), start=self.start,
                                   end=self.end, step=STEP)

    def results(self, title):
        """Prometheus's answer to each of the panel's queries."""
        return [(self.instant if target.get("instant") else self.over_time)(target["expr"])
                for target in self.panels[title]["targets"]]

    def values(self, title, *labels, column=None):
        """The results of a panel's first instant query, or of a table's column, by those labels."""
        panel, index = self.panels[title], 0
        if column:
            overrides = panel["fieldConfig"]["overrides"]
            field, = (override["matcher"]["options"] for override in overrides
                      if {"id": "displayName", "value": column} in override["properties"])
            index = ord(field[-1]) - ord("A") if "#" in field else 0
        found = [(" ".join(series["metric"][key] for key in labels if key in series["metric"]),
                  float(series["value"][1]))
                 for series in self.instant(panel["targets"][index]["expr"])]
        assert len(dict(found)) == len(found), f"{labels} do not tell {found} apart"
        return dict(found)

    def lines(self, title, minute):
        """A graph's values at that minute, by legend."""
        found = []
        for target, result in zip(self.panels[title]["targets"], self.results(title)):
            for series in result:
                legend = re.sub(r"{{(\w+)}}", lambda label: series["metric"].get(label[1], ""),
                                target["legendFormat"])
                found += [(legend.strip(), float(value)) for time, value in series["values"]
                          if time == EPOCH + 60 * minute]
        assert len(dict(found)) == len(found), f"a legend is doubled in {found}"
        return dict(found)

    def marks(self):
        """The minutes at which each annotation's text shows."""
        annotation, = self.model["annotations"]["list"]
        return {series["metric"]["revision"]: [(time - EPOCH) // 60 for time, _ in series["values"]]
                for series in self.over_time(annotation["target"]["expr"])}
