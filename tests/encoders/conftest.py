import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

SMALL = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 128}


@pytest.fixture(scope="session")
def small_model(encoder, tmp_path_factory):
    """Save a small model of any architecture, with random weights and a real tokenizer."""
    tokenizer = AutoTokenizer.from_pretrained(encoder)

    def save(kind, **settings):
        folder = tmp_path_factory.mktemp(kind)
        settings = SMALL | {"vocab_size": len(tokenizer), "initializer_range": 0.1} | settings
        torch.manual_seed(0)
        model = AutoModel.from_config(AutoConfig.for_model(kind, **settings))
        for name, values in model.named_parameters():  # or a bias that is left out would go unnoticed
            if values.ndim == 1 or "relative" in name:
                values.data += torch.randn_like(values) * (0.2 if values.ndim == 1 else 2)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return save
