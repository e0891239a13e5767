from console.panes.delx.pane import DelxPane

__all__ = ["DelxPane"]
