import os
from pathlib import Path

import pytest
from helpers import snakemake
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside_data():
    """The folder of published tables that cannot ship with Tenfold."""
    if not os.environ.get("TENFOLD_DATA"):
        pytest.skip("set TENFOLD_DATA to the folder of outside tables")
    return Path(os.environ["TENFOLD_DATA"]).resolve()


@pytest.fixture(scope="session")
def built_in(tmp_path_factory):
    """The results of both built-in studies."""
    folder = tmp_path_factory.mktemp("built-in")
    snakemake(folder)
    return folder / "results"
