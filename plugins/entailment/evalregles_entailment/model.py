"""A model of natural language inference, asked both ways."""

from collections.abc import Iterator, Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from evalregles import Answer, EvalreglesError, TextPair


class EntailmentModel:
    def __init__(self, name: str, revision: str, minimum: float, batch_size: int, device: str) -> None:
        self.minimum, self.batch_size, self.device = minimum, batch_size, device
        source = {"revision": revision, "trust_remote_code": False}
        try:
            # Half precision, in which some models are saved, is slow on a CPU.
            model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32, **source)
            self.tokenizer = AutoTokenizer.from_pretrained(name, **source)
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise EvalreglesError(
                f'the model "{name}" could not be loaded: {cause}. '
                "Set `model` to a name on the Hugging Face hub, or to a folder that holds one."
            ) from error
        labels = {label.casefold(): number for number, label in model.config.id2label.items()}
        if "entailment" not in labels:
            raise EvalreglesError(
                f'the model "{name}" has no label "entailment". Set `model` to an NLI model.'
            )
        self.model, self.label = model.to(device).eval(), int(labels["entailment"])
        limit = self.tokenizer.model_max_length
        self.longest = min(limit, getattr(model.config, "max_position_embeddings", limit))

    def answers(self, pairs: Sequence[TextPair]) -> Iterator[Answer]:
        # Pairs of like length need little padding.
        by_length = sorted(pairs, key=lambda pair: len(pair.expected) + len(pair.predicted))
        for start in range(0, len(by_length), self.batch_size):
            readable = []
            for pair in by_length[start : start + self.batch_size]:
                if problem := self._why_unreadable(pair):
                    yield Answer(pair, None, problem)
                else:
                    readable.append(pair)
            # Most pairs fail one way, which spares asking the other.
            forward = self._entails([(pair.predicted, pair.expected) for pair in readable])
            yield from (Answer(pair, False) for pair, holds in zip(readable, forward) if not holds)
            left = [pair for pair, holds in zip(readable, forward) if holds]
            yield from map(Answer, left, self._entails([(pair.expected, pair.predicted) for pair in left]))

    def _why_unreadable(self, pair: TextPair) -> str | None:
        """What the model cannot see may be where the two texts differ."""
        if any("\ud800" <= character <= "\udfff" for character in pair.expected + pair.predicted):
            return "a text is not valid Unicode"
        texts = self._plain(pair.expected), self._plain(pair.predicted)
        tokens = self.tokenizer(*texts, verbose=False)["input_ids"]
        if len(tokens) > self.longest:
            return f"the two texts exceed the model's {self.longest} tokens"
        if self.tokenizer.unk_token_id in tokens:
            return "a text has characters that the model does not know"
        return None

    def _plain(self, text: str) -> str:
        """A "[SEP]" inside a value must not end it. `split_special_tokens` misses that in some tokenizers."""
        for token in self.tokenizer.all_special_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    def _entails(self, texts: list[tuple[str, str]]) -> list[bool]:
        """Whether each premise entails its hypothesis."""
        if not texts:
            return []
        premises, hypotheses = (list(map(self._plain, side)) for side in zip(*texts))
        inputs = self.tokenizer(premises, hypotheses, padding=True, return_tensors="pt").to(self.device)
        with torch.inference_mode():
            probabilities = self.model(**inputs).logits.softmax(-1)[:, self.label].tolist()
        return [probability >= self.minimum for probability in probabilities]
