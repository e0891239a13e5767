"""Deferred questions: an agent asks and keeps working; the answer reaches its next turn."""

from cells.questions.askers import CLI_SESSION, AlreadyRead
from cells.questions.board import Board, standing
from cells.questions.items import ANSWERED, CANCELLED, EXPIRED, PENDING, BadItem, Identity, Item
from cells.questions.manual import MANUAL
from cells.questions.settings import QuestionSettings
from cells.questions.verbs import Questions
from cells.questions.wording import Reading

__all__ = [
    "ANSWERED",
    "CANCELLED",
    "CLI_SESSION",
    "EXPIRED",
    "MANUAL",
    "PENDING",
    "AlreadyRead",
    "BadItem",
    "Board",
    "Identity",
    "Item",
    "QuestionSettings",
    "Questions",
    "Reading",
    "standing",
]
