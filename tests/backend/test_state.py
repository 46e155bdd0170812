import keras
import numpy as np
import pytest
from keras import ops

from kgan import backend
from tests.helpers import run_python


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


def test_an_update_in_place_sees_earlier_assignments_and_spares_earlier_readers():
    x = keras.Variable(np.ones(300_000, "float32"))
    multiply = backend.updater(lambda values, by: (values[0][0], [values[0] * by]), [x])

    def step():
        first = x.value
        x.assign(first + 1)
        seen = [multiply(ops.array(3.0))]
        with backend.Scope():
            seen.append(multiply(ops.array(100.0)))
        seen.append(multiply(ops.array(5.0)))
        return seen, first

    seen, first = backend.compile_function(step, [x])()
    assert list(map(float, seen)) == [2, 6, 6]
    assert (np.asarray(first) == 1).all() and (x.numpy() == 30).all()


def test_an_update_in_place_takes_arguments_as_they_were_cast():
    x = keras.Variable(np.ones(300_000, "float32"))
    add = backend.updater(lambda values, a, b: (a, [values[0] + a + ops.cast(b, "float32")]), [x])

    def step(small, fine):
        return add(ops.cast(small, "float32"), ops.cast(fine, "bfloat16"))

    backend.compile_function(step, [x])(ops.array(2**-12, "bfloat16"), ops.array(1 + 2**-10))
    assert (x.numpy() == 2 + 2**-12).all()


def test_many_compiled_functions_draw_no_warning_of_retracing():
    code = """
import sys
sys.stderr = sys.stdout
from kgan import backend
print([int(backend.compile_function(lambda: n, [])()) for n in range(8)])
"""
    assert run_python("-c", code).strip() == str(list(range(8)))
