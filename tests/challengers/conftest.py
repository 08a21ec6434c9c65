import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """As in `rcm compare`: on samples this small, scikit-learn's threads only wait."""
    with threadpool_limits(1):
        yield
