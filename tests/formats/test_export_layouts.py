"""The exported script gets the rows that regpress read, whatever the file's layout."""

import subprocess

import pandas as pd
import pyreadstat

from regpress.cli.export import export_spec
from regpress.pipeline.request import Request
from support import r_with_packages

# A file, its keys, the column y as the file shows it, and whether R reads the file itself.
FILES = {
    "plain": ("name,y\nGENERAL MOTORS,\na,1\n\n,\nb,2\nTotal,3\n", "layout: plain", "NA 1 NA 2 3", True),
    "single": ("y\n1\n\n3\n", "layout: plain", "1 NA 3", False),
    "total": ("name,y\na,1\nb,2\nTotal (all),3\n", "", "1 2", True),
    "exact": ("name,y\na,1\nb,2\n,3\n", "range: 'A1:B3'", "1 2", True),
    "sections": ("name,y\nHIGH INCOME,\na,1\nLOW INCOME,\nb,2\n", "layout: sections", "1 2", False),
    "comments": ("# Readings, as measured\n# in ppm, dry\nname;y\na;1\nb;2\n", "", "1 2", True),
    "survey": ("id,y,Rate,\n,,Buses,Trains\n7,1,Good,Poor\n9,2,Poor,Good\n", "", "1 2", True),
    "aligned": ("name      y\nNorth St  1\nLakeside  2\n", "", "1 2", False),
    "widths": ("xy\n51\n62\n", "widths: [1, 1]", "1 2", False),
    "portable": ("", "steps: [rename: {y: Y}]", "1 2", False),
}


def test_r_gets_the_same_rows_from_the_file_or_from_its_copy(project):
    for name, (text, *_) in FILES.items():
        project.write(f"{name}.txt", text)
    pyreadstat.write_por(pd.DataFrame({"Y": [1.0, 2.0]}), str(project.folder / "portable.txt"))
    datasets = [f"  d_{name}: {{file: {name}.txt, {keys}}}\n" for name, (_, keys, *_) in FILES.items()]
    project.write("spec.yaml", "data:\n" + "".join(datasets))
    files = export_spec(Request(project.spec), None, project.out).files
    printing = "".join(f'cat(d_{name}$y, "\\n")\n' for name in FILES)
    (project.out / "run.R").write_text(files["replicate.R"].decode() + printing, "utf-8")
    done = subprocess.run([r_with_packages(), "run.R"], cwd=project.out, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    for line, (name, (_, _, y, reads_file)) in zip(done.stdout.splitlines()[-len(FILES) :], FILES.items(), strict=True):
        assert (line.strip(), f"data/d_{name}-as-read.rds" not in files) == (y, reads_file), name
