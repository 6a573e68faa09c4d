from django import template

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery
from faceweb.galleries.namesakes import distinct_name, namesakes
from faceweb.people.models import Person

register = template.Library()
register.filter(distinct_name)


@register.simple_tag
def namesakes_in(gallery: Gallery, viewer: User) -> dict[int, str]:
    return namesakes(gallery.past_and_present(), viewer)


@register.filter
def namesake_detail(person: Person, details: dict[int, str]) -> str:
    return details.get(person.pk, "")
