"""The `geoloc` component of a spaCy pipeline, which spaCy finds through an entry point."""

from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc

from geoloc_rs.model.file import ModelFile
from geoloc_rs.model.predictor import Predictor


@Language.factory(
    "geoloc",
    default_config={"model": None, "near": None, "gazetteer": None},
    assigns=["doc.spans", "doc._.location"],
)
def make_component(
    nlp: Language, name: str, model: str | None, near: str | list[str] | None, gazetteer: str | None
) -> "Component":
    """What `nlp.add_pipe("geoloc")` calls. `model` and `gazetteer` are paths."""
    predictor = Predictor.builtin() if model is None else ModelFile.load(model).predictor
    return Component(predictor.changed(gazetteer=gazetteer, near=near))


@dataclass
class Component:
    """Sets `doc._.location` to the answer, and `doc.spans["places"]` to its mentions.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("xx")
        >>> component = nlp.add_pipe("geoloc")
        >>> nlp("金沢駅に着いた")._.location["region"]
        '石川県'
    """

    predictor: Predictor

    def __call__(self, doc: Doc) -> Doc:
        """Locate one document. A span covers every token that its mention touches."""
        location = self.predictor.locate([doc.text])[0]
        # Plain values, since spaCy must serialise them to save a document or to use processes.
        doc._.location = location.to_dict()
        spans = (
            doc.char_span(each.start, each.end, each.kind, each.id or "", alignment_mode="expand")
            for each in location.mentions
        )
        doc.spans["places"] = [span for span in spans if span is not None]
        return doc


Doc.set_extension("location", default=None, force=True)
