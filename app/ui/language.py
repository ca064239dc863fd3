"""English and Simplified Chinese. docs/architecture.md says how to change a translation."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

FOLDER = Path(__file__).parent / "translations"
CHINESE = FOLDER / "alusight_zh_CN.qm"


def tr(text: str) -> str:
    return QCoreApplication.translate("alusight", text)


def class_label(name: str) -> str:
    """Classes that the translation does not know keep their own names."""
    return QCoreApplication.translate("classes", name)


def use_language(wanted: str) -> str:
    """For whatever is built from now on. Returns `en` or `zh`, also where `system` is wanted."""
    application = QCoreApplication.instance()
    assert application is not None
    for translator in application.findChildren(QTranslator):
        application.removeTranslator(translator)
        translator.deleteLater()
    native = QLocale.system().language() == QLocale.Language.Chinese
    if wanted == "en" or (wanted == "system" and not native):
        return "en"
    qts_own = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath), "qtbase_zh_CN.qm")
    for file in (qts_own, CHINESE):
        translator = QTranslator(application)
        translator.load(str(file))
        application.installTranslator(translator)
    return "zh"
