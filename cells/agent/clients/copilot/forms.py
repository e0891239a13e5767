"""Copilot CLI's own questions, which are a form with a JSON schema."""

from cells.agent.clients.shared.transcripts import Row, as_object, objects_in, texts_in
from cells.requests import Question, Request, question_request

NO_FORM = "this kind of question can be answered only in its terminal"


def form_request(arguments: Row) -> Request:
    message = str(arguments.get("message") or arguments.get("question") or "A question")
    fields = as_object(as_object(arguments.get("requestedSchema")).get("properties"))
    questions = [_question(name, as_object(field)) for name, field in fields.items()]
    if not questions:
        question = Question(message, texts_in(arguments.get("choices")))
        return question_request([question])._replace(why_not=NO_FORM)
    first = questions[0]
    # A field with no words of its own is labelled with its name, which says nothing more.
    words = message if first.text in (first.id, message) else f"{message}\n{first.text}"
    request = question_request([first._replace(text=words), *questions[1:]])
    return request._replace(route={"clues": [message]})


def _question(name: str, field: Row) -> Question:
    """Its `header` is the label that its screen shows."""
    label = str(field.get("title") or name)
    text = ": ".join(str(part) for part in (field.get("title"), field.get("description")) if part)
    return Question(
        text or name, _options(field), header=label, several=field.get("type") == "array", id=name
    )


def _options(field: Row) -> tuple[str, ...]:
    if field.get("type") == "boolean":
        return "Yes", "No"
    choices = as_object(field.get("items")) or field
    titled = objects_in(choices.get("oneOf") or choices.get("anyOf"))
    if titled:
        return tuple(str(choice.get("title")) for choice in titled)
    return texts_in(choices.get("enumNames") or choices.get("enum"))
