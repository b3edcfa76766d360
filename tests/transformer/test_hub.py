"""Real checkpoints, downloaded by name and cut to two layers."""

import numpy as np
import pytest

from geoloc_rs.transformer import EntityTransformer


@pytest.mark.parametrize(
    "name",
    [
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "google-bert/bert-base-multilingual-cased",
    ],
)
def test_a_real_checkpoint_learns_and_reloads(make, posts, linker, name):
    model = make(model=name, layers=2, epochs=4, learning_rate=2e-4, head_learning_rate=1e-3)
    assert model.fit(*posts[:2]).score(*posts[:2]) > 0.9

    texts = ["成田で雪だ [SEP] </s>", ""]
    [sequence] = model.reader_.read(["成田"], ["仙台市"], [[]])
    assert sequence.ids.tolist() == model.reader_.tokenizer("成田", "仙台市")["input_ids"]
    [sequence, _] = model.reader_.read(texts, None, None)
    assert np.sum(sequence.ids == model.reader_.tokenizer.sep_token_id) == 1

    again = EntityTransformer.from_state(model.to_state(linker=False))
    np.testing.assert_array_equal(
        again.predict_proba(texts, mentions=linker.mentions(texts)), model.predict_proba(texts)
    )
