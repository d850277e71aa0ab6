import pytest
import torch

from assistant.answer.reader import Reader
from tests.answer.logs import Household


@pytest.fixture(scope="session")
def reader(models):
    torch.set_num_threads(1)
    return Reader.load(models)


@pytest.fixture(scope="session")
def household(reader):
    return lambda lines, **home: Household(reader, lines, **home)
