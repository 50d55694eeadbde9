"""Options of `schedule` that the scheduled build must repeat."""

import pytest


@pytest.mark.parametrize("scheduler", ["cron", "systemd", "github"])
def test_the_scheduled_build_keeps_as_many_runs_as_asked(project, scheduler):
    project.write("spec.yaml", 'data: {d: {csv: "x\\n1", save: csv}}')
    done = project.command("schedule", "spec.yaml", "--for", scheduler, "--keep", 12)
    assert done.returncode == 0, done.stderr
    assert "--keep 12" in done.stdout
