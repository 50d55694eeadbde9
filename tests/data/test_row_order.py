"""The order in which a step leaves the rows."""


def test_distinct_keeps_first_rows_in_their_order_as_dplyr_does(project):
    project.build(
        """
        data:
          d: {csv: "g,x\\n3,1\\n1,2\\n3,3\\n2,4\\n1,5", steps: [{distinct: g, keep_all: true}], save: csv}
        """
    )
    assert project.column("d", "g") == [3, 1, 2]
    assert project.column("d", "x") == [1, 2, 4]
