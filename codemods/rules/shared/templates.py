"""Templates that cannot be parsed."""

from collections.abc import Iterator

from codemods.core.spans import Site
from codemods.model.project import Project
from codemods.model.usage import Users


def unparsed_templates(project: Project) -> Iterator[tuple[Site, Users, set[str]]]:
    """Each template that Jinja cannot parse, with the context keys that its tags mention."""
    for path, file in project.files.items():
        for template in file.templates:
            if template.unparsed and not file.is_test:
                site = Site(path, template.span)
                yield site, project.usage.of_template(site, template.scope), set(template.unparsed)
