from faceweb.galleries.models import Gallery, Membership
from faceweb.people.models import Person, PersonQuerySet


def unused_samples(gallery: Gallery) -> PersonQuerySet:
    """The people who were made with this sample class, and so go with it. Other galleries have none.

    Whoever has since been renamed, merged, or given a photo, an address, an account or another gallery may be real.
    """
    elsewhere = Membership.objects.exclude(gallery=gallery).values("person")
    made = Person.objects.filter(uuid__in=list(gallery.sample_people), email="", user=None, photos=None)
    unchanged = [
        person.pk
        for person in made.exclude(pk__in=elsewhere)
        if person.name == gallery.sample_people[str(person.uuid)] and person.has_generated_code and not person.merged
    ]
    return Person.objects.filter(pk__in=unchanged)
