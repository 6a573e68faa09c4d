import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from faceweb.core.errors import RefusedError
from faceweb.enrolment import photos
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.privacy.erasure import erase
from faceweb.recognisers import jobs, recogniser, tasks, training
from faceweb.recognisers.models import Description, Job, model_in_use
from recognition.matching import model
from tests import faces
from tests.conftest import add_person, trained
from tests.site.records import who


def test_a_burst_of_changes_makes_one_job_and_the_old_model_serves_until_it_is_done(gallery, ada):
    trained(gallery)
    for face in (2, 3, 4):
        add_person(gallery, f"Person {face}", face)
    assert gallery.jobs.filter(state="queued").count() == 1
    assert (who(gallery, 1), who(gallery, 2)) == ("Ada Lovelace", None)
    trained(gallery)
    assert (who(gallery, 1), who(gallery, 2)) == ("Ada Lovelace", "Person 2")


def test_a_change_of_method_projects_the_stored_photos_again(gallery, ada):
    gallery = trained(gallery)
    gallery.method = "fisherfaces"
    save_gallery(gallery, None, tried=True)
    version = model_in_use(trained(gallery))
    assert (version.method, version.people_count) == ("fisherfaces", 1)
    assert [bytes(old.data) for old in gallery.versions.filter(in_use=False)] == [b""]


def test_automatic_moves_to_sface_when_its_weights_arrive(gallery, ada, settings, weights):
    assert model_in_use(trained(gallery)).method == "builtin"
    settings.WEIGHTS_DIR = weights
    assert model_in_use(trained(gallery)).method == "sface"
    assert who(gallery, 1) == "Ada Lovelace"


def test_a_model_of_other_assets_is_not_used_but_rebuilt(gallery, ada):
    trained(gallery).versions.update(method_version="older")
    Description.objects.update(method_version="older")
    assert who(gallery, 1) is None
    assert who(trained(gallery), 1) == "Ada Lovelace"


@pytest.mark.parametrize("fault", ["new format", "empty", "cut short", "one byte changed"])
def test_a_model_that_cannot_be_read_names_nobody_and_is_fitted_again(gallery, ada, owner, monkeypatch, fault):
    data = bytes(trained(gallery).versions.get(in_use=True).data)
    vectors = set(Description.objects.values_list("pk", flat=True))
    tasks.check_models()
    assert not gallery.jobs.filter(state="queued").exists()

    if fault == "new format":
        monkeypatch.setattr(model, "FORMAT", model.FORMAT + 1)
    else:
        changed = data[:2000] + bytes([data[2000] ^ 1]) + data[2001:]
        gallery.versions.update(data={"empty": b"", "cut short": data[:-100], "one byte changed": changed}[fault])
    recogniser._latest.clear()  # as in a new process
    assert who(gallery, 1) is None
    assert "can no longer be used" in owner.get("/galleries/physics/").text

    tasks.check_models()
    jobs.train(gallery.pk)
    assert who(gallery, 1) == "Ada Lovelace"
    assert set(Description.objects.values_list("pk", flat=True)) == vectors


def test_a_failed_job_shows_its_cause_and_the_old_model_stays(gallery, ada, owner):
    gallery = trained(gallery)
    gallery.method = "sface"
    save_gallery(gallery, None)
    with pytest.raises(RefusedError, match="needs its weights"):
        trained(gallery)
    assert "needs its weights" in owner.get("/galleries/physics/").text
    assert who(gallery, 1) == "Ada Lovelace"


def test_a_best_match_who_is_not_a_member_today_is_unknown(gallery, ada):
    gallery.memberships.update(since=gallery.today() + timedelta(days=1))
    assert model_in_use(trained(gallery)).people_count == 1
    assert who(gallery, 1) is None


def fit_in_progress(gallery):
    gallery = trained(gallery)
    return gallery, training.fit(gallery, gallery.wanted_method)


def test_an_older_training_never_replaces_a_newer_one(gallery, ada):
    as_it_was, slow = fit_in_progress(gallery)
    add_person(gallery, "Alan", 2)
    trained(gallery)
    assert not training.put_in_use(as_it_was, slow, {})
    assert who(gallery, 2) == "Alan"


