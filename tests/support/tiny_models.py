"""Models of a few thousand random weights, whose tokens are single characters."""

import string

CHAT_TEMPLATE = (
    "{% for m in messages %}[{{ m.role }}]{{ m.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}[assistant]{% endif %}"
)
CONTEXT = 1024


def tiny_tokenizer(template=CHAT_TEMPLATE):
    from tokenizers import Tokenizer, decoders, models
    from transformers import PreTrainedTokenizerFast

    vocabulary = {token: number for number, token in enumerate(["<end>", *string.printable])}
    characters = Tokenizer(models.BPE(vocabulary, merges=[]))
    characters.decoder = decoders.Fuse()
    return PreTrainedTokenizerFast(
        tokenizer_object=characters, eos_token="<end>", chat_template=template
    )


def save_tiny_model(
    folder, architecture="llama", template=CHAT_TEMPLATE, context=CONTEXT, **config
):
    """Write a model and its tokenizer to `folder`, and return both."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    tokenizer = tiny_tokenizer(template)
    shape = AutoConfig.for_model(
        architecture,
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=8,
        max_position_embeddings=context,
        # Large weights make the reply depend on every token of the prompt.
        initializer_range=0.4,
        tie_word_embeddings=False,
        bos_token_id=None,
        pad_token_id=None,
        eos_token_id=0,
        **config,
    )
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(shape).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer
