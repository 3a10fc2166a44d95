import numpy as np
import pytest

from signtrellis._products import FEW_ROWS, product_for


@pytest.mark.parametrize("job", [FEW_ROWS, FEW_ROWS + 1])
@pytest.mark.parametrize("n_rows", [0, 1, 3, 4, 7])
def test_either_way_gives_the_product(job, n_rows):
    random = np.random.default_rng(0)
    rows, columns = (random.standard_normal((count, 37), np.float32) for count in (n_rows, 9))
    np.testing.assert_allclose(product_for(job)(rows, columns), rows @ columns.T, atol=1e-5)


def test_the_kernel_refuses_matrices_that_do_not_fit():
    with pytest.raises(ValueError, match="3 numbers"):
        product_for(1)(np.zeros((1, 3), np.float32), np.zeros((2, 5), np.float32))
