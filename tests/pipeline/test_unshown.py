"""Answers that a student's document does not show stay out of its folder."""

SPEC = """
params: {solutions: false}
data: {d: {file: panel.csv}}
tables: {answer: {kind: summary}, given: {kind: summary}}
document: {body: body.md, formats: html}
"""
BODY = '{% set t = table("answer") %}\n\n{{ table("given") }}\n\n{% call solution() %}\n{{ t }}\n{% endcall %}\n'


def test_a_table_that_is_made_above_its_solution_is_not_published(project):
    files = project.build(SPEC, body=BODY).snapshot()
    assert "tables/given.txt" in files
    assert not [name for name in files if "answer" in name]


def test_a_key_is_not_kept_among_sheets(project):
    spec = SPEC.replace("panel.csv", "d.csv") + "for_each: {g: d.g}"
    project.write("d.csv", "g,x\na,1\nb,2\n")
    project.build(spec.replace("false", "true"), body=BODY)
    project.write("d.csv", "g,x\na,1\na,2\n")
    assert "b would keep the solutions" in project.refuse(spec)
    assert not [name for name in project.build(prune=True).snapshot() if name.startswith("b/")]
