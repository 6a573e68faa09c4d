from django import template

from faceweb.people.models import Person

register = template.Library()


@register.filter
def labelled(person: Person, labels: dict[int, str]) -> str:
    """Their name as `namesakes.labels` gave it."""
    return labels.get(person.pk, person.name)
