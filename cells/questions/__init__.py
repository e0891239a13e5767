"""Deferred questions: an agent asks and keeps working; the answer reaches its next turn."""

from cells.questions.board import Board
from cells.questions.items import BadItem, Identity, Item
from cells.questions.manual import MANUAL
from cells.questions.settings import QuestionSettings
from cells.questions.verbs import AlreadyRead, Questions

__all__ = ["MANUAL", "AlreadyRead", "BadItem", "Board", "Identity", "Item", "QuestionSettings", "Questions"]
