from console.panes.questions.pane import QuestionsPane

__all__ = ["QuestionsPane"]
