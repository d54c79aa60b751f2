"""A local judge: two texts are the same when each entails the other. Needs the extra `entailment`."""

from collections.abc import Callable, Iterable, Sequence

from evalregles import Answer, EvalreglesError, Judge, TextPair, hookimpl

MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
OPTIONS = {
    "properties": {
        "model": {"type": "string", "minLength": 1},
        "revision": {"type": "string", "minLength": 1},
        "minimum": {"type": "number", "minimum": 0.5, "maximum": 1},
        "batch_size": {"type": "integer", "minimum": 1},
        "device": {"type": "string", "minLength": 1},
    },
    "additionalProperties": False,
}


def build(
    model: str = MODEL,
    revision: str = "main",
    minimum: float = 0.65,
    batch_size: int = 16,
    device: str = "cpu",
) -> Callable[[Sequence[TextPair]], Iterable[Answer]]:
    try:
        from evalregles_entailment.model import EntailmentModel
    except ImportError as error:
        raise EvalreglesError(
            f"it needs the extra `entailment` ({error}). Run `pip install torch transformers`."
        ) from None
    return EntailmentModel(model, revision, minimum, batch_size, device).answers


@hookimpl
def evalregles_judges() -> list[Judge]:
    summary = "A local model: each text must entail the other"
    return [Judge("entailment", summary, build, OPTIONS, tuning=["batch_size", "device"], folders=["model"])]
