import ast
import json
import pickle
import re
from string import Formatter

import numpy as np

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Place
from regpress.paths import ENGINE

SOURCES = {path: path.read_text("utf-8") for path in ENGINE.rglob("*.py")}


def notices_in_the_engine():
    for path, source in SOURCES.items():
        for call in ast.walk(ast.parse(source)):
            is_notice = isinstance(call, ast.Call) and re.search(
                r"^(Fault|Notice)$|faults\.add$", ast.unparse(call.func)
            )
            if is_notice and call.args and path.parent.name != "notices":
                yield f"{path.name}:{call.lineno}", call


def test_every_notice_has_a_code_and_a_constant_wording_that_its_arguments_fill():
    for where, call in notices_in_the_engine():
        code, wording = call.args
        assert re.fullmatch("[a-z][a-z0-9_]*", code.value), where
        assert isinstance(wording, ast.Constant | ast.Name), where
        if isinstance(wording, ast.Constant):
            wanted = {name for _, name, _, _ in Formatter().parse(wording.value) if name is not None}
            given = {keyword.arg for keyword in call.keywords}
            # None stands for `**arguments`, whose names cannot be read here.
            assert wanted <= given or None in given, where


def test_braces_in_an_argument_stay_text():
    notice = Notice("example", "{name:quoted} has {rows:,} rows", name="{rows}", rows=np.int64(1200))
    assert notice.message == "'{rows}' has 1,200 rows"


def test_a_notice_survives_the_cache_and_a_worker():
    fault = Fault("example", "F is {f:.1f}", f=np.float64(2.25), at=Place("spec.yaml", 3), status=3)
    notice = fault.notices[0].prefixed("model m: ")
    stored = Notice.from_record(json.loads(json.dumps(notice.to_record())))
    assert (str(stored), stored.code, stored.arguments) == ("spec.yaml:3: model m: F is 2.2", "example", {"f": 2.25})
    sent = pickle.loads(pickle.dumps(fault))
    assert (sent.notices, sent.status) == (fault.notices, 3)
