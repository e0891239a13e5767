from console.panes.fleet.pane import FleetPane

__all__ = ["FleetPane"]
