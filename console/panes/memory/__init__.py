from console.panes.memory.pane import MemoryPane

__all__ = ["MemoryPane"]
