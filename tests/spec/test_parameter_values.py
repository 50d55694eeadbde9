"""Parameters as a command line gives them."""

import pytest


@pytest.mark.parametrize(("typed", "value"), [("03", 3), ("007", 7), ("0", 0), ("00.5", 0.5)])
def test_a_number_may_have_leading_zeros_as_a_shell_writes_months(project, typed, value):
    spec = """
    params: {month: 1}
    data: {d: {csv: "x\\n1", steps: [mutate: {month: params.month}], save: csv}}
    """
    assert project.build(spec, params={"month": typed}).column("d", "month") == [value]
