from dataclasses import dataclass

import numpy as np
import pyarrow.parquet as pq
import pytest

from mlstm_core import storage
from mlstm_core.errors import ModelInputError


@dataclass
class Pair:
    first: np.ndarray
    second: np.ndarray


def test_the_size_limit_is_of_each_array_and_a_refusal_keeps_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "MAX_ARRAY_BYTES", 80)
    path = tmp_path / "model.parquet"
    storage.save_model(Pair(np.zeros(10), np.ones(10)), path, 1)
    assert pq.read_metadata(path).num_row_groups == 2
    with pytest.raises(ModelInputError, match="second has 88 bytes"):
        storage.save_model(Pair(np.zeros(10), np.ones(11)), path, 1)
    assert storage.load_model(Pair, path, 1).second.tolist() == [1] * 10
