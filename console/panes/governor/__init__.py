from console.panes.governor.pane import GovernorPane

__all__ = ["GovernorPane"]
