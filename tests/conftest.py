"""Fixtures for tests that drive the real command."""

import pytest
from support import PUBLIC, Sheaf


@pytest.fixture
def sheaf(tmp_path):
    """The command, run in an empty directory with no user configuration."""
    command = Sheaf(tmp_path)
    yield command
    command.stop_all()


@pytest.fixture
def public():
    """Other people's data files, which a plain clone does not have."""
    if not PUBLIC.is_dir():
        pytest.skip(f"{PUBLIC} is not there")
    return PUBLIC
