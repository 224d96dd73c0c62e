import pytest
from hypothesis import given, settings

import verify_margin as vm
from tests.samples import clouds
from verify_margin.suite.relations import RELATIONS


@pytest.mark.parametrize("name", RELATIONS)
def test_each_relation_keeps_the_optimum(name):
    relation = RELATIONS[name][0]

    def holds(problem, image):
        factor = 4 if name == "rescale" and problem.is_linear else 1
        return vm.solve(image).objective * factor == pytest.approx(vm.solve(problem).objective, rel=1e-7)

    @settings(max_examples=20)
    @given(vm.strategies.problems(rows=(2, 12), features=(1, 4)))
    def generated(problem):
        image = relation(problem)
        assert image is None or holds(problem, image)

    generated()
    ordinary = vm.Problem(*clouds(20), C=1)
    assert holds(ordinary, relation(ordinary))
    assert repr(relation(ordinary)) != repr(ordinary)


def test_the_only_row_of_a_class_is_not_dropped():
    problem = vm.Problem([[9], [-1], [-2]], [1, -1, -1], C=1, intercept="none")
    assert RELATIONS["drop-row"][0](problem).X.tolist() == [[9], [-1]]
