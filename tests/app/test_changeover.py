"""The station stays not ready until the recipe that was asked for last is active."""

import pytest

from app.inspection.recipes.book import RecipeBook

UNUSABLE = "[[rules]]\nclass = 'crack'"


@pytest.fixture
def book(tmp_path):
    for name, text in {"a": "", "b": "", "unusable": UNUSABLE}.items():
        (tmp_path / f"{name}.toml").write_text(text)
    return RecipeBook(tmp_path)


@pytest.fixture
def changeover(book, make_station):
    return make_station([], "a").changeover


def fault(changeover):
    changeover.take_offers(0, idle=True)
    standing = changeover.recipe_fault(0)
    return standing and standing.text


@pytest.mark.parametrize("refused", ["unusable", "missing"])
def test_a_refused_choice_outlasts_an_earlier_choice_and_any_edit(changeover, book, refused):
    changeover.choose("b")
    changeover.choose(refused)
    assert f"recipe {refused} cannot be used" in fault(changeover)
    for edited in "ab":
        changeover.renew(book.named(edited))
        assert f"recipe {refused} cannot be used" in fault(changeover)
    changeover.choose("a")
    assert fault(changeover) is None


def test_a_refused_edit_outlasts_an_edit_of_another_recipe(changeover, book, tmp_path):
    (tmp_path / "a.toml").write_text(UNUSABLE)
    changeover.renew(book.named("a"))
    changeover.renew(book.named("b"))
    assert "recipe a cannot be used" in fault(changeover)
    (tmp_path / "a.toml").write_text("")
    changeover.renew(book.named("a"))
    assert fault(changeover) is None
