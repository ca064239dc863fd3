from contextlib import closing

import pytest

from app.errors import AccessError
from app.quality.access import Access
from app.store.audit import read_entries
from app.store.database import Database
from tests.stations import PASSWORD


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path)) as database:
        yield database


@pytest.fixture
def now():
    return [0.0]


@pytest.fixture
def access(database, now):
    return Access(database, lambda: 600, lambda: now[0])


def test_there_is_no_default_and_only_the_first_engineer_needs_no_login(access):
    with pytest.raises(AccessError, match="wrong"):
        access.log_in("", "")
    access.set_password("first", PASSWORD)
    access.log_out()
    for name in ("first", "second"):
        with pytest.raises(AccessError, match="must log in"):
            access.set_password(name, "taken over")
    access.log_in("first", PASSWORD)
    assert (access.require(), access.names()) == ("first", ["first"])


def test_passwords_are_salted_and_stored_nowhere(access, database, tmp_path):
    for name in ("first", "second"):
        access.set_password(name, PASSWORD)
    with pytest.raises(AccessError):
        access.log_in(PASSWORD, "first")
    with database.reading() as connection:
        assert (
            connection.exec_driver_sql(
                "SELECT count(DISTINCT password_hash) FROM engineer"
            ).scalar()
            == 2
        )
    assert not any(PASSWORD.encode() in file.read_bytes() for file in tmp_path.iterdir())
    assert [entry.act for entry in read_entries(database)] == ["login_refused", *["engineer"] * 2]


def test_an_idle_engineer_is_logged_out_and_a_touch_does_not_bring_them_back(access, now):
    access.set_password("first", PASSWORD)
    for now[0], engineer in ((599, "first"), (1198, "first"), (1799, None), (1800, None)):
        access.touch()
        assert access.engineer == engineer


def test_a_removed_engineer_cannot_log_in_and_one_always_remains(access):
    for name in ("first", "second"):
        access.set_password(name, PASSWORD)
    access.remove("second")
    with pytest.raises(AccessError, match="themselves"):
        access.remove("first")
    with pytest.raises(AccessError, match="wrong"):
        access.log_in("second", PASSWORD)


def test_guessing_is_slowed(access, now):
    access.set_password("first", PASSWORD)
    for _ in range(5):
        with pytest.raises(AccessError, match="wrong"):
            access.log_in("nobody", "guess")
    with pytest.raises(AccessError, match="wait 30 seconds"):
        access.log_in("first", PASSWORD)
    now[0] += 31
    access.log_in("first", PASSWORD)
