"""A bundle for whoever helps: findings, versions, settings and the journal, and nothing else.

The database stays out, with its records and password hashes. So do images, models, the
environment, and the comments in settings, where people note such things as a PLC's password.
"""

import json
import platform
import zipfile
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path

from app import journal
from app.config import Config
from app.doctor.finding import Finding
from app.inspection.recipes.book import RecipeBook
from models.replacing import replacing


def write_support_bundle(out: Path, findings: Sequence[Finding], config: Config | None) -> None:
    packages = sorted({f"{each.name}=={each.version}" for each in distributions()}, key=str.lower)
    system = [platform.platform(), f"Python {platform.python_version()}"]
    with replacing(out) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("doctor.txt", "\n".join(map(str, findings)))
        bundle.writestr("versions.txt", "\n".join([*system, *packages]))
        if config is None:
            return
        bundle.writestr("config.json", config.model_dump_json(indent=2))
        recipes = {
            recipe.name: recipe.spec.model_dump(by_alias=True, exclude_unset=True)
            for recipe in RecipeBook(config.recipe_folder).readable()
        }
        bundle.writestr("recipes.json", json.dumps(recipes, indent=2, default=str))
        for file in (config.storage.data_dir / journal.FOLDER).glob("alusight.log*"):
            bundle.writestr(f"{journal.FOLDER}/{file.name}", file.read_bytes())
