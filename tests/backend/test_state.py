import keras
import pytest
from keras import ops

from kgan import backend


def test_scopes_nest_and_forget():
    a, b = keras.Variable(1.0), keras.Variable(2.0)
    with backend.Scope([(a, ops.array(10.0))]):
        with backend.Scope():
            b.assign(a + 1)
            assert float(b.value) == 11
        assert float(b.value) == 2
    assert float(a.value) == 1


def test_second_derivatives_reach_a_variable_read_by_closure():
    weight = keras.Variable(3.0)

    def squared_slope(_):
        _, pullback = backend.differentiate(lambda x: weight * x**2, ops.array(2.0))
        return pullback(ops.array(1.0))[0] ** 2

    value, pullback = backend.differentiate(squared_slope, variables=[weight])
    assert float(value) == (2 * 3 * 2) ** 2
    assert float(pullback(ops.array(1.0))[1][0]) == 2 * 3 * 4**2


def test_an_input_is_apart_from_the_same_tensor_in_a_closure():
    x = ops.array(3.0)
    _, pullback = backend.differentiate(lambda y: x * y, x)
    assert float(pullback(ops.array(1.0))[0]) == 3


@pytest.mark.parametrize("options", [{}, {"xla": True}, {"eager": True}])
def test_assignments_under_a_gradient_land_when_the_function_ends(options):
    total = keras.Variable(0.0)

    def step(x):
        def counted(x):
            total.assign_add(x)
            return x**2

        return backend.differentiate(counted, x)[1](ops.array(1.0))[0]

    compiled = backend.compile_function(step, [total], **options)
    assert [float(compiled(ops.array(x))) for x in (1.0, 4.0)] == [2, 8]
    assert total.numpy() == 5
