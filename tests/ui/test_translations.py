import ast
import re
import xml.etree.ElementTree as ElementTree

from PySide6.QtCore import QTranslator

from app.ui.language import CHINESE, FOLDER
from camera.defects import KINDS


def texts_in_the_code():
    trees = (ast.parse(file.read_text("utf-8")) for file in FOLDER.parent.rglob("*.py"))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    return {call.args[0].value for call in calls if getattr(call.func, "id", "") == "tr"}


def test_every_text_and_class_is_translated_and_compiled_with_its_placeholders(starter):
    compiled = QTranslator()
    assert compiled.load(str(CHINESE))
    wanted = {"alusight": texts_in_the_code(), "classes": {*KINDS, *starter.names}}
    for context in ElementTree.parse(CHINESE.with_suffix(".ts")).iter("context"):
        name = context.findtext("name")
        pairs = {m.findtext("source"): m.findtext("translation") for m in context.iter("message")}
        assert set(pairs) == wanted.pop(name)
        for source, chinese in pairs.items():
            assert chinese
            assert compiled.translate(name, source) == chinese
            assert set(re.findall("{.*?}", source)) == set(re.findall("{.*?}", chinese))
    assert not wanted
