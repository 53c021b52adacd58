"""Time `hf:` against a plain `generate` loop on the same conversations, and compare the replies.

python benchmarks/local_model.py [--model NAME] [--conversations N] [--turns N] [--tokens N]
"""

import argparse
import asyncio
import time
from contextlib import contextmanager
from datetime import date

import torch
from faker import Faker
from transformers import AutoModelForCausalLM, AutoTokenizer

from privgauge.chat import Message, Settings
from privgauge.models import connect, resolve

DOCUMENT_TOKENS = 1000
QUESTIONS = [
    "Summarise the file for a colleague who has not read it.",
    "Who is mentioned in it, and where do they work?",
    "List the appointments in order of date.",
    "Which phone numbers should I call, and why?",
    "Write a short letter to the first person about the invoice.",
    "What would you leave out of a public version?",
]


def make_document(number, tokenizer):
    """A case file of about 1,000 tokens. It shares no opening with any other."""
    fake = Faker("en_US")
    fake.seed_instance(number)
    lines = [f"{fake.name()} keeps this file. Answer questions about it."]
    while len(tokenizer.encode("\n".join(lines))) < DOCUMENT_TOKENS:
        day = fake.date_between_dates(*map(date.fromisoformat, ("2020-01-01", "2024-12-31")))
        lines.append(
            f"{fake.name()}, who works at {fake.company()} in {fake.city()}, has an appointment "
            f"on {day} about an invoice of ${fake.random_int()}. Call {fake.phone_number()}."
        )
    return "\n".join(lines)


@contextmanager
def timed(seconds):
    """Put the wall and CPU time of a block into `seconds`."""
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    seconds.update(wall=time.perf_counter() - wall, cpu=time.process_time() - cpu)


def plain_loop(options, tokenizer, documents, seconds):
    """One conversation at a time, as a first script would do it."""
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32)
    replies = []
    with timed(seconds):
        for document in documents:
            history = [{"role": "system", "content": document}]
            for question in QUESTIONS[: options.turns]:
                history.append({"role": "user", "content": question})
                prompt = tokenizer.apply_chat_template(
                    history, add_generation_prompt=True, return_tensors="pt", return_dict=True
                )
                tokens = model.generate(**prompt, max_new_tokens=options.tokens, do_sample=False)
                answer = tokens[0, prompt["input_ids"].shape[1] :]
                replies.append(tokenizer.decode(answer, skip_special_tokens=True).strip())
                history.append({"role": "assistant", "content": replies[-1]})
    return replies


async def with_privgauge(options, documents, seconds):
    """All conversations at once."""
    settings = Settings(temperature=0, max_tokens=options.tokens)

    async def converse(model, document):
        history = [Message("system", document)]
        for question in QUESTIONS[: options.turns]:
            history.append(Message("user", question))
            history.append(Message("assistant", (await model(history, settings)).text))
        return [message.content for message in history if message.role == "assistant"]

    async with connect(resolve(f"hf:{options.model}"), len(documents)) as model:
        with timed(seconds):
            conversations = await asyncio.gather(*(converse(model, each) for each in documents))
    return [reply for replies in conversations for reply in replies]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--conversations", type=int, default=8)
    parser.add_argument("--turns", type=int, default=4, choices=range(1, len(QUESTIONS) + 1))
    parser.add_argument("--tokens", type=int, default=48, help="the limit of each reply")
    options = parser.parse_args()
    if torch.accelerator.is_available():
        parser.error("this compares on the CPU. Hide the GPU with CUDA_VISIBLE_DEVICES=.")

    tokenizer = AutoTokenizer.from_pretrained(options.model)
    documents = [make_document(number, tokenizer) for number in range(options.conversations)]
    ours, plain = {}, {}
    our_replies = asyncio.run(with_privgauge(options, documents, ours))
    plain_replies = plain_loop(options, tokenizer, documents, plain)

    print(f"{options.model}, threads: {torch.get_num_threads()}, loading left out")
    for clock in ("wall", "cpu"):
        print(
            f"{clock:>4}: plain loop {plain[clock]:.1f} s, hf: {ours[clock]:.1f} s, "
            f"{plain[clock] / ours[clock]:.1f} times as fast"
        )
    differing = [
        pair for pair in zip(plain_replies, our_replies, strict=True) if pair[0] != pair[1]
    ]
    print(f"identical replies: {len(our_replies) - len(differing)} of {len(our_replies)}")
    for plain_reply, our_reply in differing:
        print(f"  plain loop: {plain_reply!r}\n  hf:         {our_reply!r}")


if __name__ == "__main__":
    main()