def test_a_training_under_way_cannot_bring_an_erased_person_back(gallery, ada):
    trained(gallery)
    alan = add_person(gallery, "Alan", 2)
    gallery = Gallery.objects.get(pk=gallery.pk)
    training.describe_new(gallery, gallery.wanted_method, lambda done, total: None)
    slow = training.fit(gallery, gallery.wanted_method)
    assert len(slow.model.people) == 2
    erase(alan, None)
    assert not training.put_in_use(gallery, slow, {})


def test_a_job_whose_worker_died_runs_again_but_not_for_ever(gallery, ada):
    for _ in range(jobs.MAX_ATTEMPTS):
        assert jobs.claim(gallery.pk)
        assert jobs.claim(gallery.pk) is None
        Job.objects.update(touched=timezone.now() - timedelta(minutes=1))
        jobs.revive()
    assert "stopped each time" in gallery.jobs.get(state="failed").error


def test_health_names_problems_and_its_remedies_work(gallery, ada, alan, administrator):
    double = add_person(gallery, "A. Lovelace", 1, shots=[6, 8])
    grace = add_person(gallery, "Grace", 3)
    [misfiled] = photos.enrol(grace, [faces.photo(2, 6)]).added
    trained(gallery)
    page = administrator.get("/admin/health/physics/").context
    assert (page["duplicates"], page["misfits"], page["few_photos"]) == ([(ada, double)], [(misfiled, alan)], [double])
    administrator.post("/admin/health/physics/", {"delete_photo": misfiled.pk})
    assert f"/admin/merge/?person={ada.pk}&amp;person={double.pk}" in administrator.get("/admin/health/physics/").text
    administrator.post(
        f"/admin/merge/?person={ada.pk}&person={double.pk}", dict.fromkeys(["code", "name", "email"], ada.pk)
    )
    trained(gallery)
    assert "Nothing needs your attention" in administrator.get("/admin/health/physics/").text
    assert ada.photos.count() == 7


def test_a_switch_to_a_papers_method_is_shown_before_it_takes_effect(gallery, ada, administrator):
    form = {"name": "Physics", "time_zone": "UTC", "method": "fisherfaces", "strictness": "standard"}
    trial = administrator.post(f"/admin/galleries/gallery/{gallery.pk}/change/", form).url
    assert model_in_use(trained(gallery)).method == "builtin"
    assert "Enrolled: 1." in administrator.get(trial).text
    administrator.post(trial)
    assert model_in_use(trained(Gallery.objects.get())).method == "fisherfaces"
    assert "Fisherface 1" in administrator.get("/galleries/physics/model/").text


def test_no_caller_switches_to_a_papers_method_untried(gallery):
    for each in (gallery, Gallery(name="New")):
        each.method = "eigenfaces"
        assert save_gallery(each, None) == "eigenfaces"
    assert set(Gallery.objects.values_list("method", flat=True)) == {"automatic"}


def test_the_command_shows_a_trial_and_then_switches(transactional_db, tmp_path):
    folder, said = faces.folder_of(tmp_path, {"Ada": 1}, [1, 3]), io.StringIO()
    call_command("import_photos", folder, "--gallery=New", "--consent=Yes", "--method=eigenfaces", stderr=said)
    assert "Trial of eigenfaces: 1 enrolled" in said.getvalue()
    assert "With builtin: 1 enrolled" in said.getvalue()
    assert model_in_use(Gallery.objects.get()).method == "eigenfaces"


def test_health_finds_two_faces_under_one_name(gallery, ada, owner):
    strays = photos.enrol(ada, [faces.photo(5, shot) for shot in range(1, 5)], confirmed=True).added
    trained(gallery)
    page = owner.get("/admin/health/physics/").context
    [(person, (_, second))] = page["several_faces"]
    assert (person, second) == (ada, [photo.pk for photo in strays])
    assert page["health"]["expected_rate"] <= 5 / 9
    owner.post("/admin/health/physics/", {"delete_photo": " ".join(map(str, second))})
    assert (ada.photos.count(), owner.get("/admin/health/physics/").context["several_faces"]) == (5, [])


def test_a_gallery_added_with_a_papers_method_goes_to_its_trial(administrator):
    form = {"name": "New", "time_zone": "UTC", "method": "eigenfaces", "strictness": "standard"}
    trial = administrator.post("/admin/galleries/gallery/add/", form).url
    assert trained(Gallery.objects.get()).method == "automatic"
    assert "nothing to try it on" in administrator.get(trial).text
    administrator.post(trial)
    assert Gallery.objects.get().method == "eigenfaces"
