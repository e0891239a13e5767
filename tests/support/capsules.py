"""What a project's sessions have left."""

from cells.delx import Origin


def last_capsule(delx, project):
    return next(iter(delx.shelf.left(project, Origin(project)).capsules), None)


def remembered(delx, project):
    return {line.key: line.value for line in delx.shelf.left(project, Origin(project)).lines}
