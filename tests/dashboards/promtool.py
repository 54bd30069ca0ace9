"""Runs the shipped rules over series with `promtool test rules`."""

import json
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT

RULES = ROOT / "deploy" / "prometheus" / "rules.yaml"


def selector(name, labels):
    pairs = (f"{key}={json.dumps(value)}" for key, value in labels.items())
    return f"{name}{{{','.join(pairs)}}}"


def check_rules(series, **checks):
    """`series` maps selectors to one value a minute, None where there is none. `checks` are the
    keys of a promtool test."""
    def written(values):
        ended = [False] + [value is not None for value in values]
        return " ".join(repr(float(value)) if value is not None else "stale" if end else "_"
                        for value, end in zip(values, ended))

    inputs = [{"series": name, "values": written(values)} for name, values in series.items()]
    test = {"rule_files": [str(RULES)], "evaluation_interval": "1m",
            "tests": [{"interval": "1m", "input_series": inputs, **checks}]}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "test.yaml"
        path.write_text(json.dumps(test))
        result = subprocess.run(["promtool", "test", "rules", path], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def expect_alerts(series, *alerts):
    """Each alert is (name, labels, start, deadline), in minutes. It must be silent up to `start`,
    fire at `deadline`, and fire in one unbroken run. No other alert may ever fire."""
    end = max(len(values) for values in series.values()) - 1

    def case(minute, expression, label_sets):
        return {"eval_time": f"{minute}m", "expr": expression,
                "exp_samples": [{"labels": selector("", labels), "value": 1}
                                for labels in label_sets]}

    def any_of(expression):
        return f"group without (alertstate, severity, job) ({expression})"

    firing = 'ALERTS{alertstate="firing"}'
    expected = [{"alertname": name, **labels} for name, labels, _, _ in alerts]
    cases = [case(end, any_of(f"last_over_time({firing}[1d])"), expected),
             case(end, f"count_over_time(({firing} unless {firing} offset 1m)[1d:1m]) > 1", [])]
    for labels, (_, _, start, deadline) in zip(expected, alerts):
        this = selector("ALERTS", {"alertstate": "firing", **labels})
        cases += [case(start, f"last_over_time({this}[1d])", []),
                  case(deadline, any_of(this), [labels])]
    # Prometheus evaluates the rules up to the last alert test.
    check_rules(series, promql_expr_test=cases,
                alert_rule_test=[{"eval_time": f"{end}m", "alertname": "None", "exp_alerts": []}])
